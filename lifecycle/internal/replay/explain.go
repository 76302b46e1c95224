package replay

import (
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policy"
)

// A Moment is an event, and what the replay made of it.
type Moment struct {
	Event    item.Event
	Role     Role
	Counted  bool // it moved the clock, a wait or the stage
	Why      string
	Commands []string   // each command in it, with what came of it
	Own      bool       // the reaper wrote it
	Robot    bool       // a bot did it
	Stage    item.Stage // once it had happened

	Announces     item.Action // the step that it announces, if it is one of the reaper's notices
	ForInactivity bool        // it is a close for inactivity
}

// Explain returns the replay behind a decision: a moment for the item's opening, and then one for each of its events.
func Explain(p *policy.Policy, it item.Item, now time.Time) []Moment {
	moments := make([]Moment, 0, len(it.Events)+1)
	stage := item.Fresh
	fold(history.Read(p, it, now), func(s *State, a *history.Act, result effect) {
		m := Moment{
			Event: *a.Event, Role: result.role, Why: result.why, Commands: result.commands, Stage: s.Stage(),
			Own: a.Own, Robot: a.Bot, ForInactivity: a.Type == item.WasClosed && s.closure.ForInactivity,
			Counted: result.role == RoleActivity || result.role == RoleStage || result.startsWait || s.Stage() != stage,
		}
		if step := a.Step(); step != item.Reply && step != item.None {
			m.Announces = step
		}
		if s.closure.Closed {
			m.Stage = item.Closed
		}
		stage, moments = s.Stage(), append(moments, m)
		// The replay never sees a commit that is dated in the future.
		for n := len(moments) - 1; n < len(it.Events) && history.IsFutureCommit(&it.Events[n], now); n++ {
			e := it.Events[n]
			moments = append(moments,
				Moment{Event: e, Role: RoleNone, Why: "dated in the future", Robot: p.IsBot(e.Actor), Stage: m.Stage})
		}
	})
	return moments
}
