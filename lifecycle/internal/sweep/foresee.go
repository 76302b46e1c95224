package sweep

import (
	"slices"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// AskForClosed adds to a query the closed items that the policy, or any of its layers, may still have a step for.
// Even where no comment can reopen, the late close of an overlapping run has to be reversed.
func AskForClosed(q *tracker.Query, top *policy.Policy) {
	q.ClosedWithin = policy.CommandLife
	q.Branches = q.Branches || slices.ContainsFunc(policyfile.Variants(top), policyfile.DeletesBranches)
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
