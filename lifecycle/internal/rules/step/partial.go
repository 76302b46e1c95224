package step

import (
	"slices"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/replay"
)

// hasReadEnough reports whether the part of the history that was read is enough for the decision.
func hasReadEnough(s *replay.State, d *Decision, skipped bool) bool {
	switch {
	case !s.Item.Partial:
		return true
	case len(d.Writes) > 0, needsEarlierEvents(s), !knowsWhoWaits(s):
		return false
	case skipped:
		return d.Cause != CauseIgnored || !mayLackReopening(s)
	case s.Item.Closed, s.Now.Sub(s.Item.Horizon) < policy.CommandLife:
		return false
	}
	return !needsReviewThreads(s, d)
}

// lacksUnblocking reports whether only a whole read can tell when the last sub-issue or blocker closed.
func lacksUnblocking(s *replay.State) bool {
	return s.Item.ClosedBlockers > 0 && s.Item.OpenBlockers == 0 && !s.Item.Closed
}

// needsEarlierEvents reports whether the decision rests on something that may have begun before the part that was read.
func needsEarlierEvents(s *replay.State) bool {
	idle := s.Clock().Start
	switch {
	case lacksUnblocking(s), mayBeNoRestart(s, idle), mayLackClose(s):
		return true
	case s.Stage() == item.Frozen && s.Subject.HasNeedsInfo():
		return true // the label stays only until it is answered, which may be in a review thread
	case s.Item.Horizon.IsZero():
		return false
	case idle.At.Before(s.Item.Horizon), mayLackCrossing(s):
		return true
	case mayLackOutdated(s), mayLackOwnLock(s), mayLackMaintainer(s), mayLackReminder(s):
		return true
	}
	return mayLackAnswerToReminder(s)
}

// mayLackCrossing reports whether an answer just before the stage's notice may be out of sight.
func mayLackCrossing(s *replay.State) bool {
	notice := s.Cycle().Notice
	return notice != nil && history.JustBefore(s.Item.Horizon, notice.At)
}

// mayLackReopening reports whether an ignored item may be due a reopening.
func mayLackReopening(s *replay.State) bool {
	it, closing := s.Item, s.Closure().By
	return it.Closed && s.Now.Sub(it.UpdatedAt) < policy.CommandLife &&
		(closing == nil || !closing.ByPerson() || closing.OwnAccount)
}

// mayLackClose reports whether a marked or frozen item may have a label, and so its rule, only
// from a close that broke off or was reversed.
func mayLackClose(s *replay.State) bool {
	it := s.Item
	return !it.Closed && (s.Stage() == item.Frozen || slices.ContainsFunc(it.Labels, s.Policy.Marks)) &&
		s.Policy.AnyRule(func(r *policy.Rule) bool { return slices.ContainsFunc(r.Close.AddLabels, it.HasLabel) })
}

// mayLackAnswerToReminder reports whether earlier events could show that an unassigning crossed an answer.
func mayLackAnswerToReminder(s *replay.State) bool {
	unassigning := history.Last(s.Acts, item.Unassigned)
	return s.Policy.Reminders != nil && s.InLastWeek(unassigning) && unassigning.OwnAccount && unassigning.Of == nil
}

// mayBeNoRestart reports whether it takes earlier events to tell that the act restarts the clock. What led
// to the reaper's own step may be out of sight, in a review thread too. So may what makes a command void.
func mayBeNoRestart(s *replay.State, a *history.Act) bool {
	if a.Type == item.Commented {
		return a.Weight != history.Activity && a.Text.Commands != nil
	}
	return a.Index >= 0 && a.OwnAccount || mayAnswerReaper(s, a)
}

// mayAnswerReaper reports whether Prow has taken a label off, and no person's command just before shows why.
func mayAnswerReaper(s *replay.State, a *history.Act) bool {
	asksForIt := func(b *history.Act) bool { return b.ByPerson() && b.Speaks && b.Index < a.Index }
	return a.Type == item.Unlabeled && a.Stage != item.NoStage && a.ForReaper &&
		!slices.ContainsFunc(s.Around(a), asksForIt)
}

