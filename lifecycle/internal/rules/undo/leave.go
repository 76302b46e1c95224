package undo

import (
	"slices"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
)

// whyLeftAlone says what has happened since the step that stands in the way of taking it back, if anything has.
func (f *finder) whyLeftAlone(st *pastStep) (why step.Decision, left bool) {
	since, stillMarks := f.After(st.last()), st.cycle != nil && !st.has(item.WasClosed)
	act := history.First(since, func(a *history.Act) bool {
		// Reopening an item does not unlock it.
		return f.stepOf[a] == nil && f.isVerdict(a) && (st.action != item.Lock || a.Type != item.Reopened)
	})
	if act == nil && stillMarks && !f.Stage().IsMark() {
		act = history.First(since, (*history.Act).ShowsPerson) // the next run answers that by itself
	}
	switch next := f.nextMarkOrClose(st); {
	case act != nil:
		return step.NoStep(step.CauseActivity, "left alone: "+act.Actor.String()+" acted on "+when.Date(act.At)), true
	case stillMarks && f.PushedSinceNotice():
		return step.NoStep(step.CauseActivity, "left alone: commits were pushed since"), true
	case st.cycle != nil && next != nil:
		return step.NoStep(step.CauseUndo, "left alone: a later run took the "+string(next.action)+
			" step on "+when.Date(next.last().At)+"; undo that run"), true
	}
	return why, false
}

func (f *finder) nextMarkOrClose(after *pastStep) *pastStep {
	for _, st := range f.steps[slices.Index(f.steps, after)+1:] {
		if st.cycle != nil {
			return st
		}
	}
	return nil
}

// isVerdict reports whether an act that is in no step is a close, or a person's own reopening, lock, freeze or mark.
func (f *finder) isVerdict(a *history.Act) bool {
	switch {
	case a.Type == item.Merged, a.Type == item.WasClosed:
		return true
	case a.Spam, a.Bot, a.Step() != item.None:
		return false
	case a.Type == item.Reopened, a.Type == item.WasLocked:
		return !a.OwnAccount
	case a.Type == item.Labeled:
		return a.Stage != item.NoStage
	}
	return slices.ContainsFunc(a.Text.Commands, func(c item.Command) bool {
		return (c == item.CmdFreeze || c.Marks() || c.Closes()) &&
			f.Policy.Admits(f.Policy.AudienceOf(c), a.Actor, f.Item)
	})
}

// strangersStep returns a step of that time by an account which looks like an unlisted reaper, or nil.
func (f *finder) strangersStep(taken Taken, only Filter) *history.Act {
	return history.First(f.Acts, func(a *history.Act) bool {
		if a.Hidden || !taken.covers(a) || a.OwnAccount {
			return false
		}
		action, name := f.strangersSilentStep(a), f.Rule.Name
		if f.isStrangersNotice(a) {
			action = a.Text.Marker.Step
		}
		if action == item.Remind {
			name = a.Text.Marker.Name
		}
		return action != item.None && only.Admits(action, name)
	})
}

// strangersSilentStep returns a robot's lock or thaw that the policy calls for, and that still stands.
func (f *finder) strangersSilentStep(a *history.Act) item.Action {
	switch {
	case !a.Bot || a.ForReaper:
	case a.Type == item.WasLocked && f.Item.Locked && f.wasDueSilentLock(a):
		return item.Lock
	case isUnfreezing(a) && !f.HasLabelOf(item.Frozen) && !f.Rule.Freeze:
		return Thaw
	}
	return item.None
}

// isStrangersNotice wants more than a marker, which anyone can paste. Not anyone can change the item as well.
func (f *finder) isStrangersNotice(a *history.Act) bool {
	m := a.Text.Marker
	changesToo := func(b *history.Act) bool {
		return b.Type != item.Commented && a.Actor.Is(b.Actor)
	}
	return m != nil && isUndoable(m.Step) &&
		(a.Bot || f.Policy.IsMaintainer(a.Actor) || slices.ContainsFunc(f.Around(a), changesToo))
}
