package step

import (
	"cmp"
	"slices"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/replay"
)

// whyRevived says why the label must come off an open item that is not frozen, if it must.
func whyRevived(s *replay.State) (cause Cause, reason string, revived bool) {
	c := s.Cycle()
	switch {
	// With neither a notice nor a label left, a command since the push asks for a new mark.
	case s.PushedSinceNotice() && (c.Notice != nil || strayLabels(s, item.Fresh) != nil):
		return CauseActivity, "commits were pushed after the notice", true
	case !isExempt(s) && c.Stage != item.Fresh, strayLabels(s, item.Fresh) == nil:
		return cause, reason, false
	case isExempt(s) && (s.Exempt != nil || c.Stage != item.Fresh):
		return CauseExempt, exemption(s), true
	case c.RevivedOnCommand:
		return CauseCommand, c.RevivedBy.Saying(item.CmdRemove), true
	case c.RevivedBy != nil:
		return CauseActivity, c.RevivedBy.Dated(), true
	case c.EnteredBy != nil:
		return CauseCommand, c.EnteredBy.Saying(item.CmdUnfreeze), true
	case !s.Rule.Freeze && s.HasLabelOf(item.Frozen):
		return CausePolicy, "the policy turns freezing off, so the label goes", true
	}
	return CauseActivity, s.Clock().Start.Dated(), true
}

func reviveStep(s *replay.State, course Course, cause Cause, reason string) Decision {
	d := dueNow(item.Revive, course, cause, reason)
	// The policy's terms go with a stale or rotten label, unless this only finishes the reaper's own reopening.
	terms := &s.Rule.Revive
	if strayLabels(s, item.Frozen) == nil || s.Closure().ReopenedByReaper {
		terms = &policy.Step{}
	}
	// The message is for someone who answered. Thanks would be odd on an item that was merely exempted or reopened.
	var message string
	if s.Cycle().RevivedBy != nil || s.PushedSinceNotice() {
		message, d.Notes = OwnWords(s, terms.Message, d.Course.After(s.Now))
	}
	if message != "" {
		d.Writes = []Write{Comment(item.Marker{Step: item.Revive}, message)}
	}
	d.Writes = append(d.Writes, relabel(s, item.Fresh, terms)...)
	return intoNextRule(s, d)
}

// intoNextRule lets the course follow an item whose labels, once a rescue has changed them, give it another rule.
func intoNextRule(s *replay.State, d Decision) Decision {
	after := afterRescue(s, d.Writes)
	from, next, c := s.Policy.Select(afterRescue(s, nil)), s.Policy.Select(after), &d.Course
	if next == from && from == s.Selection || s.Stage() == item.Frozen {
		return d
	}
	if from.Restarts(next) {
		c.stage = item.Stale // so the clock restarts when the step is taken
	}
	c.rule, c.spared, c.reminding = next.Rule, next.Spared(), nil
	if next.Ignored == nil {
		c.reminding, c.lockWait = remindingOf(s, after, next.Rule), lockWaitAfterClose(s.Policy, after, next.Rule)
	}
	return d
}

// afterRescue returns the item as selectors see it once it is open, and those writes are made.
func afterRescue(s *replay.State, writes []Write) *policy.Subject {
	after := *s.Subject
	after.Labels, after.Closed = s.Item.Labels, false
	for _, w := range writes {
		for _, label := range w.Labels {
			after.Change(writeKinds[w.Op].leaves, label)
		}
	}
	return &after
}

// dropCloseLabels takes off a reopened item each label that its rule adds at a close and removes at a revival.
// That is for an item with no stale label left, which gets no other revival. A label that was set since stays.
func dropCloseLabels(s *replay.State, course Course) (d Decision, due bool) {
	var labels []string
	var reopening *history.Act
	for _, label := range s.Rule.Close.AddLabels {
		if !s.Item.HasLabel(label) || !glob.Listed(s.Rule.Revive.RemoveLabels, label) {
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

// HideOldNotices adds the hiding of a cycle's notices to the rescue that ends it. For 7 days after a cycle's
// end, the hiding also goes with any other rescue or a reminder, or is a step by itself.
func HideOldNotices(s *replay.State, d Decision) Decision {
	if !s.Policy.HideOldNotices {
		return d
	}
	hides, end := noticesOfLastCycle(s.History)
	switch {
	case hides == nil:
		return d
	case d.Action.IsRescue() && endsCycle(s.Policy, d.Writes):
	case !s.InLastWeek(end):
		return d
	case d.Action == item.None && !s.Item.Closed && !s.Stage().IsMark():
		action := item.Revive
		if s.Stage() == item.Frozen {
			action = item.Freeze
		}
		d = dueNow(action, d.Course, CauseLabel, "its notices are outdated: "+end.Dated())
		d.Course.keepsWait = true
	case !d.Action.IsRescue() && d.Action != item.Remind:
		return d
	}
	d.Writes = append(d.Writes, hides...)
	return d
}

func endsCycle(p *policy.Policy, writes []Write) bool {
	return slices.ContainsFunc(writes, func(w Write) bool {
		return w.Op == OpReopen || w.Op == OpRemoveLabels && slices.ContainsFunc(w.Labels, p.Marks) ||
			w.Op == OpAddLabels && glob.Listed(w.Labels, policy.FrozenLabel)
	})
}

// noticesOfLastCycle returns a write to hide each that is still shown, and the act that ended the cycle, if one has.
func noticesOfLastCycle(h *history.History) (hides []Write, end *history.Act) {
	earliest := item.None
	for _, a := range slices.Backward(h.Acts) {
		ends := a.Type == item.Reopened || a.Type == item.Unlabeled && a.Mark
		switch {
		case earliest == item.None && (ends || a.Type == item.Labeled && a.Stage == item.Frozen):
			end = cmp.Or(end, a)
		case ends && (earliest == item.MarkStale || a.Type == item.Reopened):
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
