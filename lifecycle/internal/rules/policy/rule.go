package policy

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
)

// A Rule is the whole lifecycle of the items that it matches.
type Rule struct {
	Name  string
	Match Selector

	Stale, Rotten, Close, Revive Step

	Lock       Step   // of closed items, unless its After is 0 or Never; it removes no labels
	LockReason string // as in a [Write]

	SkipRotten     bool // go from stale straight to close
	CloseCompleted bool // close issues as completed, rather than as not planned
	DeleteBranch   bool
	Activity       []item.Activity
	ActivityBy     []Group // whose activity counts; nil is anyone's
	ReviveBy       Reviver
	Freeze         bool

	NeedsInfo bool  // it comes of that key
	IfExempt  *Rule // takes its place on an exempt item, which is still asked; nil for any other rule
}

// A Step is one move in the lifecycle. Reviving has no After; reviving and
// closing have no Label.
type Step struct {
	After        when.Wait
	Label        string
	Message      *Message // nil for the built-in notice, or for a silent revival
	AddLabels    []string
	RemoveLabels []string
}

// A Group is some of the people on an item.
type Group string

// The choices of [Rule.ActivityBy].
const (
	Anyone      Group = "anyone"
	Author      Group = "author"
	Maintainers Group = "maintainers"
	Assignees   Group = "assignees"
)

// Reviver says whose activity revives an item. A push always does.
type Reviver string

// The choices of [Rule.ReviveBy].
const (
	ByAnyone  Reviver = "anyone"
	ByAuthor  Reviver = "author"
	ByCommand Reviver = "command"
)

// StageOf returns the stage that a label stands for.
func (r *Rule) StageOf(label string) item.Stage {
	for _, stage := range item.LabelledStages {
		if strings.EqualFold(label, r.Label(stage)) {
			return stage
		}
	}
	return item.NoStage
}

// Label returns the stage's label, or "" if it has none.
func (r *Rule) Label(stage item.Stage) string {
	if stage == item.Frozen {
		return FrozenLabel
	}
	return r.Step(item.Action(stage)).Label
}

// Step returns what the rule says of an action. It is empty if the rule says nothing.
func (r *Rule) Step(action item.Action) *Step {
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
func (r *Rule) LockWait() when.Wait { return cmp.Or(r.Lock.After, when.Never) }

// LockWaitIfIdle is LockWait after a close for inactivity, which leaves a /reopen all of its time.
func (r *Rule) LockWaitIfIdle() when.Wait { return max(r.LockWait(), when.Wait(CommandLife)) }

// Hears reports whether the activity of everyone in the group counts.
func (r *Rule) Hears(group Group) bool {
	return r.ActivityBy == nil || slices.Contains(r.ActivityBy, Anyone) || slices.Contains(r.ActivityBy, group)
}

// Ways returns whose activity counts under the rule, and whose revives.
func (r *Rule) Ways() item.Ways {
	w := item.Ways{
		Recorded: true, Heard: item.PeopleOf(r.ActivityBy...), Kinds: item.KindsOf(r.Activity...),
		Revive: item.PeopleOf(r.ReviveBy),
	}
	if r.Hears(Anyone) {
		w.Heard = item.Anyone
	}
	if r.NeedsInfo {
		w.Kinds = item.KindsOf(item.Comments, item.Reviews, item.Pushes) // not every edit or label is an answer
	}
	return w
}

// RelabelsAtClose reports whether a close changes labels.
func (r *Rule) RelabelsAtClose() bool { return len(r.Close.AddLabels)+len(r.Close.RemoveLabels) > 0 }

// Overdue reports whether the wait before stale has run out by the given time.
func (r *Rule) Overdue(idleSince, at time.Time) bool {
	return when.Wait(at.Sub(idleSince)) >= r.Stale.After
}

// After returns the step that follows a stage, and its wait: the rule's or the promised one, whichever is longer.
func (r *Rule) After(stage item.Stage, promised item.Promise) (item.Action, when.Wait) {
	switch {
	case stage == item.Fresh:
		return item.MarkStale, max(r.Stale.After, promised.Wait)
	case stage == item.Stale && !r.SkipRotten:
		return item.MarkRotten, max(r.Rotten.After, promised.Wait)
	}
	return item.Close, max(r.Close.After, promised.Longest())
}

// Promise returns what the rule alone would promise in a stage's notice.
func (r *Rule) Promise(stage item.Stage) item.Promise {
	action, wait := r.After(stage, item.Promise{})
	if action == item.Close {
		return item.Promise{Wait: wait, Close: wait}
	}
	return item.Promise{Wait: wait, Close: when.Sum(wait, r.Close.After)}
}

// Outdates reports whether a stage's notice said "never" of a step that the rule now takes.
func (r *Rule) Outdates(stage item.Stage, promised item.Promise) bool {
	offer := r.Promise(stage)
	return promised.Wait == when.Never && offer.Wait != when.Never ||
		promised.Close == when.Never && offer.Close != when.Never
}

// A Reminder is a comment outside the closing cycle. Its Step has no Label, and needs a Message.
type Reminder struct {
	Name  string
	Match Selector
	Step
	Unassign     bool
	UnassignOnly []string // logins or patterns; nil is everyone

	Follows string    // the reminder from whose first comment the wait runs; "" for none
	Repeat  when.Wait // how often within a silence; 0 is once in each, and Never is once for an item
}

// Unassigns reports whether the reminder takes this assignee off.
func (r *Reminder) Unassigns(login string) bool {
	return r.Unassign && (r.UnassignOnly == nil || slices.ContainsFunc(r.UnassignOnly, func(entry string) bool {
		return glob.Match(entry, login) || glob.Match(entry+item.AppSuffix, login)
	}))
}

// ReminderIndex returns where the reminder of that name stands in the list, or -1.
func (p *Policy) ReminderIndex(name string) int {
	return slices.IndexFunc(p.Reminders, func(r Reminder) bool { return strings.EqualFold(r.Name, name) })
}

// ReminderNamed returns the reminder of that name, or nil.
func (p *Policy) ReminderNamed(name string) *Reminder {
	if i := p.ReminderIndex(name); i >= 0 {
		return &p.Reminders[i]
	}
	return nil
}

// LeadToUnassigning says of each reminder whether it unassigns, or is followed by one that does.
func (p *Policy) LeadToUnassigning() []bool {
	leads := make([]bool, len(p.Reminders))
	for last := range p.Reminders {
		for i := last; p.Reminders[last].Unassign && i >= 0 && !leads[i]; i = p.ReminderIndex(p.Reminders[i].Follows) {
			leads[i] = true
		}
	}
	return leads
}
