package history

import (
	"slices"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policy"
)

// An Act is an event as the policy sees it.
type Act struct {
	*item.Event
	Index int // among the item's events; -1 for its opening

	Bot        bool // the account is a robot's
	OwnAccount bool // the account is the reaper's, which a person or a workflow may share
	Own        bool // it is the reaper's own comment or change of a label
	Mark       bool // it changes the stale or rotten label of some rule

	Weight Weight
	missed int32        // how many acts crossed it, if it is a write
	Stage  item.Stage   // what its label stands for under the item's rule
	Marker *item.Marker // what it announces; never nil
}

// A Weight says whether an act counts as activity.
type Weight uint8

// The weights.
const (
	NeverActivity  Weight = iota
	RobotsNoise           // it would have counted from a person
	KindNotCounted        // a person did it, but the rule does not count its kind
	Activity
)

var noMarker = item.Marker{Step: item.None}

// classify works out all that does not depend on the item's rule.
func classify(p *policy.Policy, e *item.Event, index int) Act {
	listed := p.IsListedReaper(e.Actor)
	a := Act{Event: e, Index: index, Bot: p.IsBot(e.Actor), OwnAccount: listed || p.IsSelf(e.Actor), Marker: &noMarker}
	switch {
	case a.ChangesLabel():
		a.Own, a.Mark = a.OwnAccount, p.Marks(e.Name)
	case a.OwnAccount && !e.Text.IsZero():
		// The reaper may use a person's account, whose other comments remain that person's.
		said := a.Gist()
		a.Own = a.Bot || said.Marker != nil
		if a.Own && e.Type == item.Commented && !e.Spam {
			a.Marker = markerOf(said, listed)
		}
	}
	return a
}

// markerOf returns what one of the reaper's comments announces. A listed robot
// that did this job before has no marker, and speaks in commands.
func markerOf(said item.Gist, listed bool) *item.Marker {
	switch {
	case said.Marker != nil:
		return said.Marker
	case !listed:
	case slices.ContainsFunc(said.Commands, item.Command.Closes):
		return &item.Marker{Step: item.Close}
	case slices.Contains(said.Commands, item.CmdRotten):
		return &item.Marker{Step: item.MarkRotten}
	case slices.Contains(said.Commands, item.CmdStale):
		return &item.Marker{Step: item.MarkStale}
	}
	return &noMarker
}

// weigh says whether the act counts. A push does from anyone, since GitHub does not say who pushed.
func weigh(a *Act, rule policy.Terms) Weight {
	switch kind := item.ActivityOf(a.Type); {
	case kind == "":
		return NeverActivity
	case a.Bot && kind != item.Pushes:
		return RobotsNoise
	case !slices.Contains(rule.Activity, kind):
		return KindNotCounted
	}
	return Activity
}

// ByPerson reports whether a person, and not a robot or the reaper, is behind the act.
func (a *Act) ByPerson() bool { return !a.Bot && !a.Own }

// Step returns the step that the act announces, which is [item.None] unless it is one of the reaper's comments.
func (a *Act) Step() item.Action { return a.Marker.Step }

// Gist returns what the act's text says.
func (a *Act) Gist() item.Gist { return item.GistOf(a.Text) }

// Gives reports whether the act's text holds the command, allowed or not.
func (a *Act) Gives(c item.Command) bool { return slices.Contains(a.Gist().Commands, c) }

// IsPush reports whether the act is a commit or a force-push.
func (a *Act) IsPush() bool { return item.ActivityOf(a.Type) == item.Pushes }

// ChangesLabel reports whether the act puts a label on or takes one off.
func (a *Act) ChangesLabel() bool { return a.Type == item.Labeled || a.Type == item.Unlabeled }

// IsOwnMark reports whether the reaper puts on a stale or rotten label.
func (a *Act) IsOwnMark() bool { return a.Type == item.Labeled && a.Own && a.Mark }

// Touches reports whether the act makes that change to that label or assignee, or takes it back.
func (a *Act) Touches(change item.EventType, name string) bool {
	return (a.Type == change || a.Type == item.Opposite(change)) && strings.EqualFold(a.Name, name)
}

// IsChangeOf reports whether the act is one of the step's own label changes.
func (a *Act) IsChangeOf(step *policy.Step) bool {
	return a.Type == item.Labeled && glob.Listed(step.AddLabels, a.Name) ||
		a.Type == item.Unlabeled && glob.Listed(step.RemoveLabels, a.Name)
}

// ShowsPerson reports whether the act is a sign that a person has seen the item. That is wider than activity.
func (a *Act) ShowsPerson() bool {
	switch a.Type {
	case item.Merged, item.Committed, item.ForcePushed:
		return true
	case item.WasClosed, item.Reopened, item.Assigned, item.Unassigned:
		return a.ByPerson() && !a.OwnAccount // the reaper may use a person's account, and makes these changes itself
	default:
		return a.ByPerson() && !a.Spam
	}
}

// First returns the first act that passes the test, or nil.
func First(acts []*Act, test func(*Act) bool) *Act {
	if i := slices.IndexFunc(acts, test); i >= 0 {
		return acts[i]
	}
	return nil
}

// Is returns a test for acts of one type.
func Is(what item.EventType) func(*Act) bool { return func(a *Act) bool { return a.Type == what } }
