package lifecycle

import (
	"slices"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/glob"
)

// beforeOwnLabels returns the subject without the labels that a step changed as its own, or nil if
// there are none. Selectors may test those labels, and a step is finished under the rule that began it.
func beforeOwnLabels(p *Policy, s *subject) *subject {
	if !p.hasSelectors() {
		return nil
	}
	changes, start := p.labelChangesOfClose(&s.Item), len(s.Events)
	for start > 0 && s.Events[start-1].Type == Labeled && p.wrote(&s.Events[start-1]) &&
		!slices.Contains(changes, &s.Events[start-1]) {
		start--
	}
	if first := startOfOwnChanges(p, s.Events); first > 0 && first < len(s.Events) &&
		p.markerOf(&s.Events[first-1]).step == Remind {
		before := *s
		before.Labels = s.Before(first).Labels
		return &before
	}
	before := *s
	if start < len(s.Events) {
		before.Labels = s.Before(start).Labels
		own := p.selectionOf(&before).rule.Revive.AddLabels
		if !slices.ContainsFunc(s.Events[start:], func(e Event) bool { return !glob.Listed(own, e.Name) }) {
			return &before
		}
	}
	if len(changes) == 0 {
		return nil
	}
	before.Labels = s.Labels
	for _, e := range changes {
		before.change(e.Type.opposite(), e.Name)
	}
	return &before
}

// startOfOwnChanges returns the index from which the events are all the reaper's changes of ordinary labels.
func startOfOwnChanges(p *Policy, events []Event) int {
	start := len(events)
	for start > 0 && events[start-1].changesLabel() && p.wrote(&events[start-1]) && !p.Marks(events[start-1].Name) {
		start--
	}
	return start
}

// finishesStep reports whether the decision goes on with a step that broke off, or takes a close back.
func finishesStep(s *state, d *Decision) bool {
	switch last := &s.item.Events[len(s.item.Events)-1]; d.Action {
	case Close, Remind:
		return d.Cause == CauseIdle && d.Writes[0].Op != OpComment
	case Revive, Freeze:
		return s.closure.reopenedByReaper || d.Action == Revive && last.Type == Labeled && s.policy.wrote(last)
	default:
		return d.Action == Reopen
	}
}
