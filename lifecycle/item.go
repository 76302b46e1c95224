package lifecycle

import (
	"slices"
	"strings"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/glob"
)

// Kind tells an issue from a pull request.
type Kind string

// The kinds of item.
const (
	Issue       Kind = "issue"
	PullRequest Kind = "pr"
)

func (k Kind) noun() string {
	if k == PullRequest {
		return "pull request"
	}
	return "issue"
}

// An Item is an issue or a pull request as it stands, with its history.
type Item struct {
	ID     string // the tracker's own name for it; the rules do not read it
	Repo   string // owner/name
	Number int
	Kind   Kind
	Title  string
	URL    string

	Author      Actor
	Description Text
	CreatedAt   time.Time
	UpdatedAt   time.Time // never activity; only a hint that a partial read missed something

	Closed   bool // merged, too
	Locked   bool
	Archived bool // its repository is
	Draft    bool
	Pinned   bool
	LinkedPR bool // an open pull request would close it

	Labels    []string
	Assignees []string
	Milestone string
	Type      string
	Upvotes   int
	Head      string // a pull request's head commit

	// BranchID is set if this is a closed pull request whose branch the tracker
	// finds safe to delete. If it has looked and does not, BranchKept says why.
	BranchID, BranchKept string

	// Events is the history, oldest first. Events of the same instant keep their order.
	Events []Event
	// Partial is set when Events may lack replies in review threads, earlier
	// edits of the description, and anything before Horizon.
	Partial bool
	// Horizon is zero when the timeline was read to its start.
	Horizon time.Time
}

// HasLabel reports whether the item carries the label, whatever its letter case.
func (i *Item) HasLabel(name string) bool { return glob.Listed(i.Labels, name) }

// dropFutureCommits leaves the caller's events as they are.
func (i *Item) dropFutureCommits(now time.Time) {
	if n := len(i.Events); n > 0 && i.Events[n-1].At.After(now) {
		i.Events = slices.DeleteFunc(slices.Clone(i.Events), func(e Event) bool { return e.Type == Committed && e.At.After(now) })
	}
}

// labelsBefore returns the labels that the item carried just before Events[n].
func (i *Item) labelsBefore(n int) []string {
	labels := slices.Clone(i.Labels)
	for _, e := range slices.Backward(i.Events[n:]) {
		switch {
		case e.Type == Labeled:
			labels = slices.DeleteFunc(labels, func(l string) bool { return strings.EqualFold(l, e.Name) })
		case e.Type == Unlabeled && e.Name != "" && !glob.Listed(labels, e.Name):
			labels = append(labels, e.Name)
		}
	}
	return labels
}

// An Event is one entry in an item's history.
type Event struct {
	Type  EventType
	At    time.Time
	Actor Actor
	Name  string // the label, milestone or assignee; empty when it has been deleted
	Text  Text   // what a comment, review or reply says to the reaper

	ID     string // of a comment that holds a notice, so that it can be hidden
	Hidden bool   // a comment that is folded away, for any reason
	Spam   bool   // a comment that is hidden as spam or abuse
}

// EventType says what happened in an [Event].
type EventType string

// The types of event.
const (
	Commented         EventType = "commented"
	Reviewed          EventType = "reviewed"
	Approved          EventType = "approved"
	Replied           EventType = "replied" // in a review thread
	Committed         EventType = "committed"
	ForcePushed       EventType = "force-pushed"
	Retitled          EventType = "retitled"
	Edited            EventType = "edited" // the description
	MadeReady         EventType = "made-ready"
	MadeDraft         EventType = "made-draft"
	Labeled           EventType = "labeled"
	Unlabeled         EventType = "unlabeled"
	Milestoned        EventType = "milestoned"
	Demilestoned      EventType = "demilestoned"
	Assigned          EventType = "assigned"
	Unassigned        EventType = "unassigned"
	ReviewRequested   EventType = "review-requested"
	ReviewUnrequested EventType = "review-unrequested"
	AutoMergeEnabled  EventType = "auto-merge-enabled"
	Transferred       EventType = "transferred"
	FixLinked         EventType = "fix-linked" // a pull request that would close it was opened or linked
	Opened            EventType = "opened"     // only in an explanation; histories start after it
	WasClosed         EventType = "closed"
	Reopened          EventType = "reopened"
	Merged            EventType = "merged"
	WasLocked         EventType = "locked"
	Unlocked          EventType = "unlocked"
)

func (e *Event) changesLabel() bool { return e.Type == Labeled || e.Type == Unlabeled }

// shortHead returns the head commit as a marker holds it.
func (i *Item) shortHead() string { return strings.ToLower(i.Head[:min(len(i.Head), headLength)]) }
