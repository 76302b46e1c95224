package sweep

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/step"
)

// mostInDoubt is how many steps in a row may fail for want of an answer before the run ends.
const mostInDoubt = 3

// Apply takes the plan's steps in order, and turns its report into that of a run.
func (p *Plan) Apply(ctx context.Context, tracker Tracker) {
	type repoKind struct {
		repo string
		kind item.Kind
	}
	r := p.Report
	forbidden := map[repoKind]error{}
	slots, inDoubt := p.sweep.Policy.Limit, 0
	p.sweep.Progress.Start("writing", r.Totals().Statuses[result.Planned])
	for _, e := range p.entries {
		if e.step == nil {
			break
		}
		here := repoKind{e.Repo, e.Kind}
		switch {
		case p.Stopped != nil || slots == 0:
			e.Status = result.Deferred
			continue
		case forbidden[here] != nil:
			e.Status, e.Writes, e.Error = result.Failed, nil, "not tried: "+forbidden[here].Error()
			continue
		}
		a := attempt{plan: p, tracker: tracker, entry: e, todo: e.step.writes}
		err := a.run(ctx)
		p.record(&a, err)
		p.wrote = p.wrote || a.touched()
		// A step that failed outright changed nothing. Were it to keep its slot,
		// one broken repository could starve all the others, run after run.
		if e.Status != result.Failed || a.touched() {
			slots--
		}
		inDoubt++
		if !errors.Is(err, ErrUncertain) {
			inDoubt = 0
		}
		switch {
		case Fatal(err):
			p.Stopped = err
		case inDoubt == mostInDoubt:
			p.Stopped = Classed(ErrStop, fmt.Errorf("writes keep going unanswered: %w", err))
		case errors.Is(err, ErrForbidden):
			forbidden[here] = err
			r.Errors = append(r.Errors, result.ProblemOf(e.Repo, err))
		case e.Status == result.Failed:
			r.Errors = append(r.Errors, result.Problem{Target: e.Name(), Message: e.Error})
		}
		p.sweep.Progress.Advance()
	}
	r.Errors = slices.CompactFunc(r.Errors, result.Problem.Equal)
	r.DryRun, r.Finished, r.Forecast = false, p.sweep.Now().UTC(), nil
	p.forecast(r.At, result.Done)
	p.conclude(tracker)
}

// Wrote reports whether any write was made, or may have been.
func (p *Plan) Wrote() bool { return p.wrote }

var errChanged = errors.New("it changed since it was listed, and is left for the next run")

func (p *Plan) record(a *attempt, err error) {
	e, made, kept := a.entry, a.made, "its branch is not deleted: "+a.branchKept
	switch {
	case a.branchKept != "" && a.branchUnchecked:
		e.Status, e.Writes, e.Error = result.Failed, reported(made), kept
	case err == nil && e.Cause == step.CauseUndo && e.Action == item.Reopen && p.sweep.Policy.Prow:
		e.Status = result.Asked
	case a.branchKept != "":
		e.Status, e.Writes = result.Done, reported(made)
		e.Notes = append(e.Notes, kept)
	case err == nil:
		e.Status = result.Done
	case errors.Is(err, errChanged), errors.Is(err, ErrSealed):
		e.Status, e.Writes, e.Notes = result.Changed, reported(made), append(e.Notes, err.Error())
		e.course = step.Course{} // no longer known
	case Fatal(err) && !a.touched():
		e.Status = result.Deferred
	default:
		e.Status, e.Writes, e.Error = result.Failed, reported(made), err.Error()
	}
	p.sweep.Log.Info("step", "item", e.Name(), "action", e.Action, "status", e.Status)
}
