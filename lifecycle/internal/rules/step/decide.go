// Package step says which step an item is due, and names its writes. It reads the state, and cannot change it.
package step

import (
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/replay"
)

// Decide returns the one step that the item is due at now, and why.
func Decide(p *policy.Policy, it item.Item, now time.Time) Decision {
	h := history.Read(p, it, now)
	defer h.Release()
	if before := beforeOwnStep(h); before != nil {
		s := replay.Run(h.As(before))
		if d := decide(s); finishesStep(s, &d) || d.Unsettled {
			return d
		}
	}
	return decide(replay.Run(h))
}

// decide asks for a step, unless the item is never written to.
func decide(s *replay.State) Decision {
	d, skipped := whyNeverWritten(s)
	switch {
	case skipped && s.Item.Closed:
		d.Reason = whyClosed(s) + "; " + d.Reason
	case skipped:
	case s.Policy.Prow:
		d = askProw(s, nextStep(s))
	default:
		d = nextStep(s)
		d.Writes = MissingWrites(s, d.Writes)
		if d = mendLabels(s, d); s.Item.Locked {
			d = unlockFirst(s, d)
		}
		d = HideOldNotices(s, d)
	}
	if !skipped {
		d.Notes = append(d.Notes, noteOnRenamedLabel(s)...)
		d.Notes = append(d.Notes, noteOnHiddenLinks(s, &d)...)
	}
	d.Notes, d.Unsettled = s.Notes(d.Notes...), !hasReadEnough(s, &d, skipped)
	d = Complete(s, d)
	d.AskedAt, d.Estimate = askedAt(s, &d), estimate(s, &d)
	return d
}

// noteOnHiddenLinks spares a closed item with no step, which the note would bring into every report.
func noteOnHiddenLinks(s *replay.State, d *Decision) []string {
	if s.Item.HiddenLinks == 0 || s.Item.Closed && len(d.Writes) == 0 {
		return nil
	}
	return []string{"GitHub does not show a link or cross-reference in its timeline, so that does not count"}
}

// Complete fills in what every decision says of its item.
func Complete(s *replay.State, d Decision) Decision {
	if len(d.Writes) == 0 {
		d.Action = item.None
	}
	idle := s.Clock().Start.At
	d.Rule, d.Stage, d.LastActivity, d.Course.idle = s.Rule.Name, shownStage(s), idle, idle
	return d
}

// shownStage returns the stage that the item's labels show.
func shownStage(s *replay.State) item.Stage {
	if s.Item.Closed {
		return item.Closed
	}
	for _, stage := range item.LabelledStages {
		if s.HasLabelOf(stage) && (stage != item.Frozen || s.Rule.Freeze) {
			return stage
		}
	}
	return item.Fresh
}

func whyNeverWritten(s *replay.State) (d Decision, never bool) {
	switch {
	case s.Ignored != nil:
		return NoStep(CauseIgnored, "the policy ignores "+s.Ignored.String()), true
	case s.Item.Archived:
		return NoStep(CauseArchived, "its repository is archived"), true
	case s.Item.Locked && !mustUnlock(s):
		return NoStep(CauseLocked, "locked, so nobody could answer a notice"), true
	case s.Item.IsFull() && !s.Item.Closed: // a lock needs no comment
		return NoStep(CauseFull, "it has 2,500 comments, and GitHub takes no more"), true
	}
	return d, false
}

// A Cause is a fixed word for why a decision came out as it did.
type Cause string

// The causes.
const (
	CauseIdle       Cause = "idle"       // a wait is running, or has run out
	CauseActivity   Cause = "activity"   // someone acted
	CauseCommand    Cause = "command"    // someone asked for it
	CauseLabel      Cause = "label"      // a label lacks its notice, or is out of line
	CausePolicy     Cause = "policy"     // the policy changed, or never takes the next step
	CauseFrozen     Cause = "frozen"     // it never moves
	CauseExempt     Cause = "exempt"     // an exempt selector fits
	CauseIgnored    Cause = "ignored"    // an ignore selector fits
	CauseLocked     Cause = "locked"     // nobody can comment
	CauseArchived   Cause = "archived"   // its repository is read-only
	CauseFull       Cause = "full"       // it takes no more comments
	CauseClosed     Cause = "closed"     // it is closed, and stays so
	CauseProtest    Cause = "protest"    // its author has protested against the close, so it is not locked
	CauseUnanswered Cause = "unanswered" // Prow has not acted on the reaper's command
	CauseNotUndone  Cause = "not-undone" // a step cannot be attributed, or cannot be taken back
	CauseUndo       Cause = "undo"       // a run is being taken back
)

// A Decision is the one step that an item is due, and why.
type Decision struct {
	Rule         string
	Stage        item.Stage // as the item's labels show it, before the step
	LastActivity time.Time  // when the idle clock last started

	Action item.Action
	Cause  Cause
	Reason string
	Notes  []string // refused commands and the like
	Writes []Write  // in order, and only those still missing

	AskedAt time.Time // when a person asked for this mark or close; zero if nobody did
	Course  Course    // what comes if nobody acts, Action included

	// Unsettled means that the item's history is partial and that the rest
	// could change the answer. Read all of it and decide again.
	Unsettled bool
	Estimate  Estimate
}

// dueNow starts the decision for a step that is due at once.
func dueNow(action item.Action, course Course, cause Cause, reason string) Decision {
	return Decision{Action: action, Cause: cause, Reason: reason, Course: course.withDue(action)}
}

// NoStep is the decision for an item to which nothing will happen by itself.
func NoStep(cause Cause, reason string) Decision { return waiting(Course{}, cause, reason) }

// waiting is the decision for an item whose next step, if it has one, is not due yet.
func waiting(course Course, cause Cause, reason string) Decision {
	return Decision{Action: item.None, Cause: cause, Reason: reason, Course: course}
}

// askedAt returns when a person asked for a mark or a close, by command or by label. It is zero if nobody did.
func askedAt(s *replay.State, d *Decision) time.Time {
	if d.Action == item.None || d.Action.IsRescue() || d.Cause != CauseCommand && d.Cause != CauseLabel {
		return time.Time{}
	}
	asked := s.Cycle().SetByPerson
	if d.Action == item.Close {
		asked = s.Requests().Close
	}
	if asked == nil || d.Cause == CauseLabel && s.Cycle().Notice != nil {
		return time.Time{} // a robot set the label, or the step only tidies up
	}
	return asked.At
}
