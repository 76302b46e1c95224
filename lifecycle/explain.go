package lifecycle

import "time"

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

type verdict struct {
	role       Role
	why        string
	startsWait bool
	commands   []string
}

var (
	countsAsActivity    = verdict{role: RoleActivity, why: "activity; restarts the idle clock"}
	restartsWait        = verdict{role: RoleActivity, why: "activity that does not revive; restarts the wait"}
	revivesItem         = verdict{role: RoleActivity, why: "activity; revives it"}
	restartsClock       = verdict{role: RoleStage, why: "starts the idle clock"}
	changesRule         = verdict{role: RoleStage, why: "changes its rule or ends an exemption; restarts the clock"}
	setsStage           = verdict{role: RoleStage, why: "sets the stage"}
	unlockRestartsWait  = verdict{role: RoleStage, why: "restarts the wait, since nobody could answer"}
	closedForInactivity = verdict{role: RoleStage, why: "closed for inactivity"}
	startsWait          = verdict{role: RoleReaper, why: "a notice; the wait starts here", startsWait: true}
	closingNotice       = verdict{role: RoleReaper, why: "the closing notice"}
	ownWork             = verdict{role: RoleReaper, why: "the reaper's own work"}
	crossedReply        = verdict{role: RoleReaper, why: "crossed with a reply, which wins"}
	byRobot             = verdict{role: RoleRobot, why: "a robot is not a sign of life"}
	neverCounts         = verdict{role: RoleNone, why: "never activity"}
	kindNotCounted      = verdict{role: RoleNone, why: "the policy does not count this kind"}
	hiddenAsSpam        = verdict{role: RoleNone, why: "hidden as spam or abuse"}
	datedInFuture       = verdict{role: RoleNone, why: "dated in the future"}
	freezingIsOff       = verdict{role: RoleNone, why: "the policy turns freezing off"}
	staysFrozen         = verdict{role: RoleNone, why: "it is frozen"}
	otherStagesLabel    = verdict{role: RoleNone, why: "not the label of its stage"}
)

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
	p.replay(&item, p.selectionOf(p.subjectNow(&selected)).rule, now, func(r *replay, e *Event, v verdict) {
		m := Moment{Event: *e, Role: v.role, Why: v.why, Commands: v.commands, Own: p.wrote(e), Robot: p.isBot(e.Actor), Stage: r.stage}
		m.Counted = v.role == RoleActivity || v.role == RoleStage || v.startsWait || r.stage != stage
		m.ForInactivity = e.Type == WasClosed && r.reaped
		if step := p.markerOf(e).step; step != stepReply {
			m.Announces = Action(step)
		}
		stage = r.stage
		if r.closed {
			m.Stage = Closed
		}
		moments = append(moments, m)
	})
	return moments
}
