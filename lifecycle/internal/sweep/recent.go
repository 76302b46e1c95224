package sweep

import (
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle"
)

// decideAnswer decides as a full sweep does, but drops a step that nobody asked for or caused.
func decideAnswer(policy *lifecycle.Policy, item lifecycle.Item, now time.Time) lifecycle.Decision {
	d := policy.Decide(item, now)
	caused := d.Cause == lifecycle.CauseCommand || d.Cause == lifecycle.CauseLabel
	// Another workflow may share the reaper's account, so its label looks like the reaper's own.
	labelLacksNotice := string(d.Action) == string(d.Stage) && d.Cause == lifecycle.CauseIdle
	if d.Action != lifecycle.None && !isRescue(d.Action) && !caused && !labelLacksNotice {
		d.Action, d.Writes, d.Reason = lifecycle.None, nil, d.Reason+"; its step waits for a full sweep"
	}
	return d
}
