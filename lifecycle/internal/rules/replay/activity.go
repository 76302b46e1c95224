package replay

import (
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/history"
)

// applyActivity takes in an act that may be activity.
func (s *State) applyActivity(a *history.Act) *effect {
	switch {
	case a.Weight == history.NeverActivity:
		return neverCounts
	case s.isReminderChange(a):
		return ownWork
	case a.Weight == history.RobotsNoise:
		return byRobot
	}
	if !a.Bot {
		s.requests.personActed(a)
	}
	switch weight := s.weightOf(a); {
	case weight == history.KindNotCounted:
		return kindNotCounted
	case weight == history.PersonNotCounted:
		s.closure.delayLock(a)
		return personNotCounted
	case !s.cycle.isMarked():
		s.restartClock(a)
		return countsAsActivity
	case !mayRevive(s, a) || isTidyingUp(s, a):
		s.restartClock(a)
		return restartsWait
	}
	s.revive(a, false)
	return revivesItem
}
