package sweep

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
)

var errGuard = errors.New("the guard refuses this step, which is a bug in the reaper; please report it")

// guard is the last check before a write that rests on a notice. On purpose, it shares only the parser
// of comments with the rules: a fault in them must not be able to close an item unwarned.
func guard(p *policy.Policy, it *item.Item, d *step.Decision, now time.Time) error {
	g := guarded{p, it, now}
	var why string
	switch {
	case d.Action == item.Close && d.Cause != step.CauseCommand:
		why = g.whyNotClosed()
	case d.Action == item.MarkRotten && d.Cause == step.CauseIdle && d.Stage == item.Stale:
		why = g.whyHidden(item.MarkStale, item.MarkRotten)
	}
	why = cmp.Or(why, g.whyAnswered(d))
	// What follows a new comment rests on that one.
	for i := 0; why == "" && i < len(d.Writes) && d.Writes[i].Op != step.OpComment; i++ {
		why = g.whyNotWritten(d, d.Writes[i].Op)
	}
	if why != "" {
		return fmt.Errorf("%w: %s", errGuard, why)
	}
	return nil
}

// A guarded is an item as the guard sees it.
type guarded struct {
	policy *policy.Policy
	item   *item.Item
	now    time.Time
}

func (g guarded) whyNotClosed() string {
	at, marker := g.latest(item.MarkStale, item.MarkRotten)
	if at < 0 {
		return "it has had no notice since it was last opened"
	}
	posted, promised := g.item.Events[at].At, marker.Promise.Longest()
	switch {
	case g.now.Sub(posted) < time.Duration(promised):
		return fmt.Sprintf("its notice of %s promised %s", when.Date(posted), promised)
	case g.isCalledOff(at, item.Stage(marker.Step)):
		return fmt.Sprintf("the label of its notice of %s has come off since", when.Date(posted))
	}
	return g.whyHidden(item.MarkStale, item.MarkRotten)
}

// isCalledOff reports whether the stage's label came off between Events[notice] and any close, with none left.
func (g guarded) isCalledOff(notice int, stage item.Stage) bool {
	marks := func(label string) bool {
		return g.policy.AnyRule(func(r *policy.Rule) bool { return strings.EqualFold(label, r.Label(stage)) })
	}
	left, removed := slices.Clone(g.item.Labels), false
	for _, e := range g.item.Events[notice:] {
		if e.Type == item.WasClosed {
			break
		}
		if e.Type == item.Unlabeled && marks(e.Name) {
			left = slices.DeleteFunc(left, func(label string) bool { return strings.EqualFold(label, e.Name) })
			removed = true
		}
	}
	return removed && !slices.ContainsFunc(left, marks)
}

// whyNotWritten checks the comment that an earlier attempt at the step has posted.
func (g guarded) whyNotWritten(d *step.Decision, op step.Op) string {
	switch {
	case op == step.OpDeleteBranch && g.item.Closed && !g.wasClosedByReaper():
		return "the reaper did not close it"
	case d.Action == item.Close && d.Cause != step.CauseCommand:
		return g.whyHidden(item.Close)
	case op == step.OpUnassign:
		return g.whyHidden(item.Remind)
	case op == step.OpLock:
		// The policy may have dropped its message since. Then a whole new wait has passed, which is a day at least.
		if at, _ := g.latest(item.Lock); at >= 0 && g.now.Sub(g.item.Events[at].At) < when.Day {
			return g.whyHidden(item.Lock)
		}
	}
	return ""
}

func (g guarded) wasClosedByReaper() bool {
	for _, e := range slices.Backward(g.item.Events) {
		if e.Type == item.WasClosed {
			return isOneOf(e.Actor, g.policy.Self) || isOneOf(e.Actor, g.policy.Reapers...)
		}
	}
	return false
}

func (g guarded) whyHidden(steps ...item.Action) string {
	if at, _ := g.latest(steps...); at >= 0 && (g.item.Events[at].Hidden || g.item.Events[at].Spam) {
		return "its notice of " + when.Date(g.item.Events[at].At) + " is hidden"
	}
	return ""
}

// latest finds the reaper's last comment for one of the steps since the item was last opened. It returns -1 for none.
func (g guarded) latest(steps ...item.Action) (at int, marker item.Marker) {
	for at, e := range slices.Backward(g.item.Events) {
		if e.Type == item.Reopened {
			break
		}
		if marker := g.announced(&e); slices.Contains(steps, marker.Step) {
			return at, marker
		}
	}
	return -1, marker
}

// announced returns what the event announces, if it is one of the reaper's comments.
func (g guarded) announced(e *item.Event) (none item.Marker) {
	said, listed := e.Text, isOneOf(e.Actor, g.policy.Reapers...)
	switch {
	case e.Type != item.Commented:
	case said.Marker != nil && (listed || isOneOf(e.Actor, g.policy.Self)):
		return *said.Marker
	case !listed || !e.Actor.App && !isOneOf(e.Actor, g.policy.Bots...):
	case slices.ContainsFunc(said.Commands, item.Command.Closes):
		return item.Marker{Step: item.Close}
	case slices.Contains(said.Commands, item.CmdRotten):
		return item.Marker{Step: item.MarkRotten}
	case slices.Contains(said.Commands, item.CmdStale):
		return item.Marker{Step: item.MarkStale}
	}
	return none
}

func isOneOf(actor item.Actor, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		return strings.EqualFold(name, actor.Login) || strings.EqualFold(name, actor.String())
	})
}
