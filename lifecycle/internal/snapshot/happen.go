package snapshot

import (
	"slices"
	"strconv"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
)

// Happen adds an event to an item's history, and changes the item as GitHub would.
func Happen(item *lifecycle.Item, e lifecycle.Event) {
	// A move to another milestone sets the new one, and then takes the old one off.
	replaced := false
	if n := len(item.Events); n > 0 && e.Type == lifecycle.Demilestoned {
		last := item.Events[n-1]
		replaced = last.Type == lifecycle.Milestoned && last.Name != e.Name && e.At.Sub(last.At) <= 2*time.Second
	}
	if !replaced {
		change(item, e.Type, e.Name)
	}
	at := len(item.Events)
	for at > 0 && item.Events[at-1].At.After(e.At) { // a commit may be dated long ago
		at--
	}
	item.Events = slices.Insert(item.Events, at, e)
	if e.At.After(item.UpdatedAt) {
		item.UpdatedAt = e.At
	}
}

func change(item *lifecycle.Item, what lifecycle.EventType, name string) {
	switch what {
	case lifecycle.Labeled, lifecycle.Unlabeled:
		item.Labels = glob.Toggled(item.Labels, name, what == lifecycle.Labeled)
	case lifecycle.Assigned, lifecycle.Unassigned:
		item.Assignees = glob.Toggled(item.Assignees, name, what == lifecycle.Assigned)
	case lifecycle.Milestoned:
		item.Milestone = name
	case lifecycle.Demilestoned:
		item.Milestone = "" // whatever its name, since it may have been renamed
	case lifecycle.MadeDraft, lifecycle.MadeReady:
		item.Draft = what == lifecycle.MadeDraft
	case lifecycle.WasLocked, lifecycle.Unlocked:
		item.Locked = what == lifecycle.WasLocked
	case lifecycle.WasClosed, lifecycle.Merged, lifecycle.Reopened:
		item.Closed = what != lifecycle.Reopened
	default:
	}
}

var opposites = map[lifecycle.EventType]lifecycle.EventType{
	lifecycle.Labeled: lifecycle.Unlabeled, lifecycle.Unlabeled: lifecycle.Labeled,
	lifecycle.Assigned: lifecycle.Unassigned, lifecycle.Unassigned: lifecycle.Assigned,
	lifecycle.Milestoned: lifecycle.Demilestoned, lifecycle.Demilestoned: lifecycle.Milestoned,
	lifecycle.MadeDraft: lifecycle.MadeReady, lifecycle.MadeReady: lifecycle.MadeDraft,
	lifecycle.WasLocked: lifecycle.Unlocked, lifecycle.Unlocked: lifecycle.WasLocked,
}

// asOpened returns the item as it was when it was opened, as far as its history tells.
func asOpened(item lifecycle.Item) lifecycle.Item {
	for _, e := range slices.Backward(item.Events) {
		change(&item, opposites[e.Type], e.Name)
	}
	// A milestone may have been renamed since, so its name cannot be matched.
	if i := slices.IndexFunc(item.Events, func(e lifecycle.Event) bool {
		return e.Type == lifecycle.Milestoned || e.Type == lifecycle.Demilestoned
	}); i >= 0 && item.Events[i].Type == lifecycle.Milestoned {
		item.Milestone = ""
	}
	item.Events, item.UpdatedAt, item.Closed, item.Archived = nil, item.CreatedAt, false, false
	return item
}

// perform makes one of the reaper's writes.
func perform(item *lifecycle.Item, w lifecycle.Write, self lifecycle.Actor, at time.Time) {
	happen := func(e lifecycle.Event) {
		e.At, e.Actor = at, self
		Happen(item, e)
	}
	switch w.Op {
	case lifecycle.OpAddLabels, lifecycle.OpRemoveLabels:
		for _, label := range w.Labels {
			if adds := w.Op == lifecycle.OpAddLabels; adds && !item.HasLabel(label) {
				happen(lifecycle.Event{Type: lifecycle.Labeled, Name: label})
			} else if !adds && item.HasLabel(label) {
				happen(lifecycle.Event{Type: lifecycle.Unlabeled, Name: label})
			}
		}
	case lifecycle.OpComment:
		happen(lifecycle.Event{Type: lifecycle.Commented, Text: lifecycle.ParseText(w.Body), ID: "comment-" + strconv.Itoa(len(item.Events))})
	case lifecycle.OpClose:
		happen(lifecycle.Event{Type: lifecycle.WasClosed})
		if item.BranchKept == "" {
			item.BranchID = "branch"
		}
	case lifecycle.OpReopen:
		happen(lifecycle.Event{Type: lifecycle.Reopened})
	case lifecycle.OpHideComment:
		if i := slices.IndexFunc(item.Events, func(e lifecycle.Event) bool { return e.ID == w.CommentID }); i >= 0 {
			item.Events[i].Hidden = true
		}
	case lifecycle.OpDeleteBranch:
		item.BranchID, item.BranchKept = "", sweep.BranchGone
	}
}
