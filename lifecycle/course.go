package lifecycle

import (
	"cmp"
	"slices"
	"time"
)

// A Course is the future of an item on which nobody acts. It is small and holds
// no history, so a sweep can keep one for every item. The zero Course is at its end.
type Course struct {
	rule    *Rule // nil once it is closed, or at its end
	spared  bool  // it is exempt or frozen, so no wait is running
	stage   Stage
	since   time.Time // when the stage's wait began
	idle    time.Time
	promise promise   // made by the stage's notice
	closeBy time.Time // the closing day that the notices so far have named

	reminding *reminding // nil if no reminder can come
	reminder  *Reminder  // the one that broke off, if finishing it is the step
	lockWait  Wait       // after a close; 0 or Never if it is never locked

	dueNow    Action // due at once, whatever the wait
	keepsWait bool   // that step only tidies up, and leaves the wait running
}

// A Due is a step and the time at which it falls due.
type Due struct {
	Action Action    `json:"action"`
	At     time.Time `json:"at"`
}

// Next returns the next step, due at now or later, and whether there is one.
func (c Course) Next(now time.Time) (Due, bool) {
	if c.dueNow != "" {
		return Due{c.dueNow, now}, true
	}
	next, comes := c.nextInCycle(now)
	if c.stage == Fresh {
		if reminder, at := c.reminding.next(c.since, now); reminder != nil && (!comes || at.Before(next.At)) {
			return Due{Remind, at}, true
		}
	}
	return next, comes
}

// nextInCycle is Next without the reminders.
func (c Course) nextInCycle(now time.Time) (Due, bool) {
	action, wait := c.upcoming()
	if wait == Never {
		return Due{}, false
	}
	wait = max(wait, c.promise.wait)
	if action == Close {
		wait = max(wait, c.promise.close)
		now = later(now, c.closeBy)
	}
	return Due{action, later(now, wait.from(c.since))}, wait != Never
}

// upcoming returns the step after the current stage, and the policy's wait for it.
func (c Course) upcoming() (Action, Wait) {
	switch {
	case c.stage == Closed:
		return Lock, cmp.Or(c.lockWait, Never)
	case c.rule == nil, c.spared:
		return None, Never
	case c.stage == Fresh:
		return MarkStale, c.rule.Stale.After
	case c.stage == Stale && !c.rule.SkipRotten:
		return MarkRotten, c.rule.Rotten.After
	}
	return Close, c.rule.Close.After
}

// After returns the course that remains once the next step is taken at the given time.
func (c Course) After(at time.Time) Course {
	next, ok := c.Next(at)
	c.dueNow = ""
	switch {
	case !ok, next.Action == Freeze, next.Action == Lock:
		return Course{}
	case c.keepsWait:
		c.keepsWait = false
		return c
	case next.Action == Close:
		return Course{stage: Closed, since: at, idle: c.idle, lockWait: c.lockWait}
	case next.Action == Remind:
		return c.afterReminder(at)
	case next.Action == Revive || next.Action == Reopen:
		restarts := next.Action == Reopen || c.stage != Fresh || c.rule.overdue(c.since, at)
		if restarts {
			c.since, c.idle = at, at
		}
		c.stage, c.promise, c.closeBy, c.reminding = Fresh, promise{}, time.Time{}, c.reminding.afterWrite(at, restarts)
		return c
	}
	return c.announce(Stage(next.Action), at)
}

// afterReminder follows the item into the rule or the exemption that the reminder's changes lead to.
func (c Course) afterReminder(at time.Time) Course {
	if c.reminder == nil {
		c.reminder, _ = c.reminding.next(c.since, at)
	}
	left, before, after := c.reminding.afterReminder(c.reminder, at)
	c.reminder, c.reminding, c.rule, c.spared = nil, left, after.rule, after.exempt != nil
	c.lockWait = left.policy.lockWaitAfterClose(&left.subject, after.rule)
	if after.ignored != nil {
		return Course{}
	}
	if before.restarts(after) {
		c.since, c.idle = at, at
	}
	return c
}

// announce starts a stage's wait with a notice that promises all it can.
func (c Course) announce(stage Stage, at time.Time) Course {
	c.stage, c.since = stage, at
	c.promise = c.policyPromise()
	if c.closeBy.After(at) {
		c.promise.close = max(c.promise.close, roundUp(c.closeBy.Sub(at)))
	}
	if action, _ := c.upcoming(); action == Close {
		c.promise.wait = c.promise.close
	}
	c.closeBy = later(c.closeBy, c.promise.closingDay(at))
	return c
}

// policyPromise returns what the policy alone would promise in the current stage.
func (c Course) policyPromise() promise {
	action, wait := c.upcoming()
	if action == Close {
		return promise{wait, wait}
	}
	return promise{wait, wait.plus(c.rule.Close.After)}
}

// outdated reports whether the notice said "never" of a step that the policy now takes.
func (c Course) outdated() bool {
	offer := c.policyPromise()
	return c.promise.wait == Never && offer.wait != Never || c.promise.close == Never && offer.close != Never
}

// Steps returns every step to come, each taken as soon as it is due.
func (c Course) Steps(now time.Time) []Due {
	var steps []Due
	for next, ok := c.Next(now); ok; next, ok = c.Next(next.At) {
		steps = append(steps, next)
		c = c.After(next.At)
	}
	return steps
}

// stepsInCycle is Steps without reminders and locks.
func (c Course) stepsInCycle(now time.Time) []Due {
	return slices.DeleteFunc(c.Steps(now), func(step Due) bool { return step.Action == Remind || step.Action == Lock })
}

// IdleSince returns when the item's idle clock last started.
func (c Course) IdleSince() time.Time { return c.idle }
