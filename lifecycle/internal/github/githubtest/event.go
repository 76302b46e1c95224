package githubtest

import (
	"slices"
	"time"
)

// An eventKind is a type of node, and its name in the itemTypes of a timeline.
type eventKind struct{ typename, itemType string }

var (
	commented         = &eventKind{"IssueComment", "ISSUE_COMMENT"}
	labeled           = &eventKind{"LabeledEvent", "LABELED_EVENT"}
	unlabeled         = &eventKind{"UnlabeledEvent", "UNLABELED_EVENT"}
	milestoned        = &eventKind{"MilestonedEvent", "MILESTONED_EVENT"}
	demilestoned      = &eventKind{"DemilestonedEvent", "DEMILESTONED_EVENT"}
	assigned          = &eventKind{"AssignedEvent", "ASSIGNED_EVENT"}
	unassigned        = &eventKind{"UnassignedEvent", "UNASSIGNED_EVENT"}
	retitled          = &eventKind{"RenamedTitleEvent", "RENAMED_TITLE_EVENT"}
	closed            = &eventKind{"ClosedEvent", "CLOSED_EVENT"}
	reopened          = &eventKind{"ReopenedEvent", "REOPENED_EVENT"}
	locked            = &eventKind{"LockedEvent", "LOCKED_EVENT"}
	unlocked          = &eventKind{"UnlockedEvent", "UNLOCKED_EVENT"}
	mentioned         = &eventKind{"CrossReferencedEvent", "CROSS_REFERENCED_EVENT"}
	connected         = &eventKind{"ConnectedEvent", "CONNECTED_EVENT"}
	transferred       = &eventKind{"TransferredEvent", "TRANSFERRED_EVENT"}
	reviewed          = &eventKind{"PullRequestReview", "PULL_REQUEST_REVIEW"}
	committed         = &eventKind{"PullRequestCommit", "PULL_REQUEST_COMMIT"}
	forcePushed       = &eventKind{"HeadRefForcePushedEvent", "HEAD_REF_FORCE_PUSHED_EVENT"}
	madeReady         = &eventKind{"ReadyForReviewEvent", "READY_FOR_REVIEW_EVENT"}
	madeDraft         = &eventKind{"ConvertToDraftEvent", "CONVERT_TO_DRAFT_EVENT"}
	reviewRequested   = &eventKind{"ReviewRequestedEvent", "REVIEW_REQUESTED_EVENT"}
	reviewUnrequested = &eventKind{"ReviewRequestRemovedEvent", "REVIEW_REQUEST_REMOVED_EVENT"}
	merged            = &eventKind{"MergedEvent", "MERGED_EVENT"}
	queued            = &eventKind{"AddedToMergeQueueEvent", "ADDED_TO_MERGE_QUEUE_EVENT"}
	markedDuplicate   = &eventKind{"MarkedAsDuplicateEvent", "MARKED_AS_DUPLICATE_EVENT"}
	retyped           = &eventKind{"IssueTypeChangedEvent", "ISSUE_TYPE_CHANGED_EVENT"}
	partAdded         = &eventKind{"SubIssueAddedEvent", "SUB_ISSUE_ADDED_EVENT"}
	parentAdded       = &eventKind{"ParentIssueAddedEvent", "PARENT_ISSUE_ADDED_EVENT"}
	blockerAdded      = &eventKind{"BlockedByAddedEvent", "BLOCKED_BY_ADDED_EVENT"}
	blockingAdded     = &eventKind{"BlockingAddedEvent", "BLOCKING_ADDED_EVENT"}

	autoMerged = map[string]*eventKind{
		"merge":  {"AutoMergeEnabledEvent", "AUTO_MERGE_ENABLED_EVENT"},
		"squash": {"AutoSquashEnabledEvent", "AUTO_SQUASH_ENABLED_EVENT"},
		"rebase": {"AutoRebaseEnabledEvent", "AUTO_REBASE_ENABLED_EVENT"},
	}

	// These are in no timeline.
	replied = &eventKind{typename: "PullRequestReviewComment"}
	edited  = &eventKind{typename: "UserContentEdit"}
)

type event struct {
	kind   *eventKind
	item   *Item
	id     string // of a comment
	by     Actor
	at     time.Time
	text   string // a body, a milestone's title or an assignee's login
	hidden string
	state  ReviewState
	head   string        // the commit that was reviewed, or force-pushed
	before string        // the head before a force-push
	age    time.Duration // how long before its date a commit was written
	label  *label
	closes bool // a cross-reference would close the item
}

func (i *Item) newEvent(kind *eventKind, by Actor, at time.Time) *event {
	at = stamp(at)
	if at.After(i.updated) {
		i.updated = at
	}
	return &event{kind: kind, item: i, by: by, at: at}
}

func (i *Item) log(kind *eventKind, by Actor, at time.Time) *event {
	e := i.newEvent(kind, by, at)
	i.timeline = append(i.timeline, e)
	return e
}

// Comment adds a comment, even where GitHub would refuse one.
func (i *Item) Comment(by Actor, at time.Time, body string) *Item {
	return i.change(func() { i.comment(by, at, body) })
}

