package replay

import (
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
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
	fold(history.Read(p, it, now), func(s *State, a *history.Act, result *effect) {
		m := Moment{
			Event: *a.Event, Role: result.role, Why: result.why, Commands: s.commands, Stage: s.Stage(),
			Own: a.Own, Robot: a.Bot, ForInactivity: a.Type == item.WasClosed && s.closure.ForInactivity,
			Counted: result.role == RoleActivity || result.role == RoleStage || result == startsWait ||
				s.Stage() != stage,
		}
		if step := a.Step(); step != item.Reply && step != item.None {
			m.Announces = step
		}
		if s.closure.Closed {
			m.Stage = item.Closed
		}
		stage, moments = s.Stage(), append(moments, m)
		// The replay never sees a commit that is dated in the future.
		for n := len(moments) - 1; n < len(it.Events) && it.Events[n].IsFutureCommit(now); n++ {
			e := it.Events[n]
			moments = append(moments,
				Moment{Event: e, Role: RoleNone, Why: "dated in the future", Robot: p.IsBot(e.Actor), Stage: m.Stage})
		}
	})
	return moments
}

// A Role is the part that an event played in a replay.
type Role string

// The roles.
const (
	RoleActivity Role = "activity" // it restarted the idle clock
	RoleStage    Role = "stage"    // it set the stage or restarted a wait, without being activity
	RoleReaper   Role = "reaper"   // the reaper's own comment, or a label of its own
	RoleRobot    Role = "robot"    // it would have counted from a person
	RoleNone     Role = "none"
)

// An effect is what a replay made of one event.
type effect struct {
	role Role
	why  string
}

var (
	countsAsActivity    = &effect{RoleActivity, "activity; restarts the idle clock"}
	restartsWait        = &effect{RoleActivity, "activity that does not revive; restarts the wait"}
	revivesItem         = &effect{RoleActivity, "activity; revives it"}
	restartsClock       = &effect{RoleStage, "starts the idle clock"}
	changesRule         = &effect{RoleStage, "changes its rule or ends an exemption; restarts the clock"}
	setsStage           = &effect{RoleStage, "sets the stage"}
	unlockRestartsWait  = &effect{RoleStage, "restarts the wait, since nobody could answer"}
	closedForInactivity = &effect{RoleStage, "closed for inactivity"}
	lateClose           = &effect{RoleStage, "closed for inactivity, by a run that another had overtaken"}
	startsWait          = &effect{RoleReaper, "a notice; the wait starts here"}
	closingNotice       = &effect{RoleReaper, "the closing notice"}
	ownWork             = &effect{RoleReaper, "the reaper's own work"}
	crossedReply        = &effect{RoleReaper, "crossed with a reply, which wins"}
	byRobot             = &effect{RoleRobot, "a robot is not a sign of life"}
	neverCounts         = &effect{RoleNone, "never activity"}
	kindNotCounted      = &effect{RoleNone, "the policy does not count this kind"}
	personNotCounted    = &effect{RoleNone, "activity-by leaves this person out"}
	hiddenAsSpam        = &effect{RoleNone, "hidden as spam or abuse"}
	freezingIsOff       = &effect{RoleNone, "the policy turns freezing off"}
	staysFrozen         = &effect{RoleNone, "it is frozen"}
	otherStagesLabel    = &effect{RoleNone, "not the label of its stage"}
)
