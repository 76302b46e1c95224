package backtest

import (
	"slices"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/memory"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/spelling"
)

const day = 24 * time.Hour

// rerunAccount acts in a rerun. No real account has a space in its name.
var rerunAccount = lifecycle.Actor{Login: "the reaper", App: true}

// A rerun plays one policy over the past of one item after another, as if it had run each day.
type rerun struct {
	policy lifecycle.Policy
	// commentsMatter is set where an ordinary comment can change which selectors fit, or let a reminder come again.
	commentsMatter bool
	ownLabels      []string // those that the policy puts on by itself
}

func newRerun(policy lifecycle.Policy) *rerun {
	policy.Self, policy.Prow = rerunAccount.String(), false
	r := &rerun{policy: policy}
	for _, rule := range append(slices.Clone(policy.Rules), policy.Default) {
		for _, step := range []lifecycle.Step{rule.Stale, rule.Rotten} {
			if step.After != lifecycle.Never {
				r.ownLabels = append(r.ownLabels, step.Label)
			}
		}
	}
	r.commentsMatter = len(policy.Reminders) > 0 || slices.ContainsFunc(spelling.Selectors(&policy),
		func(s lifecycle.Selector) bool { return s.WaitingOn != "" || s.Approved != nil })
	return r
}

// runAt returns the first daily run at or after t. The last run is at now.
func runAt(t, now time.Time) time.Time { return t.Add((now.Sub(t)%day + day) % day) }

// closes returns when the policy would have closed an item for inactivity, if
// it would. It jumps from one day on which a decision can change to the next.
func (r *rerun) closes(item lifecycle.Item, history []lifecycle.Moment, now time.Time) (time.Time, bool) {
	future := r.withoutReapers(history)
	const writesOfACycle = 5
	item.Events = slices.Grow(slices.Clip(item.Events), len(future)+writesOfACycle)
	for at := runAt(item.CreatedAt, now); !at.After(now); {
		for ; len(future) > 0 && !future[0].At.After(at); future = future[1:] {
			item.Apply(asActivityIfVoid(&item, future[0]))
		}
		wake, marked := now.Add(day), false
		if !item.Closed {
			d := r.policy.Decide(item, at)
			if d.Action == lifecycle.Close && d.Cause == lifecycle.CauseIdle {
				return at, true
			}
			course := d.Course
			if d.Action != lifecycle.None && d.Action != lifecycle.Close { // whoever asked for a close, it stayed open
				for _, w := range d.Writes {
					memory.Perform(&item, w, rerunAccount, at)
				}
				course = course.After(at)
			}
			if next, comes := course.Next(at); comes {
				wake = next.At
			}
			marked = slices.ContainsFunc(item.Labels, r.policy.Marks)
		}
		for i := 0; i < len(future) && future[i].At.Before(wake); i++ {
			if marked || r.commentsMatter || !onlyPostpones(&future[i]) {
				wake = future[i].At
			}
		}
		at = at.Add(day)
		if wake.After(at) {
			at = runAt(wake, now)
		}
	}
	return time.Time{}, false
}

// onlyPostpones reports whether an event can do no more to a fresh item than put off its next step.
func onlyPostpones(e *lifecycle.Event) bool {
	return e.Name == "" && e.Text.IsZero() && !slices.Contains([]lifecycle.EventType{
		lifecycle.Milestoned, lifecycle.Demilestoned, lifecycle.MadeDraft, lifecycle.MadeReady,
		lifecycle.Unlocked, lifecycle.Reopened,
	}, e.Type)
}

// asOpened returns the item as it was when it was opened, as far as its history tells.
func asOpened(item lifecycle.Item) lifecycle.Item {
	item = item.Before(0)
	item.UpdatedAt, item.Closed, item.Archived = item.CreatedAt, false, false
	return item
}

// withoutReapers leaves out what a real reaper or stale bot did, since the rerun does that itself.
func (r *rerun) withoutReapers(history []lifecycle.Moment) []lifecycle.Event {
	events := make([]lifecycle.Event, 0, len(history))
	for _, m := range history[1:] {
		relabels := m.Event.Type == lifecycle.Labeled || m.Event.Type == lifecycle.Unlabeled
		marks := relabels && glob.Listed(r.ownLabels, m.Event.Name)
		if theirs := m.Own && !relabels || marks && (m.Own || m.Robot); !theirs {
			events = append(events, m.Event)
		}
	}
	return events
}

// asActivityIfVoid drops the label's name from a change that the rerun has already made.
func asActivityIfVoid(item *lifecycle.Item, e lifecycle.Event) lifecycle.Event {
	if e.Type == lifecycle.Labeled && item.HasLabel(e.Name) || e.Type == lifecycle.Unlabeled && !item.HasLabel(e.Name) {
		e.Name = ""
	}
	return e
}
