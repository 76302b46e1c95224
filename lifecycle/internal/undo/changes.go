package undo

import (
	"slices"
	"strings"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/replay"
)

// changesOf returns each label and assignee change that the reaper made with a trace.
// A mark's labels come before its notice, and a close's before the close. All others follow the step's comment.
func changesOf(h *history.History, t trace) []*history.Act {
	belongs := func(a *history.Act) bool {
		return history.Near(a, t.Act) && a.OwnAccount && (a.ChangesLabel() || a.Type == item.Unassigned)
	}
	var changes []*history.Act
	if belongs(t.Act) {
		changes = append(changes, t.Act)
	}
	switch {
	case t.action == thaw && changes != nil:
	case t.Type == item.WasClosed, item.IsMark(t.action) && t.Type == item.Commented:
		return changesBefore(h, t, belongs)
	default:
		for _, a := range h.After(t.Act) {
			if !belongs(a) || takesBackEarlier(changes, a) {
				break
			}
			changes = append(changes, a)
		}
	}
	return changes
}

// changesBefore stops at a mark's own label. What came earlier is other work of a shared account.
func changesBefore(h *history.History, t trace, belongs func(*history.Act) bool) (changes []*history.Act) {
	var began time.Time
	for _, a := range slices.Backward(h.Acts[:t.Index]) {
		if !belongs(a) || a.At.Before(began) {
			break
		}
		if changes = append(changes, a); item.IsMark(t.action) && a.IsOwnMark() {
			began = a.At.Add(-item.StampSlack)
		}
	}
	slices.Reverse(changes)
	return changes
}

// takesBackEarlier spots an undo that follows a step so closely that its changes look like part of the step.
func takesBackEarlier(changes []*history.Act, a *history.Act) bool {
	return slices.ContainsFunc(changes, func(earlier *history.Act) bool {
		return earlier.Type == item.Opposite(a.Type) && strings.EqualFold(earlier.Name, a.Name)
	})
}

// outsideCycle reports whether a change that came with a mark is a thaw, or the rest of a reminder.
func outsideCycle(s *replay.State, a *history.Act) bool {
	reminds := slices.ContainsFunc(s.Policy.Reminders, func(r policy.Reminder) bool { return a.IsChangeOf(&r.Step) })
	return a.Stage == item.Frozen || a.Type == item.Unassigned || reminds && !a.IsChangeOf(&s.Rule.Stale)
}

// removesMark reports whether the act takes off a stale or rotten label. That of
// an earlier policy is the usual one, or one that the reaper swapped for the rotten label.
func removesMark(s *replay.State, a *history.Act) bool {
	previous := s.Acts[max(0, a.Index-1)]
	swapped := previous.Type == item.Labeled && previous.Stage == item.Rotten && a.Stage == item.NoStage
	usual := strings.EqualFold(a.Name, "lifecycle/stale") && !a.IsChangeOf(&s.Rule.Stale)
	return a.Type == item.Unlabeled && (a.Mark || (swapped || usual) && !a.IsChangeOf(&s.Rule.Rotten))
}
