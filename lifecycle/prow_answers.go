package lifecycle

import "slices"

// Beside Prow, a command counts only through what Prow then does. This file reads those answers.

// actsItself reports whether the reaper carries out commands and changes items, and does not leave that to Prow.
func (p *Policy) actsItself() bool { return !p.Prow }

// setsLabelForReaper reports whether the label is taken to be set by the reaper, or at its request.
func (p *Policy) setsLabelForReaper(e *Event) bool { return p.wrote(e) || p.Prow && p.isBot(e.Actor) }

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
	if r.mark == nil || label.At.Sub(r.mark.At) > secondThoughts || !stage.marked() ||
		!slices.Contains(r.mark.Text.commands, commandToSet(stage)) {
		return nil
	}
	return r.mark
}
