package replay

import (
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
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

// endsEarlierCycle spots the reaper's revival or undo of a mark that was made under the rule or policy of the time.
func endsEarlierCycle(s *State, a *history.Act) bool {
	return a.Type == item.Unlabeled && s.cycle.Stage == item.Fresh && s.closure.Notice == nil &&
		(s.cycle.noticeAwaitingLabel != nil || a.Mark) && !s.isReminderChange(a)
}

// tidiesUpLate spots a close's label that comes off a reopened item so late that it would be stale again at once.
func tidiesUpLate(s *State, a *history.Act) bool {
	return a.Type == item.Unlabeled && s.cycle.Stage == item.Fresh && s.closure.reopening != nil &&
		glob.Listed(s.Rule.Close.AddLabels, a.Name) && s.WasOverdue(a.At)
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

func (s *State) applyOwnLabelOn(a *history.Act) *effect {
	if markMayBeVoid(s, a.At) {
		s.cycle.makeFresh() // the label is for idleness, and not for that command
	}
	late, missedActs := s.isLateMark(a), mayHaveMissedActs(s, a)
	result := s.applyLabelOn(a.Stage, a, nil)
	if late {
		s.revive(s.rescue.answer, s.rescue.onCommand)
		return crossedReply
	}
	if missedActs {
		s.repeatCrossedActs(a)
		if s.cycle.Stage == item.Fresh {
			return crossedReply
		}
	}
	return result
}

// mayHaveMissedActs reports whether the reaper's label can have been decided before the latest acts. Any
// other comes from someone who shares the reaper's account, and may be answering them.
func mayHaveMissedActs(s *State, label *history.Act) bool {
	if stage := s.cycle.Stage; stage != item.Fresh || !label.Stage.IsMark() {
		return stage != label.Stage && stage != item.Frozen
	}
	// Those acts may have moved the item away from the rule under which it was due.
	wasDue := s.Policy.AnyRule(func(r *policy.Rule) bool { return r.Overdue(s.clock.previousStart, label.At) })
	setByProw := !label.Own
	return s.cycle.RevivedBy != nil || wasDue || setByProw ||
		label.Stage != item.Stale && s.clock.Start.Type == item.Unlabeled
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

// completesRevival leaves a revived item's clock running from the activity that revived it.
// If the item would be stale again at once, the clock does restart.
func completesRevival(s *State, removal *history.Act) bool {
	forReaper := removal.Own || s.cycle.ReviveMessagePosted && !removal.ByPerson()
	return s.cycle.Stage == item.Fresh && forReaper && !s.WasOverdue(removal.At)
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
