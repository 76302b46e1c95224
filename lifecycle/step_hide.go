package lifecycle

import (
	"cmp"
	"slices"
)

// hideOldNotices adds the hiding of a cycle's notices to a rescue. If someone
// has ended the cycle by hand in the last 7 days, the hiding goes with a reminder, or is a step by itself.
func hideOldNotices(s *state, d Decision) Decision {
	if !s.policy.HideOldNotices {
		return d
	}
	hides, end := noticesOfLastCycle(&s.history)
	if d.Action == "" && hides != nil && s.inLastWeek(end) && !s.item.Closed && !s.stage.marked() {
		action := Revive
		if s.stage == Frozen {
			action = Freeze
		}
		d = dueNow(action, d.Course, CauseLabel, "its notices are outdated: "+end.dated())
		d.Course.keepsWait = true
	}
	if d.Action == Revive || d.Action == Freeze || d.Action == Reopen || d.Action == Remind && s.inLastWeek(end) {
		d.Writes = append(d.Writes, hides...)
	}
	return d
}

// noticesOfLastCycle returns a write to hide each that is still shown, and the event that ended the cycle, if one has.
func noticesOfLastCycle(h *history) (hides []Write, end *Event) {
	var earliest Action
	for i := range slices.Backward(h.item.Events) {
		e := &h.item.Events[i]
		endsCycle := e.Type == Reopened || e.Type == Unlabeled && h.policy.Marks(e.Name)
		switch step := h.policy.markerOf(e).step; {
		case earliest == "" && (endsCycle || e.Type == Labeled && h.rule.stageOf(e.Name) == Frozen):
			end = cmp.Or(end, e)
		case endsCycle && (earliest == MarkStale || e.Type == Reopened):
			return hides, end
		case step.leadsToClose():
			earliest = step
			if !e.Hidden {
				hides = append(hides, Write{Op: OpHideComment, CommentID: e.ID})
			}
		}
	}
	return hides, end
}
