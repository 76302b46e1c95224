package lifecycle

import "slices"

// remindingOf returns nil if no reminder can come. None comes to an item that another rule has marked.
func remindingOf(s *state, item *subject) *reminding {
	othersMark := func(label string) bool { return s.policy.Marks(label) && s.rule.stageOf(label) == "" }
	if len(s.policy.Reminders) == 0 || slices.ContainsFunc(item.Labels, othersMark) {
		return nil
	}
	r := &reminding{s.policy, *item, s.reminders.names, s.reminders.lastOwnWrite.Add(reminderGap)}
	r.subject.Events, r.subject.lastWord = nil, nil
	return r
}

// orRemind finishes a reminder that broke off. Or else it gives one that is due, unless d is a step.
func orRemind(s *state, d Decision) Decision {
	course := d.Course
	if course.reminding == nil || s.stage != Fresh {
		return d
	}
	if last, rest := restOfReminder(s); rest != nil {
		if _, before, after := course.reminding.afterReminder(last, s.now); d.Action != "" && before == after {
			d.Writes = append(rest, d.Writes...) // the mark stays due, and must not wait for a second run
			return d
		}
		course.reminder = last
		reason := "the reminder " + last.Name + " was posted, but not all of its changes were made"
		d = dueNow(Remind, course, CauseIdle, reason)
		d.Writes = rest
		return d
	}
	reminder, at := course.reminding.next(course.since, s.now)
	if d.Action != "" || reminder == nil || at.After(s.now) {
		return d
	}
	reason := s.idleness() + "; the reminder " + reminder.Name + " is due"
	remind := Decision{Action: Remind, Cause: CauseIdle, Reason: reason, Course: course}
	var message string
	message, d.Notes = ownWords(s, reminder.Message, remind.Course.After(s.now))
	if message == "" {
		// There are no built-in words for a reminder, and nothing may change without any.
		d.Notes = append(d.Notes, "the reminder "+reminder.Name+" is due, but its message gives no text")
		d.Course.reminding = nil
		return d
	}
	posted := comment(marker{step: Remind, name: reminder.Name}, message)
	remind.Writes = append([]Write{posted}, reminderChanges(s, reminder)...)
	return remind
}

func reminderChanges(s *state, reminder *Reminder) []Write {
	r := s.policy.changesMadeBy(reminder)
	writes := []Write{{Op: OpAddLabels, Labels: r.AddLabels}, {Op: OpRemoveLabels, Labels: r.RemoveLabels}}
	if r.Unassign {
		writes = append(writes, Write{Op: OpUnassign, Assignees: s.item.Assignees})
	}
	return writes
}

// restOfReminder returns the latest reminder and those of its changes that are missing. It leaves out any label or
// assignee that has been touched since. It gives up once the silence is over and 7 days have passed,
// or the reaper has marked or revived the item.
func restOfReminder(s *state) (*Reminder, []Write) {
	last, events := s.reminders.last(s.policy), s.reminders.fromLast
	laterStep := func(e Event) bool { return e.changesLabel() && s.rule.stageOf(e.Name) != "" && s.policy.wrote(&e) }
	if last == nil || events[0].Hidden ||
		s.reminders.names == nil && !s.inLastWeek(&events[0]) || slices.ContainsFunc(events, laterStep) {
		return nil, nil
	}
	return last, missingWrites(s, untouched(reminderChanges(s, last), events))
}
