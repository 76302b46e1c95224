package step

import (
	"slices"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/replay"
)

// ObeysCollaborator says why Prow may leave a /reopen unanswered.
const ObeysCollaborator = "it obeys /reopen only from the author or a collaborator"

const notRepeated = "Prow has not acted on the reaper's command, which is not repeated"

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
		return NoStep(CauseUnanswered, notRepeated)
	}
	if d.Action == item.None {
		return askToMendLabels(s, d)
	}
	d.Writes = []Write{commentForProw(s, &d)}
	return d
}

// askToMendLabels has Prow take a second lifecycle label off a frozen or marked item that is otherwise left as it is.
func askToMendLabels(s *replay.State, left Decision) Decision {
	d := mendLabels(s, left)
	if d.Action == item.None || !s.HasLabelOf(s.Stage()) {
		return left
	}
	wrong := otherStages(s, s.Stage())
	if !slices.ContainsFunc(wrong, func(stage item.Stage) bool { return !wasAskedToRemove(s, stage) }) {
		return waiting(left.Course, CauseUnanswered, notRepeated)
	}
	m := item.Marker{Step: item.Reply} // a stage's marker would start its wait again
	d.Writes = []Write{Comment(m, strings.Join(removals(wrong), "\n"))}
	return d
}

// wasAskedToRemove reports whether the reaper has asked Prow to take the stage's label off since it was put on.
func wasAskedToRemove(s *replay.State, stage item.Stage) bool {
	for _, a := range slices.Backward(s.Acts) {
		if a.Stage == stage || a.Own && a.Gives(stage.CommandToRemove()) {
			return a.Stage != stage
		}
	}
	return false
}

// otherStages returns the stages, but for the given one, whose labels the item has.
func otherStages(s *replay.State, but item.Stage) []item.Stage {
	return slices.DeleteFunc(slices.Clone(item.LabelledStages), func(stage item.Stage) bool {
		return stage == but || !s.HasLabelOf(stage)
	})
}

func removals(stages []item.Stage) (lines []string) {
	for _, stage := range stages {
		lines = append(lines, string(stage.CommandToRemove()))
	}
	return lines
}

// awaitsProwsLabel reports whether the item is to stay marked, and Prow has not put its label on.
func awaitsProwsLabel(s *replay.State, d *Decision) bool {
	return s.Stage().IsMark() && !s.HasLabelOf(s.Stage()) && !s.Item.Closed &&
		d.Action != item.Revive && d.Cause != CauseExempt
}

func commentForProw(s *replay.State, d *Decision) Write {
	m := item.Marker{Step: d.Action}
	if d.Action == item.Reopen {
		m.Step = item.Reply
	}
	var text string
	if i := slices.IndexFunc(d.Writes, func(w Write) bool { return w.Op == OpComment }); i >= 0 {
		m = d.Writes[i].Marker()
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
		if s.Item.Kind == item.PullRequest { // Prow may refuse to freeze it, and then leaves its other labels on
			lines = removals(otherStages(s, item.Frozen))
		}
		return strings.Join(append([]string{string(item.CmdFreeze)}, lines...), "\n")
	case item.MarkStale, item.MarkRotten:
		// Prow takes the other lifecycle labels off by itself, but only if it has this one to put on.
		stage := item.Stage(d.Action)
		if s.HasLabelOf(stage) {
			lines = removals(otherStages(s, stage))
		}
		return strings.Join(append([]string{string(stage.CommandToSet())}, lines...), "\n")
	case item.Close:
		if s.Item.Kind == item.PullRequest || s.Rule.CloseCompleted {
			return string(item.CmdClose)
		}
		return string(item.CmdCloseNotPlanned)
	case item.Reopen:
		lines = []string{string(item.CmdReopen)}
	default:
	}
	kept := item.NoStage
	if s.Stage() == item.Frozen || d.Cause == CauseUndo {
		kept = item.Frozen
	}
	return strings.Join(append(lines, removals(otherStages(s, kept))...), "\n")
}

// deletesBranch reports whether the item's close deletes its branch. Prow has no command for that.
func deletesBranch(s *replay.State) bool {
	return s.Rule.DeleteBranch && s.Item.Kind == item.PullRequest && !s.Policy.Prow
}

// changesMadeBy returns the labels and unassigning of a reminder. Beside Prow it has none, and only comments.
func changesMadeBy(p *policy.Policy, r *policy.Reminder) policy.Reminder {
	if p.Prow {
		return policy.Reminder{}
	}
	return *r
}

// hidesReminders reports whether a reminder hides its earlier comments. Beside Prow nothing is hidden.
func hidesReminders(s *replay.State) bool { return s.Policy.HideOldNotices && !s.Policy.Prow }

// waysOf returns the ways out that a notice records: the rule's, and those that earlier notices still hold out.
// Beside Prow it is Prow that answers a command.
func waysOf(s *replay.State) item.Ways {
	w := s.Rule.Ways()
	if w.ReopenOnComment = s.Policy.ReopenOnComment.People(); !s.Policy.Prow {
		if w.Save = s.Policy.Save.People(); s.Rule.Freeze {
			w.Freeze = w.Save
		}
	}
	return w.And(s.Offered())
}

// An offer says which commands a notice can hold out, and to whom.
type offer struct {
	save, reopen, reopenOnComment policy.Audience
	freeze                        bool
	waitsForRun                   bool // a command is answered by the next run, and not at once
}

// offerOf goes by the policy, or by Prow's own rules where it is Prow that answers.
func offerOf(s *replay.State) offer {
	p := s.Policy
	if !p.Prow {
		return offer{p.Save, p.Save, p.ReopenOnComment, s.Rule.Freeze, true}
	}
	// Prow refuses to freeze a pull request, and may not obey the reaper's own /reopen.
	return offer{
		save: policy.Audience{Anyone: true}, reopen: policy.Audience{Author: true},
		freeze: s.Rule.Freeze && s.Item.Kind == item.Issue,
	}
}
