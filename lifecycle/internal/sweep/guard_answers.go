package sweep

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
)

// This is the part of the guard that holds a notice to the ways out which its marker records.

// whyAnswered refuses a close, a deletion, a lock or an unassigning that someone has answered as the notice said.
func (g guarded) whyAnswered(d *step.Decision) string {
	var answer *item.Event
	unassigns := slices.IndexFunc(d.Writes, func(w step.Write) bool { return w.Op == step.OpUnassign })
	switch {
	case d.Action == item.Close && d.Cause != step.CauseCommand:
		answer = g.answerToMark()
	case d.Action == item.Lock:
		answer = g.answerToClose()
	}
	if unassigns >= 0 && d.Cause != step.CauseUndo {
		answer = cmp.Or(answer, g.answerToReminder(d.Writes[0].Marker(), d.Writes[unassigns].Assignees))
	}
	if answer == nil {
		return ""
	}
	return "its notice was answered on " + when.Date(answer.At)
}

// answerToMark returns an answer that revives the item, or one since which the promised wait has not passed.
func (g guarded) answerToMark() *item.Event {
	at, m := g.latest(item.MarkStale, item.MarkRotten)
	return g.first(at, func(e *item.Event, kind item.Activity, who item.People) bool {
		recent := g.now.Sub(e.At) < time.Duration(m.Promise.Longest())
		if slices.ContainsFunc(e.Text.Commands, item.Command.Marks) { // that asks for the stage, and does not revive
			return recent && m.Ways.Hears(kind, who)
		}
		return m.Ways.Revives(kind, who) || recent && m.Ways.Hears(kind, who) ||
			m.Ways.Save&who != 0 && gives(e, item.CmdRemove, item.CmdRemoveStale, item.CmdRemoveRotten) ||
			m.Ways.Freeze&who != 0 && gives(e, item.CmdFreeze)
	})
}

// answerToClose returns an answer since which the wait before the lock has not passed, if the close kept its notice.
func (g guarded) answerToClose() *item.Event {
	at, m := g.latest(item.Close, item.MarkStale, item.MarkRotten)
	if m.Step != item.Close || !g.wasClosedByReaper() || !g.closeFollows(at) {
		return nil
	}
	return g.first(at, func(e *item.Event, kind item.Activity, who item.People) bool {
		return g.now.Sub(e.At) < time.Duration(m.Promise.Wait) &&
			(m.Ways.Hears(kind, who) || m.Ways.Save&who != 0 && gives(e, item.CmdReopen) ||
				m.Ways.ReopenOnComment&who != 0 && e.Type == item.Commented)
	})
}

// closeFollows reports whether the item was closed before anything could have called the notice off.
func (g guarded) closeFollows(notice int) bool {
	if at, mark := g.latest(item.MarkStale, item.MarkRotten); at >= 0 && g.isCalledOff(at, item.Stage(mark.Step)) {
		return false
	}
	unmarked := !slices.ContainsFunc(g.item.Labels, g.policy.Marks)
	for _, e := range g.item.Events[notice+1:] {
		revived := unmarked && e.Type == item.Unlabeled && g.policy.Marks(e.Name)
		if e.Type == item.WasClosed || revived || gives(&e, item.CmdClose, item.CmdCloseNotPlanned) {
			return e.Type == item.WasClosed
		}
	}
	return false
}

// answerToReminder looks after the latest reminder or, if one is about to be posted, after the one that it follows.
func (g guarded) answerToReminder(posting item.Marker, assignees []string) *item.Event {
	for at, e := range slices.Backward(g.item.Events) {
		m, next := g.announced(&e), g.policy.ReminderNamed(posting.Name)
		leads := posting.Step != item.Remind || next != nil && strings.EqualFold(next.Follows, m.Name)
		if m.Step == item.Remind && leads {
			return g.first(at, func(e *item.Event, kind item.Activity, who item.People) bool {
				return m.Ways.Hears(kind, who) || isOneOf(e.Actor, assignees...)
			})
		}
	}
	return nil
}

// first returns the first comment, review or push by a person after Events[notice] that passes the test, or nil.
func (g guarded) first(notice int, test func(*item.Event, item.Activity, item.People) bool) *item.Event {
	assigned := map[string]bool{}
	for at := 0; notice >= 0 && at < len(g.item.Events); at++ {
		e := &g.item.Events[at]
		kind := e.Type.Activity()
		robot := e.Actor.App || isOneOf(item.Actor{Login: e.Actor.Login, App: true}, g.policy.Bots...)
		switch {
		case e.Type == item.Assigned || e.Type == item.Unassigned:
			assigned[strings.ToLower(e.Name)] = e.Type == item.Assigned && e.Name != ""
		case at <= notice, robot, e.Spam, e.Text.Marker != nil:
		case kind != item.Comments && kind != item.Reviews && kind != item.Pushes:
		case e.Type == item.Committed && (e.At.After(g.now) || !e.Written.IsZero()): // its date proves no push
		case test(e, kind, g.groupsOf(e.Actor, assigned)):
			return e
		}
	}
	return nil
}

// groupsOf returns the groups that the account is certainly in.
func (g guarded) groupsOf(a item.Actor, assigned map[string]bool) item.People {
	who := item.Anyone
	if a.Is(g.item.Author) {
		who |= item.TheAuthor
	}
	if a.Member || a.Role == item.Triager || isOneOf(a, g.policy.Maintainers...) {
		who |= item.Maintainers
	}
	if assigned[strings.ToLower(a.String())] {
		who |= item.Assignees
	}
	return who
}

func gives(e *item.Event, commands ...item.Command) bool {
	return slices.ContainsFunc(e.Text.Commands, func(c item.Command) bool { return slices.Contains(commands, c) })
}
