package lifecycle

import (
	"slices"
	"strings"
	"time"
)

// A notice is the comment that announced a stale or rotten stage.
type notice struct {
	stage Stage
	at    time.Time
	marker
}

// markerOf returns what one of the reaper's comments announces. A robot that
// did this job before has no marker, and speaks in commands.
func (p *Policy) markerOf(e *Event) marker {
	switch commands := e.Text.commands; {
	case e.Type != Commented || e.Spam || !p.wrote(e):
	case e.Text.marker != nil:
		return *e.Text.marker
	case !slices.ContainsFunc(p.Reapers, e.Actor.answersTo):
	case slices.ContainsFunc(commands, command.closes):
		return marker{step: stepClose}
	case slices.Contains(commands, cmdRotten):
		return marker{step: stepRotten}
	case slices.Contains(commands, cmdStale):
		return marker{step: stepStale}
	}
	return marker{}
}

// recall takes in one of the reaper's own comments.
func (r *replay) recall(e *Event) verdict {
	switch m := r.policy.markerOf(e); m.step {
	case stepStale, stepRotten:
		n := &notice{Stage(m.step), e.At, m}
		if n.stage == r.stage {
			r.accept(n)
		} else {
			r.early = n
		}
		return startsWait
	case stepClose:
		r.warned, r.closing = true, e.At.Sub(r.waitFrom) >= crossing
		return closingNotice
	case stepRevive:
		r.reviveSaid = true
	case stepReply:
		r.reopenAsked, r.reopenTried = nil, true
	}
	return ownWork
}

func (r *replay) accept(n *notice) {
	r.notice, r.head, r.early, r.closing, r.reviveSaid = n, n.head, nil, false, false
	if n.stage == Stale {
		r.closeBy = n.promise.closingDay(n.at)
	}
}

// stillHolds reports whether a notice whose label comes late can serve as the
// stage's notice. Once its wait has run out it cannot: readers saw no label meanwhile.
func (r *replay) stillHolds(n *notice, stage Stage, at time.Time) bool {
	if n == nil || n.stage != stage {
		return false
	}
	course := Course{rule: r.rule, stage: stage, since: n.at, promise: n.promise}
	next, comes := course.Next(at)
	return !course.outdated() && (!comes || next.At.After(at))
}

// pushedUnseen reports a push that left no trace in time: commits made long
// ago and pushed since the latest notice.
func (r *replay) pushedUnseen() bool {
	return r.stage.marked() && r.head != "" && r.item.Head != "" &&
		!strings.HasPrefix(strings.ToLower(r.item.Head), r.head) && slices.Contains(r.rule.Activity, Pushes)
}
