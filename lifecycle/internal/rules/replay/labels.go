package replay

import (
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
)

func (s *State) applyLabel(a *history.Act) *effect {
	s.restartUndoneWait(a)
	if a.ByPerson() {
		s.requests.personActed(a)
	}
	if a.Mark {
		s.followMarkLabel(a)
		s.noteRescueByLabel(a)
	}
	switch {
	case a.Stage == item.NoStage && !a.Own:
		return s.applyActivity(a)
	case a.Stage == item.NoStage && (endsEarlierCycle(s, a) || tidiesUpLate(s, a)):
		s.refresh(a)
		return restartsClock
	case a.Stage == item.NoStage:
		return ownWork
	case a.Type == item.Unlabeled:
		return s.applyLabelOff(a)
	case a.ByPerson():
		return s.applyLabelOn(a.Stage, a, a)
	case a.Own, obeysNotice(s, a):
		return s.applyOwnLabelOn(a)
	}
	return s.applyLabelOn(a.Stage, a, s.prow.askedFor(a))
}

func (s *State) applyLabelOn(stage item.Stage, a, person *history.Act) *effect {
	s.cycle.setLabel(stage, true)
	switch {
	case stage == item.Frozen && !s.Rule.Freeze:
		return freezingIsOff
	case s.cycle.Stage == item.Frozen && stage != item.Frozen:
		return staysFrozen
	}
	s.enterStage(stage, a, person)
	return setsStage
}

// applyLabelOff takes in the removal of a stage's label. That either belongs to a step which
// is under way, or ends the item's stage. Only the second makes the item fresh and restarts its clock.
func (s *State) applyLabelOff(a *history.Act) *effect {
	wasFresh := s.cycle.Stage == item.Fresh
	s.cycle.setLabel(a.Stage, false)
	if s.losesFreeze(a) {
		return staysFrozen
	}
	if a.Own && !s.closure.Closed && !s.CloseNoticeStands() {
		s.closure.forgetNotice()
	}
	switch {
	case completesRevival(s, a):
		if !s.cycle.isMarkLabelOn() {
			s.cycle.makeFresh()
		}
		return ownWork
	case completesRottenStep(s, a):
		s.enterStage(item.Rotten, a, nil)
		return setsStage
	case !wasFresh && !endsStage(s, a):
		return otherStagesLabel
	}
	s.refresh(a)
	if a.Own && !wasFresh {
		s.repeatCrossedActs(a)
	}
	return restartsClock
}

// completesRottenStep spots a rotten step that found its label on already, and only takes the stale one off.
func completesRottenStep(s *State, removal *history.Act) bool {
	forReaper := removal.Own || !removal.ByPerson() && s.cycle.AwaitsLabel(item.Rotten)
	return removal.Stage == item.Stale && s.cycle.Stage == item.Stale && s.cycle.IsLabelOn(item.Rotten) && forReaper
}

// endsStage reports whether the removal takes the item out of its stale, rotten or frozen stage.
func endsStage(s *State, removal *history.Act) bool {
	if !removal.ByPerson() {
		return removal.Stage == s.cycle.Stage && !isLabelSwap(s, removal)
	}
	// A person who removes the only label overrides a command that is not yet carried out.
	return removal.Stage == s.cycle.Stage || removal.Stage.IsMark() && s.cycle.lacksLabel()
}
