package step

import (
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/replay"
)

// An Estimate says how far an unsettled decision can be trusted.
type Estimate int

// The estimates. With all but Unknown, the rest of the history is not expected to make the step more urgent.
const (
	Unknown  Estimate = iota
	Doubtful          // activity may be out of sight, so the step may not be due
	Likely            // the wait began within the part that was read
)

// EstimateOf judges an unsettled decision, so that a step which no run can take yet need not cost a whole read.
func EstimateOf(p *policy.Policy, it item.Item, now time.Time, d *Decision) Estimate {
	if !looksUnasked(&it, now, d) {
		return Unknown
	}
	h := history.Read(p, it, now)
	defer h.Release()
	s := replay.Run(h)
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
	return d.Action != item.None && !item.IsRescue(d.Action) && d.Cause != CauseCommand && !it.Closed &&
		now.Sub(it.Horizon) >= policy.CommandLife
}

// AskedAt returns when a person asked for a mark or a close, by command or by label. It is zero if nobody did.
func AskedAt(p *policy.Policy, it item.Item, now time.Time, d *Decision) time.Time {
	if d.Action == item.None || item.IsRescue(d.Action) || d.Cause != CauseCommand && d.Cause != CauseLabel {
		return time.Time{}
	}
	h := history.Read(p, it, now)
	defer h.Release()
	s := replay.Run(h)
	asked := s.Cycle().SetByPerson
	if d.Action == item.Close {
		asked = s.Requests().Close
	}
	if asked == nil || d.Cause == CauseLabel && s.Cycle().Notice != nil {
		return time.Time{} // a robot set the label, or the step only tidies up
	}
	return asked.At
}

// WithoutReminders returns the course of an item that is due a reminder, if no reminder is ever given.
func WithoutReminders(c Course) Course {
	c.reminding, c.reminder, c.isDue, c.keepsWait = nil, nil, false, false
	return c
}
