package lifecycle

import (
	"slices"
	"time"
)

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

// labelledStages is in order of precedence, for an item that wears several labels.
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
)

func markAs(stage Stage) Action {
	if stage == Rotten {
		return MarkRotten
	}
	return MarkStale
}

// A Cause is a fixed word for why a decision came out as it did.
type Cause string

// The causes.
const (
	CauseIdle       Cause = "idle"       // a wait is running, or has run out
	CauseActivity   Cause = "activity"   // someone acted
	CauseCommand    Cause = "command"    // someone asked for it
	CauseLabel      Cause = "label"      // a label lacks its notice, or is out of line
	CausePolicy     Cause = "policy"     // the policy changed, or never takes the next step
	CauseFrozen     Cause = "frozen"     // it never moves
	CauseExempt     Cause = "exempt"     // an exempt selector fits
	CauseIgnored    Cause = "ignored"    // an ignore selector fits
	CauseLocked     Cause = "locked"     // nobody can comment
	CauseArchived   Cause = "archived"   // its repository is read-only
	CauseFull       Cause = "full"       // it takes no more comments
	CauseClosed     Cause = "closed"     // it is closed, and stays so
	CauseUnanswered Cause = "unanswered" // Prow has not acted on the reaper's command
	CauseUndo       Cause = "undo"       // a run is being taken back
)

// A Decision is the one step that an item is due, and why.
type Decision struct {
	Rule         string
	Stage        Stage     // as the item's labels show it, before the step
	LastActivity time.Time // when the idle clock last started

	Action Action
	Cause  Cause
	Reason string
	Notes  []string // refused commands and the like
	Writes []Write  // in order, and only those still missing

	Course Course // what comes if nobody acts, Action included

	// Unsettled means that the item's history is partial and that the rest
	// could change the answer. Read all of it and decide again.
	Unsettled bool
}

// A Write is one change to an item.
type Write struct {
	Op     Op
	Labels []string // to add or remove
	// Body is the comment to post. With OpReopen it is posted only if reopening is refused.
	Body      string
	Completed bool   // close as completed, rather than as not planned
	CommentID string // to hide
}

// An Op is a kind of [Write].
type Op string

// The kinds of write.
const (
	OpAddLabels    Op = "add-labels"
	OpRemoveLabels Op = "remove-labels"
	OpComment      Op = "comment"
	OpClose        Op = "close"
	OpReopen       Op = "reopen"
	OpDeleteBranch Op = "delete-branch" // only if that is safe, which the tracker checks
	OpHideComment  Op = "hide-comment"
)

// Same reports whether two writes make the same change. Comments are the same
// when they announce the same step of the same commit, since their dates move with the clock.
func (w Write) Same(v Write) bool {
	return w.Op == v.Op && slices.Equal(w.Labels, v.Labels) && w.Completed == v.Completed &&
		w.CommentID == v.CommentID && announced(w.Body) == announced(v.Body)
}

func announced(body string) marker {
	if m := ParseText(body).marker; m != nil {
		return marker{step: m.step, head: m.head}
	}
	return marker{}
}
