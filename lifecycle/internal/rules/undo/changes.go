package undo

import (
	"slices"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
)

// This file says which step a change belongs to, where the history alone cannot.

// stageOfLabel returns the mark whose label the act changes. The policy may since have given up the usual one.
func (f *finder) stageOfLabel(a *history.Act) item.Action {
	for _, mark := range []item.Action{item.MarkStale, item.MarkRotten} {
		isLabel := func(r *policy.Rule) bool { return r.StageOf(a.Name) == item.Stage(mark) }
		if a.Mark && f.Policy.AnyRule(isLabel) || strings.EqualFold(a.Name, item.Stage(mark).UsualLabel()) {
			return mark
		}
	}
	return item.None
}

// makes reports whether the report or the policy has the change among those of a mark or a close.
func (f *finder) makes(st *pastStep, a *history.Act) bool {
	switch mark := f.stageOfLabel(a); {
	case !a.OwnAccount || !a.ChangesLabel():
		return false
	case f.reported[a].Action == st.action:
		return true
	case mark != item.None:
		return a.Type == item.Unlabeled && f.takesOff(st, mark, a) ||
			a.Type == item.Labeled && f.putsOn(st, mark, a) && !f.isSetByOthers(a)
	case isUnfreezing(a):
		return !st.rule.Freeze
	}
	return a.IsChangeOf(st.rule.Step(st.action)) || a.IsChangeOf(f.rule.Step(st.action))
}

// putsOn reports whether the step sets that mark's label. A close does if the label of its stage is missing.
func (f *finder) putsOn(st *pastStep, mark item.Action, label *history.Act) bool {
	return mark == st.action ||
		st.action == item.Close && mark == item.Action(f.Stage()) && st.notice != nil && label.Near(st.notice)
}

// takesOff reports whether the step removes that mark's label, and the item stays marked under some rule.
func (f *finder) takesOff(st *pastStep, mark item.Action, label *history.Act) bool {
	swaps := st.labelled && st.notice == nil && mark != st.action
	return (f.Stage().IsMark() || swaps) && !glob.Listed(f.Policy.NeedsInfo.Labels, label.Name)
}

// closeOf takes the changes between a closing notice and its close.
func (f *finder) closeOf(a *history.Act) *pastStep {
	st := f.lastOfCycle()
	revives := func(b *history.Act) bool { return b.Step() == item.Revive }
	if st == nil || st.action != item.Close || st.has(item.WasClosed) || !f.makes(st, a) ||
		!a.Near(st.last()) && slices.ContainsFunc(f.between(st.last(), a), revives) {
		return nil
	}
	return st
}

// markOf returns the mark that goes on with the change, or begins with it.
func (f *finder) markOf(a *history.Act) *pastStep {
	st := f.lastOfCycle()
	if st == nil || !st.action.IsMark() || !f.goesOn(st, a) {
		action := f.markBegunBy(a)
		if action == item.None {
			return nil
		}
		st = f.beginMark(action, a)
	}
	st.labelled = st.labelled || a.Type == item.Labeled && f.stageOfLabel(a) == st.action
	return st
}

// goesOn allows for a notice whose label came after it, as it could when the two shared a request.
func (f *finder) goesOn(st *pastStep, a *history.Act) bool {
	late := st.lateLabel && f.Cycle().Notice == st.notice && f.IsFirstTouch(st.notice, a)
	return (st.notice == nil || late) && f.makes(st, a)
}

func (f *finder) markBegunBy(a *history.Act) item.Action {
	mark, reported, stage := f.stageOfLabel(a), f.reported[a].Action, item.Action(f.Stage())
	switch {
	case a.Type == item.Unassigned, mark != item.None && a.Type == item.Unlabeled:
	case reported.IsMark() && !isUnfreezing(a):
		return reported
	case mark != item.None:
		if a.Actor.IsOwnApp() || f.wasDue(a, mark, nil) {
			return mark
		}
	case stage.IsMark() && f.makes(&pastStep{action: stage, rule: f.rule}, a) &&
		(f.awaitsNotice() || !isUnfreezing(a) && f.wasDue(a, stage, nil)):
		return stage // its label was on already
	}
	return item.None
}

// awaitsNotice reports whether the item is open and marked, and its stage has had no notice, hidden or not.
func (f *finder) awaitsNotice() bool {
	c := f.Cycle()
	noticed := func(a *history.Act) bool { return a.Step() == item.Action(c.Stage) }
	return c.Stage.IsMark() && c.IsLabelOn(c.Stage) && !f.Closure().Closed && c.Notice == nil &&
		!slices.ContainsFunc(f.Acts[c.EnteredBy.Index+1:f.at.Index], noticed)
}

