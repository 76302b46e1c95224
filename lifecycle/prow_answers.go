package lifecycle

import "slices"

// Beside Prow, a command counts only through what Prow then does. This file reads those answers.

// setsLabelForReaper reports whether the label is taken to be set by the reaper, or at its request.
func (p *Policy) setsLabelForReaper(e *Event) bool { return p.wrote(e) || p.Prow && p.isBot(e.Actor) }

// changesMadeBy returns the labels and unassigning of a reminder. Beside Prow it has none, and only comments.
func (p *Policy) changesMadeBy(r *Reminder) Reminder {
	if p.Prow {
		return Reminder{}
	}
	return *r
}

// prowRequests are the latest commands that are left to Prow.
type prowRequests struct {
	mark   *Event // a person's /lifecycle stale or rotten
	reopen *Event // forgotten when the item is closed or reopened

	freezeLost  bool // Prow took the frozen label off for a notice that crossed with the freeze
	freezeAsked bool // the reaper has asked for it back
}

func (r *prowRequests) observe(p *Policy, e *Event, closedForInactivity bool) {
	if !p.Prow {
		return
	}
	if slices.ContainsFunc(e.Text.commands, command.marks) && p.isPerson(e) {
		r.mark = e
	}
	if slices.Contains(e.Text.commands, cmdReopen) && (closedForInactivity || p.wrote(e)) {
		r.reopen = e
	}
	if slices.Contains(e.Text.commands, cmdFreeze) && p.wrote(e) {
		r.freezeAsked = true
	}
}

func (r *prowRequests) setFreezeLost(lost bool) { r.freezeLost, r.freezeAsked = lost, false }

func (r *prowRequests) forgetReopen() { r.reopen = nil }

// askedFor returns the person's command that a robot's label answers, or nil.
func (r *prowRequests) askedFor(stage Stage, label *Event) *Event {
	if r.mark == nil || label.At.Sub(r.mark.At) > tidyUpTime || !stage.marked() ||
		!slices.Contains(r.mark.Text.commands, commandToSet(stage)) {
		return nil
	}
	return r.mark
}

// commandsToObey also returns the commands that are refused. Beside Prow it leaves them all to Prow.
func (r *replay) commandsToObey(e *Event) ([]command, []refusal) {
	if !r.policy.Prow {
		return allowedCommands(&r.state, e)
	}
	r.prow.observe(r.policy, e, r.closure.forInactivity)
	if slices.ContainsFunc(e.Text.commands, command.closes) {
		r.closure.forgetNotice()
	}
	return nil, nil
}

// applyCommandsThatProwMissed carries out a rescue that came just before the change which it would take back.
// Prow found nothing to do for it then.
func (r *replay) applyCommandsThatProwMissed(e *Event) {
	asks := func(c command) bool { return r.policy.Prow && !e.Spam && slices.Contains(e.Text.commands, c) }
	obeyed := Audience{Author: true, Maintainers: true}
	if r.closure.closed && asks(cmdReopen) && r.policy.admits(obeyed, e.Actor, r.item) {
		r.requests.add(cmdReopen, e, true)
	}
	if !r.closure.closed && r.stage.marked() && asks(commandToRemove(r.stage)) {
		r.refresh(e, CauseCommand)
	}
}

// makesWayForNotice reports whether Prow takes the label off only to obey the command in a notice just posted.
func (r *replay) makesWayForNotice(removal *Event) bool {
	n, rest := r.lastNotice, r.item.Events[r.at+1:]
	if !r.policy.Prow || r.policy.isPerson(removal) || n == nil || len(rest) == 0 {
		return false
	}
	next, stage := &rest[0], Stage(n.step)
	return next.Type == Labeled && r.rule.stageOf(next.Name) == stage && next.Actor.is(removal.Actor) &&
		next.At.Sub(n.at) < crossingTime && r.prow.askedFor(stage, next) == nil
}

// isLabelSwap spots Prow's way of taking the old label off just before it puts on the one that was announced.
func (r *replay) isLabelSwap(removal *Event) bool {
	for _, e := range r.item.Events[r.at+1:] {
		if r.noticeAwaitingLabel == nil || !r.stage.marked() || e.At.Sub(removal.At) >= crossingTime {
			break
		}
		if e.Type == Labeled && r.awaitsLabel(r.rule.stageOf(e.Name)) {
			return true
		}
	}
	return false
}
