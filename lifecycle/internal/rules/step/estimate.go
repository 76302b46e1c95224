package step

import (
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/replay"
)

// An Estimate says how far an unsettled decision can be trusted.
type Estimate int

// The estimates. With all but Unknown, the rest of the history is not expected to make the step more urgent.
const (
	Unknown  Estimate = iota
	Doubtful          // activity may be out of sight, so the step may not be due
	Likely            // the wait began within the part that was read
)

// estimate judges an unsettled decision, so that a step which no run can take yet need not cost a whole read.
func estimate(s *replay.State, d *Decision) Estimate {
	it, now := s.Item, s.Now
	if !d.Unsettled || !looksUnasked(it, now, d) {
		return Unknown
	}
	start, change := s.Clock().Start, s.LastChange()
	switch {
	case d.Stage != item.Fresh && !it.Horizon.IsZero() && (d.Cause != CauseIdle || s.Cycle().Notice == nil):
		return Unknown // its notice may be out of sight
	case !needsEarlierEvents(s, d) && knowsWhoWaits(s) && !needsReviewThreads(s, d):
		return Likely
	case d.Stage != item.Fresh, d.Cause != CauseIdle, start.OwnAccount,
		now.Sub(it.UpdatedAt) < policy.CommandLife && needsReviewThreads(s, d):
		return Unknown // someone may be waiting for an answer
	case !knowsWhoWaits(s) && (d.Action != item.MarkStale || change != nil && !change.At.Before(start.At)):
		return Unknown // under another rule, it may be more urgent
	}
	return Doubtful
}

// looksUnasked reports whether an open item has a step that answers nobody, with its last 7 days in sight.
func looksUnasked(it *item.Item, now time.Time, d *Decision) bool {
	return d.Action != item.None && !d.Action.IsRescue() && d.Cause != CauseCommand && !it.Closed &&
		now.Sub(it.Horizon) >= policy.CommandLife
}
