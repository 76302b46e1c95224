package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/lifecycle-reaper/reaper/lifecycle"
)

// mostRereads bounds how often one step starts again after a wait or a write of unknown fate.
const mostRereads = 8

// An attempt writes one step.
type attempt struct {
	plan    *Plan
	tracker Tracker
	entry   *entry

	todo, made []lifecycle.Write
	// inDoubt is the item as it was before writes that got no clear answer; nil when there are none.
	inDoubt         *lifecycle.Item
	branchKept      string // why the step ended without deleting the branch
	branchUnchecked bool   // at the last read
}

func (a *attempt) touched() bool { return len(a.made) > 0 || a.inDoubt != nil }

func (a *attempt) run(ctx context.Context) error {
	for rereads := 0; len(a.todo) > 0; {
		item, err := a.tracker.Reread(ctx, a.entry.step.key, len(a.todo))
		a.branchUnchecked = errors.As(err, new(BranchUnchecked))
		if err != nil && !a.branchUnchecked {
			return err
		}
		a.settleDoubt(&item)
		if err := a.reconsider(&item); err != nil || len(a.todo) == 0 {
			return err
		}
		writes := a.todo
		if i := slices.IndexFunc(writes[1:], needsOwnRead); i >= 0 {
			writes = writes[:1+i]
		}
		made, err := a.tracker.Write(ctx, item, writes)
		a.made, a.todo = append(a.made, made...), without(a.todo, made)
		if errors.Is(err, ErrCannotReopen) {
			err = a.explainRefusal(ctx, item, err)
		}
		if errors.Is(err, ErrUncertain) {
			a.inDoubt = &item
		}
		if err == nil {
			continue
		}
		if Fatal(err) || !errors.Is(err, ErrWaited) && a.inDoubt == nil {
			return err
		}
		rereads++
		if rereads == mostRereads {
			return fmt.Errorf("gave up after %d tries: %w", rereads, err)
		}
	}
	return nil
}

// needsOwnRead reports whether an act since the step's earlier writes must still stop this one.
func needsOwnRead(w lifecycle.Write) bool {
	return w.Op == lifecycle.OpClose || w.Op == lifecycle.OpDeleteBranch || w.Op == lifecycle.OpLock
}

// settleDoubt counts as made those unanswered writes that the new read shows.
func (a *attempt) settleDoubt(item *lifecycle.Item) {
	if a.inDoubt == nil {
		return
	}
	for _, w := range a.todo {
		// A branch that is merely kept is not there to delete either.
		unproven := w.Op == lifecycle.OpDeleteBranch && (a.inDoubt.BranchID == "" || item.BranchKept != BranchGone)
		if !unproven && a.plan.policies.For(item.Repo).Made(w, a.inDoubt, item) {
			a.made = append(a.made, w)
		}
	}
	a.todo, a.inDoubt = without(a.todo, a.made), nil
}

// reconsider decides afresh. The step goes on only if that asks for the writes that are left.
func (a *attempt) reconsider(item *lifecycle.Item) error {
	if len(a.todo) == 0 {
		return nil
	}
	policy, now := a.plan.policies.For(item.Repo), a.plan.sweep.Now()
	fresh := a.plan.task.decide(policy, *item, now)
	// A read may lag behind our own writes, so it cannot ask for one of them again.
	wanted := without(fresh.Writes, a.made)
	same := len(without(wanted, a.todo))+len(without(a.todo, wanted)) == 0
	switch {
	case a.todo[0].Op == lifecycle.OpDeleteBranch && (!same || !item.Closed):
		a.branchKept, wanted = cmp.Or(item.BranchKept, "the pull request has changed since its closing notice"), nil
	case !same:
		return errChanged
	case fresh.Action == lifecycle.Close && fresh.Cause != lifecycle.CauseCommand:
		if err := guard(policy, item, now); err != nil {
			return err
		}
	}
	a.todo = wanted
	return nil
}

// explainRefusal posts the reply that goes with a refused reopening, if there is one.
func (a *attempt) explainRefusal(ctx context.Context, item lifecycle.Item, refused error) error {
	if body := a.todo[0].Body; body != "" {
		made, err := a.tracker.Write(ctx, item, []lifecycle.Write{{Op: lifecycle.OpComment, Body: body}})
		a.made = append(a.made, made...)
		if Fatal(err) || errors.Is(err, ErrWaited) {
			return err
		}
	}
	return fmt.Errorf("GitHub will not reopen it; its branch may be gone: %w", refused)
}

func without(writes, drop []lifecycle.Write) []lifecycle.Write {
	dropped := func(w lifecycle.Write) bool { return slices.ContainsFunc(drop, w.Same) }
	return slices.DeleteFunc(slices.Clone(writes), dropped)
}
