// Package step says which step an item is due, and names its writes. It reads the state, and cannot change it.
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

// Decide returns the one step that the item is due at now, and why.
func Decide(p *policy.Policy, it item.Item, now time.Time) Decision {
	h := history.Read(p, it, now)
	defer h.Release()
	// A step that broke off is finished under the rule that began it, which takes a replay of its own.
	if before := beforeOwnStep(h); before != nil {
		s := replay.Run(h.As(before))
		if d := decide(s); finishesStep(s, &d) && !yieldsToLock(h, &d) || d.Unsettled {
			return d
		}
	}
	return decide(replay.Run(h))
}

// decide asks for a step, unless the item is never written to.
func decide(s *replay.State) Decision {
	d, skipped := whyNeverWritten(s)
	switch {
	case skipped && s.Item.Closed:
		d.Reason = whyClosed(s) + "; " + d.Reason
	case skipped:
	case s.Policy.Prow:
		d = askProw(s, nextStep(s))
	default:
		if first, due := reassignFirst(s); due {
			return first
		}
		d = nextStep(s)
		d.Writes = MissingWrites(s, d.Writes)
		if d = mendLabels(s, d); s.Item.Locked {
			d = unlockFirst(s, d)
		}
		// An item that stays ignored is only reopened.
		if s.Ignored == nil || s.Policy.Select(afterRescue(s, d.Writes)).Ignored == nil {
			d = HideOldNotices(s, d)
		}
	}
	if !skipped {
		d.Notes = append(d.Notes, noteOnRenamedLabel(s)...)
		d.Notes = append(d.Notes, noteOnHiddenLinks(s, &d)...)
	}
	d.Notes, d.Unsettled = s.Notes(d.Notes...), !hasReadEnough(s, &d, skipped)
	d = Complete(s, d)
	d.AskedAt, d.Estimate = askedAt(s, &d), estimate(s, &d)
	return d
}

// noteOnHiddenLinks spares a closed item with no step, which the note would bring into every report.
func noteOnHiddenLinks(s *replay.State, d *Decision) []string {
	if s.Item.HiddenLinks == 0 || s.Item.Closed && len(d.Writes) == 0 {
		return nil
	}
	return []string{"GitHub does not show a link or cross-reference in its timeline, so that does not count"}
}

func whyNeverWritten(s *replay.State) (d Decision, never bool) {
	switch {
	case s.Ignored != nil && !reversesClose(s):
		return NoStep(CauseIgnored, "the policy ignores "+s.Ignored.String()), true
	case s.Item.Archived:
		return NoStep(CauseArchived, "its repository is archived"), true
	case s.Item.Locked && (s.Policy.Prow || !mustUnlock(s)):
		return NoStep(CauseLocked, "locked, so nobody could answer a notice"), true
	case s.Item.IsFull() && !s.Item.Closed: // a lock needs no comment
		return NoStep(CauseFull, "it has 2,500 comments, and GitHub takes no more"), true
	}
	return d, false
}

// Each step lists all of its writes. Those that are made already are left out afterwards.

// nextStep returns the step that an item is due, or says why there is none.
func nextStep(s *replay.State) Decision {
	course := courseOf(s)
	switch {
	case s.Item.Closed && s.IsToReopen():
		return reopenStep(s, course)
	case s.Item.Closed:
		return afterClose(s)
	case s.InLastWeek(s.Requests().Close):
		return closeOnCommand(s, course)
	case s.Stage() == item.Frozen:
		return NoStep(CauseFrozen, "frozen, so it never moves")
	}
	dropping, hasCloseLabel := dropCloseLabels(s, course)
	switch cause, reason, revived := whyRevived(s); {
	case revived:
		return reviveStep(s, course, cause, reason)
	case hasCloseLabel && !s.Policy.Prow:
		return dropping
	case isExempt(s):
		return orRemind(s, waiting(course, CauseExempt, exemption(s)))
	case s.Stage() == item.Fresh:
		return orRemind(s, waitOrAdvance(s, course))
	}
	return startWaitAtNotice(s, course)
}

