package history

import (
	"slices"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// An Act is an event as the policy sees it.
type Act struct {
	*item.Event
	Index int // among the item's events; -1 for its opening

	Bot        bool // the account is a robot's
	OwnAccount bool // the account is the reaper's, which a person or a workflow may share
	Own        bool // it is the reaper's own comment or change of a label
	ForReaper  bool // the account is the reaper's, or it may be Prow, which acts at the reaper's request
	OnOwnItem  bool // it is a robot's on an item that the robot opened, where it counts as activity
	Speaks     bool // its text says something to the reaper
	Mark       bool // it changes the stale or rotten label of some rule

	Of     *PastStep   // the step that it is a write of, or nil
	People item.People // the groups that its actor is in, as far as any rule or notice asks
	Weight Weight
	missed int32        // how many acts crossed it, if it is a write
	Stage  item.Stage   // what its label stands for under the item's rule
	Marker *item.Marker // what one of the reaper's comments announces, or nil
}

// An account is what the policy says of an actor.
type account struct {
	item.Actor
	bot, listed, own bool // listed is under reapers
}

// accounts remembers the last few, since a thread has few people and a policy lists many robots.
type accounts struct {
	policy *policy.Policy
	author item.Actor
	recent [4]account
	next   int
}

func (c *accounts) of(actor *item.Actor) *account {
	for i := range c.recent {
		if c.recent[i].Actor == *actor {
			return &c.recent[i]
		}
	}
	c.next = (c.next + 1) % len(c.recent)
	listed := c.policy.IsListedReaper(*actor)
	c.recent[c.next] = account{*actor, c.policy.IsBot(*actor), listed, listed || c.policy.IsSelf(*actor)}
	return &c.recent[c.next]
}

// ByPerson reports whether a person, and not a robot or the reaper, is behind the act.
func (a *Act) ByPerson() bool { return !a.Bot && !a.Own }

// MayCount reports whether the act is by someone whose acts can be activity: a person, or a robot on its own item.
func (a *Act) MayCount() bool { return a.ByPerson() || a.OnOwnItem }

// Step returns the step that the act announces, which is [item.None] unless it is one of the reaper's comments.
func (a *Act) Step() item.Action {
	if a.Marker == nil {
		return item.None
	}
	return a.Marker.Step
}

// IsHidden reports whether there is such an act, and someone has folded it away.
func (a *Act) IsHidden() bool { return a != nil && (a.Hidden || a.Spam) }

// Gives reports whether the act's text holds the command, allowed or not.
func (a *Act) Gives(c item.Command) bool { return slices.Contains(a.Text.Commands, c) }

// IsPush reports whether the act is a commit or a force-push. Another robot's rebase is neither.
func (a *Act) IsPush() bool {
	return a.Type == item.Committed || a.Type == item.ForcePushed && (!a.Bot || a.OnOwnItem)
}

// IsWord reports whether the act is a comment, a review or a reply that is not hidden as spam.
func (a *Act) IsWord() bool {
	kind := a.Type.Activity()
	return (kind == item.Comments || kind == item.Reviews) && !a.Spam
}

// ChangesLabel reports whether the act puts a label on or takes one off.
func (a *Act) ChangesLabel() bool { return a.Type == item.Labeled || a.Type == item.Unlabeled }

// IsOwnMark reports whether the reaper puts on a stale or rotten label.
func (a *Act) IsOwnMark() bool { return a.Type == item.Labeled && a.Own && a.Mark }

// Touches reports whether the act makes that change to that label or assignee, or takes it back.
func (a *Act) Touches(change item.EventType, name string) bool {
	return (a.Type == change || a.Type == change.Opposite()) && strings.EqualFold(a.Name, name)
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

// Last returns the last act of that type, or nil.
func Last(acts []*Act, what item.EventType) *Act {
	for _, a := range slices.Backward(acts) {
		if a.Type == what {
			return a
		}
	}
	return nil
}

// Is returns a test for acts of one type.
func Is(what item.EventType) func(*Act) bool { return func(a *Act) bool { return a.Type == what } }

// eventWords name each event that can start the idle clock. They follow "since".
var eventWords = map[item.EventType]string{
	item.Opened: "it was opened", item.Reopened: "it was reopened",
	item.Commented: "a comment", item.Reviewed: "a review", item.Approved: "an approval",
	item.Replied:   "a reply in a review thread",
	item.Committed: "a commit", item.ForcePushed: "a force-push",
	item.Retitled: "a new title", item.Edited: "an edit of the description",
	item.MadeReady: "it was made ready for review", item.MadeDraft: "it was made a draft",
	item.Labeled: "a label was added", item.Unlabeled: "a label was removed",
	item.Milestoned: "a milestone was set", item.Demilestoned: "a milestone was removed",
	item.Assigned: "it was assigned", item.Unassigned: "it was unassigned",
	item.ReviewRequested: "a review was requested", item.ReviewUnrequested: "a review request was withdrawn",
	item.AutoMergeEnabled: "auto-merge was enabled", item.Transferred: "it was transferred",
	item.FixLinked: "a fix was linked", item.FixMerged: "a linked pull request was merged",
	item.Related: "a related issue was changed", item.Unblocked: "its last sub-issue or blocker was closed",
	item.Retyped: "its type was changed", item.MarkedDuplicate: "a duplicate was marked",
	item.Queued: "it was queued for a merge",
}

// Describe says what happened and who did it: "a comment by ana".
func (a *Act) Describe() string {
	what := eventWords[a.Type]
	switch {
	case !a.Type.HasActor():
		return what
	case a.Type == item.Labeled && a.Name != "":
		what = `the label "` + a.Name + `" was added`
	case a.Type == item.Unlabeled && a.Name != "":
		what = `the label "` + a.Name + `" was removed`
	}
	return what + " by " + a.Actor.String()
}

// Dated says what happened, who did it and when.
func (a *Act) Dated() string { return a.Describe() + " on " + when.Date(a.At) }

// Saying quotes a command of the act's: "/close from ana on 2030-01-31".
func (a *Act) Saying(c item.Command) string {
	return string(c) + " from " + a.Actor.String() + " on " + when.Date(a.At)
}
