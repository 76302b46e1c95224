package lifecycle

import "time"

// commandLife is how long /close and /reopen wait to be carried out. A
// partial history must reach back as far, so that no new command is missed.
const commandLife = 7 * day

// A closure is what a replay knows about closing and reopening.
type closure struct {
	closed bool
	reaped bool // closed for inactivity

	closeAsked     *Event
	closeCompleted bool

	reopenAsked *Event
	reopenFor   Cause
	reopenTried bool // the reaper has answered once since the close
}

func (r *replay) close(e *Event) verdict {
	byMachine := r.policy.isReaper(e.Actor) || r.policy.isBot(e.Actor)
	r.closure = closure{closed: true, reaped: r.warned && byMachine && e.Type == WasClosed}
	r.warned, r.closing = false, false
	if r.reaped {
		return closedForInactivity
	}
	return neverCounts
}

// ask records /close or /reopen. Each takes back the other.
func (r *replay) ask(c command, e *Event) string {
	r.closeAsked, r.reopenAsked = nil, nil
	switch {
	case c.closes() && r.closed:
		return "no effect, it is closed"
	case c.closes():
		r.closeAsked, r.closeCompleted, r.warned = e, c == cmdClose, false
		return "asks to close it; lapses after 7 days, or when someone else acts"
	case !r.closed:
		return "no effect, it is open"
	}
	r.reopenAsked, r.reopenFor = e, CauseCommand
	return "asks to reopen it; lapses after 7 days"
}

// contestClose lets a /close lapse when someone else acts after it.
func (r *replay) contestClose(e *Event) {
	if r.closeAsked != nil && !e.Actor.is(r.closeAsked.Actor) {
		r.closeAsked = nil
	}
}

// hearWhileClosed lets an ordinary comment work as /reopen. After one refusal
// only the command does, so that a conversation is not answered line by line.
func (r *replay) hearWhileClosed(e *Event) {
	if r.reaped && !r.reopenTried && e.Type == Commented &&
		!r.policy.isBot(e.Actor) && r.policy.admits(r.policy.ReopenOnComment, e.Actor, r.item) {
		r.reopenAsked, r.reopenFor = e, CauseActivity
	}
}

func (r *replay) standing(asked *Event) bool {
	return asked != nil && r.now.Sub(asked.At) < commandLife
}

// ReopensSince returns how far back a comment can still reopen an item, and
// whether any can under this policy.
func (p *Policy) ReopensSince(now time.Time) (time.Time, bool) {
	return now.Add(-commandLife), p.ReopenOnComment != Audience{} || !p.Prow && p.Save != Audience{}
}
