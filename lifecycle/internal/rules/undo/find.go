package undo

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/replay"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
)

// A pastStep is one of the reaper's steps, with all its writes, however many runs made them.
type pastStep struct {
	action item.Action
	rule   *policy.Rule // the item's, when the step began
	cycle  *cycle       // nil unless it is a mark or a close
	acts   []*history.Act
	notice *history.Act // its comment; the first, if runs that overlapped posted two

	labelled  bool // the label of a mark's stage is on
	lateLabel bool // it was not when the notice came
	hidesMark bool // a rotten step that found no label which the policy calls stale
}

func (st *pastStep) last() *history.Act { return st.acts[len(st.acts)-1] }

func (st *pastStep) has(what item.EventType) bool {
	return history.Last(st.acts, what) != nil
}

// nameIn returns the name that a [Filter] goes by. A report knows the rule better than a policy that was mended.
func (st *pastStep) nameIn(run Run) string {
	if st.action == item.Remind && st.notice != nil {
		return st.notice.Marker.Name
	}
	return cmp.Or(run.Rule, st.rule.Name)
}

// A cycle lasts until no stale or rotten label is left, or the item is reopened.
type cycle struct{ end *history.Act }

// A finder sorts the acts of the reaper's account into steps. People and workflows may
// share that account, so an act joins a step only if the report, the notice or the policy says so.
type finder struct {
	*replay.State
	steps    []*pastStep // in the order in which they began
	stepOf   map[*history.Act]*pastStep
	reported map[*history.Act]Taken // the writes that a report names

	at *history.Act // the act that is being sorted
	// As they were before it.
	rule     *policy.Rule
	cycle    *cycle
	marks    []*history.Act // those that put on the stale and rotten labels which are still on
	unfrozen bool           // it is not frozen, though the policy honours a freeze
}

// findSteps replays the history.
func findSteps(h *history.History, runs []Run) *finder {
	f := &finder{stepOf: map[*history.Act]*pastStep{}, reported: reportedActs(h, runs), cycle: &cycle{}}
	replay.Watch(h, func(s *replay.State, a *history.Act) {
		if f.State, f.at = s, a; a != h.Opening {
			f.sort(a)
			f.followCycle(a)
		}
		f.rule, f.unfrozen = s.RuleThen(), s.Rule.Freeze && s.Stage() != item.Frozen
	})
	return f
}

// reportedActs finds each write of a report: it is the account's last such change before the run ended.
func reportedActs(h *history.History, runs []Run) map[*history.Act]Taken {
	found := map[*history.Act]Taken{}
	for _, run := range runs {
		find := func(what item.EventType, names ...string) {
			for _, name := range names {
				if a := lastOf(h.Acts, func(a *history.Act) bool {
					named := what == item.WasLocked || strings.EqualFold(a.Name, name)
					return a.Type == what && named && a.OwnAccount && run.covers(a)
				}); a != nil && !beginsUnlocking(h, a) {
					found[a] = run.Taken
				}
			}
		}
		for _, w := range afterReassigning(run.Writes) {
			switch w.Op {
			case step.OpAddLabels:
				find(item.Labeled, w.Labels...)
			case step.OpRemoveLabels:
				find(item.Unlabeled, w.Labels...)
			case step.OpUnassign:
				find(item.Unassigned, w.Assignees...)
			case step.OpLock:
				find(item.WasLocked, "")
			default:
			}
		}
	}
	return found
}

// A step may begin with a rescue, which an undo leaves.

// afterReassigning leaves out the writes that take back a reminder's unassigning and its labels.
func afterReassigning(writes []step.Write) []step.Write {
	return writes[slices.IndexFunc(writes, func(w step.Write) bool { return w.Op == step.OpAssign })+1:]
}

// beginsUnlocking spots the removal of a label while the reaper's lock is on. Only an unlocking does that.
func beginsUnlocking(h *history.History, a *history.Act) bool {
	lock := lastOf(h.Acts[:a.Index], func(b *history.Act) bool {
		return b.Type == item.WasLocked || b.Type == item.Unlocked
	})
	return a.Type == item.Unlabeled && lock != nil && lock.Type == item.WasLocked && lock.OwnAccount
}

