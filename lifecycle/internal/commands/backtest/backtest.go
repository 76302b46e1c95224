// Package backtest replays policies over the real past of items, and counts the closes that would be regretted.
package backtest

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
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
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker/memory"
)

// A Candidate is a policy to try, and the name of its file.
type Candidate struct {
	Name   string
	Policy *policy.Policy
}

// curveDays are the other waits before stale that each policy is tried with.
var curveDays = []when.Wait{14, 30, 60, 90, 180, 365, 730}

// Run replays the candidates over the real past of all items in the sweep's scope, and compares the others with the
// first. Unless since is nil, it leaves out the items that were opened before the time that since returns.
// It returns the report, and the error that cut it short, if one did.
func Run(ctx context.Context, s sweep.Sweep, source tracker.Source, since func(now time.Time) time.Time,
	candidates ...Candidate) (*result.Backtest, error) {
	r := &result.Backtest{Version: result.Version, Targets: s.Scope.Names()}
	var trials []*trial
	var policies []*sweep.Policies
	var facts policy.Facts
	for _, c := range candidates {
		t := newTrial(c)
		trials, policies, facts = append(trials, t), append(policies, t.policies), facts|c.Policy.Needs()
	}
	var self string
	roles := sweep.NewRoles(source)
	var mu sync.Mutex
	gathering := sweep.Gathering{
		Source: source, Progress: s.Progress, Policies: policies,
		Query: tracker.Query{Scope: s.Scope, Closed: true, OpenedSince: since},
		Begin: func(survey tracker.Survey) {
			self, r.At = survey.Self, s.Now().UTC().Truncate(time.Second)
			if since != nil {
				r.OpenedSince = since(r.At).UTC()
			}
		},
		Take: func(it *item.Item) bool {
			if it.CreatedAt.Before(r.OpenedSince) {
				return true
			}
			if it.Partial {
				return false
			}
			judge := everyActivity(policies, it.Repo, self)
			needsRoles := func(p *sweep.Policies) bool { return step.GoesByMaintainers(p.For(it.Repo)) }
			if slices.ContainsFunc(policies, needsRoles) {
				it = new(roles.Collect(ctx, *it, step.Candidates(judge, it)))
			}
			past := newRealPast(it, replay.Explain(judge, *it, r.At), judge)
			for _, t := range trials {
				t.replay(past, r.At)
			}
			mu.Lock()
			defer mu.Unlock()
			r.Items++
			if r.Since.IsZero() || it.CreatedAt.Before(r.Since) {
				r.Since = it.CreatedAt
			}
			return true
		},
	}
	problems, stopped := gathering.Run(ctx)
	r.At = cmp.Or(r.At, s.Now().UTC().Truncate(time.Second))
	r.Errors, r.Complete, r.API, r.Caveats = problems, len(problems) == 0, source.Usage(), caveats(facts)
	for _, warning := range roles.Warnings() {
		r.Caveats = append(r.Caveats, "It may miss maintainers: "+warning+".")
	}
	if !r.OpenedSince.IsZero() {
		r.Caveats = slices.Insert(r.Caveats, 0, "It replays only the items opened since "+when.Date(r.OpenedSince)+
			". Their people have had less time to come back, so regrets may be too few.")
	}
	r.Outcome = trials[0].result()
	for _, t := range trials[1:] {
		r.Compared = append(r.Compared, t.result())
	}
	return r, stopped
}

// everyActivity returns a policy that tells people's activity from the rest. It counts
// every kind, so that a policy which overlooks comments is not also spared the regret of them.
func everyActivity(all []*sweep.Policies, repo, self string) *policy.Policy {
	p := &policy.Policy{Default: all[0].For(repo).Default, Self: self}
	p.Default.Activity = []item.Activity{item.Comments, item.Reviews, item.Pushes, item.Edits, item.Triage}
	for _, policies := range all {
		c := policies.For(repo)
		p.Bots, p.Reapers = append(p.Bots, c.Bots...), append(p.Reapers, c.Reapers...)
		p.Maintainers = append(p.Maintainers, c.Maintainers...)
	}
	return p
}

// A trial collects one policy's outcome. It is safe for concurrent use.
type trial struct {
	policies *sweep.Policies
	ownWait  when.Wait   // before stale, at the top of the policy
	waits    []when.Wait // its own, and those of the other points of the outcome's curve

	mu      sync.Mutex
	reruns  map[*policy.Policy][]*rerun // one for each of the waits
	outcome result.Outcome
}

