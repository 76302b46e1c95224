package step

import (
	"slices"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/replay"
)

// dropCloseLabels takes off a reopened item each label that its rule adds at a close and removes at a revival.
// That is for an item with no stale label left, which gets no other revival. A label that was set since stays.
func dropCloseLabels(s *replay.State, course Course) (d Decision, due bool) {
	var labels []string
	var reopening *history.Act
	for _, label := range s.Rule.Close.AddLabels {
		if s.Policy.Prow || !s.Item.HasLabel(label) || !glob.Listed(s.Rule.Revive.RemoveLabels, label) {
			continue
		}
		for _, a := range slices.Backward(s.Acts) {
			if a.Type == item.Reopened {
				labels, reopening = append(labels, label), a
			}
			if a.Type == item.Reopened || a.Touches(item.Labeled, label) {
				break
			}
		}
	}
	if labels == nil || s.Stage() != item.Fresh {
		return d, false
	}
	d = dueNow(item.Revive, course, CauseActivity, reopening.Dated())
	d.Writes = []Write{{Op: OpRemoveLabels, Labels: labels}}
	return d, true
}
