package snapshot

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/report"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/target"
)

// A Candidate is a policy to try, and the name of its file.
type Candidate struct {
	Name   string
	Policy *lifecycle.Policy
}

// A Backtest replays policies over the real past of all items in a scope.
type Backtest struct {
	Candidates []Candidate // at least one; the others are compared with the first
	Curve      bool        // also try the first with other waits before stale
	Scope      target.Scope
	Now        time.Time
	Progress   sweep.Progress
}

// curveDays are the waits before stale that a curve tries.
var curveDays = []int{14, 30, 60, 90, 180, 365, 730}

type trial struct {
	*rerun
	outcome report.Outcome
	listed  bool // its closes, and not only their number
}

// Run returns the report, and the error that cut it short, if one did.
func (b Backtest) Run(ctx context.Context, source sweep.Source) (*report.Backtest, error) {
	r := &report.Backtest{Version: report.Version, At: b.Now.UTC().Truncate(time.Second), Targets: b.Scope.Names()}
	trials, facts := b.trials(r.At)
	everyActivity := b.everyActivity()
	var mu sync.Mutex
	gathering := sweep.Gathering{
		Source: source, Progress: b.Progress, Query: sweep.Query{Scope: b.Scope, Facts: facts, Closed: true},
		Begin: func(s sweep.Survey) { everyActivity.Self = s.Self },
		Take: func(item *lifecycle.Item) bool {
			if item.Partial {
				return false
			}
			history, opened := everyActivity.Explain(*item, r.At), asOpened(*item)
			closings := make([]*report.Closing, len(trials))
			for i, t := range trials {
				if at, closes := t.closes(opened, history); closes {
					closings[i] = whatFollowed(item, history, at)
				}
			}
			mu.Lock()
			defer mu.Unlock()
			r.Items++
			if r.Since.IsZero() || item.CreatedAt.Before(r.Since) {
				r.Since = item.CreatedAt
			}
			for i, t := range trials {
				t.count(closings[i])
			}
			return true
		},
	}
	problems, stopped := gathering.Run(ctx)
	if stopped != nil {
		problems = append(problems, report.Problem{Message: stopped.Error()})
	}
	r.Errors, r.Complete, r.API, r.Caveats = problems, len(problems) == 0, source.Usage(), caveats(facts)
	b.fill(r, trials)
	return r, stopped
}

// everyActivity returns a policy that tells people's activity from the rest. It counts
// every kind, so that a policy which overlooks comments is not also spared the regret of them.
func (b Backtest) everyActivity() *lifecycle.Policy {
	everyActivity := &lifecycle.Policy{Default: b.Candidates[0].Policy.Default}
	everyActivity.Default.Activity = []lifecycle.Activity{
		lifecycle.Comments, lifecycle.Reviews, lifecycle.Pushes, lifecycle.Edits, lifecycle.Triage,
	}
	for _, c := range b.Candidates {
		everyActivity.Bots, everyActivity.Reapers = append(everyActivity.Bots, c.Policy.Bots...), append(everyActivity.Reapers, c.Policy.Reapers...)
	}
	return everyActivity
}

func (b Backtest) trials(now time.Time) (trials []*trial, facts lifecycle.Facts) {
	for _, c := range b.Candidates {
		facts |= c.Policy.Needs()
		trials = append(trials, &trial{newRerun(*c.Policy, now), report.Outcome{Policy: c.Name, Closes: []report.Closing{}}, true})
	}
	first := *b.Candidates[0].Policy
	if own := first.Default.Stale.After; b.Curve && own != lifecycle.Never {
		for _, days := range curveDays {
			if wait := lifecycle.Wait(time.Duration(days) * day); wait != own {
				trials = append(trials, &trial{rerun: newRerun(withStaleAfter(first, wait), now)})
			}
		}
	}
	return trials, facts
}

// withStaleAfter changes the default wait, also in the rules that inherit it.
func withStaleAfter(p lifecycle.Policy, wait lifecycle.Wait) lifecycle.Policy {
	p.Rules = slices.Clone(p.Rules)
	for i := range p.Rules {
		if p.Rules[i].Stale.After == p.Default.Stale.After {
			p.Rules[i].Stale.After = wait
		}
	}
	p.Default.Stale.After = wait
	return p
}

func whatFollowed(item *lifecycle.Item, history []lifecycle.Moment, closedAt time.Time) *report.Closing {
	c := &report.Closing{Ref: report.RefTo(item), ClosedAt: closedAt}
	for _, m := range history {
		switch {
		case !m.Event.At.After(closedAt):
		case m.Event.Type == lifecycle.Merged:
			c.MergedAt, c.Regretted = m.Event.At, true
		case m.Role == lifecycle.RoleActivity && m.Stage != lifecycle.Closed && c.BackAt.IsZero():
			c.BackAt, c.Regretted = m.Event.At, true
		}
	}
	return c
}

func (t *trial) count(c *report.Closing) {
	if c == nil {
		return
	}
	t.outcome.Closed++
	if c.Regretted {
		t.outcome.Regretted++
	}
	if !c.MergedAt.IsZero() {
		t.outcome.Merged++
	}
	if t.listed {
		t.outcome.Closes = append(t.outcome.Closes, *c)
	}
}

func (b Backtest) fill(r *report.Backtest, trials []*trial) {
	regret := func(c report.Closing) int {
		switch {
		case !c.MergedAt.IsZero():
			return 2
		case c.Regretted:
			return 1
		}
		return 0
	}
	for i, t := range trials {
		slices.SortFunc(t.outcome.Closes, func(a, b report.Closing) int {
			return cmp.Or(regret(b)-regret(a), cmp.Compare(a.Repo, b.Repo), a.Number-b.Number)
		})
		if i == 0 {
			r.Outcome = t.outcome
		} else if t.listed {
			r.Compared = append(r.Compared, t.outcome)
		}
		if len(trials) > len(b.Candidates) && (i == 0 || !t.listed) {
			days := float64(t.policy.Default.Stale.After) / float64(day)
			r.Curve = append(r.Curve, report.CurvePoint{StaleDays: days, Current: i == 0, Tally: t.outcome.Tally})
		}
	}
	slices.SortFunc(r.Curve, func(a, b report.CurvePoint) int { return cmp.Compare(a.StaleDays, b.StaleDays) })
}

func caveats(facts lifecycle.Facts) []string {
	list := []string{
		"Nobody saw these warnings. People would have answered some of them, so the counts are upper bounds.",
		"It assumes a run every day, with no limit on the items that a run changes.",
		"Any activity by a person counts as coming back, even of a kind that the policy does not count.",
	}
	if today := keysOf(facts & (lifecycle.FactPinned | lifecycle.FactUpvotes | lifecycle.FactLinkedPR | lifecycle.FactType)); len(today) > 0 {
		list = append(list, "It has no history of "+strings.Join(today, ", ")+", and uses today's value for the whole past.")
	}
	return list
}
