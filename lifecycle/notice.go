package lifecycle

import (
	"fmt"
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
		r.lastNotice, r.closeNoticeAt = n, 0
		r.closeBy = later(r.closeBy, n.promise.closingDay(n.at))
		if n.stage == r.stage {
			r.accept(n)
		} else {
			r.early = n
		}
		return startsWait
	case stepClose:
		r.closeNoticeAt, r.closing = r.at+1, e.At.Sub(r.waitFrom) >= crossing
		return closingNotice
	case stepRevive:
		r.reviveSaid = true
	case stepReply:
		r.reopenAsked, r.reopenTried = nil, true
	}
	r.awaitProwsReopening(e)
	return ownWork
}

func (r *replay) accept(n *notice) {
	r.notice, r.head, r.early, r.closing, r.reviveSaid = n, n.head, nil, false, false
	r.closeBy = later(r.closeBy, n.promise.closingDay(n.at))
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

// renamedLabel says so if the latest notice still stands, and came with a label that the policy no longer uses.
func (r *replay) renamedLabel() string {
	n, events := r.lastNotice, r.item.Events
	if n == nil || r.item.Closed || r.item.HasLabel(r.rule.label(n.stage)) {
		return ""
	}
	// The stage's label is the first that the reaper put on with the notice.
	for i := range events {
		e := &events[i]
		if e.Type != Labeled || e.At.After(n.at) || n.at.Sub(e.At) >= crossing || !r.policy.wrote(e) {
			continue
		}
		if !r.item.HasLabel(e.Name) {
			break
		}
		return fmt.Sprintf("its %s notice of %s came with the label %q, but the policy's %[1]s label is now %[4]q",
			n.stage, date(n.at), e.Name, r.rule.label(n.stage))
	}
	return ""
}