// beginMark also takes the labels of the same request, which GitHub lists in any order.
func (f *finder) beginMark(action item.Action, a *history.Act) *pastStep {
	st := f.begin(action)
	st.hidesMark = action == item.MarkRotten && f.labelOf(item.MarkStale) == nil
	if a.Type == item.Labeled {
		f.claimSince(st, a, a)
	}
	return st
}

// labelOf returns the act that put on a mark's label, if that is still on.
func (f *finder) labelOf(mark item.Action) *history.Act {
	return lastOf(f.marks, func(a *history.Act) bool { return f.stageOfLabel(a) == mark })
}

// noticedMark returns the mark that ends in this notice. The notice vouches for the label before it.
func (f *finder) noticedMark(notice *history.Act) *pastStep {
	previous := f.lastOfCycle()
	st := previous
	if st == nil || st.action != notice.Step() || st.notice != nil {
		st = f.beginMark(notice.Step(), notice)
	}
	label := f.labelOf(st.action)
	if label == nil && len(st.acts) == 0 && notice.Actor.IsOwnApp() {
		label = f.onlyLabelWith(notice)
	}
	st.labelled, st.lateLabel = label != nil || st.has(item.Labeled), label == nil
	if label == nil {
		return st
	}
	if f.stepOf[label] == nil && !f.isSetByOthers(label) {
		f.join(st, label)
	}
	if previous == nil || previous == st || previous.last().Index < label.Index {
		f.claimSince(st, label, notice)
	}
	if label.Index < f.Since(notice)[0].Index { // a notice for a label that was on already
		f.claimSince(st, f.Since(notice)[0], notice)
	}
	return st
}

// onlyLabelWith finds a stage's label that the policy has renamed since. The notice says that there is one.
func (f *finder) onlyLabelWith(notice *history.Act) *history.Act {
	terms := f.rule.Step(notice.Step())
	labels := slices.DeleteFunc(f.unexplained(notice), func(a *history.Act) bool {
		return a.Type != item.Labeled || a.Index > notice.Index || a.IsChangeOf(terms) || a.IsChangeOf(&f.rule.Revive)
	})
	if len(labels) != 1 {
		return nil
	}
	return labels[0]
}

// claimSince gives the mark those of its changes that came with its label or after it, up to another act.
func (f *finder) claimSince(st *pastStep, label, upTo *history.Act) {
	began := label.At.Add(-item.StampSlack)
	for _, a := range slices.Backward(f.Acts[:upTo.Index]) {
		if a.At.Before(began) {
			break
		}
		if f.stepOf[a] == nil && (a.Type == item.Labeled || a.Index >= label.Index) && f.makes(st, a) {
			f.join(st, a)
		}
	}
}

// removesMark reports whether the act takes off a stale or rotten label. That of an
// earlier policy is the first that a rotten step took off, if the policy explains it in no other way.
func (f *finder) removesMark(a *history.Act) bool {
	st := f.stepOf[a]
	swapped := st.hidesMark && a == history.First(st.acts, history.Is(item.Unlabeled)) &&
		!isUnfreezing(a) && !a.IsChangeOf(&st.rule.Rotten)
	return a.Type == item.Unlabeled && (f.stageOfLabel(a) != item.None || swapped) && !f.isBorrowed(a.Name, a.Index)
}

// isBorrowed reports whether a stage's label, as it was before Acts[n], is the project's own: someone
// else put it on, and its name may mean more than the stage. An undo leaves such a label as it found it.
func (f *finder) isBorrowed(label string, n int) bool {
	on := lastOf(f.Acts[:n], func(a *history.Act) bool {
		return a.Type == item.Labeled && strings.EqualFold(a.Name, label)
	})
	return !glob.Match("lifecycle/*", label) && (on == nil || f.isSetByOthers(on))
}

// isSetByOthers reports whether someone other than the reaper put the label on. On the reaper's own account,
// that is so of a label which no mark can have set, since its rule fits only items that have it.
func (f *finder) isSetByOthers(label *history.Act) bool {
	needsIt := func(r *policy.Rule) bool {
		return r.NeedsOwnLabel() && strings.EqualFold(r.Stale.Label, label.Name)
	}
	return !label.OwnAccount || f.stepOf[label] == nil && f.Policy.AnyRule(needsIt)
}

// reminderOf takes the latest reminder's changes, for as long as a run would finish them.
func (f *finder) reminderOf(a *history.Act) *pastStep {
	st := f.latest(item.Remind)
	if st == nil || st.notice == nil || !a.MadeBy(item.Remind) || !f.IsFirstTouch(st.notice, a) ||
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
