package step

import (
	"cmp"
	"slices"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/replay"
)

// HideOldNotices adds the hiding of a cycle's notices to a rescue. If someone
// has ended the cycle by hand in the last 7 days, the hiding goes with a reminder, or is a step by itself.
func HideOldNotices(s *replay.State, d Decision) Decision {
	if !s.Policy.HideOldNotices {
		return d
	}
	hides, end := noticesOfLastCycle(s.History)
	switch d.Action {
	case item.Revive, item.Freeze, item.Reopen:
	case item.Remind:
		if !s.InLastWeek(end) {
			return d
		}
	case item.None:
		if hides == nil || !s.InLastWeek(end) || s.Item.Closed || s.Stage().IsMark() {
			return d
		}
		action := item.Revive
		if s.Stage() == item.Frozen {
			action = item.Freeze
		}
		d = dueNow(action, d.Course, CauseLabel, "its notices are outdated: "+end.Dated())
		d.Course.keepsWait = true
	default:
		return d
	}
	d.Writes = append(d.Writes, hides...)
	return d
}

// noticesOfLastCycle returns a write to hide each that is still shown, and the act that ended the cycle, if one has.
func noticesOfLastCycle(h *history.History) (hides []Write, end *history.Act) {
	earliest := item.None
	for _, a := range slices.Backward(h.Acts) {
		endsCycle := a.Type == item.Reopened || a.Type == item.Unlabeled && a.Mark
		switch {
		case earliest == item.None && (endsCycle || a.Type == item.Labeled && a.Stage == item.Frozen):
			end = cmp.Or(end, a)
		case endsCycle && (earliest == item.MarkStale || a.Type == item.Reopened):
			return hides, end
		case a.Step().LeadsToClose():
			earliest = a.Step()
			if !a.Hidden {
				hides = append(hides, Write{Op: OpHideComment, CommentID: a.ID})
			}
		}
	}
	return hides, end
}
