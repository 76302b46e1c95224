package lifecycle

import (
	"slices"
	"time"
)

// commandLife is how long /close and /reopen wait to be carried out. A
// partial history must reach back as far, so that no new command is missed.
const commandLife = 7 * day

// A closure is what a replay knows about closing and reopening.
type closure struct {
	closed bool
	reaped bool // closed for inactivity
	// closeNoticeAt is the index after that of the closing notice, or 0. A close that follows it is for inactivity.
	closeNoticeAt    int
	reopenedByReaper bool
	reopenForProw    *Event // a /reopen that Prow has not acted on

	closeAsked     *Event
	closeCompleted bool

	reopenAsked *Event
	reopenFor   Cause
	reopenTried bool // the reaper has answered once since the close
}

func (r *replay) close(e *Event) verdict {
	byMachine := r.policy.isReaper(e.Actor) || r.policy.isBot(e.Actor)
	notice := r.closeNoticeAt
	r.closure, r.closing = closure{closed: true, reaped: notice > 0 && byMachine && e.Type == WasClosed}, false
	if r.reaped {
		r.closeNoticeAt = notice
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
		r.closeAsked, r.closeCompleted, r.closeNoticeAt = e, c == cmdClose, 0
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
	return now.Add(-commandLife), p.ReopenOnComment != Audience{} || p.Save != Audience{}
}

// awaitProwsReopening remembers a /reopen that is Prow's to carry out.
func (r *replay) awaitProwsReopening(e *Event) {
	if r.policy.Prow && r.closed && (r.reaped || r.policy.wrote(e)) && slices.Contains(e.Text.commands, cmdReopen) {
		r.reopenForProw = e
	}
}

// closedStep finishes the deletion of a branch, which is all that can follow a close.
func (r *replay) closedStep() Decision {
	switch {
	case r.standing(r.reopenForProw):
		return Decision{Cause: CauseUnanswered, Reason: "Prow has not acted on " + asked(string(cmdReopen), r.reopenForProw) +
			"; it obeys only the author or a collaborator"}
	case r.reaped && r.item.BranchID != "" && r.mayDeleteBranch():
		return Decision{Action: Close, Cause: CauseIdle, Reason: "closed for inactivity, but its branch is still there",
			Writes: []Write{{Op: OpDeleteBranch}}, Course: Course{owed: Close}}
	}
	return Decision{Cause: CauseClosed, Reason: "it is closed"}
}

func (r *replay) deletesBranch() bool {
	return r.rule.DeleteBranch && r.item.Kind == PullRequest && !r.policy.Prow
}

// mayDeleteBranch reports whether the closing notice named the branch's head, and nobody has acted since.
func (r *replay) mayDeleteBranch() bool {
	head := r.policy.markerOf(&r.item.Events[r.closeNoticeAt-1]).head
	return r.deletesBranch() && head != "" && head == r.item.shortHead() && r.personSince(r.item.Events[r.closeNoticeAt:]) == nil
}
