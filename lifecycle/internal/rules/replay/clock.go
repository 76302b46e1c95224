package replay

import (
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// A Clock tells since when an item has been idle.
type Clock struct {
	Start         *history.Act // the latest activity or restart
	previousStart time.Time    // the start before that one; restarts within 5 minutes count as one
	unlocked      time.Time
}

// restart never turns the clock back: a commit may be older than its pull request.
func (c *Clock) restart(a *history.Act) {
	if !history.JustBefore(c.Start.At, a.At) {
		c.previousStart = c.Start.At
	}
	if !a.At.Before(c.Start.At) {
		c.Start = a
	}
}

// WaitStart returns the earliest start of a stage's wait. Nobody could answer while the item was locked.
func (c Clock) WaitStart() time.Time { return when.Later(c.Start.At, c.unlocked) }

// WasOverdue reports whether the item was due to go stale at the given time.
func (s *State) WasOverdue(at time.Time) bool { return s.Rule.Overdue(s.clock.Start.At, at) }

// restartClock ends the item's silence. Activity does that, and so do a reopening (applyReopen) and the removal
// of the stage's label (applyLabelOff), whoever is behind them.
// The one exception is the reaper's removal of the label after a revival: see completesRevival.
func (s *State) restartClock(a *history.Act) {
	s.clock.restart(a)
	s.cycle.endSilence()
	s.reminders.endSilence()
}

// restartForNewRule restarts the clock, but not the silence: earlier notices and reminders still hold.
func (s *State) restartForNewRule(a *history.Act) *effect {
	s.clock.restart(a)
	s.cycle.dropNoticeWithoutLabel()
	return changesRule
}

// followSelection moves the past on by the act, and reports whether that ends an exemption or changes the rule.
func (s *State) followSelection(a *history.Act) bool {
	before, after, changed := s.past.apply(s.History, a)
	if !changed {
		return false
	}
	if after.Spared() && s.cycle.lacksLabel() {
		s.cycle.makeFresh() // a command that was not carried out in time has no effect
	}
	// A mark's wait starts at its notice, and a close or a lock is finished under the rule that began it.
	ownStep := a.IsOwnMark() || a.MadeBy(item.Close) && s.CloseNoticeStands() && before.Rule == s.Rule
	ownStep = ownStep || a.MadeBy(item.Lock) && s.closure.Closed && a.IsChangeOf(&before.Rule.Lock)
	return !ownStep && before.Restarts(after)
}

// applyUnlock restarts a stage's wait. The reaper's unlocking of a reopened item restarts its clock.
func (s *State) applyUnlock(a *history.Act) *effect {
	s.clock.unlocked = a.At
	if s.cycle.isMarked() {
		return unlockRestartsWait
	}
	if lock, _ := history.ReopeningOfOwnLock(s.Acts[:a.Index]); !a.OwnAccount || lock == nil || s.closure.Closed {
		return neverCounts
	}
	s.restartClock(a)
	return restartsClock
}

// restartUndoneWait makes an unfinished step wait again from the start after an undo. Such an undo has no stage
// to end and no lock to lift. It only hides a comment, or takes off the labels of a lock.
func (s *State) restartUndoneWait(a *history.Act) {
	switch {
	case !a.Own:
	case a.Hidden && a.Step() == item.Lock,
		a.Type == item.Unlabeled && glob.Listed(s.Rule.Lock.AddLabels, a.Name):
		s.closure.delayLock(a)
	case a.Hidden && a.Step() == item.MarkStale && !s.awaitsProw() &&
		s.cycle.Stage == item.Fresh && !s.cycle.isMarkLabelOn():
		s.clock.restart(a)
	}
}

// A past is the item as it was at the point that a replay has reached.
// It stays at the opening under a policy that has no selectors.
type past struct {
	policy.Subject
	lastChange *history.Act
}

func newPast(h *history.History) past {
	opened := h.Item.Before(0)
	opened.Closed = false
	return past{Subject: h.Policy.NewSubject(opened)}
}

// apply moves on by one act. If that changes a field, it returns the selections before and after.
func (p *past) apply(h *history.History, a *history.Act) (before, after policy.Selection, changed bool) {
	if a.Type.Opposite() == "" || h.Item.ReplacesMilestone(a.Index) {
		p.Closed = a.Type == item.WasClosed || a.Type == item.Merged || p.Closed && a.Type != item.Reopened
		h.Observe(&p.Subject, a)
		return before, after, false
	}
	if a.Type == item.Demilestoned && a.Name != "" {
		p.Milestone = a.Name // it may have been renamed since it was set
	}
	before = h.Policy.Select(&p.Subject)
	p.Change(a.Type, a.Name)
	h.Observe(&p.Subject, a)
	if !a.IsOwnMark() {
		p.lastChange = a
	}
	return before, h.Policy.Select(&p.Subject), true
}

// RuleThen returns the rule that fitted the item at the point which a [Watch] has reached.
func (s *State) RuleThen() *policy.Rule { return s.Policy.Select(&s.past.Subject).Rule }

// applyWorkElsewhere restarts the clock when a fix is merged, or the last sub-issue or blocker closes.
// The latter ends a cycle that idleness began, since the issue was not to age until then.
func (s *State) applyWorkElsewhere(a *history.Act) *effect {
	switch {
	case s.closure.Closed, a.Type == item.Unblocked && s.cycle.ByHand:
		return neverCounts
	case a.Type == item.Unblocked && s.cycle.isMarked():
		s.refresh(a)
	default:
		s.restartClock(a)
	}
	return restartsClock
}
