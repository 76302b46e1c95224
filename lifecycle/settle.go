package lifecycle

import "time"

// settles reports whether the part of the history that was read is enough for d.
func (r *replay) settles(d *Decision, skipped bool) bool {
	item := r.item
	switch {
	case !item.Partial:
		return true
	case d.Action != None, r.clock.At.Before(item.Horizon), !r.knowsWhoWaits():
		return false
	case !item.Horizon.IsZero() && r.clock.Type != Commented && r.policy.isReaper(r.clock.Actor):
		return false // the start of the reaper's own step may be out of sight
	case skipped:
		return true
	case item.Closed, r.now.Sub(item.Horizon) < commandLife:
		return false
	case d.Cause == CauseFrozen, d.Cause == CauseExempt:
		// No clock is running, so a reply matters only as a new command.
		return r.now.Sub(item.UpdatedAt) >= commandLife || !r.mayHideReply(r.clock.At)
	case r.notice != nil:
		return !r.mayHideReply(later(r.clock.At, r.notice.at))
	}
	return !r.mayHideReply(r.clock.At)
}

func (r *replay) knowsWhoWaits() bool {
	if !r.policy.anySelector(func(s Selector) bool { return s.WaitingOn != "" }) {
		return true
	}
	// Whether a change restarted the clock depends on who was waiting at the time.
	if c := r.lastChange; c != nil && !c.At.Before(r.clock.At) && (r.item.Kind == PullRequest || !r.item.Horizon.IsZero()) {
		return false
	}
	if r.item.Draft {
		return true
	}
	spoken := r.item.CreatedAt
	if word := r.then.lastWord; word != nil {
		spoken = word.At
	}
	return !spoken.Before(r.item.Horizon) && !r.mayHideReply(spoken)
}

// mayHideReply reports whether a pull request was touched after the given time.
// That may have been a reply in a review thread, which no timeline shows.
func (r *replay) mayHideReply(since time.Time) bool {
	return r.item.Kind == PullRequest && r.item.UpdatedAt.Sub(since) > stampSlack
}
