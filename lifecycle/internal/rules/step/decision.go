package step

import (
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/replay"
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
