// Package backtest replays policies over the real past of items, and counts the closes that would be regretted.
package backtest

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/target"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/replay"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// A Candidate is a policy to try, and the name of its file.
type Candidate struct {
	Name   string
	Policy *policy.Policy
}

// A Backtest replays policies over the real past of all items in a scope.
type Backtest struct {
	Candidates []Candidate // at least one; the others are compared with the first
	Scope      target.Scope
	// Since, unless it is nil, leaves out the items that were opened before the time that it returns.
	Since func(now time.Time) time.Time
	// Now is the source's clock. It is right only once the source has answered.
	Now      func() time.Time
	Progress sweep.Progress
}

// curveDays are the other waits before stale that each policy is tried with.
var curveDays = []when.Wait{14, 30, 60, 90, 180, 365, 730}

// Run returns the report, and the error that cut it short, if one did.
func (b Backtest) Run(ctx context.Context, source tracker.Source) (*result.Backtest, error) {
	r := &result.Backtest{Version: result.Version, Targets: b.Scope.Names()}
	var (
		trials   []*trial
		policies []*sweep.Policies
		facts    policy.Facts
		self     string
	)
	for _, c := range b.Candidates {
		t := newTrial(c)
		trials, policies, facts = append(trials, t), append(policies, t.policies), facts|c.Policy.Needs()
	}
	var mu sync.Mutex
	gathering := sweep.Gathering{
		Source: source, Progress: b.Progress, Policies: policies,
		Query: tracker.Query{Scope: b.Scope, Closed: true, OpenedSince: b.Since},
		Begin: func(s tracker.Survey) {
			self, r.At = s.Self, b.Now().UTC().Truncate(time.Second)
			if b.Since != nil {
				r.OpenedSince = b.Since(r.At).UTC()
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
	r.At = cmp.Or(r.At, b.Now().UTC().Truncate(time.Second))
	r.Errors, r.Complete, r.API, r.Caveats = problems, len(problems) == 0, source.Usage(), caveats(facts)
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
	waits    []when.Wait // one for each point of the outcome's curve

	mu      sync.Mutex
	reruns  map[*policy.Policy][]*rerun // for the policy itself, and then for each of the waits
	outcome result.Outcome
}

func newTrial(c Candidate) *trial {
	own := c.Policy.Default.Stale.After
	t := &trial{
		policies: sweep.NewPolicies(c.Policy), ownWait: own, reruns: map[*policy.Policy][]*rerun{},
		outcome: result.Outcome{Policy: c.Name, Waits: result.WaitsOf(c.Policy)},
	}
	if own == when.Never {
		return t
	}
	for _, days := range curveDays {
		t.waits = append(t.waits, days*when.Wait(when.Day))
	}
	t.waits = slices.Compact(slices.Sorted(slices.Values(append(t.waits, own))))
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
		t.reruns[p] = []*rerun{newRerun(*p)}
		for _, wait := range t.waits {
			t.reruns[p] = append(t.reruns[p], newRerun(withStaleAfter(*p, t.ownWait, wait)))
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
	botLabels := past.labelsAtBotCloses()

	t.mu.Lock()
	defer t.mu.Unlock()
	if slices.ContainsFunc(botLabels, reruns[0].policy.Marks) || slices.ContainsFunc(botLabels, namedStale) {
		t.outcome.ClosedByBots++
	}
	if own := closings[0]; own != nil {
		t.outcome.Add(*own)
		t.outcome.Closes = append(t.outcome.Closes, *own)
	}
	for i, c := range closings[1:] {
		if c != nil {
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

// withStaleAfter changes the wait at the top of the policy, also in the rules and layers that inherit it.
func withStaleAfter(p policy.Policy, top, wait when.Wait) policy.Policy {
	p.Rules = slices.Clone(p.Rules)
	for i := range p.Rules {
		if p.Rules[i].Stale.After == top {
			p.Rules[i].Stale.After = wait
		}
	}
	if p.Default.Stale.After == top {
		p.Default.Stale.After = wait
	}
	return p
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
