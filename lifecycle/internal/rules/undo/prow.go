package undo

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
)

const takenBack = "Please disregard the last notice; it has been taken back."

// Marker ends the comment that asks Prow for an undo. Its name tells it from a revival.
var Marker = item.Marker{Step: item.Revive, Name: "undo"}

// askProw takes steps back by one comment. It asks once, and hides nothing. It returns what Prow cannot take back.
func (u *undoing) askProw(d *step.Decision) (left string) {
	commands := step.ProwCommands(u.State, d)
	if slices.ContainsFunc(u.takenBack, u.prowThawedFor) && !u.HasLabelOf(item.Frozen) {
		if u.Item.Kind == item.PullRequest {
			left = "Prow does not freeze a pull request; put the frozen label back by hand"
		} else {
			commands = strings.TrimSpace(commands + "\n" + string(item.CmdFreeze))
		}
	}
	if slices.ContainsFunc(u.takenBack, u.prowObeyedReminder) {
		left = "Prow carried out the commands of the reminder; take those back by hand"
	}
	asked := func(a *history.Act) bool { return a.Step() == item.Revive && u.Policy.IsSelf(a.Actor) }
	switch {
	case commands == "":
	case slices.ContainsFunc(u.After(u.takenBack[0].last()), asked):
		d.Cause, d.Reason = step.CauseUnanswered, "Prow has been asked, and has not acted; "+step.ObeysCollaborator
	default:
		var own string
		own, d.Notes = step.OwnWords(u.State, u.Policy.Messages.TakenBack, step.Course{})
		own = policy.QuoteLines(own, func(line string) bool { return item.ParseCommands(line) != nil })
		d.Writes = []step.Write{step.Comment(Marker, cmp.Or(own, takenBack), commands)}
		if d.Action == item.Reopen {
			d.Notes = append(d.Notes, "Prow is asked to reopen it; "+step.ObeysCollaborator)
		}
	}
	return left
}

// prowThawedFor reports whether Prow took the frozen label off for the step. It does that for a mark's command too.
func (f *finder) prowThawedFor(st *pastStep) bool {
	if !st.action.IsMark() && st.action != Thaw {
		return false
	}
	next := history.First(f.After(cmp.Or(st.notice, st.last())), func(a *history.Act) bool {
		ofLaterStep := a.Marker != nil && f.stepOf[a] != nil && f.stepOf[a] != st
		return isUnfreezing(a) || a.Gives(item.CmdUnfreeze) || ofLaterStep
	})
	return isUnfreezing(st.last()) || next != nil && isUnfreezing(next) && next.Bot
}

var commandLine = regexp.MustCompile(`(?m)^\s*/\w`)

// prowObeyedReminder reports whether a robot answered a reminder's commands with a change that still stands.
func (f *finder) prowObeyedReminder(st *pastStep) bool {
	if st.action != item.Remind {
		return false
	}
	if r := st.notice.Of.Reminder; r != nil && !commandLine.MatchString(r.Message.String()) {
		return false
	}
	// A slow Prow may answer much later, but after another command it may be answering that.
	next := history.First(f.After(st.notice), func(a *history.Act) bool { return a.Speaks || a.Marker != nil })
	return slices.ContainsFunc(f.After(st.notice), func(a *history.Act) bool {
		late := a.At.Sub(st.notice.At) < policy.CommandLife && (next == nil || a.Index < next.Index)
		return a.Bot && a.Type.Opposite() != "" && (late || a.Near(st.notice)) && !f.IsOverridden(a)
	})
}
