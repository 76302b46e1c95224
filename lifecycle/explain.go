package lifecycle

import "time"

// A Moment is an event, and what the replay made of it.
type Moment struct {
	Event    Event
	Role     Role
	Counted  bool // it moved the clock, a wait or the stage
	Why      string
	Commands []string // each command in it, with what came of it
	Own      bool     // the reaper wrote it
	Robot    bool     // a bot did it
	Stage    Stage    // once it had happened

	Announces     Action // the step that it announces, if it is one of the reaper's notices
	ForInactivity bool   // it is a close for inactivity
}

// Explain returns the replay behind [Policy.Decide]: a moment for the item's
// opening, and then one for each of its events.
func (p *Policy) Explain(item Item, now time.Time) []Moment {
	moments := make([]Moment, 0, len(item.Events)+1)
	stage := Fresh
	selected := item
	selected.dropFutureCommits(now)
	rule := p.selectionOf(p.subjectNow(&selected)).rule
	replayHistory(history{p, rule, &item, now}, func(s *state, e *Event, result effect) {
		m := Moment{
			Event: *e, Role: result.role, Why: result.why, Commands: result.commands, Stage: s.stage,
			Own: p.wrote(e), Robot: p.isBot(e.Actor), ForInactivity: e.Type == WasClosed && s.closure.forInactivity,
			Counted: result.role == RoleActivity || result.role == RoleStage || result.startsWait || s.stage != stage,
		}
		if step := p.markerOf(e).step; step != reply {
			m.Announces = step
		}
		if s.closure.closed {
			m.Stage = Closed
		}
		stage, moments = s.stage, append(moments, m)
	})
	return moments
}
