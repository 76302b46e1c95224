package step

import (
	"slices"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/when"
)

// reminderGap keeps a reminder apart from the reaper's last write, so that a second run has nothing to add.
const reminderGap = time.Hour

// A reminding is what it takes to foresee an item's reminders. It holds no history.
type reminding struct {
	policy    *policy.Policy
	subject   policy.Subject
	given     []string // in this silence
	notBefore time.Time
}

// next returns the reminder that comes first for an item idle since the given time, and when; or nil.
func (r *reminding) next(idle, now time.Time) (first *policy.Reminder, at time.Time) {
	for i := 0; r != nil && i < len(r.policy.Reminders); i++ {
		reminder := &r.policy.Reminders[i]
		if reminder.After == when.Never || glob.Listed(r.given, reminder.Name) || !r.subject.Fits(&reminder.Match) {
			continue
		}
		if due := when.Later(when.End(idle, reminder.After), when.Later(now, r.notBefore)); first == nil || due.Before(at) {
			first, at = reminder, due
		}
	}
	return first, at
}

// afterWrite returns what is left after a write at the given time. A restart of the clock ends the silence.
func (r *reminding) afterWrite(at time.Time, restarts bool) *reminding {
	if r == nil {
		return nil
	}
	after := *r
	after.notBefore = at.Add(reminderGap)
	if restarts {
		after.given = nil
	}
	return &after
}

// afterReminder returns what is left after the reminder, and the selections before and after its changes.
func (r *reminding) afterReminder(reminder *policy.Reminder, at time.Time) (left *reminding, before, after policy.Selection) {
	left = r.afterWrite(at, false)
	left.given = append(slices.Clip(r.given), reminder.Name)
	changes := changesMadeBy(r.policy, reminder)
	left.subject = *r.subject.After(&changes.Step)
	if changes.Unassign {
		left.subject.Assignees = nil
	}
	return left, r.policy.Select(&r.subject), r.policy.Select(&left.subject)
}
