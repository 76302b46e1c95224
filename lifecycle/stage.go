package lifecycle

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

// labelledStages is in order of precedence, for an item that carries several labels.
var labelledStages = []Stage{Frozen, Rotten, Stale}

func (s Stage) marked() bool { return s == Stale || s == Rotten }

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

// reply is the marker's word for an answer to a command, which is no step of its own.
const reply Action = "reply"

// marks reports whether the action leads into the stale or the rotten stage, whose name it shares.
func (a Action) marks() bool { return Stage(a).marked() }

// leadsToClose reports whether the action is a mark or the close itself.
func (a Action) leadsToClose() bool { return a.marks() || a == Close }
