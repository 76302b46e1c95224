package replay

import (
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
)

// revive makes the item fresh, and notes that its label must still come off.
func (s *State) revive(a *history.Act, onCommand bool) {
	s.refresh(a)
	s.cycle.RevivedBy, s.cycle.RevivedOnCommand = a, onCommand
}

// refresh makes the item fresh and restarts its clock.
func (s *State) refresh(a *history.Act) {
	s.cycle.makeFresh()
	s.restartClock(a)
}

// mayRevive reports whether the notice, or else the rule, lets this activity revive a stale or rotten item.
func mayRevive(s *State, a *history.Act) bool {
	switch kind := a.Type.Activity(); {
	case s.Offered().Revives(kind, a.People):
		return true
	case s.Rule.NeedsInfo:
		return s.Answers(a)
	default:
		return s.Rule.Ways().Revives(kind, a.People)
	}
}

// isTidyingUp reports whether the actor set the item's stage in the last hour. That hour ends at the notice.
func isTidyingUp(s *State, a *history.Act) bool {
	set, notice := s.cycle.SetByPerson, s.cycle.Notice
	return set != nil && a.Actor.Is(set.Actor) && a.At.Sub(set.At) <= history.TidyUpTime &&
		(a == set || notice == nil || a.Index < notice.Index)
}

// completesRevival leaves a revived item's clock running from the activity that revived it.
// If the item would be stale again at once, the clock does restart.
func completesRevival(s *State, removal *history.Act) bool {
	forReaper := removal.Own || s.cycle.ReviveMessagePosted && removal.ForReaper
	return s.cycle.Stage == item.Fresh && forReaper && !s.WasOverdue(removal.At)
}

// endsEarlierCycle spots the end of a cycle whose label was that of another rule or policy:
// its notice's label comes off, or the reaper revives the item or undoes the mark.
func endsEarlierCycle(s *State, a *history.Act) bool {
	c := &s.cycle
	revives := a.Type == item.Unlabeled && c.Stage == item.Fresh && s.closure.Notice == nil &&
		(c.noticeAwaitingLabel != nil || a.Mark) && !s.isReminderChange(a)
	return c.calledOffBy == a && (c.lacksLabel() || c.Stage == item.Fresh && a.ByPerson()) ||
		a.Own && (revives || tidiesUpLate(s, a))
}

// tidiesUpLate spots a close's label that comes off a reopened item so late that it would be stale again at once.
func tidiesUpLate(s *State, a *history.Act) bool {
	return a.Type == item.Unlabeled && s.cycle.Stage == item.Fresh && s.closure.Reopening != nil &&
		glob.Listed(s.Rule.Close.AddLabels, a.Name) && s.WasOverdue(a.At)
}
