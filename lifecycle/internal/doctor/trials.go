package doctor

import (
	"github.com/lifecycle-reaper/reaper/lifecycle"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/glob"
)

// A trial is one request of the write test.
type trial struct {
	assumption string
	withProw   bool // a run makes this write beside Prow too
	assigns    bool // it assigns the token's own account, which an App cannot be
	// writes returns nil if an earlier trial has not left the issue as this one needs it.
	writes func(t *tester) []lifecycle.Write
	shown  func(t *tester) bool
}

// trials has each kind of write that a run can make to an issue, in the order in which they are tried.
var trials = []trial{
	{
		assumption: "a label can be added",
		writes:     func(t *tester) []lifecycle.Write { return when(true, t.labelWrite(lifecycle.OpAddLabels)) },
		shown:      func(t *tester) bool { return t.issue.HasLabel(t.label) && t.has(lifecycle.Labeled) },
	},
	{
		assumption: "a comment can be posted, and keeps its hidden marker", withProw: true,
		writes: func(*tester) []lifecycle.Write { return when(true, testComment("first")) },
		shown:  func(t *tester) bool { return t.comment("first") != nil },
	},
	{
		assumption: "a comment can be hidden, and is still read",
		writes: func(t *tester) []lifecycle.Write {
			if first := t.comment("first"); first != nil {
				return when(true, lifecycle.Write{Op: lifecycle.OpHideComment, CommentID: first.ID})
			}
			return nil
		},
		shown: func(t *tester) bool { return t.comment("first") != nil && t.comment("first").Hidden },
	},
	{
		assumption: "a label can be removed, with a comment in the same request",
		writes: func(t *tester) []lifecycle.Write {
			return when(t.issue.HasLabel(t.label), t.labelWrite(lifecycle.OpRemoveLabels), testComment("second"))
		},
		shown: func(t *tester) bool {
			return !t.issue.HasLabel(t.label) && t.has(lifecycle.Unlabeled) && t.comment("second") != nil
		},
	},
	{
		assumption: "an issue can be assigned", assigns: true,
		writes: func(t *tester) []lifecycle.Write { return when(true, t.assigneeWrite(lifecycle.OpAssign)) },
		shown:  func(t *tester) bool { return t.isAssigned() && t.has(lifecycle.Assigned) },
	},
	{
		assumption: "an issue can be unassigned", assigns: true,
		writes: func(t *tester) []lifecycle.Write {
			return when(t.isAssigned(), t.assigneeWrite(lifecycle.OpUnassign))
		},
		shown: func(t *tester) bool { return !t.isAssigned() && t.has(lifecycle.Unassigned) },
	},
	{
		assumption: "an issue can be closed as completed",
		writes: func(*tester) []lifecycle.Write {
			return when(true, lifecycle.Write{Op: lifecycle.OpClose, Completed: true})
		},
		shown: func(t *tester) bool { return t.issue.Closed && t.has(lifecycle.WasClosed) },
	},
	{
		assumption: "an issue can be locked",
		writes: func(*tester) []lifecycle.Write {
			return when(true, lifecycle.Write{Op: lifecycle.OpLock, LockReason: "resolved"})
		},
		shown: func(t *tester) bool { return t.issue.Locked && t.has(lifecycle.WasLocked) },
	},
	{
		assumption: "an issue can be unlocked",
		writes: func(t *tester) []lifecycle.Write {
			return when(t.issue.Locked, lifecycle.Write{Op: lifecycle.OpUnlock})
		},
		shown: func(t *tester) bool { return !t.issue.Locked && t.has(lifecycle.Unlocked) },
	},
	{
		assumption: "an issue can be reopened",
		writes: func(t *tester) []lifecycle.Write {
			return when(t.issue.Closed, lifecycle.Write{Op: lifecycle.OpReopen})
		},
		shown: func(t *tester) bool { return !t.issue.Closed && t.has(lifecycle.Reopened) },
	},
}

// closing comes last, whatever became of the other trials.
var closing = trial{
	assumption: "an issue can be closed as not planned",
	writes: func(t *tester) []lifecycle.Write {
		return when(!t.issue.Closed, lifecycle.Write{Op: lifecycle.OpClose})
	},
	shown: func(t *tester) bool { return t.issue.Closed },
}

func (t *tester) assigneeWrite(op lifecycle.Op) lifecycle.Write {
	return lifecycle.Write{Op: op, Assignees: []string{t.self}}
}

func (t *tester) isAssigned() bool { return glob.Listed(t.issue.Assignees, t.self) }

func when(possible bool, writes ...lifecycle.Write) []lifecycle.Write {
	if !possible {
		return nil
	}
	return writes
}

// testMarker names a step that no rule knows, so that a run never takes the comment for a notice.
func testMarker(which string) string { return markerStart + "step=test-" + which + " -->" }

func testComment(which string) lifecycle.Write {
	body := "This is the " + which + " test comment.\n\n" + testMarker(which)
	return lifecycle.Write{Op: lifecycle.OpComment, Body: body}
}
