package undo

import (
	"slices"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
)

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
	return slices.Contains(u.takenBack, u.stepOf[lastOf(u.Acts, history.Is(what))])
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
				writes = append(writes, step.Write{Op: step.OpHideComment, CommentID: a.ID})
			}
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
	return slices.DeleteFunc([]string{u.Rule.Rotten.Label, u.Rule.Stale.Label}, func(label string) bool {
		return u.isBorrowed(label, len(u.Acts)) || c.end != nil && u.isTouchedAfter(c.end, item.Labeled, label)
	})
}

func (f *finder) isTouchedAfter(a *history.Act, change item.EventType, name string) bool {
	return slices.ContainsFunc(f.After(a), func(b *history.Act) bool { return b.Touches(change, name) })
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
