package replay

import (
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// tidyUpTime is how long whoever set a stage may go on working on the item without reviving it.
const tidyUpTime = time.Hour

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
	s.requests.personActed(a)
	switch {
	case a.Weight == history.KindNotCounted:
		return kindNotCounted
	case a.Weight == history.PersonNotCounted:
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

// mayRevive reports whether revive.by lets this activity revive a stale or rotten item.
func mayRevive(s *State, a *history.Act) bool {
	by := s.Rule.ReviveBy
	return a.IsPush() || by == policy.ByAnyone || by == policy.ByAuthor && s.ByAuthor(a)
}

// isTidyingUp reports whether the actor set the item's stage in the last hour.
func isTidyingUp(s *State, a *history.Act) bool {
	set := s.cycle.SetByPerson
	return set != nil && a.Actor.Is(set.Actor) && a.At.Sub(set.At) <= tidyUpTime
}
