// Package undo finds the reaper's steps in an item's history, and names the writes that take them back.
package undo

import (
	"slices"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/replay"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/when"
)

// A Taken says which of the reaper's earlier steps on an item are meant.
type Taken struct {
	Action  item.Action // the latest step of this kind; "" for every step from From to By
	Noticed bool        // that run posted the step's notice
	By      time.Time   // it had ended by then
	From    time.Time   // it had not begun before; zero if the step is known to have been taken
}

func (t Taken) covers(a *history.Act) bool { return !a.At.Before(t.From) && !a.At.After(t.By) }

func (t Taken) meansEveryStep() bool { return t.Action == "" }

// Decide returns the writes that take the steps back. A marked or closed item becomes fresh.
// It returns none if a person has had their say since, or if that is already done.
// Its Cause is "" if the history shows no such step, and From says that there may be none.
func Decide(p *policy.Policy, it item.Item, taken Taken, now time.Time) step.Decision {
	s, traces := findTraces(history.Read(p, it, now), taken)
	d := undoStep(s, traces, taken)
	mayBeMeant := func(a *history.Act) bool {
		return taken.covers(a) && (a.OwnAccount || a.Gist().Marker != nil || a.Type == item.WasLocked)
	}
	d.Unsettled = it.Partial && (!it.Horizon.Before(taken.From) || slices.ContainsFunc(s.Acts, mayBeMeant))
	return step.Complete(s, d)
}

func undoStep(s *replay.State, traces []trace, taken Taken) step.Decision {
	meant := meantTraces(traces, taken)
	if stranger := strangersStep(s, taken); stranger != nil && (taken.meansEveryStep() || meant == nil) {
		return notUndone("the step of " + when.Date(stranger.At) + " is from " + stranger.Actor.String() +
			"; if that account ran the reaper, list it under reapers in the policy")
	}
	if meant == nil && taken.From.IsZero() {
		return notUndone("its history shows no such step by this account; list the run's account under reapers")
	}
	var u undoing
	for i, t := range slices.Backward(meant) {
		// The last step of a cycle takes the whole cycle back.
		if !slices.Contains(u.seen, t) {
			u.add(s, traces, slices.Index(traces, t), meant[:i+1])
		}
	}
	return u.decision(s, meant)
}

// meantTraces returns the traces that are to be taken back, oldest first.
func meantTraces(traces []trace, taken Taken) (meant []trace) {
	for _, t := range traces {
		isNotice := t.Type == item.Commented
		switch {
		case !taken.covers(t.Act):
		case taken.meansEveryStep():
			meant = append(meant, t)
		case t.action != taken.Action:
		case !taken.From.IsZero(), taken.Noticed && len(meant) == 1 && !isNotice && !item.IsMark(t.action):
			meant = append(meant, t) // a close or a lock belongs to the notice before it
		case !taken.Noticed || isNotice:
			meant = []trace{t}
		}
	}
	return meant
}

func notUndone(why string) step.Decision { return step.NoStep(step.CauseNotUndone, why) }
