package sweep

import (
	"context"
	"slices"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/undo"
)

// PlanUndoSince plans to take back every step of a time, which it works out from the source's clock.
func (s Sweep) PlanUndoSince(ctx context.Context, source Source, since, until func(now time.Time) time.Time) *Plan {
	var taken undo.Taken
	return s.planUndo(ctx, source, task{
		query: Query{Scope: s.Scope, UpdatedSince: since},
		// The policy may have been changed to ignore the very items that are to be saved.
		everyKind: true,
		begin: func(now time.Time) {
			taken.From, taken.By = since(now).Truncate(time.Second), until(now)
		},
		decide: func(p *policy.Policy, it item.Item, now time.Time) step.Decision {
			return undo.Decide(p, it, taken, now)
		},
		reports: func(_ *item.Item, d *step.Decision) bool { return d.Cause != "" },
	})
}

// planUndo lifts the limit, since each run had its own. It fails the steps that cannot be taken back.
func (s Sweep) planUndo(ctx context.Context, source Source, t task) *Plan {
	pol := *s.Policy
	pol.Limit = policy.Unlimited
	s.Policy, t.command, t.query.Facts = &pol, result.Undo, policy.FactAssignees
	p := s.plan(ctx, source, t)
	r := p.Report
	for _, t := range s.Scope.Targets {
		excluded := result.Problem{Target: t.Repo(), Message: "the policy excludes it; undo with the run's own policy"}
		if s.Scope.Excludes(t.Repo()) && !slices.Contains(r.Errors, excluded) {
			r.Errors = append(r.Errors, excluded)
		}
	}
	for _, e := range p.entries {
		if e.Cause == step.CauseNotUndone {
			e.Status, e.Error = result.Failed, e.Reason
			r.Errors = append(r.Errors, result.Problem{Target: e.Name(), Message: e.Reason})
		}
	}
	if slices.ContainsFunc(p.entries, func(e *entry) bool { return e.step != nil }) {
		r.Warnings = append(r.Warnings, "mail that GitHub has already sent cannot be taken back",
			"mend the policy before the next run; an item that was marked or closed has a whole new wait")
	}
	p.conclude(source)
	return p
}