func courseOf(s *replay.State) Course {
	course := Course{
		rule: s.Rule, stage: s.Stage(), since: s.Clock().Start.At, closeBy: s.Cycle().CloseBy,
		spared: s.Spared() || s.Stage() == item.Frozen, lockWait: when.Never, blocked: s.Item.OpenBlockers > 0,
	}
	if s.Stage() != item.Frozen && s.Ignored == nil {
		course.reminding = remindingOf(s, s.Subject, s.Rule)
		course.lockWait = lockWaitAfterClose(s.Policy, s.Subject, s.Rule)
	}
	return course
}

// startWaitAtNotice runs a stale or rotten stage's wait from its notice. A stage that has none gets one.
func startWaitAtNotice(s *replay.State, course Course) Decision {
	c := s.Cycle()
	if c.Notice == nil {
		cause, reason := whyMarked(s)
		return markStep(s, course, c.Stage, cause, reason)
	}
	course.since, course.promise = when.Later(c.Notice.At, s.Clock().WaitStart()), c.Notice.Marker.Promise
	// The latest notice holds, even if it came late or under another rule. An answer restarts its whole wait.
	answered := c.LastNotice != c.Notice && s.Clock().Start.MayCount()
	if latest := c.LastNotice.Marker.Promise.Longest(); latest == when.Never || answered {
		course.promise.Close = max(course.promise.Close, latest)
	}
	switch {
	case c.AwaitsLabel(item.Rotten):
		reason := idleness(s) + "; the rotten notice has come, but not its label"
		return markStep(s, course, item.Rotten, CauseIdle, reason)
	case s.Rule.Outdates(c.Stage, course.promise):
		return markStep(s, course, c.Stage, CausePolicy, `its notice said "never", and the policy has changed since`)
	}
	return waitOrAdvance(s, course)
}

// waitOrAdvance takes the next step once its wait has run out.
func waitOrAdvance(s *replay.State, course Course) Decision {
	next, comes := course.nextInCycle(s.Now)
	switch {
	case !comes:
		never := "closes it"
		if action, _ := course.upcoming(); action.IsMark() {
			never = "marks it " + string(action)
		}
		return waiting(course, CausePolicy, idleness(s)+"; the policy never "+never)
	case next.At.After(s.Now):
		return waiting(course, CauseIdle, idleness(s))
	case next.Action == item.Close:
		return closeStep(s, course)
	}
	return markStep(s, course, item.Stage(next.Action), CauseIdle, idleness(s))
}

// idleness says how long the item has been idle, and since what.
func idleness(s *replay.State) string {
	start := s.Clock().Start
	idle := "idle " + when.Spell(s.Now.Sub(start.At)) + ", since " + start.Describe()
	if notice := s.Cycle().Notice; notice != nil {
		return idle + "; " + string(s.Stage()) + " notice on " + when.Date(notice.At)
	}
	return idle
}

// isExempt reports whether the item does not age: the policy says so, or it waits for other issues.
// Those do not stop a cycle that a person began.
func isExempt(s *replay.State) bool {
	return s.Exempt != nil || s.Item.OpenBlockers > 0 && !s.Cycle().ByHand
}

func exemption(s *replay.State) string {
	if s.Exempt == nil {
		return "it does not age while a sub-issue or a blocker is open"
	}
	return "the policy exempts " + s.Exempt.String()
}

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
	before := *h.Subject
	for _, a := range ofClose {
		before.Change(a.Type.Opposite(), a.Name)
	}
	if start < len(h.Acts) {
		unrevived := before
		for _, a := range h.Acts[start:] {
			unrevived.Change(item.Unlabeled, a.Name)
		}
		revive := &h.Policy.Select(&unrevived).Rule.Revive
		if startOfLast(h.Acts, func(a *history.Act) bool { return a.IsChangeOf(revive) }) <= start {
			return unrevived.Labels, true
		}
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
		stopsClose := len(s.ChangesOfClose) > 0 && !s.Item.Closed
		return s.Closure().ReopenedByReaper || stopsClose ||
			d.Action == item.Revive && last.Type == item.Labeled && last.Own
	case item.Lock:
		return s.Subject.Closed && !slices.Equal(s.Subject.Labels, s.Item.Labels)
	default:
		return d.Action == item.Reopen
	}
}
