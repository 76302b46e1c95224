package step

import (
	"slices"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/replay"
)

// A step is finished under the rule that began it, although selectors may test what it changes.

// beforeOwnStep returns the item as selectors saw it before the reaper's latest step, or nil if that changed nothing.
func beforeOwnStep(h *history.History) *policy.Subject {
	if !h.Policy.HasSelectors() || len(h.Acts) == 0 {
		return nil
	}
	before := *h.Subject
	if labels, changed := labelsBeforeLock(h); changed {
		before.Labels = labels
		return &before
	}
	labels, changed := labelsBeforeOwnStep(h)
	if !changed && (!before.Closed || !h.Policy.TestsState()) {
		return nil
	}
	before.Labels, before.Closed = labels, false
	return &before
}

// labelsBeforeLock returns the item's labels without those of a lock that broke off.
func labelsBeforeLock(h *history.History) (labels []string, changed bool) {
	before := *h.Item
	var first *history.Act
	for _, a := range slices.Backward(h.Acts) {
		// Anyone's act puts the lock off, and may be a /reopen. It may also have crossed the labels.
		if a.ShowsPerson() && first != nil && slices.Contains(h.Since(first), a) {
			return nil, false
		}
		if !before.Closed || a.Type == item.WasClosed || a.Type == item.WasLocked || a.ShowsPerson() {
			break
		}
		if a.MadeBy(item.Lock) && a.Type == item.Labeled {
			before.Change(item.Unlabeled, a.Name)
			first = a
		}
	}
	return before.Labels, first != nil
}

// labelsBeforeOwnStep returns the item's labels without the own changes of a reminder, a revival or a close.
func labelsBeforeOwnStep(h *history.History) (labels []string, changed bool) {
	start := startOfLast(h.Acts, func(a *history.Act) bool { return a.ChangesLabel() && a.Own && !a.Mark })
	if start > 0 && start < len(h.Acts) && h.Acts[start-1].Step() == item.Remind {
		return h.Item.Before(start).Labels, true
	}
	ofClose := h.ChangesOfClose
	start = startOfLast(h.Acts, func(a *history.Act) bool {
		return a.Type == item.Labeled && a.Own && !slices.Contains(ofClose, a)
	})
	if start < len(h.Acts) {
		before := *h.Subject
		before.Labels = h.Item.Before(start).Labels
		revive := &h.Policy.Select(&before).Rule.Revive
		if startOfLast(h.Acts, func(a *history.Act) bool { return a.IsChangeOf(revive) }) <= start {
			return before.Labels, true
		}
	}
	before := *h.Item
	for _, a := range ofClose {
		before.Change(a.Type.Opposite(), a.Name)
	}
	return before.Labels, len(ofClose) > 0
}

// startOfLast returns the index from which all acts pass the test.
func startOfLast(acts []*history.Act, test func(*history.Act) bool) int {
	start := len(acts)
	for start > 0 && test(acts[start-1]) {
		start--
	}
	return start
}

// finishesStep reports whether the decision goes on with a step that broke off, or takes a close back.
func finishesStep(s *replay.State, d *Decision) bool {
	switch last := s.Acts[len(s.Acts)-1]; d.Action {
	case item.Close, item.Remind:
		return d.Cause == CauseIdle && !slices.ContainsFunc(d.Writes, func(w Write) bool { return w.Op == OpComment })
	case item.Revive, item.Freeze:
		return s.Closure().ReopenedByReaper || d.Action == item.Revive && last.Type == item.Labeled && last.Own
	case item.Lock:
		return s.Subject.Closed && !slices.Equal(s.Subject.Labels, s.Item.Labels)
	default:
		return d.Action == item.Reopen
	}
}
