package step

import (
	"slices"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/replay"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/when"
)

// remindingOf returns nil if no reminder can come. None comes to an item that another rule has marked.
func remindingOf(s *replay.State) *reminding {
	othersMark := func(label string) bool { return s.Policy.Marks(label) && s.Rule.StageOf(label) == item.NoStage }
	if len(s.Policy.Reminders) == 0 || slices.ContainsFunc(s.Subject.Labels, othersMark) {
		return nil
	}
	r := &reminding{s.Policy, *s.Subject, s.Reminders().InSilence(), s.Reminders().LastOwnWrite.Add(reminderGap)}
	r.subject.Events = nil
	return r
}

// orRemind finishes a reminder that broke off. Or else it gives one that is due, unless d is a step.
func orRemind(s *replay.State, d Decision) Decision {
	course := d.Course
	if course.reminding == nil || s.Stage() != item.Fresh {
		return d
	}
	if last, rest := restOfReminder(s); rest != nil {
		if _, before, after := course.reminding.after(last, s.Now); d.Action != item.None && before == after {
			d.Writes = append(rest, d.Writes...) // the mark stays due, and must not wait for a second run
			return d
		}
		course.reminder = last
		reason := "the reminder " + last.Name + " was posted, but not all of its changes were made"
		d = dueNow(item.Remind, course, CauseIdle, reason)
		d.Writes = rest
		return d
	}
	reminder, at := course.reminding.next(course.since, s.Now)
	if d.Action != item.None || reminder == nil || at.After(s.Now) {
		return d
	}
	reason := idleness(s) + "; the reminder " + reminder.Name + " is due"
	remind := Decision{Action: item.Remind, Cause: CauseIdle, Reason: reason, Course: course}
	var message string
	message, d.Notes = ownWords(s, reminder.Message, remind.Course.After(s.Now))
	if message == "" {
		// There are no built-in words for a reminder, and nothing may change without any.
		d.Notes = append(d.Notes, "the reminder "+reminder.Name+" is due, but its message gives no text")
		d.Course.reminding = nil
		return d
	}
	posted := Comment(item.Marker{Step: item.Remind, Name: reminder.Name}, message)
	remind.Writes = append([]Write{posted}, reminderChanges(s, reminder)...)
	return remind
}

func reminderChanges(s *replay.State, reminder *policy.Reminder) []Write {
	r := changesMadeBy(s.Policy, reminder)
	writes := []Write{{Op: OpAddLabels, Labels: r.AddLabels}, {Op: OpRemoveLabels, Labels: r.RemoveLabels}}
	if r.Unassign {
		writes = append(writes, Write{Op: OpUnassign, Assignees: s.Item.Assignees})
	}
	return writes
}

// restOfReminder returns the latest reminder and those of its changes that are missing. It leaves out any label or
// assignee that has been touched since. It gives up once the silence is over and 7 days have passed,
// or the reaper has marked or revived the item.
func restOfReminder(s *replay.State) (*policy.Reminder, []Write) {
	last, posted := s.LastReminder(), s.Reminders().Last
	laterStep := func(a *history.Act) bool { return a.Stage != item.NoStage && a.Own }
	if last == nil || posted.Hidden || s.Reminders().InSilence() == nil && !s.InLastWeek(posted) ||
		slices.ContainsFunc(s.After(posted), laterStep) {
		return nil, nil
	}
	return last, MissingWrites(s, untouched(reminderChanges(s, last), s.After(posted)))
}

// changesMadeBy returns the labels and unassigning of a reminder. Beside Prow it has none, and only comments.
func changesMadeBy(p *policy.Policy, r *policy.Reminder) policy.Reminder {
	if p.Prow {
		return policy.Reminder{}
	}
	return *r
}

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
		due := when.Later(when.End(idle, reminder.After), when.Later(now, r.notBefore))
		if first == nil || due.Before(at) {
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

// after returns what is left after the reminder, and the selections before and after its changes.
func (r *reminding) after(given *policy.Reminder, at time.Time) (left *reminding, before, after policy.Selection) {
	left = r.afterWrite(at, false)
	left.given = append(slices.Clip(r.given), given.Name)
	changes := changesMadeBy(r.policy, given)
	left.subject = *r.subject.After(&changes.Step)
	if changes.Unassign {
		left.subject.Assignees = nil
	}
	return left, r.policy.Select(&r.subject), r.policy.Select(&left.subject)
}
