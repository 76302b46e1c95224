// Package replay folds an item's history into its state. Nothing else can change a state.
package replay

import (
	"slices"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// Run returns the state that the whole history comes to.
func Run(h *history.History) *State { return fold(h, nil) }

// Watch is [Run], and also shows the state after the opening and after each later act.
func Watch(h *history.History, see func(*State, *history.Act)) *State {
	return fold(h, func(s *State, a *history.Act, _ *effect) { see(s, a) })
}

func fold(h *history.History, see func(*State, *history.Act, *effect)) *State {
	s := &State{
		History: h, cycle: Cycle{Stage: item.Fresh}, clock: Clock{Start: h.Opening, previousStart: h.Opening.At},
		past: newPast(h),
	}
	for _, stage := range slices.Backward(item.LabelledStages) {
		if s.past.HasLabel(h.Rule.Label(stage)) { // no event accounts for this label
			s.applyLabelOn(stage, h.Opening, nil)
		}
	}
	apply := func(a *history.Act) {
		if result := s.apply(a); see != nil {
			see(s, a, result)
		}
	}
	apply(h.Opening)
	for _, a := range h.Acts {
		apply(a)
	}
	s.cycle.trustPresentLabels(h)
	s.forgetHiddenNotices()
	if markMayBeVoid(s, h.Now) {
		s.cycle.makeFresh()
	}
	return s
}

// apply hands an act to the parts of the state that it concerns.
func (s *State) apply(a *history.Act) *effect {
	restarts := a != s.Opening && s.Policy.HasSelectors() && s.applyToSelection(a)
	if restarts && !obeysNotice(s, a) {
		s.cycle.clockRestarted(true) // a notice under the earlier rule does not serve for this act's label
	}
	s.commands = nil
	if len(s.Policy.Reminders) > 0 {
		s.applyToReminders(a)
	}
	var result *effect
	switch a.Type {
	case item.Opened, item.Commented, item.Reviewed, item.Approved, item.Replied:
		result = s.applyComment(a)
	case item.Labeled, item.Unlabeled:
		result = s.applyLabel(a)
	case item.WasClosed, item.Merged:
		result = s.applyClose(a)
	case item.Reopened:
		result = s.applyReopen(a)
	case item.Unlocked:
		result = s.applyUnlock(a)
	default:
		result = s.applyActivity(a)
	}
	if restarts && result.role != RoleActivity {
		s.clock.restart(a)
		s.cycle.clockRestarted(true)
		return changesRule
	}
	return result
}

// applyToSelection reports whether the act restarts the clock by ending an exemption or changing the rule.
func (s *State) applyToSelection(a *history.Act) bool {
	before, after, changed := s.past.apply(s.History, a)
	if !changed {
		return false
	}
	if after.Spared() && s.cycle.lacksLabel() {
		s.cycle.makeFresh() // a command that was not carried out in time has no effect
	}
	// A mark's wait starts at its notice, and a close or a lock is finished under the rule that began it.
	ownStep := a.IsOwnMark() || a.Own && s.CloseNoticeStands() && before.Rule == s.Rule
	ownStep = ownStep || a.Own && s.closure.Closed && a.IsChangeOf(&before.Rule.Lock)
	return !ownStep && before.Restarts(after)
}

func (s *State) applyClose(a *history.Act) *effect {
	asked := s.requests.Close
	if !a.OwnAccount || asked != nil && a.At.Sub(asked.At) >= policy.CommandLife {
		asked = nil
	}
	notice, result, asAnnounced := s.noticeOfLateClose(a), lateClose, false
	if notice == nil && s.followsNotice(a) {
		notice, result = s.closure.Notice, closedForInactivity
		asAnnounced = a.OwnAccount && s.CloseNoticeStands() && s.cycle.calledOffBy == nil && s.Stage() != item.Frozen
	}
	s.requests = Requests{}
	s.prow.forgetReopen()
	s.closure.close(a, notice, asked, s.clock.Start, asAnnounced)
	if !s.closure.ForInactivity {
		return neverCounts
	}
	if result == lateClose {
		s.repeatRescue()
	}
	s.repeatCrossedActs(a)
	return result
}

func (s *State) applyReopen(a *history.Act) *effect {
	s.noteRescueByReopening(a)
	s.requests = Requests{}
	s.prow.forgetReopen()
	s.closure.reopen(a)
	if s.cycle.Stage != item.Frozen {
		s.cycle.makeFresh()
	}
	s.restartClock(a)
	if s.closure.ReopenedByReaper {
		s.repeatCrossedActs(a)
	}
	return restartsClock
}

// applyUnlock restarts a stage's wait. The reaper's unlocking of a reopened item restarts its clock.
func (s *State) applyUnlock(a *history.Act) *effect {
	s.clock.unlock(a)
	if s.cycle.isMarked() {
		return unlockRestartsWait
	}
	lock, reopening := history.Last(s.Acts[:a.Index], item.WasLocked), s.closure.reopening
	if !a.OwnAccount || lock == nil || !lock.OwnAccount || reopening == nil ||
		!history.JustBefore(reopening.At, lock.At) {
		return neverCounts
	}
	s.restartClock(a)
	return restartsClock
}

// repeatCrossedActs makes what people did just before a write count as if it came just after.
func (s *State) repeatCrossedActs(write *history.Act) {
	notes, commands := s.notes, s.commands
	for _, a := range s.Crossed(write) {
		switch {
		case !a.ByPerson():
		case a.Stage == item.NoStage:
			s.applyComment(a)
			s.applyCommandsThatProwMissed(a)
		case a.Type == item.Unlabeled:
			if a.Stage.IsMark() && s.cycle.isMarked() {
				s.revive(a, false)
			}
		case a.Stage == item.Frozen && s.Rule.Freeze,
			a.Stage.IsMark() && !s.Policy.Select(&s.past.Subject).Spared():
			s.enterStage(a.Stage, a, a)
		}
	}
	s.notes, s.commands = notes, commands
}

func (s *State) restartClock(a *history.Act) {
	s.clock.restart(a)
	s.cycle.clockRestarted(false)
	s.reminders.endSilence()
}

// refresh makes the item fresh and restarts its clock.
func (s *State) refresh(a *history.Act) {
	s.cycle.makeFresh()
	s.restartClock(a)
}

// revive is refresh while the label is still on, so that the revive step is still to be written.
func (s *State) revive(a *history.Act, onCommand bool) {
	s.refresh(a)
	s.cycle.awaitRevival(a, onCommand)
}

// enterStage does nothing to a frozen item: only unfreezing moves it.
func (s *State) enterStage(stage item.Stage, a, person *history.Act) {
	switch {
	case s.cycle.Stage == item.Frozen:
		return
	case stage == item.Frozen && person != nil:
		s.requests.personFroze(a)
	case stage.IsMark() && stage != s.cycle.Stage:
		s.closure.forgetReopening()
	}
	s.cycle.enter(s.Rule, stage, a, person)
}