// mayLackMaintainer reports whether an earlier event could show that someone who was not counted is a maintainer.
func mayLackMaintainer(s *replay.State) bool {
	notCounted := func(a *history.Act) bool { return a.Weight == history.PersonNotCounted }
	return s.Rule.Hears(policy.Maintainers) && slices.ContainsFunc(s.After(s.Clock().Start), notCounted)
}

// mayLackReminder reports whether a reminder may have been given long ago, and still count. That is one which
// comes once for an item, or any where a change of rule has restarted the clock, since the silence then goes on.
func mayLackReminder(s *replay.State) bool {
	silent := s.Clock().Start.Weight != history.Activity
	return slices.ContainsFunc(s.Policy.Reminders, func(r policy.Reminder) bool {
		return (silent || r.Repeat == when.Never) && s.Subject.Fits(&r.Match) && len(s.Reminders().Comments(&r)) == 0
	})
}

// needsReviewThreads reports whether a reply that no timeline shows could change the decision.
func needsReviewThreads(s *replay.State, d *Decision) bool {
	since, notice := s.Clock().Start.At, s.Cycle().Notice
	switch {
	case d.Cause == CauseFrozen, d.Cause == CauseExempt && len(s.Policy.Reminders) == 0:
		// No clock is running, so a reply matters only as a new command.
		return s.Now.Sub(s.Item.UpdatedAt) < policy.CommandLife && mayHideReply(s.Item, since)
	case notice != nil:
		since = when.Later(since, notice.At)
	}
	return mayHideReply(s.Item, since)
}

// mayLackOutdated reports whether a cycle's end or a reminder has just outdated comments that may be out of sight.
func mayLackOutdated(s *replay.State) bool {
	if !s.Policy.HideOldNotices {
		return false
	}
	_, end := noticesOfLastCycle(s.History)
	reminder := s.Reminders().Last
	return s.InLastWeek(end) || s.InLastWeek(reminder) && reminder.Marker.Hides != ""
}

// knowsWhoWaits reports whether enough was read for the selectors that go by the conversation.
func knowsWhoWaits(s *replay.State) bool {
	byApproval := s.Policy.AnySelector(func(s policy.Selector) bool { return s.Approved != nil })
	if !byApproval && !s.Policy.SelectsByMove() {
		return true
	}
	it, change := s.Item, s.LastChange()
	isPull, lacksStart := it.Kind == item.PullRequest, !it.Horizon.IsZero()
	endsApprovals := func(a *history.Act) bool { return a.IsPush() && a.At.After(it.Horizon) }
	switch {
	case change != nil && !change.At.Before(s.Clock().Start.At) && (isPull || lacksStart):
		return false // whether that change restarted the clock depends on who was waiting at the time
	case byApproval && isPull && lacksStart && !slices.ContainsFunc(s.Acts, endsApprovals) && !exemptEitherWay(s):
		return false
	}
	return knowsAsk(s)
}

// exemptEitherWay reports whether the item is exempt under the same rule, whether or not it is approved.
func exemptEitherWay(s *replay.State) bool {
	other := *s.Subject
	if other.ApprovedAt = (time.Time{}); s.Subject.ApprovedAt.IsZero() {
		other.ApprovedAt = s.Item.Horizon
	}
	found := s.Policy.Select(&other)
	return s.Exempt != nil && found.Exempt != nil && found.Rule == s.Rule && found.Ignored == s.Ignored &&
		len(s.Policy.Reminders) == 0
}

