package backtest

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile/spelling"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/replay"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker/memory"
)

// rerunAccount acts in a rerun. No real account has a space in its name.
var rerunAccount = item.Actor{Login: "the reaper", App: true}

// A rerun plays one policy over the past of one item after another, as if it had run each day.
type rerun struct {
	policy policy.Policy
	// commentsMatter is set where an ordinary comment can change which selectors fit, or let a reminder come again.
	commentsMatter bool
	ownLabels      []string // those that the policy puts on by itself
	thinFrom       int      // the length of history from which old events are thinned out
}

// newRerun changes the wait before stale at the top of the policy, also in the rules and layers that inherit it.
func newRerun(p policy.Policy, top, wait when.Wait) *rerun {
	p.Self, p.Prow, p.Rules = rerunAccount.String(), false, slices.Clone(p.Rules)
	r := &rerun{policy: p, thinFrom: longHistory}
	rules := []*policy.Rule{&r.policy.Default}
	for i := range p.Rules {
		rules = append(rules, &r.policy.Rules[i])
	}
	for _, rule := range rules {
		if rule.Stale.After == top {
			rule.Stale.After = wait
		}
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
func runAt(t, now time.Time) time.Time { return t.Add((now.Sub(t)%when.Day + when.Day) % when.Day) }

// closes returns when the policy would have closed an item for inactivity, if
// it would. It jumps from one day on which a decision can change to the next.
func (r *rerun) closes(it item.Item, history []replay.Moment, now time.Time) (time.Time, bool) {
	all := r.withoutReapers(history)
	future, thinFrom := all, r.thinFrom
	const writesOfACycle = 5
	it.Events = slices.Grow(slices.Clip(it.Events), len(future)+writesOfACycle)
	for at := runAt(it.CreatedAt, now); !at.After(now); {
		for ; len(future) > 0 && !future[0].At.After(at); future = future[1:] {
			e := future[0]
			if e.Type == item.Labeled && it.HasLabel(e.Name) || e.Type == item.Unlabeled && !it.HasLabel(e.Name) {
				e.Name = "" // the rerun has already made this change, so it is mere activity
			}
			it.Apply(e)
		}
		wake, marked := now.Add(when.Day), false
		if !it.Closed {
			d := step.Decide(&r.policy, it, at)
			if d.Action == item.Close && d.Cause == step.CauseIdle {
				whole := item.Item{Events: all[:len(all)-len(future)]} // thinning hides that it takes no more comments
				return at, !whole.IsFull()
			}
			if len(it.Events) >= thinFrom {
				it.Events = r.thinned(it, &d, at)
				thinFrom = 2*len(it.Events) + r.thinFrom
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
		at = at.Add(when.Day)
		if wake.After(at) {
			at = runAt(wake, now)
		}
	}
	return time.Time{}, false
}

// longHistory is more events than an ordinary item has.
const longHistory = 100

// thinned returns the item's events without the old ones that a later one repeats. Each decision replays
// them all, so a long history would otherwise cost the square of its length. d is the decision at now.
func (r *rerun) thinned(it item.Item, d *step.Decision, now time.Time) []item.Event {
	hasPart := map[string]bool{strings.ToLower(it.Author.Login): true} // the rules tell them from bystanders
	for i := range it.Events {
		e := &it.Events[i]
		if r.policy.ShowsMaintainer(e, it.Author) || r.policy.IsBot(e.Actor) {
			hasPart[strings.ToLower(e.Actor.Login)] = true
		}
		if e.Type == item.Assigned || e.Type == item.Unassigned {
			hasPart[strings.ToLower(e.Name)] = true
		}
	}
	thin, seen := it, map[likeness]bool{}
	thin.Events = nil
	for _, e := range slices.Backward(it.Events) {
		inSilence := e.At.After(d.LastActivity)
		isRecent := now.Sub(e.At) <= policy.CommandLife || !inSilence && d.LastActivity.Sub(e.At) <= policy.CommandLife
		kind := likenessOf(e, inSilence, !hasPart[strings.ToLower(e.Actor.Login)])
		if isRecent || !seen[kind] || inSilence && e.Actor == rerunAccount {
			thin.Events = append(thin.Events, e)
		}
		seen[kind] = seen[kind] || !isRecent
	}
	slices.Reverse(thin.Events)
	// Where a dropped event does matter, such as a robot's rebase, the history stays whole.
	if again := step.Decide(&r.policy, thin, now); again.Reason != d.Reason ||
		!slices.Equal(again.Course.Steps(now), d.Course.Steps(now)) {
		return it.Events
	}
	return thin.Events
}

// A likeness is what the rules can tell of an event, apart from its time.
type likeness struct {
	what                                     item.EventType
	who                                      item.Actor
	name, says                               string
	spam, asksChanges, outdated, opensThread bool
	inSilence                                bool // it came after the last activity
}

func likenessOf(e item.Event, inSilence, isBystander bool) likeness {
	if isBystander {
		e.Actor, e.Text.Question = item.Actor{}, item.Question{}
	}
	var says string
	if m := e.Text.Marker; m != nil {
		says = string(m.Step) + " " + m.Name
	} else {
		says = fmt.Sprint(e.Text)
	}
	return likeness{e.Type, e.Actor, e.Name, says, e.Spam, e.AsksChanges, e.Outdated, e.OpensThread, inSilence}
}

// onlyPostpones reports whether an event can do no more to a fresh item than put off its next step.
func onlyPostpones(e *item.Event) bool {
	return e.Name == "" && e.Text.IsZero() && !slices.Contains([]item.EventType{
		item.Milestoned, item.Demilestoned, item.MadeDraft, item.MadeReady, item.Unlocked, item.Reopened,
		item.Unblocked,
	}, e.Type)
}

// asOpened returns the item as it was when it was opened, as far as its history tells.
func asOpened(it item.Item) item.Item {
	if slices.ContainsFunc(it.Events, func(e item.Event) bool { return e.Type == item.Unblocked }) {
		it.OpenBlockers = max(it.OpenBlockers, 1) // nothing tells since when
	}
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
