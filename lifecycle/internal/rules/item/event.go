package item

import (
	"slices"
	"strings"
	"time"
)

// An Event is one entry in an item's history.
type Event struct {
	Type  EventType `json:"is"`
	At    time.Time `json:"-"`
	Actor Actor     `json:"-"`
	Name  string    `json:"name,omitempty"` // the label, milestone, assignee or lock's reason; empty if deleted
	Text  Text      `json:"says,omitzero"`  // what a comment, review or reply says to the reaper

	ID     string `json:"-"`                // of a comment that holds a notice, so that it can be hidden
	URL    string `json:"url,omitempty"`    // of a comment, review or reply that may be an ask
	Hidden bool   `json:"hidden,omitempty"` // a comment that is folded away, for any reason
	Spam   bool   `json:"spam,omitempty"`   // a comment that is hidden as spam or abuse

	AsksChanges bool `json:"asks_changes,omitempty"` // a review that requests changes
	Outdated    bool `json:"outdated,omitempty"`     // a comment or a review that older commits were pushed after
	OpensThread bool `json:"opens_thread,omitempty"` // the first reply of a review thread

	Written time.Time `json:"written,omitzero"` // a commit's author date, if that is earlier
	Before  string    `json:"before,omitempty"` // the head before a force-push
	After   string    `json:"after,omitempty"`  // the head after it
}

// IsFutureCommit reports whether the event is a commit with a date that cannot be true yet.
func (e *Event) IsFutureCommit(now time.Time) bool { return e.Type == Committed && e.At.After(now) }

// TakesRole reports whether the event is one that only a maintainer can cause on the item of that author.
// The author's own labels show nothing, since an issue form sets them in the author's name.
func (e *Event) TakesRole(author Actor) bool {
	triage := []EventType{Labeled, Unlabeled, Milestoned, Demilestoned, Assigned, Unassigned}
	return slices.Contains(triage, e.Type) && !e.Actor.Is(author)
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
	FixMerged         EventType = "fix-merged" // such a pull request was merged
	Related           EventType = "related"    // a sub-issue, a parent or a blocker was added or removed
	Unblocked         EventType = "unblocked"  // the last of its sub-issues and blockers was closed
	Retyped           EventType = "retyped"
	MarkedDuplicate   EventType = "marked-duplicate"
	Queued            EventType = "queued" // for a merge
	Opened            EventType = "opened" // only in an explanation; histories start after it
	WasClosed         EventType = "closed"
	Reopened          EventType = "reopened"
	Merged            EventType = "merged"
	WasLocked         EventType = "locked"
	Unlocked          EventType = "unlocked"
)

// Opposite returns the event that takes back a change to one of the item's fields, or "" for any other event.
func (t EventType) Opposite() EventType {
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

// HasActor reports whether the tracker says who is behind such an event.
func (t EventType) HasActor() bool { return t != Committed && t != FixMerged && t != Unblocked }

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

// Activity returns the kind that such an event would count as, or "" if it never counts.
func (t EventType) Activity() Activity {
	switch t {
	case Commented:
		return Comments
	case Reviewed, Approved, Replied:
		return Reviews
	case Committed, ForcePushed:
		return Pushes
	case Retitled, Edited, MadeReady, MadeDraft:
		return Edits
	case Labeled, Unlabeled, Milestoned, Demilestoned, Assigned, Unassigned, ReviewRequested, ReviewUnrequested,
		AutoMergeEnabled, Transferred, FixLinked, Related, Retyped, MarkedDuplicate, Queued:
		return Triage
	default:
		return ""
	}
}

// An Actor is an account that did something. The zero Actor is a deleted
// account, which counts as a person.
type Actor struct {
	Login  string `json:"by,omitempty"`     // without a "[bot]" suffix
	App    bool   `json:"app,omitempty"`    // the tracker itself calls it a bot
	Member bool   `json:"member,omitempty"` // an owner, member or collaborator, where the tracker says
	Role   Role   `json:"role,omitempty"`
}

// A Role is what an account may do in the item's repository. It is empty unless someone has asked.
type Role string

// The roles that the rules tell apart.
const (
	Reader  Role = "read"   // less than Triage
	Triager Role = "triage" // Triage or above
)

// AppSuffix ends the name by which people know an App.
const AppSuffix = "[bot]"

// String returns the name by which people know the account.
func (a Actor) String() string {
	switch {
	case a.Login == "":
		return "a deleted account"
	case a.App:
		return a.Login + AppSuffix
	}
	return a.Login
}

// IsOwnApp reports whether the account is an App, other than the one that all workflows share.
func (a Actor) IsOwnApp() bool { return a.App && !strings.EqualFold(a.Login, "github-actions") }

// Is reports whether two actors are one account. Two deleted ones are not, since nothing shows that they were.
func (a Actor) Is(b Actor) bool {
	return a.Login != "" && a.App == b.App && strings.EqualFold(a.Login, b.Login)
}
