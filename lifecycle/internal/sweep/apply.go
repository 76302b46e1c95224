package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// mostInDoubt is how many steps in a row may fail for want of an answer before the run ends.
const mostInDoubt = 3

// Apply takes the plan's steps in order, and turns its report into that of a run.
func (p *Plan) Apply(ctx context.Context, host tracker.Tracker) {
	r := p.Report
	forbidden := refusals{}
	q, inDoubt := p.quota.clone(), 0
	p.reading.Progress = Silent{}
	defer p.dropBodies()
	p.sweep.Progress.Start("writing", r.Totals().Statuses[result.Planned])
	for i := 0; p.findStep(ctx, i, q, forbidden); i++ {
		e := p.entries[i]
		here := result.Ref{Repo: e.Repo, Kind: e.Kind}
		delete(p.reading.pending, e.key) // its turn has come, so no later answer may replace its entry
		switch {
		case p.Stopped != nil || !q.allows(e.claim()) || e.estimated && !forbidden.cover(e):
			e.Status = result.Deferred
			continue
		case forbidden[here] != nil:
			e.Status, e.Writes, e.Error = result.Failed, nil, "not tried: "+forbidden[here].Error()
			continue
		}
		a := attempt{plan: p, host: host, entry: e, todo: e.writes}
		err := a.run(ctx)
		p.record(&a, err)
		p.wrote = p.wrote || a.touched()
		// A step that changed nothing gives its place to the next. Otherwise
		// one broken repository could starve all the others, run after run.
		if a.touched() || err == nil && e.Status != result.Failed {
			q.take(e.claim())
		}
		inDoubt++
		if !errors.Is(err, tracker.ErrUncertain) {
			inDoubt = 0
		}
		switch {
		case tracker.Fatal(err):
			p.Stopped = err
		case inDoubt == mostInDoubt:
			p.Stopped = tracker.Classed(tracker.ErrStop, fmt.Errorf("writes keep going unanswered: %w", err))
		case errors.Is(err, tracker.ErrForbidden):
			forbidden[here] = err
			r.Errors = append(r.Errors, result.ProblemOf(e.Repo, err))
		case errors.Is(err, tracker.ErrReserve):
			p.reading.outOfPoints = true
			r.Errors = append(r.Errors, result.ProblemOf("", err))
		case e.Status == result.Failed:
			r.Errors = append(r.Errors, result.Problem{Target: e.Name(), Message: e.Error})
		}
		p.sweep.Progress.Advance()
	}
	r.Errors = slices.CompactFunc(r.Errors, result.Problem.Equal)
	r.DryRun, r.Finished, r.Forecast = false, p.sweep.Now().UTC(), nil
	p.forecast(r.At, result.Done)
	p.conclude(host)
}

// dropBodies is for the report of a run, which words each comment anew when it comes to post it.
func (p *Plan) dropBodies() {
	for _, e := range p.entries {
		for i := range e.Writes {
			e.Writes[i].Body = ""
		}
	}
}

// refusals say why a repository takes no writes to a kind of item.
type refusals map[result.Ref]error

func (r refusals) cover(e *entry) bool { return r[result.Ref{Repo: e.Repo, Kind: e.Kind}] != nil }

// findStep reports whether the entry at that index has a step. Where earlier steps gave up their places, it first
// reads the histories of the items that have come within the limits, and then looks for more items to lock.
func (p *Plan) findStep(ctx context.Context, i int, q quota, forbidden refusals) bool {
	r := p.reading
	hasStep := func() bool { return i < len(p.entries) && p.entries[i].hasStep() }
	if hasStep() && p.Stopped == nil {
		e := p.entries[i]
		if e.isUnsure() && q.allows(e.claim()) && !forbidden.cover(e) && (!r.outOfPoints || e.lacksRoles) {
			p.Stopped = r.settle(ctx, i, q, forbidden.cover)
		}
	}
	p.Report.Errors, r.problems = append(p.Report.Errors, r.problems...), nil
	mayLock := q.allows(claim{action: item.Lock, idle: true})
	if hasStep() || p.Stopped != nil || r.outOfPoints || r.moreLocks == nil || !mayLock {
		return hasStep()
	}
	p.Stopped = r.findMoreLocks(ctx, q, forbidden)
	p.sort(i)
	return p.findStep(ctx, i, q, forbidden)
}

