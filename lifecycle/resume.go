package lifecycle

import "github.com/lifecycle-reaper/reaper/lifecycle/internal/glob"

// interrupted looks for a close or a revival that stopped after changing the
// step's own labels. Those may be labels that selectors test, so it returns the
// item as it was before them, for the step to be finished under the same rule.
func (p *Policy) interrupted(item *Item) (before *Item, unfinished Action) {
	start := len(item.Events)
	for start > 0 && item.Events[start-1].changesLabel() && p.wrote(&item.Events[start-1]) {
		start--
	}
	if start == len(item.Events) {
		return nil, None
	}
	earlier := *item
	earlier.Labels = item.labelsBefore(start)
	rule := p.ruleFor(&earlier)
	step, unfinished := Step{AddLabels: rule.Revive.AddLabels}, Revive
	if start > 0 && p.markerOf(&item.Events[start-1]).step == stepClose {
		step, unfinished = rule.Close, Close
	}
	for _, e := range item.Events[start:] {
		own := step.AddLabels
		if e.Type == Unlabeled {
			own = step.RemoveLabels
		}
		if !glob.Listed(own, e.Name) {
			return nil, None
		}
	}
	return &earlier, unfinished
}
