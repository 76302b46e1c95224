package sweep

import (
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
	inDoubt    bool // some of todo may have been made
}

func (a *attempt) touched() bool { return len(a.made) > 0 || a.inDoubt }

func (a *attempt) run(ctx context.Context) error {
	for rereads, deleting := 0, false; len(a.todo) > 0; {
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
		if errors.Is(err, ErrCannotReopen) {
			err = a.apologise(ctx, item, err)
		}
		if errors.Is(err, ErrUncertain) {
			a.inDoubt, deleting = true, a.todo[0].Op == lifecycle.OpDeleteBranch
		}
		switch {
		case Fatal(err):
			return err
		case deleting && errors.Is(err, ErrBranchGone):
			return nil // the deletion that went unanswered was made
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
		if a.made = append(a.made, made...); Fatal(err) || errors.Is(err, ErrWaited) {
			return err
		}
	}
	return fmt.Errorf("GitHub will not reopen it; its branch may be gone: %w", refused)
}

func isClose(w lifecycle.Write) bool { return w.Op == lifecycle.OpClose }

func without(writes, drop []lifecycle.Write) []lifecycle.Write {
	return slices.DeleteFunc(slices.Clone(writes), func(w lifecycle.Write) bool { return slices.ContainsFunc(drop, w.Same) })
}
