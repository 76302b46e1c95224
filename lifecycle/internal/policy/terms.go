package policy

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/when"
)

// Terms are a rule, with what follows from it. They are a type of their own because a [Rule] is public.
type Terms struct{ *Rule }

// StageOf returns the stage that a label stands for.
func (r Terms) StageOf(label string) item.Stage {
	for _, stage := range item.LabelledStages {
		if strings.EqualFold(label, r.Label(stage)) {
			return stage
		}
	}
	return item.NoStage
}

// Label returns the stage's label, or "" if it has none.
func (r Terms) Label(stage item.Stage) string {
	if stage == item.Frozen {
		return FrozenLabel
	}
	return r.Step(item.Action(stage)).Label
}

// Step returns what the rule says of an action. It is empty if the rule says nothing.
func (r Terms) Step(action item.Action) *Step {
	switch action {
	case item.MarkStale:
		return &r.Stale
	case item.MarkRotten:
		return &r.Rotten
	case item.Close:
		return &r.Close
	case item.Revive:
		return &r.Revive
	case item.Lock:
		return &r.Lock
	default:
		return &noStep
	}
}

var noStep Step

// LockWait returns the wait between a close and the lock.
func (r Terms) LockWait() when.Wait { return cmp.Or(r.Lock.After, when.Never) }

// LockWaitIfIdle is LockWait after a close for inactivity, which leaves a /reopen all of its time.
func (r Terms) LockWaitIfIdle() when.Wait { return max(r.LockWait(), when.Wait(CommandLife)) }

// Hears reports whether the activity of everyone in the group counts.
func (r Terms) Hears(group Group) bool {
	return r.ActivityBy == nil || slices.Contains(r.ActivityBy, Anyone) || slices.Contains(r.ActivityBy, group)
}

// RelabelsAtClose reports whether a close changes labels.
func (r Terms) RelabelsAtClose() bool { return len(r.Close.AddLabels)+len(r.Close.RemoveLabels) > 0 }

// Overdue reports whether the wait before stale has run out by the given time.
func (r Terms) Overdue(idleSince, at time.Time) bool {
	return when.Wait(at.Sub(idleSince)) >= r.Stale.After
}

// After returns the step that follows a stage, and its wait: the rule's or the promised one, whichever is longer.
func (r Terms) After(stage item.Stage, promised item.Promise) (item.Action, when.Wait) {
	switch {
	case stage == item.Fresh:
		return item.MarkStale, max(r.Stale.After, promised.Wait)
	case stage == item.Stale && !r.SkipRotten:
		return item.MarkRotten, max(r.Rotten.After, promised.Wait)
	}
	return item.Close, max(r.Close.After, promised.Longest())
}

// Promise returns what the rule alone would promise in a stage's notice.
func (r Terms) Promise(stage item.Stage) item.Promise {
	action, wait := r.After(stage, item.Promise{})
	if action == item.Close {
		return item.Promise{Wait: wait, Close: wait}
	}
	return item.Promise{Wait: wait, Close: when.Sum(wait, r.Close.After)}
}

// Outdates reports whether a stage's notice said "never" of a step that the rule now takes.
func (r Terms) Outdates(stage item.Stage, promised item.Promise) bool {
	offer := r.Promise(stage)
	return promised.Wait == when.Never && offer.Wait != when.Never ||
		promised.Close == when.Never && offer.Close != when.Never
}