func newTrial(c Candidate) *trial {
	own := c.Policy.Default.Stale.After
	t := &trial{
		policies: sweep.NewPolicies(c.Policy), ownWait: own, waits: []when.Wait{own},
		reruns: map[*policy.Policy][]*rerun{}, outcome: result.Outcome{Policy: c.Name, Waits: result.WaitsOf(c.Policy)},
	}
	if own == when.Never {
		return t
	}
	for _, days := range curveDays {
		t.waits = append(t.waits, days*when.Wait(when.Day))
	}
	t.waits = slices.Compact(slices.Sorted(slices.Values(t.waits)))
	for _, wait := range t.waits {
		point := result.CurvePoint{StaleDays: float64(wait) / float64(when.Day), Current: wait == own}
		t.outcome.Curve = append(t.outcome.Curve, point)
	}
	return t
}

func (t *trial) rerunsFor(repo string) []*rerun {
	p := t.policies.For(repo)
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.reruns[p] == nil {
		for _, wait := range t.waits {
			t.reruns[p] = append(t.reruns[p], newRerun(*p, t.ownWait, wait))
		}
	}
	return t.reruns[p]
}

func (t *trial) replay(past *realPast, now time.Time) {
	opened, reruns := asOpened(*past.item), t.rerunsFor(past.item.Repo)
	closings := make([]*result.Closing, len(reruns))
	for i, r := range reruns {
		if at, closes := r.closes(opened, past.history, now); closes {
			closings[i] = new(past.judge(at, now))
		}
	}
	botLabels, own := past.labelsAtBotCloses(), slices.Index(t.waits, t.ownWait)

	t.mu.Lock()
	defer t.mu.Unlock()
	if slices.ContainsFunc(botLabels, reruns[own].policy.Marks) || slices.ContainsFunc(botLabels, namedStale) {
		t.outcome.ClosedByBots++
	}
	if c := closings[own]; c != nil {
		t.outcome.Add(*c)
		t.outcome.Closes = append(t.outcome.Closes, *c)
	}
	for i := range t.outcome.Curve {
		if c := closings[i]; c != nil {
			t.outcome.Curve[i].Add(*c)
		}
	}
}

func (t *trial) result() result.Outcome {
	// Merged ones come first, and then the other regretted ones.
	place := func(c result.Closing) int { return slices.Index([]bool{!c.MergedAt.IsZero(), c.Regretted, true}, true) }
	slices.SortFunc(t.outcome.Closes, func(a, b result.Closing) int {
		return cmp.Or(place(a)-place(b), cmp.Compare(a.Repo, b.Repo), a.Number-b.Number)
	})
	return t.outcome
}

func caveats(facts policy.Facts) []string {
	list := []string{
		"Nobody saw these warnings. People would have answered some, so a real reaper would have closed fewer.",
		"It assumes a run every day, with no limit on the items that a run changes.",
		"Any activity by a person counts as coming back, even of a kind that the policy does not count. " +
			"What the closer or a maintainer does in the 24 hours before a close is not counted.",
	}
	if keys := strings.Join(tracker.FactKeys(facts&policy.FactsWithoutHistory), ", "); keys != "" {
		list = append(list, "It has no history of "+keys+", and uses today's value for the whole past.")
	}
	return list
}

// rerunAccount acts in a rerun. No real account has a space in its name.
var rerunAccount = item.Actor{Login: "the reaper", App: true}

// A rerun plays one policy over the past of one item after another, as if it had run each day.
type rerun struct {
	policy policy.Policy
	// commentsMatter is set where an ordinary comment can change which selectors fit, or let a reminder come again.
	commentsMatter bool
	ownLabels      []string // those that the policy puts on by itself
}

// newRerun changes the wait before stale at the top of the policy, also in the rules and layers that inherit it.
func newRerun(p policy.Policy, top, wait when.Wait) *rerun {
	p.Self, p.Prow, p.Rules = rerunAccount.String(), false, slices.Clone(p.Rules)
	r := &rerun{policy: p}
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
	for _, m := range history {
		if m.Event.Type == item.Merged {
			p.mergedAt = m.Event.At
		}
	}
	// A merge is final, so its close is one that no reopening follows.
	reopened := false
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
				asked := closing.Robot && shortlyBefore(m.Event, closing.Event) && // a robot carries out /close
					m.Commands != nil && slices.ContainsFunc(m.Event.Text.Commands, item.Command.Closes)
				return e.Actor.Is(m.Event.Actor) && (asked || judge.ShowsMaintainer(&m.Event, p.item.Author))
			})
	})
}

func shortlyBefore(e, closing item.Event) bool {
	return !e.At.After(closing.At) && closing.At.Sub(e.At) <= closingVisit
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
