package lifecycle

import (
	"slices"
	"strings"
)

// writeOrAskProw turns a step into what the reaper writes: the writes that are missing, or else commands for Prow.
func writeOrAskProw(s *state, d Decision) Decision {
	if !s.policy.Prow {
		d.Writes = missingWrites(s, d.Writes)
		return hideOldNotices(s, mendLabels(s, d))
	}
	if d.Action == Lock { // Prow has no command for it
		return Decision{Cause: CauseClosed, Reason: whyClosed(s)}
	}
	if s.item.Closed && d.Action == "" && s.inLastWeek(s.prow.reopen) {
		return Decision{Cause: CauseUnanswered, Reason: "Prow has not acted on " + s.prow.reopen.saying(cmdReopen) +
			"; " + obeysCollaborator}
	}
	labelUnanswered := s.stage.marked() && !s.hasLabelOf(s.stage) && !s.item.Closed &&
		d.Action != Revive && d.Cause != CauseExempt
	if d.Cause == CauseFrozen && s.prow.freezeLost && !s.hasLabelOf(Frozen) {
		d = dueNow(Freeze, Course{}, CauseLabel, "frozen just as a notice came, for which Prow took the label off")
		labelUnanswered = s.prow.freezeAsked
	}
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
	var text string
	if i := slices.IndexFunc(d.Writes, func(w Write) bool { return w.Op == OpComment }); i >= 0 {
		m = d.Writes[i].marker()
		text = strings.TrimSuffix(d.Writes[i].Body, m.String())
	}
	// Prow would obey a command that a message only shows. A reminder may give any that does not lead to a close.
	text = quoteLines(text, func(line string) bool {
		return slices.ContainsFunc(parseCommands(line), func(c command) bool {
			return d.Action != Remind || c.marks() || c.closes()
		})
	})
	return comment(m, text, prowCommands(s, d))
}

func prowCommands(s *state, d *Decision) string {
	switch {
	case d.Action == Remind:
		return ""
	case d.Action == Freeze:
		return string(cmdFreeze)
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
		keeps := stage == Frozen && (s.stage == Frozen || d.Cause == CauseUndo)
		if !keeps && s.hasLabelOf(stage) {
			lines = append(lines, string(commandToRemove(stage)))
		}
	}
	return strings.Join(lines, "\n")
}

// undoOrAskProw is writeOrAskProw for an undo. Beside Prow it asks once, and hides nothing.
func undoOrAskProw(s *state, d Decision, taken []trace) Decision {
	if !s.policy.Prow {
		d.Writes = missingWrites(s, d.Writes)
		return hideOldNotices(s, d)
	}
	var commands []string
	if d.Action != Restore {
		commands = append(commands, prowCommands(s, &d))
	}
	last := slices.MaxFunc(taken, func(a, b trace) int { return a.at - b.at })
	since := s.item.Events[last.at+1:]
	// Prow also thaws an item when it obeys a notice.
	thawed := slices.ContainsFunc(taken, func(t trace) bool { return t.action == Revive }) ||
		last.action.marks() && slices.ContainsFunc(since, func(e Event) bool {
			return e.Type == Unlabeled && s.rule.stageOf(e.Name) == Frozen &&
				e.At.Sub(s.item.Events[last.at].At) < crossingTime
		})
	if thawed && !s.hasLabelOf(Frozen) {
		commands = append(commands, string(cmdFreeze))
	}
	text := strings.TrimSpace(strings.Join(commands, "\n"))
	d.Writes = nil
	switch {
	case text == "" && last.action == Remind && len(since) > 0 && since[0].Type.opposite() != "" &&
		s.policy.isBot(since[0].Actor):
		return notUndone("Prow carried out the commands of the reminder; take those back by hand")
	case text == "":
	case slices.ContainsFunc(since, func(e Event) bool {
		return s.policy.markerOf(&e).step == Revive && e.Actor.answersTo(s.policy.Self)
	}):
		d.Cause, d.Reason = CauseUnanswered, "Prow has been asked, and has not acted; "+obeysCollaborator
	default:
		d.Writes = []Write{comment(marker{step: Revive}, takenBack, text)}
		if d.Action == Reopen {
			d.Notes = []string{"Prow is asked to reopen it; " + obeysCollaborator}
		}
	}
	return d
}

const obeysCollaborator = "it obeys /reopen only from the author or a collaborator"
