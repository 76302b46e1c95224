package lifecycle

import (
	"slices"
	"strings"
)

// express turns a step into what the reaper writes: the writes that are missing, or else commands for Prow.
func express(s *state, d Decision) Decision {
	if !s.policy.Prow {
		d.Writes = missing(s, d.Writes)
		return mendLabels(s, d)
	}
	if s.item.Closed && d.Action == "" && s.stands(s.prow.reopen) {
		return Decision{Cause: CauseUnanswered, Reason: "Prow has not acted on " + s.prow.reopen.saying(cmdReopen) +
			"; it obeys only the author or a collaborator"}
	}
	labelUnanswered := s.stage.marked() && !s.hasLabelOf(s.stage) && !s.item.Closed &&
		d.Action != Revive && d.Cause != CauseExempt
	if labelUnanswered || s.awaitsLabel(Stage(d.Action)) || isPosted(s, d.Action) {
		const reason = "Prow has not acted on the reaper's command, which is not repeated"
		return Decision{Cause: CauseUnanswered, Reason: reason}
	}
	if d.Action != "" {
		d.Writes = []Write{askProw(s, &d)}
	}
	return d
}

// askProw returns the step's comment, with the commands that make Prow do the rest.
func askProw(s *state, d *Decision) Write {
	m := marker{step: d.Action}
	if d.Action == Reopen {
		m.step = reply
	}
	var text []string
	if i := slices.IndexFunc(d.Writes, func(w Write) bool { return w.Op == OpComment }); i >= 0 {
		m, text = d.Writes[i].marker(), strings.Split(d.Writes[i].Body, "\n")
		text = text[:len(text)-1]
	}
	for i, line := range text {
		if parseCommands(line) != nil {
			text[i] = "`" + strings.TrimSpace(line) + "`" // the message only shows it, but Prow would obey it
		}
	}
	return comment(m, strings.Join(text, "\n"), prowCommands(s, d))
}

func prowCommands(s *state, d *Decision) string {
	switch {
	case d.Action.marks():
		return string(commandToSet(Stage(d.Action))) // Prow takes the other lifecycle labels off by itself
	case d.Action == Close && (s.item.Kind == PullRequest || s.rule.CloseCompleted):
		return string(cmdClose)
	case d.Action == Close:
		return string(cmdCloseNotPlanned)
	}
	var lines []string
	if d.Action == Reopen {
		lines = []string{string(cmdReopen)}
	}
	for _, stage := range labelledStages {
		if stage != s.restingStage() && s.hasLabelOf(stage) {
			lines = append(lines, string(commandToRemove(stage)))
		}
	}
	return strings.Join(lines, "\n")
}

// expressUndo is express for an undo. Beside Prow it asks once, and hides nothing.
func expressUndo(s *state, d Decision, askedAlready bool) []Write {
	if !s.policy.Prow {
		return missing(s, d.Writes)
	}
	if commands := prowCommands(s, &d); commands != "" && !askedAlready {
		return []Write{comment(marker{step: Revive}, takenBack, commands)}
	}
	return nil
}
