package lifecycle

import (
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/replay"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/undo"
)

// What the rules answer.
type (
	Decision = step.Decision // the one step that an item is due, and why
	Action   = item.Action   // one step of the lifecycle
	Cause    = step.Cause    // a fixed word for why a decision came out as it did
	Write    = step.Write    // one change to an item
	Op       = step.Op       // a kind of write
	Course   = step.Course   // the future of an item on which nobody acts
	Due      = step.Due      // a step, and the time at which it falls due
	Moment   = replay.Moment // an event, and what the replay made of it
	Role     = replay.Role   // the part that an event played in a replay
	Taken    = undo.Taken    // which earlier steps an undo is to take back
)

// The actions.
const (
	None       = item.None
	MarkStale  = item.MarkStale
	MarkRotten = item.MarkRotten
	Close      = item.Close
	Revive     = item.Revive
	Freeze     = item.Freeze
	Reopen     = item.Reopen
	Remind     = item.Remind
	Lock       = item.Lock
	Restore    = item.Restore
)

// The causes.
const (
	CauseIdle       = step.CauseIdle
	CauseActivity   = step.CauseActivity
	CauseCommand    = step.CauseCommand
	CauseLabel      = step.CauseLabel
	CausePolicy     = step.CausePolicy
	CauseFrozen     = step.CauseFrozen
	CauseExempt     = step.CauseExempt
	CauseIgnored    = step.CauseIgnored
	CauseLocked     = step.CauseLocked
	CauseArchived   = step.CauseArchived
	CauseFull       = step.CauseFull
	CauseClosed     = step.CauseClosed
	CauseUnanswered = step.CauseUnanswered
	CauseNotUndone  = step.CauseNotUndone
	CauseUndo       = step.CauseUndo
)

// The kinds of write.
const (
	OpAddLabels    = step.OpAddLabels
	OpRemoveLabels = step.OpRemoveLabels
	OpComment      = step.OpComment
	OpClose        = step.OpClose
	OpReopen       = step.OpReopen
	OpDeleteBranch = step.OpDeleteBranch
	OpHideComment  = step.OpHideComment
	OpAssign       = step.OpAssign
	OpUnassign     = step.OpUnassign
	OpLock         = step.OpLock
	OpUnlock       = step.OpUnlock
)

// The roles.
const (
	RoleActivity = replay.RoleActivity
	RoleStage    = replay.RoleStage
	RoleReaper   = replay.RoleReaper
	RoleRobot    = replay.RoleRobot
	RoleNone     = replay.RoleNone
)
