// Package item holds what is read from a tracker: issues, pull requests, their events, and what their texts say.
package item

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
)

// Kind tells an issue from a pull request.
type Kind string

// The kinds of item.
const (
	Issue       Kind = "issue"
	PullRequest Kind = "pr"
)

// Noun names the kind in a sentence.
func (k Kind) Noun() string {
	if k == PullRequest {
		return "pull request"
	}
	return "issue"
}

// An Item is an issue or a pull request as it stands, with its history.
// Its JSON names, and those of its parts, are a snapshot's. They must not change.
type Item struct {
	ID     string `json:"-"`    // the tracker's own name for it; the rules do not read it
	Repo   string `json:"repo"` // owner/name
	Number int    `json:"number"`
	Kind   Kind   `json:"kind"`
	Title  string `json:"title"`
	URL    string `json:"url"`

	Author      Actor     `json:"-"`
	Description Text      `json:"says,omitzero"`
	CreatedAt   time.Time `json:"created_at"`
	UpdatedAt   time.Time `json:"updated_at"` // never activity; only a hint that a partial read missed something

	Closed    bool `json:"closed,omitempty"` // merged, too
	Locked    bool `json:"locked,omitempty"`
	Archived  bool `json:"archived,omitempty"` // its repository is
	Draft     bool `json:"draft,omitempty"`
	Pinned    bool `json:"pinned,omitempty"`
	LinkedPR  bool `json:"linked_pr,omitempty"`  // an open pull request would close it
	AutoMerge bool `json:"auto_merge,omitempty"` // a pull request is set to merge itself

	Labels    []string `json:"labels,omitempty"`
	Assignees []string `json:"assignees,omitempty"`
	Milestone string   `json:"milestone,omitempty"`
	Type      string   `json:"type,omitempty"`
	Upvotes   int      `json:"upvotes,omitempty"`
	Head      string   `json:"head,omitempty"` // a pull request's head commit
	Base      string   `json:"base,omitempty"` // a pull request's base branch

	// These count an issue's sub-issues and blockers. Once all are closed, a whole history has an [Unblocked] event.
	OpenBlockers   int `json:"open_blockers,omitempty"`
	ClosedBlockers int `json:"closed_blockers,omitempty"`

	// HiddenLinks counts the links and cross-references that the tracker would not show, so that Events lacks them.
	HiddenLinks int `json:"hidden_links,omitempty"`

	// BranchID is set if this is a closed pull request whose branch the tracker
	// finds safe to delete. If it has looked and does not, BranchKept says why.
	BranchID, BranchKept string `json:"-"`

	// Events is the history, oldest first. Events of the same instant keep their order.
	Events []Event `json:"-"`
	// Partial is set when Events may lack replies in review threads, earlier
	// edits of the description, and anything before Horizon.
	Partial bool `json:"-"`
	// Horizon is zero when the timeline was read to its start.
	Horizon time.Time `json:"-"`
}

// HasLabel reports whether the item carries the label, whatever its letter case.
func (i *Item) HasLabel(name string) bool { return glob.Listed(i.Labels, name) }

// WithRoles returns the item with the role of each account for which one is known.
func (i Item) WithRoles(roleOf func(login string) Role) Item {
	set := func(a *Actor) {
		if !a.App {
			a.Role = cmp.Or(roleOf(a.Login), a.Role)
		}
	}
	i.Events = slices.Clone(i.Events)
	set(&i.Author)
	for n := range i.Events {
		set(&i.Events[n].Actor)
	}
	return i
}

// ShortHead returns the head commit as a marker holds it.
func (i *Item) ShortHead() string { return strings.ToLower(i.Head[:min(len(i.Head), headLength)]) }

// StampSlack is how far apart the tracker's times for one change can be.
const StampSlack = 2 * time.Second

