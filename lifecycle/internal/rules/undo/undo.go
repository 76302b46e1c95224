// Package undo finds the reaper's steps in an item's history, and names the writes that take them back.
package undo

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
)

// A Taken says which of the reaper's earlier steps on an item are meant.
type Taken struct {
	Action  item.Action // the latest step of this kind; "" for every step from From to By
	Noticed bool        // that run posted the step's notice
	By      time.Time   // it had ended by then
	From    time.Time   // it had not begun before; zero if the step is known to have been taken
}

func (t Taken) covers(a *history.Act) bool { return !a.At.Before(t.From) && !a.At.After(t.By) }

func (t Taken) meansEveryStep() bool { return t.Action == "" }

// A Run is a [Taken], and what a report adds to it.
type Run struct {
	Taken
	Rule   string
	Writes []step.Write // those that it is known to have made
}

// Decide returns the writes that take the runs' steps back. A marked or closed item becomes fresh.
// It returns none if a person has had their say since, or if that is already done.
// Its Cause is "" if the history shows no such step, and From says that there may be none.
func Decide(p *policy.Policy, it item.Item, now time.Time, only Filter, runs ...Run) step.Decision {
	f := findSteps(history.Read(p, it, now), runs)
	d := f.undo(only, runs)
	d.Unsettled = it.Partial && slices.ContainsFunc(runs, func(run Run) bool {
		return !it.Horizon.Before(run.From) || slices.ContainsFunc(f.Acts, func(a *history.Act) bool {
			return run.covers(a) && (a.OwnAccount || a.Text.Marker != nil || a.Type == item.WasLocked)
		})
	})
	return step.Complete(f.State, d)
}

func (f *finder) undo(only Filter, runs []Run) step.Decision {
	var meant []*pastStep
	for _, run := range runs {
		steps := f.stepsOf(run)
		if a := f.strangersStep(run.Taken, only); a != nil && (run.meansEveryStep() || steps == nil) {
			return notUndone("the step of " + when.Date(a.At) + " is from " + a.Actor.String() +
				"; if that account ran the reaper, list it under reapers in the policy")
		}
		if steps == nil && run.From.IsZero() {
			return notUndone("its history shows no such step by this account; list the run's account under reapers")
		}
		for _, st := range steps {
			if only.Admits(st.action, st.nameIn(run)) {
				meant = append(meant, st)
			}
		}
	}
	u := undoing{finder: f, byTime: !slices.ContainsFunc(runs, func(run Run) bool { return run.From.IsZero() })}
	for _, st := range slices.Backward(f.steps) {
		// The last step of a cycle takes the whole cycle back.
		if slices.Contains(meant, st) && !slices.Contains(u.seen, st) {
			u.add(st, meant)
		}
	}
	return u.decision()
}

// stepsOf returns the steps that the run took, began or finished.
func (f *finder) stepsOf(run Run) (steps []*pastStep) {
	var latest *pastStep
	for _, st := range f.steps {
		during := slices.ContainsFunc(st.acts, run.covers)
		named := slices.ContainsFunc(st.acts, func(a *history.Act) bool {
			return f.isReported(a) && f.reported[a] == run.Taken
		})
		isLikely := st.action == run.Action || st.action == Thaw
		if named || during && (run.meansEveryStep() || isLikely && !run.From.IsZero()) {
			steps = append(steps, st)
		}
		if st.action == run.Action && during && (!run.Noticed || st.notice != nil && run.covers(st.notice)) {
			latest = st
		}
	}
	if latest != nil {
		steps = append(steps, latest)
	}
	return steps
}

func notUndone(why string) step.Decision { return step.NoStep(step.CauseNotUndone, why) }

// Thaw is the one revival that nobody asked for.
const Thaw = item.Revive

// A Filter narrows an undo. An empty list lets every step through.
type Filter struct {
	Actions []item.Action
	Names   []string // of rules and reminders
}

// Admits reports whether a step passes. Its name is its rule's, or else that of the reminder.
func (f Filter) Admits(action item.Action, name string) bool {
	return f.AdmitsAction(action) && (f.Names == nil || glob.Listed(f.Names, name))
}

// AdmitsAction reports whether a step of that kind can pass.
func (f Filter) AdmitsAction(action item.Action) bool {
	return f.Actions == nil || slices.Contains(f.Actions, action)
}

var undoable = []item.Action{item.MarkStale, item.MarkRotten, item.Close, item.Remind, item.Lock, Thaw}

func word(action item.Action) string {
	if action == Thaw {
		return "thaw"
	}
	return string(action)
}

// Words returns the names of the steps that an undo takes back.
func Words() (words []string) {
	for _, action := range undoable {
		words = append(words, word(action))
	}
	return words
}

// ParseActions reads some of the [Words].
func ParseActions(words []string) (actions []item.Action, err error) {
	for _, w := range words {
		i := slices.Index(Words(), strings.ToLower(strings.TrimSpace(w)))
		if i < 0 {
			return nil, fmt.Errorf("%q is no step that an undo takes back; choose from %s",
				w, strings.Join(Words(), ", "))
		}
		actions = append(actions, undoable[i])
	}
	return actions, nil
}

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
		return (c == item.CmdFreeze || c.Marks() || c.Closes()) && f.Policy.MayGive(c, a.Actor, f.Item)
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