// Wrote reports whether any write was made, or may have been.
func (p *Plan) Wrote() bool { return p.wrote }

var errChanged = errors.New("it changed since it was listed, and is left for the next run")

// heldFor says why a step is not taken, given why a role that could stop it is not known.
func heldFor(lack error) error {
	return tracker.Classed(errChanged, fmt.Errorf("it is left for the next run, since %w", lack))
}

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
	case errors.Is(err, errChanged), errors.Is(err, tracker.ErrSealed):
		e.Status, e.Writes, e.Notes = result.Changed, reported(made), append(e.Notes, err.Error())
		e.course = step.Course{} // no longer known
	case tracker.Fatal(err) && !a.touched(), errors.Is(err, tracker.ErrReserve):
		e.Status = result.Deferred
	default:
		e.Status, e.Writes, e.Error = result.Failed, reported(made), err.Error()
	}
	p.sweep.Log.Info("step", "item", e.Name(), "action", e.Action, "status", e.Status)
}

// mostRereads bounds how often one step starts again after a wait or a write of unknown fate.
const mostRereads = 8

// An attempt writes one step.
type attempt struct {
	plan  *Plan
	host  tracker.Tracker
	entry *entry

	todo, made []step.Write
	// inDoubt is the item as it was before a write that got no clear answer; nil when there is none.
	inDoubt         *item.Item
	branchKept      string // why the step ended without deleting the branch
	branchUnchecked bool   // at the last read
}

func (a *attempt) touched() bool { return len(a.made) > 0 || a.inDoubt != nil }

func (a *attempt) run(ctx context.Context) error {
	if err := a.afford(ctx, 1); err != nil {
		return err
	}
	var gaveUp error
	for rereads := 0; len(a.todo) > 0; {
		it, err := a.host.Reread(ctx, a.entry.key, len(a.todo))
		a.branchUnchecked = errors.As(err, new(tracker.BranchUnchecked))
		if err != nil && !a.branchUnchecked {
			return err
		}
		if a.settleDoubt(&it); gaveUp != nil && len(a.todo) > 0 {
			return gaveUp
		}
		asked := a.plan.roles.count()
		if it, err = a.withRoles(ctx, it); err != nil {
			return err
		}
		if a.plan.roles.count() > asked {
			continue // that took time, and a write must rest on a fresh read
		}
		if err := a.reconsider(&it); err != nil || len(a.todo) == 0 {
			return err
		}
		if err := a.afford(ctx, 0); err != nil { // The read has shown what the labels and the history cost.
			return err
		}
		writes := a.todo
		if i := slices.IndexFunc(writes[1:], needsOwnRead); i >= 0 {
			writes = writes[:1+i]
		}
		made, err := a.host.Write(ctx, it, writes)
		a.made, a.todo = append(a.made, made...), without(a.todo, made)
		if errors.Is(err, tracker.ErrCannotReopen) {
			err = a.explainRefusal(ctx, it, err)
		}
		if errors.Is(err, tracker.ErrUncertain) {
			a.inDoubt = &it
		}
		if err == nil {
			continue
		}
		if tracker.Fatal(err) || !errors.Is(err, tracker.ErrWaited) && a.inDoubt == nil {
			return err
		}
		rereads++
		if rereads == mostRereads {
			gaveUp = fmt.Errorf("gave up after %d tries: %w", rereads, err)
		}
		if gaveUp != nil && a.inDoubt == nil { // Otherwise a last read shows whether the step counts for the limit.
			return gaveUp
		}
	}
	return nil
}

// afford refuses to begin a step that the points would not see to its end, after that many reads before it.
func (a *attempt) afford(ctx context.Context, reads int) error {
	if a.touched() {
		return nil
	}
	for i, w := range a.todo {
		if i > 0 && needsOwnRead(w) {
			reads++
		}
	}
	return a.host.Afford(ctx, a.entry.key, a.todo, reads)
}

