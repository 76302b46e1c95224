package replay

import (
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// RuleThen returns the rule that fitted the item at the point which a [Watch] has reached.
func (s *State) RuleThen() *policy.Rule { return s.Policy.Select(&s.past.Subject).Rule }

// restartUndoneWait starts the wait of a step again that broke off and was undone. Such an undo has no stage
// to end and no lock to lift. It only hides a comment, or takes off the labels of a lock.
func (s *State) restartUndoneWait(a *history.Act) {
	switch {
	case !a.Own:
	case a.Hidden && a.Step() == item.Lock,
		a.Type == item.Unlabeled && glob.Listed(s.Rule.Lock.AddLabels, a.Name):
		s.closure.delayLock(a)
	case a.Hidden && a.Step() == item.MarkStale && !s.Policy.Prow &&
		s.cycle.Stage == item.Fresh && !s.cycle.isMarkLabelOn():
		s.clock.restart(a)
	}
}
