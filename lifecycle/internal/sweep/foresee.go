package sweep

import (
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/step"
)

// AskForClosed adds to a query the closed items that the policy, or any of its layers, may still have a step for.
func AskForClosed(q *Query, top *policy.Policy) {
	for _, p := range policyfile.Variants(top) {
		q.Branches = q.Branches || policyfile.DeletesBranches(p)
		if since, reopens := p.ReopensSince(time.Time{}); reopens || q.Branches || p.RepoFile != "" {
			q.ClosedWithin = time.Time{}.Sub(since)
		}
	}
}

// Foresee returns what a plan with no limit says of an item that is so decided, and whether it lists the item.
func (s Sweep) Foresee(it *item.Item, d *step.Decision, at time.Time) (fate result.Fate, listed bool) {
	e := newEntry(it, d)
	if e.hasStep() {
		e.Status = result.Planned
	}
	alone := Plan{sweep: Sweep{Policy: &policy.Policy{Limit: policy.Unlimited}}, entries: []*entry{e}}
	alone.forecast(at, result.Planned)
	return result.Fate{Rule: e.Rule, Action: e.Action, Next: e.Next, ClosesAt: e.ClosesAt}, s.isReported(it, d)
}
