package undo

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/replay"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/step"
)

const takenBack = "Please disregard the last notice; it has been taken back."

// askProw takes steps back by one comment. It asks once, and hides nothing.
func (u *undoing) askProw(s *replay.State, d step.Decision) step.Decision {
	last := slices.MaxFunc(u.takenBack, func(a, b trace) int { return a.Index - b.Index })
	commands, since := step.ProwCommands(s, &d), s.After(last.Act)
	if (u.takes(thaw) || prowThawedFor(s, last)) && !s.HasLabelOf(item.Frozen) {
		commands = strings.TrimSpace(commands + "\n" + string(item.CmdFreeze))
	}
	asked := func(a *history.Act) bool { return a.Step() == item.Revive && s.Policy.IsSelf(a.Actor) }
	switch {
	case commands == "" && last.action == item.Remind && len(since) > 0 &&
		item.Opposite(since[0].Type) != "" && since[0].Bot:
		return notUndone("Prow carried out the commands of the reminder; take those back by hand")
	case commands == "":
	case slices.ContainsFunc(since, asked):
		d.Cause, d.Reason = step.CauseUnanswered, "Prow has been asked, and has not acted; "+step.ObeysCollaborator
	default:
		var own string
		own, d.Notes = step.OwnWords(s, s.Policy.Messages.TakenBack, step.Course{})
		own = policy.QuoteLines(own, func(line string) bool { return item.ParseCommands(line) != nil })
		d.Writes = []step.Write{step.Comment(item.Marker{Step: item.Revive}, cmp.Or(own, takenBack), commands)}
		if d.Action == item.Reopen {
			d.Notes = append(d.Notes, "Prow is asked to reopen it; "+step.ObeysCollaborator)
		}
	}
	return d
}

// prowThawedFor reports whether Prow took the frozen label off to obey a mark's notice.
func prowThawedFor(s *replay.State, t trace) bool {
	thaws := func(a *history.Act) bool { return isUnfreezing(a) && history.Near(a, t.Act) }
	return item.IsMark(t.action) && slices.ContainsFunc(s.After(t.Act), thaws)
}
