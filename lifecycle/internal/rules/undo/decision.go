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
	if slices.ContainsFunc(u.takenBack, u.hidEarlierComment) {
		d.Notes = append(d.Notes, "the reminder's earlier comment stays hidden, since GitHub does not show who hid it")
	}
}

func (u *undoing) hidEarlierComment(st *pastStep) bool {
	if st.action != item.Remind || !u.Policy.HideOldNotices {
		return false
	}
	earlier := lastOf(u.Acts[:st.notice.Index], func(a *history.Act) bool {
		return a.Step() == item.Remind && a.Marker.Name == st.notice.Marker.Name
	})
	return earlier.IsHidden() && !slices.Contains(u.takenBack, u.stepOf[earlier])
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
			return u.isTouchedAfter(a, a.Type, a.Name) || !u.mayBelong(st, a)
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
		before.Item.Change(a.Type.Opposite(), a.Name)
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
