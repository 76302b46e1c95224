package undo

import (
	"slices"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/replay"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/when"
)

// whyLeftAlone says what has happened since traces[at] that stands in the way of taking it back, if anything has.
func whyLeftAlone(s *replay.State, traces []trace, at int) (why step.Decision, left bool) {
	t := traces[at]
	inCycle := item.LeadsToClose(t.action)
	closed := t.action == item.Close && slices.ContainsFunc(s.Acts[t.Index:], history.Is(item.WasClosed))
	stillMarks := inCycle && !closed
	act := history.First(s.After(t.Act), func(a *history.Act) bool {
		return isVerdict(s, a) && !slices.ContainsFunc(traces, func(t trace) bool { return t.Act == a })
	})
	if act == nil && stillMarks && !item.IsMark(s.Stage()) {
		act = history.First(s.After(t.Act), (*history.Act).ShowsPerson) // the next run answers that by itself
	}
	later := slices.IndexFunc(traces[at+1:], func(t trace) bool { return item.LeadsToClose(t.action) })
	switch {
	case act != nil:
		return step.NoStep(step.CauseActivity, "left alone: "+act.Actor.String()+" acted on "+when.Date(act.At)), true
	case stillMarks && s.PushedSinceNotice():
		return step.NoStep(step.CauseActivity, "left alone: commits were pushed since"), true
	case inCycle && later >= 0:
		next := traces[at+1+later]
		return step.NoStep(step.CauseUndo, "left alone: a later run took the "+string(next.action)+
			" step on "+when.Date(next.At)+"; undo that run"), true
	}
	return why, false
}

// isVerdict reports whether the act is a person's own close, reopening, lock, freeze or mark.
func isVerdict(s *replay.State, a *history.Act) bool {
	switch {
	case a.Type == item.Merged, a.Type == item.WasClosed && !s.Closure().ForInactivity:
		return true
	case a.Spam, a.Bot, a.Step() != item.None:
		return false
	case a.Type == item.WasClosed, a.Type == item.Reopened, a.Type == item.WasLocked:
		return !a.OwnAccount
	case a.Type == item.Labeled:
		return a.Stage != item.NoStage
	}
	return slices.ContainsFunc(a.Gist().Commands, func(c item.Command) bool {
		return (c == item.CmdFreeze || c.Marks() || c.Closes()) &&
			s.Policy.Admits(s.Policy.AudienceOf(c), a.Actor, s.Item)
	})
}
