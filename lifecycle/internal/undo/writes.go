package undo

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/replay"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/when"
)

// An undoing collects what an undo takes back on one item.
type undoing struct {
	seen      []trace
	takenBack []trace        // those that nothing stands in the way of
	changes   []*history.Act // the label and assignee changes to take back
	leftAlone []step.Decision
}

// add takes in traces[last] and, if it is a mark or a close, the cycle that led to it.
func (u *undoing) add(s *replay.State, traces []trace, last int, meant []trace) {
	first := last
	if item.LeadsToClose(traces[last].action) {
		first = startOfCycle(s.History, traces, last)
	}
	u.seen = append(u.seen, traces[first:last+1]...)
	if why, left := whyLeftAlone(s, traces, last); left {
		u.leftAlone = append(u.leftAlone, why)
		return
	}
	for _, t := range traces[first : last+1] {
		changes := changesOf(s.History, t)
		if slices.Contains(meant, t) {
			u.takenBack = append(u.takenBack, t)
		} else { // another run's step, of which only what belongs to the cycle goes
			changes = slices.DeleteFunc(changes, func(a *history.Act) bool { return outsideCycle(s, a) })
		}
		u.changes = append(u.changes, changes...)
	}
	slices.SortFunc(u.changes, func(a, b *history.Act) int { return a.Index - b.Index })
}

func (u *undoing) takes(actions ...item.Action) bool {
	return slices.ContainsFunc(u.takenBack, func(t trace) bool { return slices.Contains(actions, t.action) })
}

func (u *undoing) takesCycle() bool { return u.takes(item.MarkStale, item.MarkRotten, item.Close) }

// writes returns the inverse of each write, in an order that is safe to break off.
func (u *undoing) writes(s *replay.State) (writes []step.Write) {
	if u.takes(item.Lock) {
		writes = append(writes, step.Write{Op: step.OpUnlock})
	}
	if u.takes(item.Close) {
		writes = append(writes, step.Write{Op: step.OpReopen})
	}
	changed := u.standingChanges(s)
	if u.takesCycle() {
		changed[item.Labeled] = append([]string{s.Rule.Rotten.Label, s.Rule.Stale.Label}, changed[item.Labeled]...)
	}
	writes = append(writes,
		step.Write{Op: step.OpAssign, Assignees: changed[item.Unassigned]},
		step.Write{Op: step.OpAddLabels, Labels: changed[item.Unlabeled]},
		step.Write{Op: step.OpRemoveLabels, Labels: changed[item.Labeled]})
	for _, t := range u.takenBack {
		if t.Type == item.Commented && t.action != thaw {
			writes = append(writes, step.Write{Op: step.OpHideComment, CommentID: t.ID})
		}
	}
	return writes
}

// standingChanges returns the labels and assignees to put back, by the first change that was made to each.
// It leaves out those that have been touched since. A stale or rotten label is never put back.
func (u *undoing) standingChanges(s *replay.State) map[item.EventType][]string {
	var own []*history.Act
	for _, a := range s.Acts {
		if !slices.Contains(u.changes, a) {
			own = slices.DeleteFunc(own, func(change *history.Act) bool { return a.Touches(change.Type, change.Name) })
		} else if !removesMark(s, a) {
			own = append(own, a)
		}
	}
	names := map[item.EventType][]string{}
	for i, a := range own {
		if !takesBackEarlier(own[:i], a) {
			names[a.Type] = append(names[a.Type], a.Name)
		}
	}
	return names
}

func (u *undoing) decision(s *replay.State, meant []trace) step.Decision {
	if u.takenBack == nil {
		return append(u.leftAlone, step.Decision{})[0]
	}
	d := step.Decision{Action: item.Restore, Cause: step.CauseUndo}
	switch {
	case s.Item.Closed && u.takes(item.Close):
		d.Action = item.Reopen
	case u.takesCycle():
		d.Action = item.Revive
	}
	if s.Policy.Prow {
		d = u.askProw(s, d)
	} else {
		d.Writes = step.MissingWrites(s, u.writes(s))
		d = step.HideOldNotices(s, d)
	}
	if d.Writes == nil {
		d.Reason = cmp.Or(d.Reason, "already taken back")
		return d
	}
	if why := u.whyImpossible(s, &d); why != "" {
		return notUndone(why)
	}
	last := meant[len(meant)-1]
	d.Reason = "takes back the " + strings.Replace(string(last.action), string(thaw), "thaw", 1) +
		" step of " + when.Date(last.At)
	if notice := s.Closure().Notice; d.Action == item.Reopen && notice != nil && notice.Marker.Head != "" {
		d.Notes = append(d.Notes, "its deleted branch cannot be taken back; restore it, or it will not reopen")
	}
	return d
}

func (u *undoing) whyImpossible(s *replay.State, d *step.Decision) string {
	before := *s.Subject // the steps' own labels do not make it ignored
	for _, a := range slices.Backward(u.changes) {
		item.Change(&before.Item, item.Opposite(a.Type), a.Name)
	}
	switch ignored := s.Policy.Select(&before).Ignored; {
	case ignored != nil && s.Ignored != nil:
		return "the policy ignores " + ignored.String() + "; undo with the policy that the run had"
	case s.Item.Archived:
		return "its repository is archived; unarchive it, and undo again"
	case s.Item.Locked && d.Writes[0].Op != step.OpUnlock:
		return "it is locked; unlock it, or undo the run that locked it"
	}
	return ""
}