// knowsAsk reports whether nothing out of sight can make an ask, or end one.
func knowsAsk(s *replay.State) bool {
	it := s.Subject
	// Settled starts as the opening, so what shares that second with the horizon may lie behind it.
	inSight := func(at time.Time) bool {
		return it.Horizon.IsZero() || !at.Before(it.Horizon) && at.After(it.CreatedAt)
	}
	mayOpenThread := func(a *history.Act) bool {
		return a.Type == item.Reviewed && !a.AsksChanges && !a.At.Before(it.Settled)
	}
	switch {
	case it.HasNeedsInfo() && !inSight(it.Labelled.At):
		return false
	case it.Draft && !it.ByMaintainer, it.Kind == item.Issue && !s.HeedsWords():
		return true
	case it.Asked.How == "" && slices.ContainsFunc(s.Acts, mayOpenThread):
		return false
	}
	return inSight(it.Settled) && !mayHideReply(s.Item, it.Settled)
}

// mayHideReply reports whether a pull request was touched after the given time.
// That may have been a reply in a review thread, which no timeline shows.
func mayHideReply(it *item.Item, since time.Time) bool {
	return it.Kind == item.PullRequest && it.UpdatedAt.Sub(since) > item.StampSlack
}

// An Estimate says how far an unsettled decision can be trusted.
type Estimate int

// The estimates. With all but Unknown, the rest of the history is not expected to make the step more urgent.
const (
	Unknown  Estimate = iota
	Doubtful          // activity may be out of sight, so the step may not be due
	Likely            // the wait began within the part that was read
)

// estimate judges an unsettled decision, so that a step which no run can take yet need not cost a whole read.
func estimate(s *replay.State, d *Decision) Estimate {
	it, now := s.Item, s.Now
	if !d.Unsettled || !looksUnasked(it, now, d) {
		return Unknown
	}
	switch {
	case d.Stage != item.Fresh && !it.Horizon.IsZero() && (d.Cause != CauseIdle || s.Cycle().Notice == nil):
		return Unknown // its notice may be out of sight
	case !needsEarlierEvents(s) && knowsWhoWaits(s) && !needsReviewThreads(s, d):
		return Likely
	case d.Stage != item.Fresh, d.Cause != CauseIdle, s.Clock().Start.OwnAccount, mayBeNoRestart(s, s.Clock().Start),
		now.Sub(it.UpdatedAt) < policy.CommandLife && needsReviewThreads(s, d):
		return Unknown // someone may be waiting for an answer
	case mayBeDueAnotherStep(s, d):
		return Unknown
	}
	return Doubtful
}

// mayBeDueAnotherStep reports whether the whole history may show a more urgent step under
// another rule, or a reminder that comes under another limit.
func mayBeDueAnotherStep(s *replay.State, d *Decision) bool {
	change, start := s.LastChange(), s.Clock().Start.At
	return !knowsWhoWaits(s) && (d.Action != item.MarkStale || change != nil && !change.At.Before(start)) ||
		s.Policy.Reminders != nil && len(s.Policy.StepLimits) > 0
}

// looksUnasked reports whether an open item has a step that answers nobody, with its last 7 days in sight.
func looksUnasked(it *item.Item, now time.Time, d *Decision) bool {
	return d.Action != item.None && !d.Action.IsRescue() && d.Cause != CauseCommand && !it.Closed &&
		now.Sub(it.Horizon) >= policy.CommandLife
}

// mayLackOwnLock reports whether earlier events could show that the reaper must take its own lock off,
// or that it has done so, which restarts the clock.
func mayLackOwnLock(s *replay.State) bool {
	if unlock := history.Last(s.After(s.Clock().Start), item.Unlocked); unlock != nil && unlock.OwnAccount {
		return true
	}
	if !s.Item.Locked || s.Item.Closed && s.Now.Sub(s.Item.UpdatedAt) >= policy.CommandLife {
		return false
	}
	if lock := history.Last(s.Acts, item.WasLocked); lock != nil {
		mayBeCrossed := history.JustBefore(s.Item.Horizon, lock.At) ||
			slices.ContainsFunc(s.Around(lock), (*history.Act).MayCount)
		return lock.OwnAccount && (!s.Item.Closed || mayBeCrossed)
	}
	return true // under an earlier policy, if this one locks nothing
}
