// Package replay folds an item's history into its state. Nothing else can change a state.
// Its files follow the headings of docs/lifecycle.md.
package replay

import (
	"slices"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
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
	restarts := a != s.Opening && s.Policy.HasSelectors() && s.followSelection(a)
	if restarts && !obeysNotice(s, a) {
		s.cycle.forgetNoticeOfEarlierRule() // a notice under the earlier rule does not serve for this act's label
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
		return s.restartForNewRule(a)
	}
	return result
}

// A State is what a history comes to. Only a replay can change it: others get copies of its parts.
type State struct {
	*history.History
	cycle          Cycle
	clock          Clock
	closure        Closure
	requests       Requests
	prow           ProwRequests
	past           past
	reminders      Reminders
	rescue         rescue
	repeatedAnswer *history.Act // the latest for which a late close was to be reversed
	notes          []string
	commands       []string // those of the act being applied, each with what came of it
}

// Stage returns the stage that the history puts the item in, whatever its labels show.
func (s *State) Stage() item.Stage { return s.cycle.Stage }

// Cycle returns how the item came to its stage, and what the reaper has said about it.
func (s *State) Cycle() Cycle { return s.cycle }

// Clock returns since when the item has been idle.
func (s *State) Clock() Clock { return s.clock }

// Closure returns what is known about closing and reopening.
func (s *State) Closure() Closure { return s.closure }

// Requests returns the /close or /reopen that is still to be carried out.
func (s *State) Requests() Requests { return s.requests }

// Prow returns the commands that are left to Prow.
func (s *State) Prow() ProwRequests { return s.prow }

// Reminders returns the reminders that have been given.
func (s *State) Reminders() Reminders { return s.reminders }

// LastChange returns the latest change of a field that selectors can test, but for the reaper's own marks; or nil.
func (s *State) LastChange() *history.Act { return s.past.lastChange }

// Notes returns the last few of the replay's notes and the given ones. That keeps a report short.
func (s *State) Notes(more ...string) []string {
	notes := slices.Concat(s.notes, more)
	return notes[max(0, len(notes)-3):]
}

func (s *State) note(text string) { s.notes = s.Notes(text) }
