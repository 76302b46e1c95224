package undo

import (
	"slices"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
)

// This file says which changes belong to a reminder, a thaw or a lock.

// reminderOf takes the latest reminder's changes, for as long as a run would finish them.
func (f *finder) reminderOf(a *history.Act) *pastStep {
	st := f.latest(item.Remind)
	if st == nil || st.notice == nil || !a.MadeBy(item.Remind) || !f.isFirstTouch(st.notice, a) ||
		a.Type == item.Unassigned && !a.Of.Reminder.Unassigns(a.Name) {
		return nil
	}
	givenUp := !f.Reminders().InSilence(st.notice) && a.At.Sub(st.notice.At) >= policy.CommandLife
	laterStep := func(b *history.Act) bool { return b.Own && b.Stage != item.NoStage }
	if f.reported[a].Action != item.Remind && (givenUp || slices.ContainsFunc(f.between(st.notice, a), laterStep)) {
		return nil
	}
	return st
}

func (f *finder) thawOf(a *history.Act) *pastStep {
	if isUnfreezing(a) && !f.unfrozen && (f.isReported(a) || a.Actor.IsOwnApp() || !f.rule.Freeze) {
		return f.begin(Thaw)
	}
	return nil
}

func isUnfreezing(a *history.Act) bool { return a.Type == item.Unlabeled && a.Stage == item.Frozen }

func (f *finder) isReported(a *history.Act) bool { return f.reported[a].Action != "" }

// reportedStep places what only the report explains, since the policy has been mended.
func (f *finder) reportedStep(a *history.Act) *pastStep {
	switch action := f.reported[a].Action; action {
	case item.Remind, item.Close:
		return f.latest(action)
	default:
		return nil
	}
}

// lockUnderWay returns the lock whose message or labels have come, if a run could still finish it with this act.
func (f *finder) lockUnderWay(a *history.Act) *pastStep {
	st := f.latest(item.Lock)
	reopens := func(b *history.Act) bool { return b.Type == item.Reopened && !history.JustBefore(b.At, a.At) }
	if st == nil || st.has(item.WasLocked) || slices.ContainsFunc(f.between(st.last(), a), reopens) {
		return nil
	}
	return st
}

// lockOfLabel takes the labels that go on before a lock.
func (f *finder) lockOfLabel(a *history.Act) *pastStep {
	st, reported := f.lockUnderWay(a), f.reported[a].Action == item.Lock
	switch {
	case st != nil && (reported || a.IsChangeOf(&st.rule.Lock)):
		return st
	case reported, a.IsChangeOf(&f.rule.Lock) && f.Closure().Closed &&
		(a.Actor.IsOwnApp() || f.wasDue(a, item.Lock, isSilent)):
		return f.begin(item.Lock)
	}
	return nil
}

// sortLock wants the policy's reason on a shared account. A message shows that the lock was due.
func (f *finder) sortLock(a *history.Act) {
	st, sure := f.lockUnderWay(a), f.isReported(a) || a.Actor.IsOwnApp()
	switch {
	case st != nil && (sure || a.Name == st.rule.LockReason):
		f.join(st, a)
	case sure, f.wasDueSilentLock(a):
		f.join(f.begin(item.Lock), a)
	}
}

func (f *finder) wasDueSilentLock(a *history.Act) bool {
	return f.wasDue(a, item.Lock, func(writes []step.Write) bool {
		return isSilent(writes) && writes[len(writes)-1].LockReason == a.Name
	})
}

func isSilent(writes []step.Write) bool { return writes[0].Op != step.OpComment }

// wasDue reports whether the policy called for the step just before the act, or before what may have crossed it.
// A test, if there is one, must pass the step's writes.
func (f *finder) wasDue(a *history.Act, action item.Action, test func([]step.Write) bool) bool {
	for n := a.Index; ; n-- {
		if n == a.Index || !f.Acts[n].Bot && !f.Acts[n].Own {
			d := step.Decide(f.Policy, f.itemBefore(n), a.At)
			if d.Action == action && (test == nil || test(d.Writes)) {
				return true
			}
		}
		if a.Index-n == mostCrossed || n == f.Since(a)[0].Index {
			return false
		}
	}
}

func (f *finder) itemBefore(n int) item.Item {
	then := f.Item.Before(n)
	latest := lastOf(f.Acts[:n], func(a *history.Act) bool {
		return a.Type == item.WasClosed || a.Type == item.Reopened
	})
	then.Closed, then.Archived, then.BranchID = latest != nil && latest.Type == item.WasClosed, false, ""
	return then
}

// mostCrossed bounds the replays for one act.
const mostCrossed = 10

// unexplained returns the account's changes that belong to no step, and came within minutes of the act.
func (f *finder) unexplained(near *history.Act) []*history.Act {
	return slices.DeleteFunc(slices.Clone(f.Around(near)), func(a *history.Act) bool {
		return !a.OwnAccount || f.stepOf[a] != nil || !a.ChangesLabel() && a.Type != item.Unassigned
	})
}
