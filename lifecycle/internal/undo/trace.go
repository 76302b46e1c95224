package undo

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/replay"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/when"
)

// A trace is an act that shows a step which an undo can take back. A step may leave two: its notice and its change.
type trace struct {
	*history.Act
	action item.Action
}

// thaw is the one revival that nobody asked for.
const thaw = item.Revive

// findTraces replays the history, and returns the state and every trace in it.
func findTraces(h *history.History, taken Taken) (*replay.State, []trace) {
	var traces []trace
	unfrozen := false
	s := replay.Watch(h, func(s *replay.State, a *history.Act) {
		if action := tracedAction(s, a, taken); action != item.None && (action != thaw || !unfrozen) {
			traces = append(traces, trace{a, action})
		}
		unfrozen = s.Stage() == item.Fresh && s.Cycle().EnteredBy != nil
	})
	return s, traces
}

// tracedAction returns the step that the act shows. The reaper may share
// its account with a person or a workflow, so a change by that account is not enough.
func tracedAction(s *replay.State, a *history.Act, taken Taken) item.Action {
	switch c := s.Closure(); {
	case isUndoable(a.Step()):
		return a.Step()
	case (a.Step() == item.Revive || a.Step() == item.Reply) && a.Gives(item.CmdUnfreeze):
		return thaw
	case !a.OwnAccount:
		return item.None
	case a.Type == item.WasClosed && c.By == a && (c.ForInactivity || c.AskedBy != nil):
		return item.Close
	}
	for _, find := range []func(*replay.State, *history.Act, Taken) item.Action{silentStep, finishedStep, markByLabel} {
		if action := find(s, a, taken); action != item.None {
			return action
		}
	}
	return item.None
}

// isUndoable reports whether a comment with this step announces something that an undo takes back.
func isUndoable(a item.Action) bool {
	return item.LeadsToClose(a) || a == item.Remind || a == item.Lock
}

// markByLabel returns the mark that the reaper begins by putting on this label.
func markByLabel(s *replay.State, a *history.Act, taken Taken) item.Action {
	switch {
	case a.Type != item.Labeled || s.Closure().Closed:
	case item.IsMark(taken.Action) && !taken.Noticed && taken.covers(a):
		return taken.Action // the report says so, whatever the policy now calls the label
	case a.Mark && (a.Bot || s.Cycle().SetByPerson != nil || s.WasOverdue(a.At)):
		return item.Action(cmp.Or(a.Stage, item.Stale))
	}
	return item.None
}

// silentStep returns the lock or the thaw that the reaper makes by this change.
func silentStep(s *replay.State, a *history.Act, taken Taken) item.Action {
	switch c := s.Closure(); {
	case a.Type == item.WasLocked && c.Closed && a.At.Sub(c.By.At) >= policy.CommandLife &&
		(taken.Action == item.Lock || isOwnApp(a.Actor) || !c.LockMessageAt.IsZero()):
		return item.Lock // the policy may have been mended since
	case isUnfreezing(a) && (taken.Action == thaw || a.Bot):
		return thaw
	}
	return silentStepOfPolicy(s, a)
}

// silentStepOfPolicy returns the step without a comment for which the policy would make this change.
func silentStepOfPolicy(s *replay.State, a *history.Act) item.Action {
	switch c := s.Closure(); {
	case a.Type == item.WasLocked && c.Closed && when.Wait(a.At.Sub(c.By.At)) >= s.Rule.LockWait():
		return item.Lock
	case isUnfreezing(a) && !s.Rule.Freeze:
		return thaw
	}
	return item.None
}

func isUnfreezing(a *history.Act) bool { return a.Type == item.Unlabeled && a.Stage == item.Frozen }

// isOwnApp reports whether the account is an App, other than the one that all workflows share.
func isOwnApp(a item.Actor) bool { return a.App && !strings.EqualFold(a.Login, "github-actions") }

// finishedStep returns the step that was begun earlier and that the reaper goes on with by this change.
func finishedStep(s *replay.State, a *history.Act, taken Taken) item.Action {
	switch stage, reminder := s.Stage(), s.LastReminder(); {
	case s.Closure().Closed:
	case item.IsMark(stage) && s.Cycle().Notice == nil && a.IsChangeOf(s.Rule.Step(item.Action(stage))):
		return item.Action(stage)
	case s.CloseNoticeStands() && !taken.covers(s.Closure().Notice) &&
		s.Policy.AnyRule(func(r policy.Terms) bool { return a.IsChangeOf(&r.Close) }):
		return item.Close
	case stage == item.Fresh && reminder != nil && !taken.covers(s.Reminders().Last) &&
		(a.IsChangeOf(&reminder.Step) || reminder.Unassign && a.Type == item.Unassigned):
		return item.Remind
	}
	return item.None
}

// startOfCycle returns the first trace of the cycle that ends in traces[last].
func startOfCycle(h *history.History, traces []trace, last int) int {
	first := last
	for ; first > 0 && item.LeadsToClose(traces[first-1].action); first-- {
		earlier := traces[first-1]
		between := h.Acts[earlier.Index:traces[first].Index]
		startsAnew := traces[first].action == item.MarkStale && slices.ContainsFunc(between, func(a *history.Act) bool {
			return a.Type == item.Unlabeled &&
				(a.Mark || earlier.action != item.MarkStale || earlier.Type == item.Commented)
		})
		if startsAnew || slices.ContainsFunc(between, history.Is(item.Reopened)) {
			break
		}
	}
	return first
}

// strangersStep returns a step of that time by an account which looks like an unlisted reaper, or nil.
func strangersStep(s *replay.State, taken Taken) *history.Act {
	return history.First(s.Acts, func(a *history.Act) bool {
		return !a.Hidden && taken.covers(a) && !a.OwnAccount && (isStrangersSilentStep(s, a) || isStrangersNotice(s, a))
	})
}

// isStrangersSilentStep reports whether a robot made a lock or a thaw that the policy calls for, and that still stands.
func isStrangersSilentStep(s *replay.State, a *history.Act) bool {
	stands := s.Item.Locked && a.Type == item.WasLocked || !s.HasLabelOf(item.Frozen) && a.Type == item.Unlabeled
	return stands && a.Bot && !s.IsForReaper(a) && silentStepOfPolicy(s, a) != item.None
}

// isStrangersNotice wants more than a marker, which anyone can paste. Not anyone can change the item as well.
func isStrangersNotice(s *replay.State, a *history.Act) bool {
	m := a.Gist().Marker
	changesToo := func(b *history.Act) bool {
		return b.Type != item.Commented && item.SameAccount(a.Actor, b.Actor) && history.Near(a, b)
	}
	return m != nil && isUndoable(m.Step) && (a.Bot || a.Actor.Member || slices.ContainsFunc(s.Acts, changesToo))
}
