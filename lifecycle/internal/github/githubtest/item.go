package githubtest

import (
	"slices"
	"strconv"
	"time"
)

// State is an item's state, as GitHub spells it.
type State string

// The states.
const (
	Open   State = "OPEN"
	Closed State = "CLOSED"
	Merged State = "MERGED"
)

// An Item is an issue or a pull request. Its timeline is in the order of the
// calls that made it. Those methods return the item, so that they can be chained.
type Item struct {
	repo               *Repo
	id, title, body    string
	number             int
	author             Actor
	created, updated   time.Time
	indexed            time.Time // its update as search has it; zero if that is up to date
	state              State
	reason, lockReason string
	indexedAsLockable  bool
	locked, deleted    bool

	labels   []*label
	timeline []*event
	edits    []*event // newest first
	pull     *pull    // nil for an issue

	assignees                 []Actor
	milestone, issueType      string
	pinned                    bool
	upvotes                   int
	closedBy, parts, blockers []*Item
}

// Issue opens an issue.
func (r *Repo) Issue(by Actor, at time.Time) *Item {
	defer r.server.lock()()
	return r.open("I", by, at)
}

func (r *Repo) open(prefix string, by Actor, at time.Time) *Item {
	i := &Item{repo: r, number: len(r.items) + 1, author: by, state: Open, body: "A sample description."}
	i.created, i.updated = stamp(at), stamp(at)
	i.id, i.title, r.items = r.server.register(prefix, i), "Sample item "+strconv.Itoa(i.number), append(r.items, i)
	return i
}

func (i *Item) change(do func()) *Item {
	defer i.repo.server.lock()()
	do()
	return i
}

// Describe sets the title and description that the item was opened with.
func (i *Item) Describe(title, body string) *Item {
	return i.change(func() { i.title, i.body = title, body })
}

// Pin pins an issue.
func (i *Item) Pin() *Item { return i.change(func() { i.pinned = true }) }

// SetType gives an issue its issue type.
func (i *Item) SetType(name string) *Item { return i.change(func() { i.issueType = name }) }

// Upvote adds that many 👍.
func (i *Item) Upvote(count int) *Item { return i.change(func() { i.upvotes += count }) }

// Link says that merging the pull request would close the issue.
func (i *Item) Link(pull *Item) *Item {
	return i.change(func() { i.closedBy = append(i.closedBy, pull) })
}

// Delete removes the item from every listing and lookup.
func (i *Item) Delete() {
	defer i.repo.server.lock()()
	i.deleted = true
	delete(i.repo.server.nodes, i.id)
}

// ID returns the item's node id.
func (i *Item) ID() string { return i.id }

// Number returns the item's number.
func (i *Item) Number() int { return i.number }

// String returns "owner/repo#12".
func (i *Item) String() string {
	defer i.repo.server.lock()()
	return i.repo.fullName() + "#" + strconv.Itoa(i.number)
}

// State returns whether the item is open, closed or merged.
func (i *Item) State() State {
	defer i.repo.server.lock()()
	return i.state
}

// CloseReason returns the reason that a client last closed the issue with, such as "NOT_PLANNED".
func (i *Item) CloseReason() string {
	defer i.repo.server.lock()()
	return i.reason
}

// Locked returns whether the conversation is locked, and the reason that a client gave, such as "OFF_TOPIC".
func (i *Item) Locked() (locked bool, reason string) {
	defer i.repo.server.lock()()
	return i.locked, i.lockReason
}

// A Comment is one comment on an item.
type Comment struct {
	Author Actor
	At     time.Time
	Body   string
	Hidden string // the reason, such as "outdated"; empty if it shows
}

// Comments returns everyone's comments, oldest first.
func (i *Item) Comments() (comments []Comment) {
	defer i.repo.server.lock()()
	for _, e := range i.timeline {
		if e.kind == commented {
			comments = append(comments, Comment{e.by, e.at, e.text, e.hidden})
		}
	}
	return comments
}

// Notices returns the comments of the account that tokens act as.
func (i *Item) Notices() []Comment {
	comments := i.Comments()
	defer i.repo.server.lock()()
	return slices.DeleteFunc(comments, func(c Comment) bool { return c.Author != i.repo.server.viewer })
}

func (i *Item) visible() bool { return !i.deleted && (i.pull != nil || !i.repo.noIssues) }

func (i *Item) shift(by time.Duration) {
	i.created, i.updated = i.created.Add(by), i.updated.Add(by)
	events := slices.Concat(i.timeline, i.edits)
	if i.pull != nil {
		for _, t := range i.pull.threads {
			events = append(events, t.replies...)
		}
	}
	for _, e := range events {
		e.at = e.at.Add(by)
	}
}

func (i *Item) home() *Repo { return i.repo }

func (i *Item) typename() string {
	if i.pull != nil {
		return "PullRequest"
	}
	return "Issue"
}

func (i *Item) resolve(_ *execution, name string, args arguments) any {
	switch name {
	case "id":
		return i.id
	case "number":
		return i.number
	case "title":
		return i.title
	case "body":
		return i.body
	case "url":
		return i.url()
	case "author":
		return orNull(i.author)
	case "authorAssociation":
		return i.author.association()
	case "createdAt":
		return i.created
	case "updatedAt":
		return i.updated
	case "state":
		return string(i.state)
	case "closed":
		return i.state != Open
	case "locked":
		return i.locked
	case "repository":
		return i.repo
	case "labels":
		return pageOf(i.labels, args)
	case "assignees":
		return pageOf(slices.DeleteFunc(slices.Clone(i.assignees), func(a Actor) bool { return a.Bot }), args)
	case "assignedActors":
		return pageOf(i.assignees, args)
	case "closedAt":
		return i.lastAt(closed, i.state != Open)
	case "mergedAt":
		return i.lastAt(merged, i.state == Merged)
	case "milestone":
		return recordOf("title", i.milestone)
	case "reactions":
		return record{"totalCount": i.upvotes}
	case "timelineItems":
		unwanted := func(e *event) bool { return !args.admits("itemTypes", e.kind.itemType) }
		return pageOf(slices.DeleteFunc(slices.Clone(i.timeline), unwanted), args)
	case "userContentEdits":
		return pageOf(i.edits, args)
	case "lastEditedAt", "editor":
		return i.resolveLastEdit(name)
	}
	if i.pull != nil {
		return i.resolvePull(name, args)
	}
	return i.resolveIssue(name, args)
}

func (i *Item) url() string {
	kind := "/issues/"
	if i.pull != nil {
		kind = "/pull/"
	}
	return "https://github.example/" + i.repo.fullName() + kind + strconv.Itoa(i.number)
}

func (i *Item) resolveLastEdit(name string) any {
	switch {
	case len(i.edits) == 0:
		return nil
	case name == "editor":
		return orNull(i.edits[0].by)
	}
	return i.edits[0].at
}

func (i *Item) resolveIssue(name string, args arguments) any {
	switch name {
	case "isPinned":
		return i.pinned
	case "issueType":
		return recordOf("name", i.issueType)
	case "closedByPullRequestsReferences":
		return pageOf(i.closedBy, args)
	}
	return i.resolveRelated(name, args)
}
