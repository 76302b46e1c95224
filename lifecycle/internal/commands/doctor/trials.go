package doctor

import (
	"cmp"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
)

// A trial is one request of the write test.
type trial struct {
	assumption string
	writes     []step.Write
	blocked    bool // an earlier trial has not left the issue as this one needs it
	shown      func() bool
}

func (t *tester) tryComment(try func(trial)) {
	try(trial{
		assumption: "a comment can be posted, and keeps its hidden marker",
		writes:     []step.Write{testComment("first")},
		shown:      func() bool { return t.comment("first") != nil },
	})
}

// tryAll tries each kind of write that a run can make to an issue. Each trial starts from what the last one left.
func (t *tester) tryAll(try func(trial)) {
	labels, self := []string{t.label}, []string{t.self}
	try(trial{
		assumption: "a label can be added",
		writes:     []step.Write{{Op: step.OpAddLabels, Labels: labels}},
		shown:      func() bool { return t.issue.HasLabel(t.label) && t.has(item.Labeled) },
	})
	t.tryComment(try)
	first := t.comment("first")
	try(trial{
		assumption: "a comment can be hidden, and is still read", blocked: first == nil,
		writes: []step.Write{{Op: step.OpHideComment, CommentID: cmp.Or(first, &item.Event{}).ID}},
		shown:  func() bool { return t.comment("first") != nil && t.comment("first").Hidden },
	})
	try(trial{
		assumption: "a label can be removed, with a comment in the same request", blocked: !t.issue.HasLabel(t.label),
		writes: []step.Write{{Op: step.OpRemoveLabels, Labels: labels}, testComment("second")},
		shown: func() bool {
			return !t.issue.HasLabel(t.label) && t.has(item.Unlabeled) && t.comment("second") != nil
		},
	})
	assigned := func() bool { return glob.Listed(t.issue.Assignees, t.self) }
	closed, locked := func() bool { return t.issue.Closed }, func() bool { return t.issue.Locked }
	// A change makes a state true or false, and leaves an event. One that makes it false needs it true.
	change := func(becomes string, w step.Write, state func() bool, to bool, event item.EventType) {
		try(trial{
			assumption: "an issue can be " + becomes, writes: []step.Write{w}, blocked: !to && !state(),
			shown: func() bool { return state() == to && t.has(event) },
		})
	}
	change("assigned", step.Write{Op: step.OpAssign, Assignees: self}, assigned, true, item.Assigned)
	change("unassigned", step.Write{Op: step.OpUnassign, Assignees: self}, assigned, false, item.Unassigned)
	change("closed as completed", step.Write{Op: step.OpClose, Completed: true}, closed, true, item.WasClosed)
	change("locked", step.Write{Op: step.OpLock, LockReason: "resolved"}, locked, true, item.WasLocked)
	change("unlocked", step.Write{Op: step.OpUnlock}, locked, false, item.Unlocked)
	change("reopened", step.Write{Op: step.OpReopen}, closed, false, item.Reopened)
}

// testMarker names a step that no rule knows, so that a run never takes the comment for a notice.
func testMarker(which string) item.Marker { return item.Marker{Step: item.Action("test-" + which)} }

func testComment(which string) step.Write {
	body := "This is the " + which + " test comment.\n\n" + testMarker(which).String()
	return step.Write{Op: step.OpComment, Body: body}
}
