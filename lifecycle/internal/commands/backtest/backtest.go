// Package backtest replays policies over the real past of items, and counts the closes that would be regretted.
package backtest

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/replay"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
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
			replayAll(trials, past, r.At)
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

// everyActivity returns a policy that tells people's activity from the rest. It counts every
// kind and everyone, so that a policy which overlooks comments is not also spared the regret of them.
func everyActivity(all []*sweep.Policies, repo, self string) *policy.Policy {
	p := &policy.Policy{Self: self, Default: policy.Rule{
		Activity: []item.Activity{item.Comments, item.Reviews, item.Pushes, item.Edits, item.Triage},
		Stale:    policy.Step{Label: "lifecycle/stale"}, Rotten: policy.Step{Label: "lifecycle/rotten"},
	}}
	for _, policies := range all {
		c := policies.For(repo)
		p.Bots, p.Reapers = append(p.Bots, c.Bots...), append(p.Reapers, c.Reapers...)
		p.Maintainers = append(p.Maintainers, c.Maintainers...)
		// This rule fits nothing. It only makes the policy's labels known as marks.
		p.Rules = append(p.Rules, policy.Rule{
			Match: policy.Selector{Labels: []string{}}, Stale: c.Default.Stale, Rotten: c.Default.Rotten,
		})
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
	spared  map[string]*result.Exemption
	outcome result.Outcome
}

func newTrial(c Candidate) *trial {
	own := c.Policy.Default.Stale.After
	t := &trial{
		policies: sweep.NewPolicies(c.Policy), ownWait: own, waits: []when.Wait{own},
		spared: map[string]*result.Exemption{},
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

// replayAll tries each policy on one item. Those that do not close it are held against the earliest close.
func replayAll(trials []*trial, past *realPast, now time.Time) {
	var first *result.Closing
	var sparing []*trial
	for _, t := range trials {
		if c := t.replay(past, now); c == nil {
			sparing = append(sparing, t)
		} else if first == nil || c.ClosedAt.Before(first.ClosedAt) {
			first = c
		}
	}
	for i := 0; first != nil && i < len(sparing); i++ {
		sparing[i].countSpared(past.item, *first)
	}
}

// countSpared counts another policy's close under the selector that spared the item on that day, if one did.
func (t *trial) countSpared(it *item.Item, c result.Closing) {
	n, _ := slices.BinarySearchFunc(it.Events, c.ClosedAt, func(e item.Event, at time.Time) int {
		return e.At.Compare(at)
	})
	then := it.Before(n)
	then.Closed = false
	h := history.Read(t.policies.For(it.Repo), then, c.ClosedAt)
	defer h.Release()
	if !h.Spared() {
		return
	}
	selector := cmp.Or(h.Ignored, h.Exempt).String()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.spared[selector] = cmp.Or(t.spared[selector], &result.Exemption{Selector: selector})
	t.spared[selector].Add(c)
}

// replay returns the close under the policy's own waits, or nil.
func (t *trial) replay(past *realPast, now time.Time) *result.Closing {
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
	return closings[own]
}

func (t *trial) result() result.Outcome {
	// Merged ones come first, and then the other regretted ones.
	place := func(c result.Closing) int { return slices.Index([]bool{!c.MergedAt.IsZero(), c.Regretted, true}, true) }
	slices.SortFunc(t.outcome.Closes, func(a, b result.Closing) int {
		return cmp.Or(place(a)-place(b), cmp.Compare(a.Repo, b.Repo), a.Number-b.Number)
	})
	t.outcome.Spared = slices.SortedFunc(maps.Values(t.spared), func(a, b *result.Exemption) int {
		return cmp.Or(b.Regretted-a.Regretted, b.Closed-a.Closed, cmp.Compare(a.Selector, b.Selector))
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
