package lifecycle

import (
	"slices"
	"strings"
	"time"
)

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

	AsksChanges bool // a review that requests changes
	Outdated    bool // an approval after which commits were pushed that are dated before it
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

// touches reports whether the event makes that change to that label or assignee, or takes it back.
func (e *Event) touches(change EventType, name string) bool {
	return (e.Type == change || e.Type == change.opposite()) && strings.EqualFold(e.Name, name)
}

func (e *Event) isFutureCommit(now time.Time) bool { return e.Type == Committed && e.At.After(now) }

// opposite returns the event that takes back a change to one of the item's fields, or "" for any other event.
func (t EventType) opposite() EventType {
	pairs := [...]EventType{
		Labeled, Unlabeled, Assigned, Unassigned, Milestoned, Demilestoned, MadeDraft, MadeReady, WasLocked, Unlocked,
	}
	if t == Commented { // by far the most common
		return ""
	}
	if i := slices.Index(pairs[:], t); i >= 0 {
		return pairs[i^1]
	}
	return ""
}

// Activity is a kind of event that shows someone still cares.
type Activity string

// The kinds of activity.
const (
	Comments Activity = "comment"
	Reviews  Activity = "review"
	Pushes   Activity = "push"
	Edits    Activity = "edit"
	Triage   Activity = "triage"
)

// activity returns the kind that e would count as, or "" if it never counts.
func (e *Event) activity() Activity {
	switch e.Type {
	case Commented:
		return Comments
	case Reviewed, Approved, Replied:
		return Reviews
	case Committed, ForcePushed:
		return Pushes
	case Retitled, Edited, MadeReady, MadeDraft:
		return Edits
	case Labeled, Unlabeled, Milestoned, Demilestoned, Assigned, Unassigned, ReviewRequested, ReviewUnrequested,
		AutoMergeEnabled, Transferred, FixLinked:
		return Triage
	default:
		return ""
	}
}

// eventWords name each event that can start the idle clock. They follow "since".
var eventWords = map[EventType]string{
	Opened: "it was opened", Reopened: "it was reopened",
	Commented: "a comment", Reviewed: "a review", Approved: "an approval", Replied: "a reply in a review thread",
	Committed: "a commit", ForcePushed: "a force-push",
	Retitled: "a new title", Edited: "an edit of the description",
	MadeReady: "it was made ready for review", MadeDraft: "it was made a draft",
	Labeled: "a label was added", Unlabeled: "a label was removed",
	Milestoned: "a milestone was set", Demilestoned: "a milestone was removed",
	Assigned: "it was assigned", Unassigned: "it was unassigned",
	ReviewRequested: "a review was requested", ReviewUnrequested: "a review request was withdrawn",
	AutoMergeEnabled: "auto-merge was enabled", Transferred: "it was transferred", FixLinked: "a fix was linked",
}

// describe says what happened and who did it: "a comment by ana".
func (e *Event) describe() string {
	what := eventWords[e.Type]
	switch {
	case e.Type == Committed:
		return what
	case e.Type == Labeled && e.Name != "":
		what = `the label "` + e.Name + `" was added`
	case e.Type == Unlabeled && e.Name != "":
		what = `the label "` + e.Name + `" was removed`
	}
	return what + " by " + e.Actor.String()
}

// dated says what happened, who did it and when.
func (e *Event) dated() string { return e.describe() + " on " + date(e.At) }

// saying quotes a command of the event's: "/close from ana on 2030-01-31".
func (e *Event) saying(c command) string {
	return string(c) + " from " + e.Actor.String() + " on " + date(e.At)
}
