package replay

import (
	"slices"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// Beside Prow, a command counts only through what Prow then does. This file reads those answers.

// ProwRequests are the latest commands that are left to Prow.
type ProwRequests struct {
	mark   *history.Act // a person's /lifecycle stale or rotten
	Reopen *history.Act // forgotten when the item is closed or reopened

	FreezeLost  bool // Prow took the frozen label off for a notice that crossed with the freeze
	FreezeAsked bool // the reaper has asked for it back
}

func (r *ProwRequests) observe(a *history.Act, closedForInactivity bool) {
	if slices.ContainsFunc(a.Text.Commands, item.Command.Marks) && a.ByPerson() {
		r.mark = a
	}
	if a.Gives(item.CmdReopen) && (closedForInactivity || a.Own) {
		r.Reopen = a
	}
	if a.Gives(item.CmdFreeze) && a.Own {
		r.FreezeAsked = true
	}
}

// askedFor returns the person's command that a robot's label answers, or nil.
func (r *ProwRequests) askedFor(label *history.Act) *history.Act {
	if r.mark == nil || label.At.Sub(r.mark.At) > history.TidyUpTime || !label.Stage.IsMark() ||
		!r.mark.Gives(label.Stage.CommandToSet()) {
		return nil
	}
	return r.mark
}

// leaveToProw reports whether Prow is in charge of the act's commands, and then notes what it was asked.
func (s *State) leaveToProw(a *history.Act) bool {
	if s.Policy.Prow {
		s.prow.observe(a, s.closure.ForInactivity)
	}
	return s.Policy.Prow
}

// awaitsProw reports whether a notice without its label is only waiting for Prow, and so has not broken off.
func (s *State) awaitsProw() bool { return s.Policy.Prow }

// commandsToObey returns the act's commands that the reaper obeys, and those that it refuses.
func (s *State) commandsToObey(a *history.Act) ([]item.Command, []refusal) {
	if !s.leaveToProw(a) {
		return allowedCommands(s, a)
	}
	if slices.ContainsFunc(a.Text.Commands, item.Command.Closes) {
		s.closure.forgetNotice()
	}
	return nil, nil
}

// applyCommandsThatProwMissed carries out a rescue that came just before the change which it would take back.
// Prow found nothing to do for it then. A freeze is lost in another way; see losesFreeze.
func (s *State) applyCommandsThatProwMissed(a *history.Act) {
	if !s.Policy.Prow || a.Spam || a.Bot {
		return
	}
	obeyed := policy.Audience{Author: true, Maintainers: true}
	if s.closure.Closed && a.Gives(item.CmdReopen) && s.Policy.Admits(obeyed, a.Actor, s.Item) {
		s.requests.add(item.CmdReopen, a, true)
	}
	// It may answer the stale notice, and have crossed the rotten one.
	if !s.closure.Closed && s.cycle.isMarked() &&
		(a.Gives(item.CmdRemoveStale) || a.Gives(s.cycle.Stage.CommandToRemove())) {
		s.revive(a, true)
	}
}

// obeysNotice reports whether a robot puts the label on for the command in a notice just posted.
func obeysNotice(s *State, label *history.Act) bool {
	n := s.cycle.LastNotice
	return label.Type == item.Labeled && n != nil && n.Step() == item.Action(label.Stage) &&
		history.JustBefore(n.At, label.At) && s.prow.askedFor(label) == nil
}

// losesFreeze reports whether Prow takes the frozen label off only to obey a notice, and remembers that.
func (s *State) losesFreeze(removal *history.Act) bool {
	if removal.Stage != item.Frozen || s.cycle.Stage != item.Frozen {
		return false
	}
	rest := s.After(removal)
	s.prow.FreezeAsked = false
	s.prow.FreezeLost = s.Policy.Prow && !removal.ByPerson() && len(rest) > 0 &&
		rest[0].Actor.Is(removal.Actor) && obeysNotice(s, rest[0])
	return s.prow.FreezeLost
}

// isLabelSwap spots Prow's way of taking the old label off just before it puts on the one that was announced.
func isLabelSwap(s *State, removal *history.Act) bool {
	for _, a := range s.After(removal) {
		if s.cycle.noticeAwaitingLabel == nil || removal.ByPerson() || !removal.Stage.IsMark() ||
			!history.JustBefore(removal.At, a.At) {
			break
		}
		if a.Type == item.Labeled && s.cycle.AwaitsLabel(a.Stage) {
			return true
		}
	}
	return false
}
