package sweep

import (
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/step"
)

// decideAnswer decides as a full sweep does, but drops a step that nobody asked for or caused.
func decideAnswer(p *policy.Policy, it item.Item, now time.Time) step.Decision {
	d := step.Decide(p, it, now)
	caused := d.Cause == step.CauseCommand || d.Cause == step.CauseLabel
	// Another workflow may share the reaper's account, so its label looks like the reaper's own.
	labelLacksNotice := string(d.Action) == string(d.Stage) && d.Cause == step.CauseIdle
	if d.Action != item.None && !isRescue(d.Action) && !caused && !labelLacksNotice {
		d.Action, d.Writes, d.Reason = item.None, nil, d.Reason+"; its step waits for a full sweep"
	}
	return d
}
