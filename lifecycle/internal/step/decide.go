// Package step says which step an item is due, and names its writes. It reads the state, and cannot change it.
package step

import (
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/replay"
)

// Decide returns the one step that the item is due at now, and why.
func Decide(p *policy.Policy, it item.Item, now time.Time) Decision {
	h := history.Read(p, it, now)
	if labels, changed := labelsBeforeOwnStep(h); changed {
		s := replay.Run(h.WithLabels(labels))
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
		d = HideOldNotices(s, mendLabels(s, d))
	}
	if !skipped {
		d.Notes = append(d.Notes, noteOnRenamedLabel(s)...)
	}
	d.Notes, d.Unsettled = s.Notes(d.Notes...), !hasReadEnough(s, &d, skipped)
	return Complete(s, d)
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
	case s.Item.Locked:
		return NoStep(CauseLocked, "locked, so nobody could answer a notice"), true
	case item.IsFull(s.Item) && !s.Item.Closed: // a lock needs no comment
		return NoStep(CauseFull, "it has 2,500 comments, and GitHub takes no more"), true
	}
	return d, false
}
