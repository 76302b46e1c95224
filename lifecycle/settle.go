package lifecycle

import "time"

// hasReadEnough reports whether the part of the history that was read is enough for the decision.
func hasReadEnough(s *state, d *Decision, skipped bool) bool {
	item, idle := s.item, s.clock.start
	switch {
	case !item.Partial:
		return true
	case len(d.Writes) > 0, idle.At.Before(item.Horizon), !knowsWhoWaits(s):
		return false
	case !item.Horizon.IsZero() && idle.Type != Commented && s.policy.isReaper(idle.Actor):
		return false // the start of the reaper's own step may be out of sight
	case s.policy.HideOldNotices && !item.Horizon.IsZero() && cycleEndedThisWeek(s):
		return false
	case d.Cause == CauseIgnored && item.Closed && !item.Horizon.IsZero() && s.policy.anyRule((*Rule).relabelsAtClose):
		return false // the labels of the close may be why, and they do not stop a /reopen
	case skipped:
		return true
	case item.Closed, s.now.Sub(item.Horizon) < commandLife:
		return false
	case d.Cause == CauseFrozen, d.Cause == CauseExempt && len(s.policy.Reminders) == 0:
		// No clock is running, so a reply matters only as a new command.
		return s.now.Sub(item.UpdatedAt) >= commandLife || !mayHideReply(item, idle.At)
	case s.notice != nil:
		return !mayHideReply(item, later(idle.At, s.notice.at))
	}
	return !mayHideReply(item, idle.At)
}

// cycleEndedThisWeek reports whether a cycle has just ended, whose notices may be out of sight.
func cycleEndedThisWeek(s *state) bool {
	_, end := noticesOfLastCycle(&s.history)
	return s.inLastWeek(end)
}

// knowsWhoWaits reports whether enough was read for the selectors that go by the conversation.
func knowsWhoWaits(s *state) bool {
	if !s.policy.anySelector(func(s Selector) bool { return s.WaitingOn != "" || s.Approved != nil }) {
		return true
	}
	// Whether a change restarted the clock depends on who was waiting at the time.
	item, change := s.item, s.past.lastChange
	if change != nil && !change.At.Before(s.clock.start.At) && (item.Kind == PullRequest || !item.Horizon.IsZero()) {
		return false
	}
	if item.Kind == PullRequest && !item.Horizon.IsZero() &&
		s.policy.anySelector(func(s Selector) bool { return s.Approved != nil }) {
		return false
	}
	spoken := item.CreatedAt
	if word := s.past.lastWord; word != nil {
		spoken = word.At
	}
	return item.Draft || !spoken.Before(item.Horizon) && !mayHideReply(item, spoken)
}

// mayHideReply reports whether a pull request was touched after the given time.
// That may have been a reply in a review thread, which no timeline shows.
func mayHideReply(item *Item, since time.Time) bool {
	return item.Kind == PullRequest && item.UpdatedAt.Sub(since) > stampSlack
}
