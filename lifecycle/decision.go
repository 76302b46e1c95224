package lifecycle

import (
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/replay"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/undo"
)

type (
	// Decision is the one step that an item is due, and why.
	Decision = step.Decision
	// Action is one step of the lifecycle.
	Action = item.Action
	// Cause is a fixed word for why a decision came out as it did.
	Cause = step.Cause
	// Write is one change to an item.
	Write = step.Write
	// Op is a kind of write.
	Op = step.Op
	// Course is the future of an item on which nobody acts.
	Course = step.Course
	// Due is a step, and the time at which it falls due.
	Due = step.Due
	// Moment is an event, and what the replay made of it.
	Moment = replay.Moment
	// Role is the part that an event played in a replay.
	Role = replay.Role
	// Taken says which earlier steps an undo is to take back.
	Taken = undo.Taken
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
