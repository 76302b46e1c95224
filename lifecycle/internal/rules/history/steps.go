package history

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// A PastStep is one of the reaper's earlier steps, however many runs it took to write.
type PastStep struct {
	Action   item.Action
	Notice   *Act             // its comment; nil for a lock that has none
	Reminder *policy.Reminder // nil unless it is a reminder that the policy still has
	Hides    []*Act           // the earlier comments that a reminder hides
	Changes  []*Act           // its other writes, oldest first
}

// MadeBy reports whether the act is a write of that kind of step.
func (a *Act) MadeBy(action item.Action) bool { return a.Of != nil && a.Of.Action == action }

// NoticedLabel returns the label that a stale or rotten notice is about.
// A release that did not record it put it on first.
func (a *Act) NoticedLabel() string {
	if a.Marker.Ways.Recorded || a.Of.Changes == nil {
		return cmp.Or(a.Marker.Label, item.Stage(a.Step()).UsualLabel())
	}
	return a.Of.Changes[0].Name
}

// IsAbout reports whether there is such a notice, and that is its label.
func (a *Act) IsAbout(label string) bool {
	return a != nil && strings.EqualFold(a.NoticedLabel(), label)
}

// A stepFinder gives each write of the reaper's account to its step. People and workflows may
// share that account, so a change joins a step only if the step's comment or the policy says so.
type stepFinder struct {
	*History
	closing, reminder, lock *PastStep // those that a further write may belong to
	noticed                 *Act      // the latest stale or rotten notice
	closed                  bool
	reminded                map[string][]*Act // the comments so far, by the name of their reminder
}

// findSteps sets the step of each of the reaper's writes.
func (h *History) findSteps() {
	f := stepFinder{History: h}
	h.ChangesOfClose, h.hasNarrowNotice = nil, false
	for _, a := range h.Acts {
		if a.OwnAccount {
			if a.Of = f.stepOf(a); a.Of != nil && a.Of.Notice != a {
				a.Of.Changes = append(a.Of.Changes, a)
			}
		}
		if a.Type != item.Commented || a.Marker != nil {
			f.followClose(a)
		}
	}
}

func (f *stepFinder) stepOf(a *Act) *PastStep {
	switch {
	case a.Marker != nil:
		return f.begin(a)
	case f.closing != nil && f.isChangeOfClose(a):
		return f.closing
	case f.isChangeOfReminder(a) && (!f.closed || !f.isChangeOfLock(a)):
		return f.reminder
	case f.isChangeOfLock(a):
		f.lock = cmp.Or(f.lock, &PastStep{Action: item.Lock})
		return f.lock
	}
	return nil
}

// begin returns the step that a comment announces. A mark's comment comes last, so it claims the label before it.
func (f *stepFinder) begin(notice *Act) *PastStep {
	st := &PastStep{Action: notice.Step(), Notice: notice}
	f.hasNarrowNotice = f.hasNarrowNotice || notice.Marker.Ways.Heard&^item.Anyone != 0
	switch st.Action {
	case item.Close:
		f.closing = st
	case item.Lock:
		f.lock = st
	case item.Remind:
		f.closing = nil
		f.reminder, st.Reminder, st.Hides = st, f.Policy.ReminderNamed(notice.Marker.Name), f.hiddenFor(notice)
	case item.MarkStale, item.MarkRotten:
		for _, a := range f.Around(notice) {
			if a.Type == item.Labeled && a.Own && !a.At.After(notice.At) {
				st.Changes = append(st.Changes, a)
			}
		}
	default:
	}
	return st
}

// hiddenFor returns the comments that a reminder's step hides. A release that did not record them hid the one before.
func (f *stepFinder) hiddenFor(notice *Act) []*Act {
	if f.reminded == nil {
		f.reminded = map[string][]*Act{}
	}
	m, earlier := notice.Marker, f.reminded[notice.Marker.Name]
	f.reminded[m.Name] = append(earlier, notice)
	switch {
	case m.Hides != "":
		var hidden []*Act
		for back := min(len(earlier), MostHidden); back > 0; back-- {
			if m.Hid(back) {
				hidden = append(hidden, earlier[len(earlier)-back])
			}
		}
		return hidden
	case !m.Ways.Recorded && f.Policy.HideOldNotices && earlier != nil && earlier[len(earlier)-1].Hidden:
		return earlier[len(earlier)-1:]
	}
	return nil
}

// MostHidden is how many of a reminder's latest comments its next one may hide.
const MostHidden = 20

// isChangeOfClose needs the policy's word for a change by an account that others use too.
func (f *stepFinder) isChangeOfClose(a *Act) bool {
	if !a.ChangesLabel() || a.Mark || strings.EqualFold(a.Name, policy.FrozenLabel) {
		return false
	}
	return f.Policy.AnyRule(func(r *policy.Rule) bool { return a.IsChangeOf(&r.Close) }) ||
		a.Actor.IsOwnApp() && !f.Policy.AnyRule(func(r *policy.Rule) bool { return a.IsChangeOf(&r.Revive) })
}

