package doctor

import (
	"cmp"

	"github.com/lifecycle-reaper/reaper/lifecycle"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/glob"
)

// A trial is one request of the write test.
type trial struct {
	assumption string
	writes     []lifecycle.Write
	blocked    bool // an earlier trial has not left the issue as this one needs it
	shown      func() bool
}

func (t *tester) tryComment(try func(trial)) {
	try(trial{
		assumption: "a comment can be posted, and keeps its hidden marker",
		writes:     []lifecycle.Write{testComment("first")},
		shown:      func() bool { return t.comment("first") != nil },
	})
}

// tryAll tries each kind of write that a run can make to an issue. Each trial starts from what the last one left.
func (t *tester) tryAll(try func(trial)) {
	labels, self := []string{t.label}, []string{t.self}
	try(trial{
		assumption: "a label can be added",
		writes:     []lifecycle.Write{{Op: lifecycle.OpAddLabels, Labels: labels}},
		shown:      func() bool { return t.issue.HasLabel(t.label) && t.has(lifecycle.Labeled) },
	})
	t.tryComment(try)
	first := t.comment("first")
	try(trial{
		assumption: "a comment can be hidden, and is still read", blocked: first == nil,
		writes: []lifecycle.Write{{Op: lifecycle.OpHideComment, CommentID: cmp.Or(first, &lifecycle.Event{}).ID}},
		shown:  func() bool { return t.comment("first") != nil && t.comment("first").Hidden },
	})
	try(trial{
		assumption: "a label can be removed, with a comment in the same request", blocked: !t.issue.HasLabel(t.label),
		writes: []lifecycle.Write{{Op: lifecycle.OpRemoveLabels, Labels: labels}, testComment("second")},
		shown: func() bool {
			return !t.issue.HasLabel(t.label) && t.has(lifecycle.Unlabeled) && t.comment("second") != nil
		},
	})
	try(trial{
		assumption: "an issue can be assigned",
		writes:     []lifecycle.Write{{Op: lifecycle.OpAssign, Assignees: self}},
		shown:      func() bool { return t.isAssigned() && t.has(lifecycle.Assigned) },
	})
	try(trial{
		assumption: "an issue can be unassigned", blocked: !t.isAssigned(),
		writes: []lifecycle.Write{{Op: lifecycle.OpUnassign, Assignees: self}},
		shown:  func() bool { return !t.isAssigned() && t.has(lifecycle.Unassigned) },
	})
	try(trial{
		assumption: "an issue can be closed as completed",
		writes:     []lifecycle.Write{{Op: lifecycle.OpClose, Completed: true}},
		shown:      func() bool { return t.issue.Closed && t.has(lifecycle.WasClosed) },
	})
	try(trial{
		assumption: "an issue can be locked",
		writes:     []lifecycle.Write{{Op: lifecycle.OpLock, LockReason: "resolved"}},
		shown:      func() bool { return t.issue.Locked && t.has(lifecycle.WasLocked) },
	})
	try(trial{
		assumption: "an issue can be unlocked", blocked: !t.issue.Locked,
		writes: []lifecycle.Write{{Op: lifecycle.OpUnlock}},
		shown:  func() bool { return !t.issue.Locked && t.has(lifecycle.Unlocked) },
	})
	try(trial{
		assumption: "an issue can be reopened", blocked: !t.issue.Closed,
		writes: []lifecycle.Write{{Op: lifecycle.OpReopen}},
		shown:  func() bool { return !t.issue.Closed && t.has(lifecycle.Reopened) },
	})
}

// closing comes last, whatever became of the other trials.
func (t *tester) closing() trial {
	return trial{
		assumption: "an issue can be closed as not planned", blocked: t.issue.Closed,
		writes: []lifecycle.Write{{Op: lifecycle.OpClose}},
		shown:  func() bool { return t.issue.Closed },
	}
}

func (t *tester) isAssigned() bool { return glob.Listed(t.issue.Assignees, t.self) }

// testMarker names a step that no rule knows, so that a run never takes the comment for a notice.
func testMarker(which string) string { return markerStart + "step=test-" + which + " -->" }

func testComment(which string) lifecycle.Write {
	body := "This is the " + which + " test comment.\n\n" + testMarker(which)
	return lifecycle.Write{Op: lifecycle.OpComment, Body: body}
}
