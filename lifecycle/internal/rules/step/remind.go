package step

import (
	"cmp"
	"slices"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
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
	reminder, at := course.reminding.next(course.since, s.Now)
	isDue := reminder != nil && !at.After(s.Now)
	// A hiding leaves no event, so a reminder that it put off would come in the very next run.
	if last, rest := restOfReminder(s); rest != nil && (!isDue || rest[len(rest)-1].Op != OpHideComment) {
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
	if d.Action != item.None || !isDue {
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
	m := item.Marker{Step: item.Remind, Name: reminder.Name, Ways: s.Rule.Ways()}
	m.Ways.Revive = 0
	var hides []Write
	earlier := s.Reminders().Comments(reminder)
	for back := min(len(earlier), history.MostHidden); back > 0; back-- {
		if c := earlier[len(earlier)-back]; hidesReminders(s) && !c.Hidden {
			m.Hide(back)
			hides = append(hides, Write{Op: OpHideComment, CommentID: c.ID})
		}
	}
	remind.Writes = slices.Concat([]Write{Comment(m, message)}, hides, reminderChanges(s, reminder))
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

// reassignFirst takes back an unassigning that crossed an answer, with those of its
// reminder's labels that nobody has touched since. The step is what the item is due after that.
func reassignFirst(s *replay.State) (d Decision, due bool) {
	var writes []Write
	after := *s.Item
	for _, a := range crossedChanges(s) {
		if w, missing := inverseOf(a).remainder(&after); missing {
			writes, after.Events = append(writes, w), slices.Clip(after.Events)
			after.Apply(item.Event{Type: a.Type.Opposite(), At: s.Now, Actor: a.Actor, Name: a.Name})
		}
	}
	if writes == nil {
		return d, false
	}
	if d = Decide(s.Policy, after, s.Now); d.Action == item.None {
		d.Action, d.Cause, d.Reason = item.Restore, CauseActivity, "someone answered just as the reminder unassigned"
		d.Course, d.Course.keepsWait = d.Course.withDue(item.Restore), true
	}
	d.Writes, d.Unsettled, d.Estimate = append(writes, d.Writes...), s.Item.Partial, Unknown
	return d, true
}

// crossedChanges returns the changes that still stand of the latest reminder whose unassigning crossed an answer.
func crossedChanges(s *replay.State) []*history.Act {
	for _, a := range slices.Backward(s.Reminders().Crossed) {
		if s.InLastWeek(a) && !s.Item.Closed && !s.IsOverridden(a) {
			return slices.DeleteFunc(slices.Clone(a.Of.Changes), s.IsOverridden)
		}
	}
	return nil
}

func inverseOf(a *history.Act) Write {
	switch names := []string{a.Name}; a.Type {
	case item.Labeled:
		return Write{Op: OpRemoveLabels, Labels: names}
	case item.Unlabeled:
		return Write{Op: OpAddLabels, Labels: names}
	default:
		return Write{Op: OpAssign, Assignees: names}
	}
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
	var hides []Write
	for _, c := range posted.Of.Hides {
		if hidesReminders(s) && s.InLastWeek(posted) && !c.Hidden {
			hides = append(hides, Write{Op: OpHideComment, CommentID: c.ID})
		}
	}
	return posted.Of.Reminder, append(hides, missingChanges(s, posted.Of.Reminder, posted)...)
}

// missingChanges leaves out any label that has been touched since the reminder's comment.
// A reminder that has been answered unassigns nobody.
func missingChanges(s *replay.State, reminder *policy.Reminder, comment *history.Act) []Write {
	changes := reminderChanges(s, reminder)
	if history.JustBefore(s.Reminders().Heeded, comment.At) {
		changes = slices.DeleteFunc(changes, func(w Write) bool { return w.Op == OpUnassign })
	}
	return MissingWrites(s, untouched(changes, s.After(comment)))
}

const (
	// reminderGap keeps a reminder apart from the reaper's last write, so that a second run has nothing to add.
	reminderGap = time.Hour
	// A course has reminders repeat only this far ahead and this often, or it might never end.
	foreseenTime     = 26 * 7 * when.Day
	foreseenComments = 200
)

// A reminding is what it takes to foresee an item's reminders. It holds no history.
type reminding struct {
	policy    *policy.Policy
	subject   policy.Subject
	records   []record // for each of the policy's reminders
	notBefore time.Time
	horizon   time.Time // a reminder that is given after this does not repeat
	comments  int       // foreseen so far
}

// A record is where one reminder stands on an item.
type record struct {
	start  time.Time // its wait starts no earlier
	leader int       // the index of the reminder that it follows, or -1
	ever   bool      // it has been given, in any silence

	// In its present silence, and zero if there is none:
	first time.Time // the comment from which a follower's wait runs
	last  time.Time
}

// remindingOf returns nil if no reminder can come. None comes to an item that another rule has marked.
func remindingOf(s *replay.State, subject *policy.Subject, rule *policy.Rule) *reminding {
	othersMark := func(label string) bool { return s.Policy.Marks(label) && rule.StageOf(label) == item.NoStage }
	if len(s.Policy.Reminders) == 0 || slices.ContainsFunc(subject.Labels, othersMark) {
		return nil
	}
	r := &reminding{
		policy: s.Policy, subject: *subject,
		notBefore: s.Reminders().LastOwnWrite.Add(reminderGap), horizon: s.Now.Add(foreseenTime),
	}
	r.subject.Events = nil
	for i, leadsToUnassigning := range s.Policy.LeadToUnassigning() {
		r.records = append(r.records, recordOf(s, i, leadsToUnassigning))
	}
	return r
}

// recordOf lets a new assignment or an assignee's answer start a new silence where that may end
// in unassigning. So nobody is dropped on another's warning, or on one that they answered.
func recordOf(s *replay.State, i int, leadsToUnassigning bool) record {
	given, reminder := s.Reminders(), &s.Policy.Reminders[i]
	r := record{start: given.FitsSince(i), leader: s.Policy.ReminderIndex(reminder.Follows)}
	var heeded, first time.Time
	if leadsToUnassigning {
		heeded, r.start = given.Heeded, when.Later(r.start, given.Heeded)
	}
	comments, replaced := given.Comments(reminder), map[*history.Act]bool{}
	for _, c := range comments {
		for _, earlier := range c.Of.Hides {
			replaced[earlier] = true
		}
	}
	for _, c := range comments {
		if c.Hidden && missingChanges(s, reminder, c) != nil { // it broke off, and was called off
			r.start = when.Later(r.start, c.At)
			continue
		}
		r.ever = true
		if !given.InSilence(c) || history.JustBefore(heeded, c.At) {
			continue
		}
		// A hidden comment warns nobody. It still starts the wait if a later one hid it, and that shows.
		if !c.Hidden || replaced[c] {
			first = cmp.Or(first, c.At)
		}
		if r.last = c.At; !c.Hidden {
			r.first = first
		}
	}
	return r
}

// next returns the reminder that comes first for an item idle since the given time, and when; or nil.
// Of those due together it is the one given longest ago, so that one which repeats cannot starve the others.
func (r *reminding) next(idle, now time.Time) (first *policy.Reminder, at time.Time) {
	var given time.Time
	for i := 0; r != nil && i < len(r.records); i++ {
		due, comes := r.dueAt(i, idle)
		due = when.Later(due, when.Later(now, r.notBefore))
		if last := r.records[i].last; comes && (first == nil || cmp.Or(due.Compare(at), last.Compare(given)) < 0) {
			first, at, given = &r.policy.Reminders[i], due, last
		}
	}
	return first, at
}

// dueAt returns when the wait of the policy's reminder number i runs out, if it does.
func (r *reminding) dueAt(i int, idle time.Time) (due time.Time, comes bool) {
	reminder, own := &r.policy.Reminders[i], r.records[i]
	if reminder.After == when.Never || reminder.Repeat == when.Never && own.ever || !r.subject.Fits(&reminder.Match) {
		return due, false
	}
	start := when.Later(idle, own.start)
	if reminder.Follows != "" {
		if own.leader < 0 || r.records[own.leader].first.IsZero() {
			return due, false
		}
		start = when.Later(start, r.records[own.leader].first)
	}
	if due = when.End(start, reminder.After); own.last.IsZero() {
		return due, true
	}
	repeats := reminder.Repeat != 0 && own.last.Before(r.horizon) && r.comments < foreseenComments
	return when.Later(due, when.End(own.last, reminder.Repeat)), repeats
}

// afterWrite returns what is left after a write at the given time. A restart of the clock ends the silence.
func (r *reminding) afterWrite(at time.Time, restarts bool) *reminding {
	if r == nil {
		return nil
	}
	after := *r
	after.notBefore, after.records = at.Add(reminderGap), slices.Clone(r.records)
	for i := 0; restarts && i < len(after.records); i++ {
		after.records[i].first, after.records[i].last = time.Time{}, time.Time{}
	}
	return &after
}

// afterComment returns what is left once the reminder's comment is posted.
func (r *reminding) afterComment(given *policy.Reminder, at time.Time) *reminding {
	left := r.afterWrite(at, false)
	own := &left.records[r.policy.ReminderIndex(given.Name)]
	own.ever, own.first, own.last = true, cmp.Or(own.first, at), at
	left.comments++
	return left
}

// afterChanges returns what is left once the reminder's labels and assignees are changed.
func (r *reminding) afterChanges(given *policy.Reminder, at time.Time) *reminding {
	left, changes := r.afterWrite(at, false), changesMadeBy(r.policy, given)
	left.subject = *r.subject.After(&changes.Step)
	left.subject.Assignees = slices.DeleteFunc(slices.Clone(r.subject.Assignees), changes.Unassigns)
	for i := range left.records {
		if match := &r.policy.Reminders[i].Match; !r.subject.Fits(match) && left.subject.Fits(match) {
			left.records[i].start = at
		}
	}
	return left
}

// selection returns what the policy's selectors make of the item at this point of its course.
func (r *reminding) selection() policy.Selection { return r.policy.Select(&r.subject) }
