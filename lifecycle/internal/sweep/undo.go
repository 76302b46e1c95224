package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/report"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/target"
)

const (
	// clockSlack allows for GitHub's clock being ahead of the one that timed the run.
	clockSlack = 5 * time.Minute
	// longestRun stands in for the end of a run whose report does not give it.
	longestRun = 6 * time.Hour
)

// An Undoing is the steps of an earlier run that are to be taken back.
type Undoing struct {
	targets []target.Target
	steps   map[string]takenStep // by lower-case name
}

type takenStep struct {
	lifecycle.Taken
	deletedBranch bool
}

// NewUndoing picks out what a run marked or closed. It refuses a report that is not a real run's.
func NewUndoing(run *report.Report) (*Undoing, error) {
	switch {
	case run.DryRun:
		return nil, errors.New("this is the report of a dry run, which changed nothing; " +
			"undo takes the JSON report of `reaper run`")
	case run.Command == report.Undo:
		return nil, errors.New("this is the report of an undo; the next run marks again whatever is due")
	}
	ended := cmp.Or(run.Finished, run.At.Add(longestRun)).Add(clockSlack)
	u := &Undoing{steps: map[string]takenStep{}}
	for _, item := range run.Items {
		begun := (item.Status == report.Failed || item.Status == report.Changed) && len(item.Writes) > 0
		if urgency(item.Action) == 0 || item.Action == lifecycle.None || item.Status != report.Done && !begun {
			continue
		}
		t, err := target.Parse(item.Name())
		if err != nil {
			return nil, fmt.Errorf("the report names an item wrongly: %w", err)
		}
		made := func(op lifecycle.Op) bool {
			return slices.ContainsFunc(item.Writes, func(w report.Write) bool { return w.Op == op })
		}
		taken := lifecycle.Taken{Action: item.Action, By: ended, Noticed: made(lifecycle.OpComment)}
		step := takenStep{taken, made(lifecycle.OpDeleteBranch)}
		if item.Writes == nil { // a report need not list them
			step.Noticed = item.Action != lifecycle.Close || item.Cause != lifecycle.CauseCommand
		}
		u.targets, u.steps[strings.ToLower(t.String())] = append(u.targets, t), step
	}
	return u, nil
}

// PlanUndo plans to take the steps back. The limit does not apply: the run had its own.
func (s Sweep) PlanUndo(ctx context.Context, source Source, u *Undoing) *Plan {
	policy := *s.Policy
	policy.Limit = lifecycle.Unlimited
	s.Policy, s.Scope.Targets = &policy, u.targets
	p := s.plan(ctx, source, Query{Scope: s.Scope, Facts: policy.Needs()}, report.Undo, u.decide)
	if slices.ContainsFunc(p.entries, func(e *entry) bool { return e.step != nil }) {
		p.Report.Warnings = append(p.Report.Warnings,
			"mail that GitHub has already sent cannot be taken back",
			"the idle clock of each item starts again; mend the policy before it runs out")
	}
	return p
}

func (u *Undoing) decide(policy *lifecycle.Policy, item lifecycle.Item, now time.Time) lifecycle.Decision {
	step, known := u.steps[strings.ToLower(report.RefTo(&item).Name())]
	if !known {
		step = u.renamed(item.Number)
	}
	d := policy.Undo(item, step.Taken, now)
	if step.deletedBranch && d.Action == lifecycle.Reopen {
		d.Notes = append(d.Notes, "its deleted branch cannot be taken back; restore it, or it will not reopen")
	}
	return d
}

// renamed finds the step of an item whose repository has a new name, if its number is enough.
func (u *Undoing) renamed(number int) takenStep {
	same := slices.DeleteFunc(slices.Clone(u.targets), func(t target.Target) bool { return t.Number != number })
	if len(same) != 1 {
		return takenStep{}
	}
	return u.steps[strings.ToLower(same[0].String())]
}
