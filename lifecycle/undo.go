package lifecycle

import (
	"slices"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/glob"
)

// A Taken is a step that an earlier run took on an item.
type Taken struct {
	Action  Action
	Noticed bool      // that run posted the step's notice
	By      time.Time // it had ended by then
}

// Undo returns the writes that take a marked or closed item back to fresh. It
// returns none if a person has acted since, or if that is already done.
func (p *Policy) Undo(item Item, taken Taken, now time.Time) Decision {
	item.dropFutureCommits(now)
	step := func(s *state, _ *Selector) Decision { return undoStep(s, taken) }
	d, _ := p.decide(&item, p.subjectNow(&item), now, step)
	d.Notes, d.Unsettled = nil, item.Partial
	return d
}

func undoStep(s *state, taken Taken) Decision {
	at := traceOf(&s.history, taken)
	if at < 0 {
		return Decision{Cause: CauseUndo, Reason: "its history shows no such step by this account"}
	}
	trace, since := &s.item.Events[at], s.item.Events[at+1:]
	announced := func(step Action) bool {
		return slices.ContainsFunc(since, func(e Event) bool { return s.policy.markerOf(&e).step == step })
	}
	act := s.policy.firstAct(since)
	closedAt := slices.IndexFunc(since, func(e Event) bool { return e.Type == WasClosed })
	if act == nil && closedAt >= 0 && s.item.Closed && !s.closure.forInactivity {
		act = &since[closedAt] // whoever made it, only a close for inactivity is the reaper's
	}
	switch {
	case act != nil:
		return Decision{Cause: CauseActivity, Reason: "left alone: " + act.Actor.String() + " acted on " + date(act.At)}
	case s.pushedUnseen():
		return Decision{Cause: CauseActivity, Reason: "left alone: commits were pushed since"}
	case taken.Noticed && announced(MarkStale):
		return Decision{Cause: CauseUndo, Reason: "left alone: a later run has marked it anew"}
	}
	d := Decision{Action: Revive, Cause: CauseUndo, Writes: undoWrites(s, at)}
	if s.item.Closed {
		d.Action = Reopen
	}
	d.Writes, d.Reason = expressUndo(s, d, announced(Revive)), "already taken back"
	if d.Writes != nil {
		d.Reason = "takes back the " + string(taken.Action) + " step of " + date(trace.At)
	}
	return d
}

// traceOf returns the index of the step's notice or, if it posted none, of its last write; or -1.
func traceOf(h *history, taken Taken) int {
	for i, e := range slices.Backward(h.item.Events) {
		isTrace := e.changesLabel() && h.policy.wrote(&e)
		if taken.Noticed {
			isTrace = h.policy.markerOf(&e).step == taken.Action
		} else if taken.Action == Close {
			isTrace = e.Type == WasClosed && h.policy.isReaper(e.Actor)
		}
		if isTrace && !e.At.After(taken.By) {
			return i
		}
	}
	return -1
}

func undoWrites(s *state, trace int) []Write {
	labels := map[Op][]string{OpRemoveLabels: s.strayLabels(Frozen)}
	for _, e := range labelsOfCycle(&s.history, trace) {
		for _, kind := range writeKinds {
			if kind.leaves == e.Type {
				labels[kind.inverse] = append(labels[kind.inverse], e.Name)
			}
		}
	}
	restore := slices.DeleteFunc(labels[OpAddLabels], func(label string) bool {
		return glob.Listed(labels[OpRemoveLabels], label) || s.policy.Marks(label) || s.rule.stageOf(label) != ""
	})
	writes := []Write{{Op: OpReopen}, {Op: OpAddLabels, Labels: restore},
		{Op: OpRemoveLabels, Labels: labels[OpRemoveLabels]}}
	if e := s.item.Events[trace]; e.Type == Commented {
		writes = append(writes, Write{Op: OpHideComment, CommentID: e.ID})
	}
	return writes
}

// labelsOfCycle returns the events that came with the notices of the cycle around Events[trace]. It asks
// the history and not the policy, which may have been mended since, or may now have another rule for the item.
func labelsOfCycle(h *history, trace int) (changes []Event) {
	events := h.item.Events
	for at := trace; at >= 0 && events[at].Type != Reopened; at-- {
		step := h.policy.markerOf(&events[at]).step
		if step == Revive {
			break
		}
		belongs := func(i int) bool {
			return i >= 0 && i < len(events) && events[i].changesLabel() && h.policy.wrote(&events[i]) &&
				events[i].At.Sub(events[at].At).Abs() < crossing
		}
		// A step's labels come just after a closing notice, and just before anything else.
		first, last := at, at
		for step == Close && belongs(last+1) {
			last++
		}
		for step != Close && belongs(first-1) {
			first--
		}
		if step != "" || at == trace {
			changes = append(changes, events[first:last+1]...)
		}
		if step == MarkStale {
			break
		}
	}
	return changes
}