func (f *finder) sort(a *history.Act) {
	switch {
	case isUndoable(a.Step()):
		f.sortNotice(a)
	case (a.Step() == item.Revive || a.Step() == item.Reply) && a.Gives(item.CmdUnfreeze):
		f.join(f.begin(Thaw), a)
	case a.Type == item.WasClosed:
		f.sortClose(a)
	case !a.OwnAccount:
	case a.Type == item.WasLocked:
		f.sortLock(a)
	case a.ChangesLabel(), a.Type == item.Unassigned:
		f.sortChange(a)
	}
}

// isUndoable reports whether a comment with this step announces something that an undo takes back.
func isUndoable(a item.Action) bool {
	return a.LeadsToClose() || a == item.Remind || a == item.Lock
}

func (f *finder) sortNotice(a *history.Act) {
	st := f.latest(a.Step())
	switch {
	case st != nil && st.notice != nil && isTwin(st.notice, a):
	case a.Step().IsMark():
		st = f.noticedMark(a)
	default:
		st = f.begin(a.Step())
	}
	st.notice = cmp.Or(st.notice, a)
	f.join(st, a)
}

// isTwin spots the same comment from two runs that overlapped.
func isTwin(a, b *history.Act) bool {
	return a.Near(b) && a.Marker.Name == b.Marker.Name
}

// sortClose passes over a close that a person asked for, and another bot's, unless the notice called for it.
func (f *finder) sortClose(a *history.Act) {
	c := f.Closure()
	obeysNotice := c.Notice != nil && slices.ContainsFunc(c.Notice.Text.Commands, item.Command.Closes)
	if !c.ForInactivity || c.AskedBy != nil || c.By != a || !a.OwnAccount && !obeysNotice {
		return
	}
	st := f.stepOf[c.Notice]
	if st == nil || st.has(item.WasClosed) {
		st = f.begin(item.Close)
	}
	f.join(st, a)
}

// sortChange gives a change of a label or an assignee to the step that was under way, or to one that begins with it.
func (f *finder) sortChange(a *history.Act) {
	finds := []func(*history.Act) *pastStep{
		f.reminderOf, f.closeOf, f.markOf, f.thawOf, f.lockOfLabel, f.reportedStep,
	}
	for _, find := range finds {
		if st := find(a); st != nil {
			f.join(st, a)
			return
		}
	}
}

func (f *finder) begin(action item.Action) *pastStep {
	st := &pastStep{action: action, rule: f.rule}
	if last := f.lastOfCycle(); action.IsMark() && len(f.marks) == 0 && last != nil && last.action == item.Close {
		f.cycle.end, f.cycle = last.last(), &cycle{} // that close came late, after its own cycle had ended
	}
	if action.LeadsToClose() {
		st.cycle = f.cycle
	}
	f.steps = append(f.steps, st)
	return st
}

func (f *finder) join(st *pastStep, a *history.Act) {
	at, _ := slices.BinarySearchFunc(st.acts, a, byIndex)
	st.acts, f.stepOf[a] = slices.Insert(st.acts, at, a), st
}

func byIndex(a, b *history.Act) int { return a.Index - b.Index }

// latest returns the latest step of that kind, or nil.
func (f *finder) latest(action item.Action) *pastStep {
	return lastOf(f.steps, func(st *pastStep) bool { return st.action == action })
}

// lastOfCycle returns the latest mark or close of the present cycle, or nil.
func (f *finder) lastOfCycle() *pastStep {
	if st := lastOf(f.steps, func(st *pastStep) bool { return st.cycle != nil }); st != nil && st.cycle == f.cycle {
		return st
	}
	return nil
}

func (f *finder) followCycle(a *history.Act) {
	if a.ChangesLabel() {
		f.marks = slices.DeleteFunc(f.marks, func(on *history.Act) bool { return a.Touches(item.Labeled, on.Name) })
	}
	if a.Type == item.Labeled && f.stageOfLabel(a) != item.None {
		f.marks = append(f.marks, a)
	}
	unmarked := a.Type == item.Unlabeled && (a.Mark || len(f.marks) == 0) && !f.Stage().IsMark() && f.stepOf[a] == nil
	if unmarked || a.Type == item.Reopened {
		f.cycle.end, f.cycle = a, &cycle{}
	}
}

// between returns the acts after one and before the other.
func (f *finder) between(a, b *history.Act) []*history.Act { return f.Acts[a.Index+1 : b.Index] }

func lastOf[T any](list []*T, test func(*T) bool) *T {
	for _, element := range slices.Backward(list) {
		if test(element) {
			return element
		}
	}
	return nil
}
