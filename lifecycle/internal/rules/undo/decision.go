package undo

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
)

// decision takes back what can be. If something is left, its cause is not-undone, with or without writes.
func (u *undoing) decision() step.Decision {
	if u.takenBack == nil {
		return append(u.leftAlone, step.Decision{})[0]
	}
	d := step.Decision{Action: item.Restore, Cause: step.CauseUndo}
	switch {
	case u.Item.Closed && u.takesLatest(item.WasClosed):
		d.Action = item.Reopen
	case u.cycleTaken() != nil && !u.keepsStaleLabel():
		d.Action = item.Revive
	}
	left := u.addWrites(&d)
	if d.Writes == nil {
		d.Reason = cmp.Or(d.Reason, "already taken back")
	} else if why := u.whyImpossible(&d); why != "" {
		return notUndone(why)
	} else {
		u.describe(&d)
	}
	if left != "" {
		d.Cause, d.Reason = step.CauseNotUndone, left
	}
	return d
}

func (u *undoing) keepsStaleLabel() bool {
	return u.HasLabelOf(item.Stale) && u.isBorrowed(u.Rule.Stale.Label, len(u.Acts))
}

func (u *undoing) describe(d *step.Decision) {
	last := u.takenBack[0]
	d.Reason = "takes back the " + word(last.action) + " step of " + when.Date(last.last().At)
	if notice := u.Closure().Notice; d.Action == item.Reopen && notice != nil && notice.Marker.Head != "" {
		d.Notes = append(d.Notes, "its deleted branch cannot be taken back; restore it, or it will not reopen")
	}
}

// strayChanges names each change that the account made beside a step, that nothing explains, and that stays.
// It may be another's. If the policy does not know the step's own label or its reminder, the undo falls short.
func (u *undoing) strayChanges() (notes []string, left string) {
	for _, st := range u.takenBack {
		if st.notice == nil {
			continue
		}
		unknown := st.action.IsMark() && !st.labelled ||
			st.action == item.Remind && st.notice.Of.Reminder == nil
		for _, a := range slices.DeleteFunc(u.unexplained(st.notice), func(a *history.Act) bool {
			return u.IsOverridden(a) || !u.mayBelong(st, a)
		}) {
			note := fmt.Sprintf("%s %s %q on %s, and nothing shows that the %s step did",
				a.Actor, a.Type, a.Name, when.Date(a.At), st.action)
			notes = append(notes, note)
			if unknown {
				left = note + "; undo with the run's report, or with the policy that it had"
			}
		}
	}
	return notes, left
}

// mayBelong rules out a change on the wrong side of the step's comment, an undo's, and any that a report passes over.
func (u *undoing) mayBelong(st *pastStep, a *history.Act) bool {
	takesBack := slices.ContainsFunc(u.changes, func(change *history.Act) bool {
		return a.Touches(change.Type, change.Name)
	})
	return u.byTime && !takesBack && u.stageOfLabel(a) == item.None &&
		st.action.IsMark() == (a.Index < st.notice.Index)
}

func (u *undoing) whyImpossible(d *step.Decision) string {
	before := *u.Subject // the steps' own changes do not make it ignored
	before.Closed = before.Closed && d.Action != item.Reopen
	for _, a := range slices.Backward(u.changes) {
		before.Change(a.Type.Opposite(), a.Name)
	}
	switch ignored := u.Policy.Select(&before).Ignored; {
	case ignored != nil && u.Ignored != nil:
		return "the policy ignores " + ignored.String() + "; undo with the policy that the run had"
	case u.Item.Archived:
		return "its repository is archived; unarchive it, and undo again"
	case u.Item.Locked && d.Writes[0].Op != step.OpUnlock:
		return "it is locked; unlock it, or undo the run that locked it"
	}
	return ""
}

// An undoing collects what an undo takes back on one item.
type undoing struct {
	*finder
	byTime    bool // no report lists all that the steps wrote
	seen      []*pastStep
	takenBack []*pastStep    // those that nothing stands in the way of, the latest first
	changes   []*history.Act // the label and assignee changes to take back, oldest first
	leftAlone []step.Decision
}

// add takes in a step and, if it is a mark or a close, the cycle that led to it.
func (u *undoing) add(last *pastStep, meant []*pastStep) {
	steps := slices.DeleteFunc(slices.Clone(u.steps[:slices.Index(u.steps, last)+1]), func(st *pastStep) bool {
		return st != last && (last.cycle == nil || st.cycle != last.cycle)
	})
	u.seen = append(u.seen, steps...)
	if why, left := u.whyLeftAlone(last); left {
		u.leftAlone = append(u.leftAlone, why)
		return
	}
	for _, st := range slices.Backward(steps) {
		isMeant := slices.Contains(meant, st)
		if isMeant {
			u.takenBack = append(u.takenBack, st)
		}
		for _, a := range st.acts {
			// Of another run's step, only what belongs to the cycle goes.
			if (a.ChangesLabel() || a.Type == item.Unassigned) && (isMeant || !isUnfreezing(a)) {
				u.changes = append(u.changes, a)
			}
		}
	}
	slices.SortFunc(u.changes, byIndex)
}

