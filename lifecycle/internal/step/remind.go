package step

import (
	"slices"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/replay"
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
		if _, before, after := course.reminding.afterReminder(last, s.Now); d.Action != item.None && before == after {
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
