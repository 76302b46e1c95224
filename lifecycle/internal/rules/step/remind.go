package step

import (
	"slices"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/replay"
)

// orRemind finishes a reminder that broke off. Or else it gives one that is due, unless d is a step.
func orRemind(s *replay.State, d Decision) Decision {
	course := d.Course
	if course.reminding == nil || s.Stage() != item.Fresh {
		return d
	}
	if last, rest := restOfReminder(s); rest != nil {
		if r := course.reminding; d.Action != item.None && r.selection() == r.afterChanges(last, s.Now).selection() {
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
	message, d.Notes = OwnWords(s, reminder.Message, remind.Course.After(s.Now))
	if message == "" {
		// There are no built-in words for a reminder, and nothing may change without any.
		d.Notes = append(d.Notes, "the reminder "+reminder.Name+" is due, but its message gives no text")
		d.Course.reminding = nil
		return d
	}
	posted := Comment(item.Marker{Step: item.Remind, Name: reminder.Name}, message)
	remind.Writes = slices.Concat(hideEarlier(s, reminder), []Write{posted}, reminderChanges(s, reminder))
	return remind
}

func reminderChanges(s *replay.State, reminder *policy.Reminder) []Write {
	r := changesMadeBy(s.Policy, reminder)
	stays := func(login string) bool { return !r.Unassigns(login) }
	return []Write{
		{Op: OpAddLabels, Labels: r.AddLabels}, {Op: OpRemoveLabels, Labels: r.RemoveLabels},
		{Op: OpUnassign, Assignees: slices.DeleteFunc(slices.Clone(s.Item.Assignees), stays)},
	}
}

// hideEarlier hides the reminder's earlier comments, under hide-old-notices.
// That comes before the new comment, after which nothing would show that it is still to do.
func hideEarlier(s *replay.State, reminder *policy.Reminder) (hides []Write) {
	for _, c := range s.Reminders().Comments(reminder) {
		if s.Policy.HideOldNotices && !c.Hidden {
			hides = append(hides, Write{Op: OpHideComment, CommentID: c.ID})
		}
	}
	return hides
}

// restOfReminder returns the latest reminder and those of its changes that are missing. It gives up if the comment
// is hidden, once the silence is over and 7 days have passed, or once the reaper has marked or revived the item.
func restOfReminder(s *replay.State) (*policy.Reminder, []Write) {
	posted := s.Reminders().Last
	laterStep := func(a *history.Act) bool { return a.Stage != item.NoStage && a.Own }
	if posted == nil || posted.Of.Reminder == nil || posted.Hidden ||
		!s.Reminders().InSilence(posted) && !s.InLastWeek(posted) || slices.ContainsFunc(s.After(posted), laterStep) {
		return nil, nil
	}
	return posted.Of.Reminder, missingChanges(s, posted.Of.Reminder, posted)
}

// missingChanges leaves out any label or assignee that has been touched since the
// reminder's comment, and whoever was assigned just before it.
func missingChanges(s *replay.State, reminder *policy.Reminder, comment *history.Act) []Write {
	since := slices.DeleteFunc(slices.Clone(s.Since(comment)), func(a *history.Act) bool {
		return a.Index <= comment.Index && a.Type != item.Assigned
	})
	return MissingWrites(s, untouched(reminderChanges(s, reminder), since))
}
