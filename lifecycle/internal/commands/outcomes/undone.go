package outcomes

import (
	"slices"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/replay"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/undo"
)

// beginsUndo reports whether history[n], which comes while the item is marked, is the first write of an undo.
// That may be made with another token than the run's. The first moment is the item's opening.
func beginsUndo(p *policy.Policy, it *item.Item, history []replay.Moment, n int) bool {
	m := history[n]
	marker := m.Event.Text.Marker
	switch {
	case marker != nil && *marker == undo.Marker:
		return true
	case m.Announces == item.Revive && m.Event.Text.Commands != nil,
		m.Own && m.Event.Type.Opposite() != "" && !m.Stage.IsMark():
		// The reaper ends a cycle by itself only for an exemption or a push.
		d := step.Decide(p, it.Before(n-1), m.Event.At)
		return d.Action != item.Revive || !p.HideOldNotices && lastNoticeIsHidden(history[:n])
	}
	return !p.HideOldNotices && !m.Stage.IsMark() && takesMarkOff(p, history[n:]) && lastNoticeIsHidden(history[:n])
}

func lastNoticeIsHidden(history []replay.Moment) bool {
	for _, m := range slices.Backward(history) {
		if m.Announces.LeadsToClose() {
			return m.Event.Hidden
		}
	}
	return false
}

// takesMarkOff reports whether one account changes only labels and assignees until a stale or rotten label is off.
func takesMarkOff(p *policy.Policy, history []replay.Moment) bool {
	for _, m := range history {
		if e := m.Event; e.Type.Opposite() == "" || e.Actor != history[0].Event.Actor {
			break
		} else if e.Type == item.Unlabeled && p.Marks(e.Name) {
			return true
		}
	}
	return false
}
