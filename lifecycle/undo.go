package lifecycle

import (
	"slices"
	"time"
)

// A Taken says which of the reaper's earlier steps on an item are meant.
type Taken struct {
	Action  Action    // the latest step of this kind; "" for every step from From to By
	Noticed bool      // that run posted the step's notice
	By      time.Time // it had ended by then
	From    time.Time // it had not begun before; zero if the step is known to have been taken
}

func (t Taken) covers(e *Event) bool { return !e.At.Before(t.From) && !e.At.After(t.By) }

// Undo returns the writes that take the steps back. A marked or closed item becomes fresh.
// It returns none if a person has had their say since, or if that is already done.
// Its Cause is "" if the history shows no such step, and From says that there may be none.
func (p *Policy) Undo(item Item, taken Taken, now time.Time) Decision {
	item.dropFutureCommits(now)
	s, traces := findTraces(history{p, p.selectionOf(p.subjectNow(&item)).rule, &item, now}, taken)
	d := undoStep(s, traces, taken)
	mayBeMeant := func(e Event) bool {
		return taken.covers(&e) && (p.isReaper(e.Actor) || e.Text.marker != nil || e.Type == WasLocked)
	}
	d.Unsettled = item.Partial && (!item.Horizon.Before(taken.From) || slices.ContainsFunc(item.Events, mayBeMeant))
	return complete(s, d)
}

func undoStep(s *state, traces []trace, taken Taken) Decision {
	meant := meantTraces(s, traces, taken)
	if stranger := strangersStep(s, taken); stranger != nil && (taken.Action == "" || meant == nil) {
		return notUndone("the step of " + date(stranger.At) + " is from " + stranger.Actor.String() +
			"; if that account ran the reaper, list it under reapers in the policy")
	}
	if meant == nil && taken.From.IsZero() {
		return notUndone("its history shows no such step by this account; list the run's account under reapers")
	}
	var u undoing
	for i, t := range slices.Backward(meant) {
		// The last step of a cycle takes the whole cycle back.
		if !u.has(t) {
			u.add(s, traces, slices.Index(traces, t), meant[:i+1])
		}
	}
	return u.decision(s, meant)
}

// meantTraces returns the traces that are to be taken back, oldest first.
func meantTraces(s *state, traces []trace, taken Taken) (meant []trace) {
	for _, t := range traces {
		e := &s.item.Events[t.at]
		switch {
		case !taken.covers(e):
		case taken.Action == "":
			meant = append(meant, t)
		case t.action != taken.Action:
		case !taken.From.IsZero(), taken.Noticed && len(meant) == 1 && e.Type != Commented && !t.action.marks():
			meant = append(meant, t) // a close or a lock belongs to the notice before it
		case !taken.Noticed || e.Type == Commented:
			meant = []trace{t}
		}
	}
	return meant
}

func notUndone(why string) Decision { return Decision{Cause: CauseNotUndone, Reason: why} }
