package backtest

import (
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile/spelling"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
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
func runAt(t, now time.Time) time.Time { return t.Add((now.Sub(t)%when.Day + when.Day) % when.Day) }

// closes returns when the policy would have closed an item for inactivity, if
// it would. It jumps from one day on which a decision can change to the next.
func (r *rerun) closes(it item.Item, history []replay.Moment, now time.Time) (time.Time, bool) {
	future := r.withoutReapers(history)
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
		at = at.Add(when.Day)
		if wake.After(at) {
			at = runAt(wake, now)
		}
	}
	return time.Time{}, false
}

// onlyPostpones reports whether an event can do no more to a fresh item than put off its next step.
func onlyPostpones(e *item.Event) bool {
	return e.Name == "" && e.Text.IsZero() && !slices.Contains([]item.EventType{
		item.Milestoned, item.Demilestoned, item.MadeDraft, item.MadeReady, item.Unlocked, item.Reopened,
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

const (
	year = 365 * when.Day
	// closingVisit is how long before a close the work of those who came to close it is no return.
	closingVisit = when.Day
)

// A realPast is what really happened to one item, by which a policy's close of it is judged.
type realPast struct {
	item     *item.Item
	history  []replay.Moment
	mergedAt time.Time
	closes   []replay.Moment // those that are not the merge
	returns  []time.Time     // when a person came back while it was open, or reopened it
}

func newRealPast(it *item.Item, history []replay.Moment, judge *policy.Policy) *realPast {
	p := &realPast{item: it, history: history}
	reopened := false
	for _, m := range history {
		if m.Event.Type == item.Merged {
			p.mergedAt = m.Event.At
		}
	}
	// A merge is final, so its close is one that no reopening follows.
	for _, m := range slices.Backward(history) {
		reopened = reopened || m.Event.Type == item.Reopened
		if m.Event.Type == item.WasClosed && (reopened || p.mergedAt.IsZero()) {
			p.closes = append(p.closes, m)
		}
	}
	for _, m := range history {
		acts := m.Role == replay.RoleActivity && m.Stage != item.Closed
		reopens := m.Event.Type == item.Reopened && !m.Robot
		if (acts || reopens) && !p.cameToClose(m.Event, judge) {
			p.returns = append(p.returns, m.Event.At)
		}
	}
	return p
}

// cameToClose reports whether an event is part of a closing visit.
func (p *realPast) cameToClose(e item.Event, judge *policy.Policy) bool {
	return slices.ContainsFunc(p.closes, func(closing replay.Moment) bool {
		if !shortlyBefore(e, closing.Event) {
			return false
		}
		return e.Actor.Is(closing.Event.Actor) || judge.IsMaintainer(e.Actor) ||
			slices.ContainsFunc(p.history, func(m replay.Moment) bool {
				asked := closing.Robot && shortlyBefore(m.Event, closing.Event) && asksToClose(m)
				return e.Actor.Is(m.Event.Actor) && (asked || judge.ShowsMaintainer(&m.Event, p.item.Author))
			})
	})
}

func shortlyBefore(e, closing item.Event) bool {
	return !e.At.After(closing.At) && closing.At.Sub(e.At) <= closingVisit
}

// asksToClose finds the closer where a robot carries out /close.
func asksToClose(m replay.Moment) bool {
	return m.Commands != nil && slices.ContainsFunc(m.Event.Text.Commands, item.Command.Closes)
}

// judge says what followed the time at which a policy would have closed the item.
func (p *realPast) judge(closedAt, now time.Time) result.Closing {
	c := result.Closing{Ref: result.RefTo(p.item), ClosedAt: closedAt, Judged: now.Sub(closedAt) >= year}
	if i := slices.IndexFunc(p.returns, closedAt.Before); i >= 0 {
		c.BackAt = p.returns[i]
	}
	if p.mergedAt.After(closedAt) {
		c.MergedAt = p.mergedAt
	}
	for _, at := range []time.Time{c.BackAt, c.MergedAt} {
		if !at.IsZero() {
			c.Regretted = true
			c.RegrettedInYear = c.RegrettedInYear || c.Judged && at.Sub(closedAt) <= year
		}
	}
	return c
}

// labelsAtBotCloses returns the labels that the item had whenever a bot closed it.
func (p *realPast) labelsAtBotCloses() (labels []string) {
	for _, closing := range p.closes {
		if !closing.Robot {
			continue
		}
		it := asOpened(*p.item)
		for _, e := range p.item.Events {
			if e.Type == item.WasClosed && e.At.Equal(closing.Event.At) {
				break
			}
			it.Apply(e)
		}
		labels = append(labels, it.Labels...)
	}
	return labels
}

// namedStale fits "Stale" and "status: rotten", but not a label such as "no-stale" that keeps a stale bot away.
func namedStale(label string) bool {
	words := strings.FieldsFunc(strings.ToLower(label), func(r rune) bool { return !unicode.IsLetter(r) })
	has := func(wanted ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
	}
	return has("stale", "rotten") && !has("no", "not", "non", "never", "exempt", "ignore", "skip")
}
