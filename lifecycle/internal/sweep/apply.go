package sweep

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/lifecycle-reaper/reaper/lifecycle"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/report"
)

// mostRereads bounds how often one step starts again after a wait or a write of unknown fate.
const mostRereads = 8

// mostInDoubt is how many steps in a row may fail for want of an answer before the run ends.
const mostInDoubt = 3

// Apply takes the plan's steps in order, and turns its report into that of a run.
func (p *Plan) Apply(ctx context.Context, tracker Tracker) {
	type repoKind struct {
		repo string
		kind lifecycle.Kind
	}
	r := p.Report
	forbidden := map[repoKind]error{}
	slots, inDoubt := p.sweep.Policy.Limit, 0
	p.sweep.Progress.Start("writing", r.Totals().Statuses[report.Planned])
	for _, e := range p.entries {
		if e.step == nil {
			break
		}
		here := repoKind{e.Repo, e.Kind}
		switch {
		case p.Stopped != nil || slots == 0:
			e.Status = report.Deferred
			continue
		case forbidden[here] != nil:
			e.Status, e.Writes, e.Error = report.Failed, nil, "not tried: "+forbidden[here].Error()
			continue
		}
		a := attempt{plan: p, tracker: tracker, entry: e, todo: e.step.writes}
		err := a.run(ctx)
		p.record(e, a.made, err)
		// A step that failed outright changed nothing. Were it to keep its slot,
		// one broken repository could starve all the others, run after run.
		if e.Status != report.Failed || len(a.made) > 0 {
			slots--
		}
		if inDoubt++; !errors.Is(err, ErrUncertain) {
			inDoubt = 0
		}
		switch {
		case Fatal(err):
			p.Stopped = err
		case inDoubt == mostInDoubt:
			p.Stopped = Classed(ErrStop, fmt.Errorf("writes keep going unanswered: %w", err))
		case errors.Is(err, ErrForbidden):
			forbidden[here] = err
			r.Errors = append(r.Errors, report.Problem{Target: e.Repo, Message: err.Error()})
		case e.Status == report.Failed:
			r.Errors = append(r.Errors, report.Problem{Target: Name(e.Ref), Message: e.Error})
		}
		p.sweep.Progress.Advance()
	}
	r.Errors = slices.Compact(r.Errors)
	r.DryRun, r.Finished, r.Forecast = false, p.sweep.Now().UTC(), nil
	p.forecast(r.At, report.Done)
	p.conclude(tracker)
}

// Wrote reports whether any write is known to have been made.
func (p *Plan) Wrote() bool {
	return !p.Report.DryRun && slices.ContainsFunc(p.entries, func(e *entry) bool { return e.Status != report.Deferred && len(e.Writes) > 0 })
}

var errChanged = errors.New("it changed since it was listed, and is left for the next run")

func (p *Plan) record(e *entry, made []lifecycle.Write, err error) {
	switch {
	case err == nil:
		e.Status = report.Done
	case errors.Is(err, ErrBranchKept):
		e.Status, e.Notes = report.Done, append(e.Notes, "its branch is kept: "+err.Error())
		e.Writes = e.Writes[:len(e.Writes)-1]
	case errors.Is(err, errChanged), errors.Is(err, ErrSealed):
		e.Status, e.Writes, e.Notes = report.Changed, reported(made), append(e.Notes, err.Error())
		e.course = lifecycle.Course{} // no longer known
	case Fatal(err) && len(made) == 0:
		e.Status = report.Deferred
	default:
		e.Status, e.Writes, e.Error = report.Failed, reported(made), err.Error()
	}
	p.sweep.Log.Info("step", "item", Name(e.Ref), "action", e.Action, "status", e.Status)
}

// An attempt writes one step.
type attempt struct {
	plan    *Plan
	tracker Tracker
	entry   *entry

	todo, made []lifecycle.Write
	inDoubt    bool // some of todo may have been made
}

func (a *attempt) run(ctx context.Context) error {
	for rereads := 0; len(a.todo) > 0; {
		item, err := a.tracker.Reread(ctx, a.entry.step.key, len(a.todo))
		if err != nil {
			return err
		}
		if err := a.reconsider(item); err != nil || len(a.todo) == 0 {
			return err
		}
		// The close gets a read of its own: a reply to the closing notice still stops it.
		writes := a.todo
		if i := slices.IndexFunc(writes, isClose); i > 0 {
			writes = writes[:i]
		}
		made, err := a.tracker.Write(ctx, item, writes)
		a.made, a.todo = append(a.made, made...), without(a.todo, made)
		a.inDoubt = a.inDoubt || errors.Is(err, ErrUncertain)
		switch {
		case errors.Is(err, ErrCannotReopen):
			return a.apologise(ctx, item, err)
		case errors.Is(err, ErrWaited), errors.Is(err, ErrUncertain):
			if rereads++; rereads == mostRereads {
				return fmt.Errorf("gave up after %d tries: %w", rereads, err)
			}
		case err != nil:
			return err
		}
	}
	return nil
}

// reconsider decides afresh. The step goes on only if that asks for the same
// writes, less any that turn out to have been made.
func (a *attempt) reconsider(item lifecycle.Item) error {
	s := a.plan.sweep
	fresh := a.plan.decide(s.Policy, item, s.Now())
	// A read may lag behind our own writes, so it cannot ask for one of them again.
	wanted := without(fresh.Writes, a.made)
	closedByUs := slices.ContainsFunc(a.made, isClose) || a.inDoubt && isClose(a.todo[0])
	if item.Closed && closedByUs {
		wanted = slices.DeleteFunc(slices.Clone(a.todo), isClose) // all that follows is the branch
	}
	landed := without(a.todo, wanted)
	if len(without(wanted, a.todo)) > 0 || len(landed) > 0 && (!a.inDoubt || len(wanted) == 0 && !a.entry.reached(&fresh)) {
		return errChanged
	}
	a.made, a.todo, a.inDoubt = append(a.made, landed...), wanted, false
	return nil
}

// reached tells a step that has ended from one that is no longer called for.
func (e *entry) reached(fresh *lifecycle.Decision) bool {
	stage, moves := map[lifecycle.Action]lifecycle.Stage{
		lifecycle.MarkStale: lifecycle.Stale, lifecycle.MarkRotten: lifecycle.Rotten, lifecycle.Freeze: lifecycle.Frozen, lifecycle.Close: lifecycle.Closed,
	}[e.Action]
	// Beside Prow the labels show nothing yet, and only the step's comment has come since.
	waiting := fresh.Cause == lifecycle.CauseUnanswered || fresh.Cause == lifecycle.CauseIdle || fresh.Cause == lifecycle.CausePolicy
	return !moves || fresh.Stage == stage || waiting && fresh.LastActivity.Equal(e.LastActivity)
}

// apologise posts the reply that goes with a refused reopening, if there is one.
func (a *attempt) apologise(ctx context.Context, item lifecycle.Item, refused error) error {
	if body := a.todo[0].Body; body != "" {
		made, err := a.tracker.Write(ctx, item, []lifecycle.Write{{Op: lifecycle.OpComment, Body: body}})
		if a.made = append(a.made, made...); Fatal(err) {
			return err
		}
	}
	return fmt.Errorf("GitHub will not reopen it; its branch may be gone: %w", refused)
}

func isClose(w lifecycle.Write) bool { return w.Op == lifecycle.OpClose }

func without(writes, drop []lifecycle.Write) []lifecycle.Write {
	return slices.DeleteFunc(slices.Clone(writes), func(w lifecycle.Write) bool { return slices.ContainsFunc(drop, w.Same) })
}
