package step

import (
	"slices"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/replay"
)

// ObeysCollaborator says why Prow may leave a /reopen unanswered.
const ObeysCollaborator = "it obeys /reopen only from the author or a collaborator"

// askProw turns a step into one comment, with the commands that make Prow do the rest. It asks only once.
func askProw(s *replay.State, d Decision) Decision {
	asked, unanswered := s.Prow(), awaitsProwsLabel(s, &d)
	switch {
	case d.Action == item.Lock: // Prow has no command for it
		return NoStep(CauseClosed, whyClosed(s))
	case s.Item.Closed && d.Action == item.None && s.InLastWeek(asked.Reopen):
		return NoStep(CauseUnanswered,
			"Prow has not acted on "+asked.Reopen.Saying(item.CmdReopen)+"; "+ObeysCollaborator)
	case d.Cause == CauseFrozen && asked.FreezeLost && !s.HasLabelOf(item.Frozen):
		d = dueNow(item.Freeze, Course{}, CauseLabel, "frozen just as a notice came, for which Prow took the label off")
		unanswered = asked.FreezeAsked
	}
	if unanswered || s.Cycle().AwaitsLabel(item.Stage(d.Action)) || isPosted(s, d.Action) {
		return NoStep(CauseUnanswered, "Prow has not acted on the reaper's command, which is not repeated")
	}
	if d.Action != item.None {
		d.Writes = []Write{commentForProw(s, &d)}
	}
	return d
}

// awaitsProwsLabel reports whether the item is to stay marked, and Prow has not put its label on.
func awaitsProwsLabel(s *replay.State, d *Decision) bool {
	return item.IsMark(s.Stage()) && !s.HasLabelOf(s.Stage()) && !s.Item.Closed &&
		d.Action != item.Revive && d.Cause != CauseExempt
}

func commentForProw(s *replay.State, d *Decision) Write {
	m := item.Marker{Step: d.Action}
	if d.Action == item.Reopen {
		m.Step = item.Reply
	}
	var text string
	if i := slices.IndexFunc(d.Writes, func(w Write) bool { return w.Op == OpComment }); i >= 0 {
		m = MarkerOf(d.Writes[i])
		text = strings.TrimSuffix(d.Writes[i].Body, m.String())
	}
	// Prow would obey a command that a message only shows. A reminder may give any that does not lead to a close.
	text = policy.QuoteLines(text, func(line string) bool {
		return slices.ContainsFunc(item.ParseCommands(line), func(c item.Command) bool {
			return d.Action != item.Remind || c.Marks() || c.Closes()
		})
	})
	return Comment(m, text, ProwCommands(s, d))
}

// ProwCommands returns the lines that make Prow take the step.
func ProwCommands(s *replay.State, d *Decision) string {
	var lines []string
	switch d.Action {
	case item.Remind, item.Restore:
		return ""
	case item.Freeze:
		return string(item.CmdFreeze)
	case item.MarkStale, item.MarkRotten:
		return string(item.CommandToSet(item.Stage(d.Action))) // Prow takes the other lifecycle labels off by itself
	case item.Close:
		if s.Item.Kind == item.PullRequest || s.Rule.CloseCompleted {
			return string(item.CmdClose)
		}
		return string(item.CmdCloseNotPlanned)
	case item.Reopen:
		lines = []string{string(item.CmdReopen)}
	default:
	}
	for _, stage := range item.LabelledStages {
		keeps := stage == item.Frozen && (s.Stage() == item.Frozen || d.Cause == CauseUndo)
		if !keeps && s.HasLabelOf(stage) {
			lines = append(lines, string(item.CommandToRemove(stage)))
		}
	}
	return strings.Join(lines, "\n")
}