func (f *stepFinder) isChangeOfReminder(a *Act) bool {
	if f.reminder == nil || f.reminder.Reminder == nil {
		return false
	}
	return a.IsChangeOf(&f.reminder.Reminder.Step) || a.Type == item.Unassigned && f.reminder.Reminder.Unassign
}

func (f *stepFinder) isChangeOfLock(a *Act) bool {
	return a.Type == item.Labeled && f.Policy.AnyRule(func(r *policy.Rule) bool { return a.IsChangeOf(&r.Lock) })
}

// followClose ends the close that is under way, and keeps those of its label changes that still stand.
func (f *stepFinder) followClose(a *Act) {
	f.closed = a.Type == item.WasClosed || f.closed && a.Type != item.Reopened
	switch {
	case a.Type == item.WasClosed:
		f.closing, f.lock = nil, nil
	case a.Type == item.Reopened && a.OwnAccount:
		f.closing = nil // of a run that came late
	case a.Step().IsMark():
		f.closing, f.ChangesOfClose, f.noticed = nil, nil, a
	case a.Type == item.Reopened, f.closing != nil && f.endsNoticedStage(a):
		f.closing, f.ChangesOfClose = nil, nil
	case a.ChangesLabel():
		f.ChangesOfClose = slices.DeleteFunc(f.ChangesOfClose, func(c *Act) bool { return c.Touches(a.Type, a.Name) })
		if a.MadeBy(item.Close) {
			f.ChangesOfClose = append(f.ChangesOfClose, a)
		}
	}
}

// endsNoticedStage spots the removal of the latest notice's label, or of one that stands in for it.
// The close itself may take off a stray label.
func (f *stepFinder) endsNoticedStage(a *Act) bool {
	stage := item.Stale
	switch {
	case a.Type != item.Unlabeled:
		return false
	case f.noticed.IsAbout(a.Name):
		return true
	case f.noticed != nil && f.Item.HasLabel(f.noticed.NoticedLabel()):
		return false
	case f.noticed != nil:
		stage = item.Stage(f.noticed.Step())
	}
	return f.Policy.AnyRule(func(r *policy.Rule) bool { return r.StageOf(a.Name) == stage })
}

// ReopeningOfOwnLock returns the latest lock among the acts, if it is the reaper's, and the reopening
// that came after it or crossed it. If there is no such pair, both are nil.
func ReopeningOfOwnLock(acts []*Act) (lock, reopening *Act) {
	lock, reopening = Last(acts, item.WasLocked), Last(acts, item.Reopened)
	if lock == nil || reopening == nil || !lock.OwnAccount || !JustBefore(reopening.At, lock.At) {
		return nil, nil
	}
	return lock, reopening
}

// CrossingTime is how far apart two events can be and still belong together: the
// writes of one step, or a write and an act that the reaper did not see before it.
const CrossingTime = 5 * time.Minute

// JustBefore reports whether t is less than 5 minutes before the write, or is not before it at all.
func JustBefore(t, write time.Time) bool { return write.Sub(t) < CrossingTime }

// Near reports whether two acts are less than 5 minutes apart.
func (a *Act) Near(b *Act) bool { return a.At.Sub(b.At).Abs() < CrossingTime }

// Around returns the acts that are less than 5 minutes from this one, and the act itself.
func (h *History) Around(a *Act) []*Act {
	from, to := a.Index, a.Index
	for from > 0 && h.Acts[from-1].Near(a) {
		from--
	}
	for to < len(h.Acts) && h.Acts[to].Near(a) {
		to++
	}
	return h.Acts[from:to]
}

// Since returns the acts that follow one of the reaper's writes, and those of the 5 minutes before it.
func (h *History) Since(write *Act) []*Act { return h.Acts[h.Around(write)[0].Index:] }

// Crossed returns the acts that came after the reaper had read the item for this write, or may have.
func (h *History) Crossed(write *Act) []*Act {
	return h.Acts[write.Index-int(write.missed) : write.Index]
}

// countCrossed counts the acts of the 5 minutes before a change of stage,
// back to any earlier step of the reaper's, which saw all that came before it.
func countCrossed(earlier []*Act, write *Act) (n int32) {
	setsLabel := write.Stage != item.NoStage && !write.ByPerson()
	if !setsLabel && write.Type != item.WasClosed && write.Type != item.Reopened {
		return 0
	}
	for _, a := range slices.Backward(earlier) {
		if !JustBefore(a.At, write.At) || isEarlierStep(a, write) {
			break
		}
		n++
	}
	return n
}

// isEarlierStep lets a close and a mark's label reach back past their own notice, which beside Prow is the only write.
func isEarlierStep(a, write *Act) bool {
	switch {
	case a.Type == item.WasClosed, a.Type == item.Reopened:
		return true
	case write.Type == item.WasClosed:
		return false
	case a.Type == item.Labeled:
		return a.Stage.IsMark() && !a.ByPerson() || a.Stage == item.Frozen && a.Own
	}
	return a.Step() == item.Close || a.Step().IsMark() && write.Type != item.Labeled
}
