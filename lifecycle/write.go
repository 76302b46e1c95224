package lifecycle

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/glob"
)

// A Write is one change to an item.
type Write struct {
	Op     Op
	Labels []string // to add or remove
	// Body is the comment to post. With OpReopen it is posted only if reopening is refused.
	Body       string
	Completed  bool     // close as completed, rather than as not planned
	CommentID  string   // to hide
	Assignees  []string // logins to assign or unassign
	LockReason string   // "", or GitHub's word in lower case: resolved, off-topic, too-heated or spam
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
	OpAssign       Op = "assign"
	OpUnassign     Op = "unassign"
	OpLock         Op = "lock"
	OpUnlock       Op = "unlock"
)

// A writeKind is all that the rules know of one [Op].
type writeKind struct {
	past    string    // how a report says that it was made
	leaves  EventType // the event that it leaves in the history, if any
	inverse Op        // what takes it back, if anything does
	// done reports whether the item is as the write would leave it.
	// name is one of its labels or assignees, or its comment's id.
	done func(item *Item, name string) bool
}

var writeKinds = map[Op]writeKind{
	OpAddLabels:    {"added", Labeled, OpRemoveLabels, (*Item).HasLabel},
	OpRemoveLabels: {"removed", Unlabeled, OpAddLabels, func(i *Item, name string) bool { return !i.HasLabel(name) }},
	OpComment:      {"commented", Commented, OpHideComment, func(*Item, string) bool { return false }}, // see isPosted
	OpClose:        {"closed it", WasClosed, OpReopen, func(i *Item, _ string) bool { return i.Closed }},
	OpReopen:       {"reopened it", Reopened, "", func(i *Item, _ string) bool { return !i.Closed }},
	OpDeleteBranch: {"deleted its branch", "", "", func(i *Item, _ string) bool {
		return i.Closed && i.BranchID == ""
	}},
	OpHideComment: {"hid the notice", "", "", func(i *Item, id string) bool {
		return id != "" && slices.ContainsFunc(i.Events, func(e Event) bool { return e.ID == id && e.Hidden })
	}},
	OpAssign: {"assigned", Assigned, "", func(i *Item, login string) bool { return glob.Listed(i.Assignees, login) }},
	OpUnassign: {"unassigned", Unassigned, OpAssign, func(i *Item, login string) bool {
		return !glob.Listed(i.Assignees, login)
	}},
	OpLock:   {"locked it", WasLocked, OpUnlock, func(i *Item, _ string) bool { return i.Locked }},
	OpUnlock: {"unlocked it", Unlocked, "", func(i *Item, _ string) bool { return !i.Locked }},
}

// Past says that a write of this kind was made: "closed it".
func (op Op) Past() string { return cmp.Or(writeKinds[op].past, string(op)) }

// Same reports whether two writes make the same change. Comments are the same
// when they announce the same step of the same commit, since their dates move with the clock.
func (w Write) Same(v Write) bool {
	a, b := w.marker(), v.marker()
	return w.Op == v.Op && slices.Equal(w.Labels, v.Labels) && slices.Equal(w.Assignees, v.Assignees) &&
		w.Completed == v.Completed && w.CommentID == v.CommentID &&
		a.step == b.step && a.head == b.head && a.name == b.name
}

// marker returns the marker on the last line of the write's comment.
func (w Write) marker() marker {
	return *cmp.Or(parseMarker(w.Body[strings.LastIndexByte(w.Body, '\n')+1:]), &marker{})
}

// names returns the write's list of labels or assignees, or nil if its kind has none.
func (w *Write) names() *[]string {
	switch writeKinds[w.Op].leaves {
	case Labeled, Unlabeled:
		return &w.Labels
	case Assigned, Unassigned:
		return &w.Assignees
	default:
		return nil
	}
}

// remainder returns what is still to be made of the write, and whether anything is.
func (w Write) remainder(item *Item) (Write, bool) {
	done, names := writeKinds[w.Op].done, w.names()
	if names == nil {
		return w, !done(item, w.CommentID)
	}
	var left []string
	for _, name := range *names {
		if name != "" && !done(item, name) && !glob.Listed(left, name) {
			left = append(left, name)
		}
	}
	*names = left
	return w, left != nil
}

// missingWrites leaves out those that the history shows to be made. So a step that broke off is finished.
func missingWrites(s *state, writes []Write) (left []Write) {
	for _, w := range writes {
		if rest, remains := w.remainder(s.item); remains && (w.Op != OpComment || !isPosted(s, w.marker().step)) {
			left = append(left, rest)
		}
	}
	return left
}

// untouched returns the writes without the labels and assignees that any of the events changes.
func untouched(writes []Write, events []Event) []Write {
	for i := range writes {
		names, leaves := writes[i].names(), writeKinds[writes[i].Op].leaves
		*names = slices.DeleteFunc(slices.Clone(*names), func(name string) bool {
			return slices.ContainsFunc(events, func(e Event) bool { return e.touches(leaves, name) })
		})
	}
	return writes
}

// isPosted reports whether the step's comment has been posted, and still serves.
func isPosted(s *state, step Action) bool {
	return step == Lock && s.closure.closed && s.closure.lockMessageAt.After(s.lockWaitStart()) ||
		step == Close && s.closeNoticeStands() || step == Revive && s.reviveMessagePosted ||
		step.marks() && s.noticeBeforeLabel(s.rule, Stage(step), s.now) != nil
}

// Made reports whether the reaper made the write between two reads of an item.
// That settles a write to which the tracker gave no clear answer.
func (p *Policy) Made(w Write, before, after *Item) bool {
	traces := func(item *Item) (n int) {
		for _, e := range item.Events {
			if e.Type == writeKinds[w.Op].leaves && p.isReaper(e.Actor) &&
				(w.Op != OpComment || p.markerOf(&e).step == w.marker().step) {
				n++
			}
		}
		return n
	}
	_, left := w.remainder(after)
	return (!left || w.Op == OpComment) && (writeKinds[w.Op].leaves == "" || traces(after) > traces(before))
}

// relabel brings the item's labels into line with a stage, and with a step's own labels. It adds before it removes.
func relabel(s *state, stage Stage, terms *Step) []Write {
	return []Write{
		{Op: OpAddLabels, Labels: append([]string{s.rule.label(stage)}, terms.AddLabels...)},
		{Op: OpRemoveLabels, Labels: append(s.strayLabels(stage), terms.RemoveLabels...)},
	}
}

// comment joins paragraphs and ends them with the marker.
func comment(m marker, paragraphs ...string) Write {
	parts := make([]string, 0, 4)
	for _, paragraph := range paragraphs {
		if paragraph = strings.TrimSpace(paragraph); paragraph != "" {
			parts = append(parts, paragraph)
		}
	}
	return Write{Op: OpComment, Body: strings.Join(append(parts, m.String()), "\n\n")}
}
