package backtest

import (
	"slices"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/memory"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/replay"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/spelling"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/when"
)

const day = 24 * time.Hour

// rerunAccount acts in a rerun. No real account has a space in its name.
var rerunAccount = item.Actor{Login: "the reaper", App: true}

// A rerun plays one policy over the past of one item after another, as if it had run each day.
type rerun struct {
	policy policy.Policy
	// commentsMatter is set where an ordinary comment can change which selectors fit, or let a reminder come again.
	commentsMatter bool
	ownLabels      []string // those that the policy puts on by itself
}

func newRerun(p policy.Policy) *rerun {
	p.Self, p.Prow = rerunAccount.String(), false
	r := &rerun{policy: p}
	for _, rule := range append(slices.Clone(p.Rules), p.Default) {
		for _, step := range []policy.Step{rule.Stale, rule.Rotten} {
			if step.After != when.Never {
				r.ownLabels = append(r.ownLabels, step.Label)
			}
		}
	}
	r.commentsMatter = len(p.Reminders) > 0 || slices.ContainsFunc(spelling.Selectors(&p),
		func(s policy.Selector) bool { return s.WaitingOn != "" || s.Approved != nil })
	return r
}

// runAt returns the first daily run at or after t. The last run is at now.
func runAt(t, now time.Time) time.Time { return t.Add((now.Sub(t)%day + day) % day) }

// closes returns when the policy would have closed an item for inactivity, if
// it would. It jumps from one day on which a decision can change to the next.
func (r *rerun) closes(it item.Item, history []replay.Moment, now time.Time) (time.Time, bool) {
	future := r.withoutReapers(history)
	const writesOfACycle = 5
	it.Events = slices.Grow(slices.Clip(it.Events), len(future)+writesOfACycle)
	for at := runAt(it.CreatedAt, now); !at.After(now); {
		for ; len(future) > 0 && !future[0].At.After(at); future = future[1:] {
			it.Apply(asActivityIfVoid(&it, future[0]))
		}
		wake, marked := now.Add(day), false
		if !it.Closed {
			d := step.Decide(&r.policy, it, at)
			if d.Action == item.Close && d.Cause == step.CauseIdle {
				return at, true
			}
			course := d.Course
			if d.Action != item.None && d.Action != item.Close { // whoever asked for a close, it stayed open
				for _, w := range d.Writes {
					memory.Perform(&it, w, rerunAccount, at)
				}
				course = course.After(at)
			}
			if next, comes := course.Next(at); comes {
				wake = next.At
			}
			marked = slices.ContainsFunc(it.Labels, r.policy.Marks)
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
func onlyPostpones(e *item.Event) bool {
	return e.Name == "" && e.Text.IsZero() && !slices.Contains([]item.EventType{
		item.Milestoned, item.Demilestoned, item.MadeDraft, item.MadeReady,
		item.Unlocked, item.Reopened,
	}, e.Type)
}

// asOpened returns the item as it was when it was opened, as far as its history tells.
func asOpened(it item.Item) item.Item {
	it = it.Before(0)
	it.UpdatedAt, it.Closed, it.Archived = it.CreatedAt, false, false
	return it
}

// withoutReapers leaves out what a real reaper or stale bot did, since the rerun does that itself.
func (r *rerun) withoutReapers(history []replay.Moment) []item.Event {
	events := make([]item.Event, 0, len(history))
	for _, m := range history[1:] {
		relabels := m.Event.Type == item.Labeled || m.Event.Type == item.Unlabeled
		marks := relabels && glob.Listed(r.ownLabels, m.Event.Name)
		if theirs := m.Own && !relabels || marks && (m.Own || m.Robot); !theirs {
			events = append(events, m.Event)
		}
	}
	return events
}

// asActivityIfVoid drops the label's name from a change that the rerun has already made.
func asActivityIfVoid(it *item.Item, e item.Event) item.Event {
	if e.Type == item.Labeled && it.HasLabel(e.Name) || e.Type == item.Unlabeled && !it.HasLabel(e.Name) {
		e.Name = ""
	}
	return e
}