// cycleTaken returns the cycle that is taken back, or nil.
func (u *undoing) cycleTaken() *cycle {
	for _, st := range u.takenBack {
		if st.cycle != nil {
			return st.cycle
		}
	}
	return nil
}

// takesLatest reports whether the item's latest close, or lock, is that of a step which is taken back.
func (u *undoing) takesLatest(what item.EventType) bool {
	return slices.Contains(u.takenBack, u.stepOf[history.Last(u.Acts, what)])
}

// writes returns the inverse of each write, in an order that is safe to break off.
func (u *undoing) writes() (writes []step.Write) {
	if u.takesLatest(item.WasLocked) {
		writes = append(writes, step.Write{Op: step.OpUnlock})
	}
	if u.takesLatest(item.WasClosed) {
		writes = append(writes, step.Write{Op: step.OpReopen})
	}
	changed := u.standingChanges()
	writes = append(writes,
		step.Write{Op: step.OpAssign, Assignees: changed[item.Unassigned]},
		step.Write{Op: step.OpAddLabels, Labels: changed[item.Unlabeled]},
		step.Write{Op: step.OpRemoveLabels, Labels: append(u.labelsOfCycle(), changed[item.Labeled]...)})
	for _, st := range slices.Backward(u.takenBack) {
		for _, a := range st.acts {
			if a.Type == item.Commented && st.action != Thaw {
				writes = append(writes, u.showAgain(a)...)
				writes = append(writes, step.Write{Op: step.OpHideComment, CommentID: a.ID})
			}
		}
	}
	return writes
}

// showAgain shows the earlier comments that a reminder's step hid, unless they are taken back too,
// or a newer one has come.
func (u *undoing) showAgain(notice *history.Act) (writes []step.Write) {
	stays := func(a *history.Act) bool { return !slices.Contains(u.takenBack, u.stepOf[a]) }
	isNewer := func(a *history.Act) bool {
		return a.Step() == item.Remind && a.Marker.Name == notice.Marker.Name && !a.Hidden && stays(a)
	}
	for _, a := range notice.Of.Hides {
		if stays(a) && !slices.ContainsFunc(u.After(notice), isNewer) {
			writes = append(writes, step.Write{Op: step.OpShowComment, CommentID: a.ID})
		}
	}
	return writes
}

// labelsOfCycle returns the stale and rotten labels, unless they are borrowed, or came after the cycle had ended.
func (u *undoing) labelsOfCycle() []string {
	c := u.cycleTaken()
	if c == nil {
		return nil
	}
	labels := []string{u.Rule.Rotten.Label, u.Rule.Stale.Label}
	for _, st := range u.takenBack {
		if st.cycle == c { // its own labels may have moved the item to another rule
			labels = append(labels, st.rule.Rotten.Label, st.rule.Stale.Label)
		}
	}
	if u.takesLatest(item.WasClosed) {
		labels = append(labels, "lifecycle/rotten", "lifecycle/stale") // from before it came under a rule with others
	}
	return slices.DeleteFunc(labels, func(label string) bool {
		return u.isBorrowed(label, len(u.Acts)) || c.end != nil && u.FirstTouchAfter(c.end, item.Labeled, label) != nil
	})
}

// standingChanges returns the labels and assignees to put back, by the first change that was made to each.
// It leaves out those that have been touched since. A stale or rotten label is never put back.
func (u *undoing) standingChanges() map[item.EventType][]string {
	var own []*history.Act
	for _, a := range u.Acts {
		touches := func(change *history.Act) bool { return a.Touches(change.Type, change.Name) }
		switch {
		case !slices.Contains(u.changes, a):
			own = slices.DeleteFunc(own, touches)
		case !u.removesMark(a) && !slices.ContainsFunc(own, touches):
			own = append(own, a)
		}
	}
	names := map[item.EventType][]string{}
	for _, a := range own {
		names[a.Type] = append(names[a.Type], a.Name)
	}
	return names
}

// addWrites gives the decision its writes, and returns what they leave that should have been taken back.
func (u *undoing) addWrites(d *step.Decision) (left string) {
	if u.Policy.Prow {
		return u.askProw(d)
	}
	d.Writes = step.MissingWrites(u.State, u.writes())
	*d = step.HideOldNotices(u.State, *d)
	d.Notes, left = u.strayChanges()
	return left
}