// Apply adds an event to the item's history, and changes the item as the tracker would.
func (i *Item) Apply(e Event) {
	at := len(i.Events)
	for at > 0 && i.Events[at-1].At.After(e.At) { // a commit may be dated long ago
		at--
	}
	i.Events, i.UpdatedAt = slices.Insert(i.Events, at, e), when.Later(i.UpdatedAt, e.At)
	if !i.ReplacesMilestone(at) {
		i.Change(e.Type, e.Name)
	}
}

// Before returns the item as it was just before Events[n], as far as its history tells.
func (i *Item) Before(n int) Item {
	then := *i
	for at := len(i.Events) - 1; at >= n; at-- {
		then.Change(i.Events[at].Type.Opposite(), i.Events[at].Name)
		if i.ReplacesMilestone(at) {
			at--
		}
	}
	then.Events = i.Events[:n:n]
	return then
}

// Change sets the field that an event of the given type changes.
func (i *Item) Change(what EventType, name string) {
	switch what {
	case Labeled, Unlabeled:
		i.Labels = glob.Toggled(i.Labels, name, what == Labeled)
	case Assigned, Unassigned:
		i.Assignees = glob.Toggled(i.Assignees, name, what == Assigned)
	case Milestoned:
		i.Milestone = name
	case Demilestoned:
		i.Milestone = "" // whatever its name, since it may have been renamed
	case MadeDraft, MadeReady:
		i.Draft = what == MadeDraft
	case WasLocked, Unlocked:
		i.Locked = what == WasLocked
	case WasClosed, Merged, Reopened:
		i.Closed = what != Reopened
	case Unblocked:
		i.OpenBlockers = 0
	default:
	}
}

// ReplacesMilestone reports whether Events[n] takes off a milestone that the event before it has replaced.
func (i *Item) ReplacesMilestone(n int) bool {
	if n == 0 || i.Events[n].Type != Demilestoned {
		return false
	}
	e, before := &i.Events[n], &i.Events[n-1]
	return before.Type == Milestoned && before.Name != e.Name && e.At.Sub(before.At) <= StampSlack
}

// IsFull reports whether the item has so many comments that GitHub takes no more.
func (i *Item) IsFull() bool {
	const most = 2500
	comments := 0
	for n := 0; n < len(i.Events) && len(i.Events) >= most; n++ {
		if i.Events[n].Type == Commented {
			comments++
		}
	}
	return comments >= most
}

// A Stage is where an item stands in its lifecycle.
type Stage string

// The stages.
const (
	Fresh  Stage = "fresh"
	Stale  Stage = "stale"
	Rotten Stage = "rotten"
	Frozen Stage = "frozen"
	Closed Stage = "closed"
)

// NoStage is what an ordinary label stands for.
const NoStage Stage = ""

// LabelledStages is in order of precedence, for an item that carries several labels.
var LabelledStages = []Stage{Frozen, Rotten, Stale}

// An Action is one step of the lifecycle.
type Action string

// The actions.
const (
	None       Action = "none"
	MarkStale  Action = "stale"
	MarkRotten Action = "rotten"
	Close      Action = "close"
	Revive     Action = "revive"
	Freeze     Action = "freeze"
	Reopen     Action = "reopen"
	Remind     Action = "remind"
	Lock       Action = "lock"
	Restore    Action = "restore" // takes back a reminder, a lock or a thaw
)

// Reply is the marker's word for an answer to a command, which is no step of its own.
const Reply Action = "reply"

// IsMark reports whether this is the stale or the rotten stage.
func (s Stage) IsMark() bool { return s == Stale || s == Rotten }

// UsualLabel returns the stage's label under the built-in policy.
func (s Stage) UsualLabel() string { return "lifecycle/" + string(s) }

// IsMark reports whether this is the step into the stale or the rotten stage, whose name it shares.
func (a Action) IsMark() bool { return Stage(a).IsMark() }

// LeadsToClose reports whether the action is a mark or the close itself.
func (a Action) LeadsToClose() bool { return a.IsMark() || a == Close }

// IsRescue reports whether the action saves an item, or takes a step back.
func (a Action) IsRescue() bool { return a == Revive || a == Freeze || a == Reopen || a == Restore }
