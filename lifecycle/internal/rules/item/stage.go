package item

// A Stage is where an item stands in its lifecycle.
type Stage string

// The stages.
const (
	Fresh  Stage = "fresh"
	Stale  Stage = "stale"
	Rotten Stage = "rotten"
	Frozen Stage = "frozen"
	Closed Stage = "closed"
)

// NoStage is what an ordinary label stands for.
const NoStage Stage = ""

// LabelledStages is in order of precedence, for an item that carries several labels.
var LabelledStages = []Stage{Frozen, Rotten, Stale}

// An Action is one step of the lifecycle.
type Action string

// The actions.
const (
	None       Action = "none"
	MarkStale  Action = "stale"
	MarkRotten Action = "rotten"
	Close      Action = "close"
	Revive     Action = "revive"
	Freeze     Action = "freeze"
	Reopen     Action = "reopen"
	Remind     Action = "remind"
	Lock       Action = "lock"
	Restore    Action = "restore" // only in an undo: it takes back a reminder, a lock or a thaw
)

// Reply is the marker's word for an answer to a command, which is no step of its own.
const Reply Action = "reply"

// IsMark reports whether this is the stale or the rotten stage.
func (s Stage) IsMark() bool { return s == Stale || s == Rotten }

// IsMark reports whether this is the step into the stale or the rotten stage, whose name it shares.
func (a Action) IsMark() bool { return Stage(a).IsMark() }

// LeadsToClose reports whether the action is a mark or the close itself.
func (a Action) LeadsToClose() bool { return a.IsMark() || a == Close }

// IsRescue reports whether the action saves an item, or takes a step back.
func (a Action) IsRescue() bool { return a == Revive || a == Freeze || a == Reopen || a == Restore }
