package step

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/replay"
)

// A Write is one change to an item.
type Write struct {
	Op     Op
	Labels []string // to add or remove
	// Body is the comment to post. With OpReopen it is posted only if reopening is refused.
	Body       string
	Completed  bool     // close as completed, rather than as not planned
	CommentID  string   // to hide or show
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
	OpShowComment  Op = "show-comment"
	OpAssign       Op = "assign"
	OpUnassign     Op = "unassign"
	OpLock         Op = "lock"
	OpUnlock       Op = "unlock"
)

// A writeKind is all that the rules know of one [Op].
type writeKind struct {
	past   string         // how a report says that it was made
	leaves item.EventType // the event that it leaves in the history, if any
	// done reports whether the item is as the write would leave it.
	// name is one of its labels or assignees, or its comment's id.
	// A comment never is; see isPosted.
	done func(it *item.Item, name string) bool
}

var writeKinds = map[Op]writeKind{
	OpAddLabels:    {"added", item.Labeled, (*item.Item).HasLabel},
	OpRemoveLabels: {"removed", item.Unlabeled, func(i *item.Item, name string) bool { return !i.HasLabel(name) }},
	OpComment:      {"commented", item.Commented, func(*item.Item, string) bool { return false }},
	OpClose:        {"closed it", item.WasClosed, func(i *item.Item, _ string) bool { return i.Closed }},
	OpReopen:       {"reopened it", item.Reopened, func(i *item.Item, _ string) bool { return !i.Closed }},
	OpDeleteBranch: {"deleted its branch", "", func(i *item.Item, _ string) bool {
		return i.Closed && i.BranchID == ""
	}},
	OpHideComment: {"hid the notice", "", func(i *item.Item, id string) bool { return hasComment(i, id, true) }},
	OpShowComment: {"showed the notice again", "", func(i *item.Item, id string) bool {
		return hasComment(i, id, false)
	}},
	OpAssign: {"assigned", item.Assigned, func(i *item.Item, who string) bool { return glob.Listed(i.Assignees, who) }},
	OpUnassign: {"unassigned", item.Unassigned, func(i *item.Item, who string) bool {
		return !glob.Listed(i.Assignees, who)
	}},
	OpLock:   {"locked it", item.WasLocked, func(i *item.Item, _ string) bool { return i.Locked }},
	OpUnlock: {"unlocked it", item.Unlocked, func(i *item.Item, _ string) bool { return !i.Locked }},
}

func hasComment(it *item.Item, id string, hidden bool) bool {
	return id != "" &&
		slices.ContainsFunc(it.Events, func(e item.Event) bool { return e.ID == id && e.Hidden == hidden })
}

// Past says that a write of this kind was made: "closed it".
func (op Op) Past() string { return cmp.Or(writeKinds[op].past, string(op)) }

// Same reports whether two writes make the same change. Comments are the same
// when they announce the same step of the same commit, since their dates move with the clock.
func (w Write) Same(v Write) bool {
	var a, b item.Marker
	if w.Body != v.Body {
		a, b = w.Marker(), v.Marker()
	}
	return w.Op == v.Op && slices.Equal(w.Labels, v.Labels) && slices.Equal(w.Assignees, v.Assignees) &&
		w.Completed == v.Completed && w.CommentID == v.CommentID &&
		a.Step == b.Step && a.Head == b.Head && a.Name == b.Name
}

// Marker returns the marker on the last line of the write's comment.
func (w Write) Marker() item.Marker {
	return *cmp.Or(item.ParseMarker(w.Body[strings.LastIndexByte(w.Body, '\n')+1:]), &item.Marker{Step: item.None})
}

// names returns the write's list of labels or assignees, or nil if its kind has none.
func (w *Write) names() *[]string {
	switch writeKinds[w.Op].leaves {
	case item.Labeled, item.Unlabeled:
		return &w.Labels
	case item.Assigned, item.Unassigned:
		return &w.Assignees
	default:
		return nil
	}
}

// remainder returns what is still to be made of the write, and whether anything is.
func (w Write) remainder(it *item.Item) (Write, bool) {
	done, names := writeKinds[w.Op].done, w.names()
	if names == nil {
		return w, !done(it, w.CommentID)
	}
	var left []string
	for _, name := range *names {
		if name != "" && !done(it, name) && !glob.Listed(left, name) {
			left = append(left, name)
		}
	}
	*names = left
	return w, left != nil
}

// MissingWrites leaves out those that the history shows to be made. So a step that broke off is finished.
func MissingWrites(s *replay.State, writes []Write) (left []Write) {
	for _, w := range writes {
		if rest, remains := w.remainder(s.Item); remains && (w.Op != OpComment || !isPosted(s, w.Marker().Step)) {
			left = append(left, rest)
		}
	}
	return left
}

// untouched returns the writes without the labels and assignees that any of the acts changes.
func untouched(writes []Write, acts []*history.Act) []Write {
	for i := range writes {
		names, leaves := writes[i].names(), writeKinds[writes[i].Op].leaves
		*names = slices.DeleteFunc(slices.Clone(*names), func(name string) bool {
			return slices.ContainsFunc(acts, func(a *history.Act) bool { return a.Touches(leaves, name) })
		})
	}
	return writes
}

// isPosted reports whether the step's comment has been posted, and still serves.
func isPosted(s *replay.State, step item.Action) bool {
	switch step {
	case item.Lock:
		return s.Closure().Closed && s.Closure().LockMessageAt.After(s.LockWaitStart())
	case item.Close:
		return s.CloseNoticeStands()
	case item.Revive:
		return s.Cycle().ReviveMessagePosted
	default:
		return s.Cycle().NoticeBeforeLabel(s.Rule, item.Stage(step), s.Now) != nil
	}
}

// Made reports whether the reaper made the write between two reads of an item.
// That settles a write to which the tracker gave no clear answer.
func Made(p *policy.Policy, w Write, before, after *item.Item) bool {
	step, names := w.Marker().Step, w.names()
	traces := func(it *item.Item) (n int) {
		for _, a := range history.Read(p, *it, it.UpdatedAt).Acts {
			if a.Type == writeKinds[w.Op].leaves && a.OwnAccount && (w.Op != OpComment || a.Step() == step) &&
				(names == nil || a.Name == "" || glob.Listed(*names, a.Name)) {
				n++
			}
		}
		return n
	}
	left := traces(after) - traces(before)
	if _, remains := w.remainder(after); remains && w.Op != OpComment {
		return names != nil && left >= len(*names) // and someone has changed them back since
	}
	return writeKinds[w.Op].leaves == "" || left > 0
}

// Comment joins paragraphs and ends them with the marker.
func Comment(m item.Marker, paragraphs ...string) Write {
	parts := make([]string, 0, 4)
	for _, paragraph := range paragraphs {
		if paragraph = strings.TrimSpace(paragraph); paragraph != "" {
			parts = append(parts, paragraph)
		}
	}
	return Write{Op: OpComment, Body: strings.Join(append(parts, m.String()), "\n\n")}
}
