package replay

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
	role       Role
	why        string
	startsWait bool
	commands   []string
}

var (
	countsAsActivity    = effect{role: RoleActivity, why: "activity; restarts the idle clock"}
	restartsWait        = effect{role: RoleActivity, why: "activity that does not revive; restarts the wait"}
	revivesItem         = effect{role: RoleActivity, why: "activity; revives it"}
	restartsClock       = effect{role: RoleStage, why: "starts the idle clock"}
	changesRule         = effect{role: RoleStage, why: "changes its rule or ends an exemption; restarts the clock"}
	setsStage           = effect{role: RoleStage, why: "sets the stage"}
	unlockRestartsWait  = effect{role: RoleStage, why: "restarts the wait, since nobody could answer"}
	closedForInactivity = effect{role: RoleStage, why: "closed for inactivity"}
	startsWait          = effect{role: RoleReaper, why: "a notice; the wait starts here", startsWait: true}
	closingNotice       = effect{role: RoleReaper, why: "the closing notice"}
	ownWork             = effect{role: RoleReaper, why: "the reaper's own work"}
	crossedReply        = effect{role: RoleReaper, why: "crossed with a reply, which wins"}
	byRobot             = effect{role: RoleRobot, why: "a robot is not a sign of life"}
	neverCounts         = effect{role: RoleNone, why: "never activity"}
	kindNotCounted      = effect{role: RoleNone, why: "the policy does not count this kind"}
	hiddenAsSpam        = effect{role: RoleNone, why: "hidden as spam or abuse"}
	freezingIsOff       = effect{role: RoleNone, why: "the policy turns freezing off"}
	staysFrozen         = effect{role: RoleNone, why: "it is frozen"}
	otherStagesLabel    = effect{role: RoleNone, why: "not the label of its stage"}
)
