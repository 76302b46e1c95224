package step

import (
	"slices"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// A Course is the future of an item on which nobody acts. It is small and holds
// no history, so a sweep can keep one for every item. The zero Course is at its end.
type Course struct {
	rule    *policy.Rule // nil once it is closed, or at its end
	spared  bool         // it is exempt or frozen, so no wait is running
	blocked bool         // a sub-issue or a blocker is open, so it does not go stale
	stage   item.Stage
	since   time.Time // when the stage's wait began
	idle    time.Time
	promise item.Promise // made by the stage's notice
	closeBy time.Time    // the closing day that the notices so far have named

	reminding *reminding       // nil if no reminder can come
	reminder  *policy.Reminder // the one that broke off, if finishing it is the step
	lockWait  when.Wait        // after a close

	isDue     bool        // a step is due at once, whatever the wait
	due       item.Action // that step
	keepsWait bool        // that step only tidies up, and leaves the wait running
}

// A Due is a step and the time at which it falls due.
type Due struct {
	Action item.Action `json:"action"`
	At     time.Time   `json:"at"`
}

// Next returns the next step, due at now or later, and whether there is one.
func (c Course) Next(now time.Time) (Due, bool) {
	if c.isDue {
		return Due{c.due, now}, true
	}
	next, comes := c.nextInCycle(now)
	if c.stage == item.Fresh {
		if reminder, at := c.reminding.next(c.since, now); reminder != nil && (!comes || at.Before(next.At)) {
			return Due{item.Remind, at}, true
		}
	}
	return next, comes
}

// nextInCycle is Next without the reminders.
func (c Course) nextInCycle(now time.Time) (Due, bool) {
	action, wait := c.upcoming()
	if wait == when.Never {
		return Due{}, false
	}
	if action == item.Close {
		now = when.Later(now, c.closeBy)
	}
	return Due{action, when.Later(now, when.End(c.since, wait))}, true
}

// upcoming returns the step after the current stage, and the wait for it.
func (c Course) upcoming() (item.Action, when.Wait) {
	switch {
	case c.stage == item.Closed:
		return item.Lock, max(c.lockWait, c.promise.Wait)
	case c.rule == nil, c.spared, c.blocked && c.stage == item.Fresh:
		return item.None, when.Never
	}
	return c.rule.After(c.stage, c.promise)
}

// withDue returns the course with a step that is due at once.
func (c Course) withDue(action item.Action) Course {
	c.isDue, c.due = true, action
	return c
}

// After returns the course that remains once the next step is taken at the given time.
func (c Course) After(at time.Time) Course {
	next, ok := c.Next(at)
	c.isDue = false
	switch {
	case !ok, next.Action == item.Freeze, next.Action == item.Lock:
		return Course{}
	case c.keepsWait:
		c.keepsWait = false
		return c
	case next.Action == item.Close:
		return Course{stage: item.Closed, since: at, idle: c.idle, lockWait: c.lockWait}
	case next.Action == item.Remind:
		return c.afterReminder(at)
	case next.Action == item.Revive || next.Action == item.Reopen:
		restarts := next.Action == item.Reopen || c.stage != item.Fresh || c.rule.Overdue(c.since, at)
		if restarts {
			c.since, c.closeBy = at, time.Time{}
		}
		c.stage, c.idle, c.promise = item.Fresh, c.since, item.Promise{}
		c.reminding = c.reminding.afterWrite(at, restarts)
		return c
	}
	return c.announce(item.Stage(next.Action), at)
}

// afterReminder follows the item into the rule or the exemption that the reminder's changes lead to.
func (c Course) afterReminder(at time.Time) Course {
	if c.reminder == nil {
		c.reminder, _ = c.reminding.next(c.since, at)
		c.reminding = c.reminding.afterComment(c.reminder, at)
	}
	left := c.reminding.afterChanges(c.reminder, at)
	before, after := c.reminding.selection(), left.selection()
	c.reminder, c.reminding, c.rule, c.spared = nil, left, after.Rule, after.Exempt != nil
	c.lockWait = lockWaitAfterClose(left.policy, &left.subject, after.Rule)
	if after.Ignored != nil {
		return Course{}
	}
	if before.Restarts(after) {
		c.since, c.idle = at, at
	}
	return c
}

// announce starts a stage's wait with a notice that promises all it can.
func (c Course) announce(stage item.Stage, at time.Time) Course {
	c.stage, c.since = stage, at
	c.promise = c.rule.Promise(stage)
	if c.closeBy.After(at) {
		c.promise.Close = max(c.promise.Close, when.RoundUp(c.closeBy.Sub(at)))
	}
	if action, _ := c.upcoming(); action == item.Close {
		c.promise.Wait = c.promise.Close
	}
	c.closeBy = when.Later(c.closeBy, c.promise.ClosingDay(at))
	return c
}

// Steps returns every step to come, each taken as soon as it is due. A reminder repeats for 26 weeks at most.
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
	return slices.DeleteFunc(c.Steps(now), func(d Due) bool { return d.Action == item.Remind || d.Action == item.Lock })
}

// LastGiven returns when the reminder that is due was last given in this silence; zero if it was not.
func (c Course) LastGiven(now time.Time) time.Time {
	if reminder, _ := c.reminding.next(c.since, now); reminder != nil && c.reminder == nil {
		return c.reminding.records[c.reminding.policy.ReminderIndex(reminder.Name)].last
	}
	return time.Time{}
}

// IdleSince returns when the item's idle clock last started.
func (c Course) IdleSince() time.Time { return c.idle }

// WithoutReminders returns the course of an item that is due a reminder, if no reminder is ever given.
func (c Course) WithoutReminders() Course {
	c.reminding, c.reminder, c.isDue, c.keepsWait = nil, nil, false, false
	return c
}