// HiddenComment adds a comment that is minimised for a reason such as "spam".
func (i *Item) HiddenComment(by Actor, at time.Time, body, reason string) *Item {
	return i.change(func() { i.comment(by, at, body).hidden = reason })
}

func (i *Item) comment(by Actor, at time.Time, body string) *event {
	e := i.log(commented, by, at)
	e.id, e.text = i.repo.server.register("IC", e), body
	return e
}

// Edit changes the description, which leaves nothing in the timeline.
func (i *Item) Edit(by Actor, at time.Time, body string) *Item {
	return i.change(func() { i.body, i.edits = body, slices.Insert(i.edits, 0, i.newEvent(edited, by, at)) })
}

// Retitle changes the title.
func (i *Item) Retitle(by Actor, at time.Time, title string) *Item {
	return i.change(func() { i.title = title; i.log(retitled, by, at) })
}

// Milestone puts the item in a milestone, or with "" takes it out.
func (i *Item) Milestone(by Actor, at time.Time, title string) *Item {
	return i.change(func() {
		if i.milestone != "" {
			i.log(demilestoned, by, at).text = i.milestone
		}
		i.milestone = title
		if title != "" {
			i.log(milestoned, by, at).text = title
		}
	})
}

// logQuietly adds an event that does not count as an update.
func (i *Item) logQuietly(e event, at time.Time) *Item {
	e.item, e.at = i, stamp(at)
	return i.change(func() { i.timeline = append(i.timeline, &e) })
}

// Mention refers to the item from another.
func (i *Item) Mention(by Actor, at time.Time) *Item {
	return i.logQuietly(event{kind: mentioned, by: by}, at)
}

// MentionAsFixed refers to the item from a pull request that would close it.
func (i *Item) MentionAsFixed(by Actor, at time.Time) *Item {
	return i.logQuietly(event{kind: mentioned, by: by, closes: true}, at)
}

// Connect links an issue and a pull request by hand, and adds the event to this one of them.
func (i *Item) Connect(by Actor, at time.Time) *Item {
	return i.logQuietly(event{kind: connected, by: by}, at)
}

// Transfer records that the issue came from another repository.
func (i *Item) Transfer(by Actor, at time.Time) *Item {
	return i.logQuietly(event{kind: transferred, by: by}, at)
}

// AutoMerge enables auto-merge by that method: "merge", "squash" or "rebase".
func (i *Item) AutoMerge(by Actor, at time.Time, method string) *Item {
	return i.logQuietly(event{kind: autoMerged[method], by: by}, at)
}

// Close closes the item.
func (i *Item) Close(by Actor, at time.Time) *Item { return i.change(func() { i.close(by, at) }) }

func (i *Item) close(by Actor, at time.Time) {
	if i.state == Open {
		i.state = Closed
		i.log(closed, by, at)
	}
}

// Reopen reopens the item.
func (i *Item) Reopen(by Actor, at time.Time) *Item { return i.change(func() { i.reopen(by, at) }) }

func (i *Item) reopen(by Actor, at time.Time) {
	if i.state == Closed {
		i.state = Open
		i.log(reopened, by, at)
	}
}

// Lock locks the conversation.
func (i *Item) Lock(by Actor, at time.Time) *Item {
	return i.change(func() { i.locked = true; i.log(locked, by, at) })
}

// Unlock unlocks the conversation.
func (i *Item) Unlock(by Actor, at time.Time) *Item {
	return i.change(func() { i.locked = false; i.log(unlocked, by, at) })
}

func (e *event) home() *Repo { return e.item.repo }

func (e *event) typename() string { return e.kind.typename }

func (e *event) resolve(_ *execution, name string, _ arguments) any {
	switch name {
	case "id":
		return e.id
	case "actor", "author", "editor":
		return orNull(e.by)
	case "authorAssociation":
		return e.by.association()
	case "createdAt", "editedAt":
		return e.at
	case "submittedAt", "publishedAt":
		if e.state == Pending {
			return nil
		}
		return e.at
	case "body", "milestoneTitle":
		return e.text
	case "assignee":
		return orNull(accountOf(e.text))
	case "lockReason":
		return orNull(e.text)
	case "minimizedReason":
		return orNull(e.hidden)
	case "state":
		return string(e.state)
	case "commit":
		if e.kind == reviewed {
			return e.item.repo.ifReadable("contents", recordOf("oid", e.head))
		}
		return e.item.repo.ifReadable("contents", record{"committedDate": e.at, "authoredDate": e.at.Add(-e.age)})
	case "beforeCommit":
		return recordOf("oid", e.before)
	case "afterCommit":
		return recordOf("oid", e.head)
	case "authorCanPushToRepository":
		return e.by.CanPush
	case "url":
		return e.item.url() + "#" + e.at.Format("20060102T150405")
	case "willCloseTarget":
		return e.closes
	case "label":
		if e.label.deleted {
			return nil
		}
		return e.label
	}
	return unmodelled{}
}