// withRoles adds the roles that could stop the item's step. Only a rescue goes ahead without one of them.
func (a *attempt) withRoles(ctx context.Context, it item.Item) (item.Item, error) {
	p, now := a.plan, a.plan.sweep.Now()
	decide := func(it item.Item) *step.Decision { return new(p.task.decide(p.policies.For(it.Repo), it, now)) }
	it = p.roles.Known(it)
	it, err := p.roles.learn(ctx, it, p.candidates(&it), func(it item.Item) func(item.Item) bool {
		assumed := decide(it)
		return func(other item.Item) bool { return assumed.Action != item.None && !assumed.SameStep(decide(other)) }
	})
	switch {
	case tracker.Fatal(err):
		return it, err
	case err != nil && len(a.todo) > 0 && !p.goesAhead(a.entry):
		return it, heldFor(err)
	}
	return it, nil
}

// needsOwnRead reports whether an act since the step's earlier writes must still stop this one.
func needsOwnRead(w step.Write) bool {
	return w.Op == step.OpClose || w.Op == step.OpDeleteBranch || w.Op == step.OpLock
}

// settleDoubt counts the unanswered write as made if the new read shows it. No later one was sent.
func (a *attempt) settleDoubt(it *item.Item) {
	if a.inDoubt == nil {
		return
	}
	w := a.todo[0]
	// A branch that is merely kept is not there to delete either.
	unproven := w.Op == step.OpDeleteBranch && (a.inDoubt.BranchID == "" || it.BranchKept != tracker.BranchGone)
	if !unproven && step.Made(a.plan.policies.For(it.Repo), w, a.inDoubt, it) {
		a.made, a.todo = append(a.made, w), a.todo[1:]
	}
	a.inDoubt = nil
}

// reconsider decides afresh. The step goes on only if that asks for the writes that are left.
func (a *attempt) reconsider(it *item.Item) error {
	if len(a.todo) == 0 {
		return nil
	}
	policy, now := a.plan.policies.For(it.Repo), a.plan.sweep.Now()
	fresh := a.plan.task.decide(policy, *it, now)
	// A read may lag behind our own writes, so it cannot ask for one of them again.
	wanted := without(fresh.Writes, a.made)
	same := len(without(wanted, a.todo))+len(without(a.todo, wanted)) == 0
	switch {
	case a.todo[0].Op == step.OpDeleteBranch && (!same || !it.Closed):
		a.branchKept, wanted = cmp.Or(it.BranchKept, "the pull request has changed since its closing notice"), nil
	case !same, slices.ContainsFunc(a.made, func(w step.Write) bool { return isHidden(it, w) }):
		return errChanged
	default:
		fresh.Writes = wanted
		if err := guard(policy, it, &fresh, now); err != nil {
			return err
		}
	}
	a.todo = wanted
	return nil
}

// isHidden reports whether the write is a comment that someone has hidden since it was posted.
func isHidden(it *item.Item, w step.Write) bool {
	posted := w.Marker()
	for _, e := range slices.Backward(it.Events) {
		if marker := e.Text.Marker; marker != nil && *marker == posted {
			return e.Hidden
		}
	}
	return false
}

// explainRefusal posts the reply that goes with a refused reopening, if there is one.
func (a *attempt) explainRefusal(ctx context.Context, it item.Item, refused error) error {
	if body := a.todo[0].Body; body != "" {
		made, err := a.host.Write(ctx, it, []step.Write{{Op: step.OpComment, Body: body}})
		a.made = append(a.made, made...)
		if tracker.Fatal(err) || errors.Is(err, tracker.ErrWaited) {
			return err
		}
	}
	return fmt.Errorf("GitHub will not reopen it; its branch may be gone: %w", refused)
}

func without(writes, drop []step.Write) []step.Write {
	dropped := func(w step.Write) bool { return slices.ContainsFunc(drop, w.Same) }
	return slices.DeleteFunc(slices.Clone(writes), dropped)
}
