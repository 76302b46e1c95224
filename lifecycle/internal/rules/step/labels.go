package step

import (
	"fmt"
	"slices"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/replay"
)

// relabel brings the item's labels into line with a stage, and with a step's own labels. It adds before it removes.
func relabel(s *replay.State, stage item.Stage, terms *policy.Step) []Write {
	change := policy.Step{
		AddLabels:    append([]string{s.Rule.Label(stage)}, terms.AddLabels...),
		RemoveLabels: append(strayLabels(s, stage), terms.RemoveLabels...),
	}
	if !stage.IsMark() && s.Policy.HasSelectors() {
		removeMarksOfNextRule(s, &change)
	}
	return []Write{{Op: OpAddLabels, Labels: change.AddLabels}, {Op: OpRemoveLabels, Labels: change.RemoveLabels}}
}

// removeMarksOfNextRule adds the lifecycle labels of the rule that the change moves the item to, and so on from there.
func removeMarksOfNextRule(s *replay.State, change *policy.Step) {
	for {
		after := s.Subject.After(change)
		next := s.Policy.Select(after)
		i := slices.IndexFunc(after.Labels, func(label string) bool {
			stage := next.Rule.StageOf(label)
			return (stage.IsMark() || stage == item.Frozen && !next.Rule.Freeze) &&
				!glob.Listed(change.AddLabels, label)
		})
		if i < 0 || next.Ignored != nil {
			return
		}
		change.RemoveLabels = append(change.RemoveLabels, after.Labels[i])
	}
}

// strayLabels returns the labels that must come off in a stage: those of other
// stages, and those of a close that the reaper has reversed.
func strayLabels(s *replay.State, stage item.Stage) (stray []string) {
	for _, other := range item.LabelledStages {
		if other != stage && s.HasLabelOf(other) {
			stray = append(stray, s.Rule.Label(other))
		}
	}
	if s.Closure().ReopenedByReaper || s.Item.Closed {
		for _, a := range s.ChangesOfClose {
			if a.Type == item.Labeled && s.Item.HasLabel(a.Name) {
				stray = append(stray, a.Name)
			}
		}
	}
	return stray
}

// mendLabels turns the decision to leave a frozen or marked item as it is into a step, if its labels are out of line.
func mendLabels(s *replay.State, left Decision) Decision {
	if left.Action != item.None || s.Item.Closed || s.Stage() == item.Fresh || left.Cause == CauseExempt {
		return left
	}
	const outOfLine = ", but its labels are out of line"
	d := dueNow(item.Action(s.Stage()), left.Course, CauseLabel, "already "+string(s.Stage())+outOfLine)
	d.Writes, d.Course.keepsWait = MissingWrites(s, relabel(s, s.Stage(), &policy.Step{})), true
	if d.Writes == nil {
		return left
	}
	if s.Stage() == item.Frozen {
		d.Action, d.Course, d.Reason = item.Freeze, Course{}.withDue(item.Freeze), "frozen"+outOfLine
		if a := s.Cycle().EnteredBy; !s.Cycle().IsLabelOn(item.Frozen) && a != nil && a.Gives(item.CmdFreeze) {
			d.Cause, d.Reason = CauseCommand, a.Saying(item.CmdFreeze)
		}
	}
	return d
}

// noteOnRenamedLabel returns one if the item still has the label of its latest notice, and the policy has another.
func noteOnRenamedLabel(s *replay.State) []string {
	n := s.Cycle().LastNotice
	if n == nil || n.Of.Changes == nil || s.Item.Closed || s.HasLabelOf(item.Stage(n.Step())) {
		return nil
	}
	label := n.Of.Changes[0] // the stage's label goes on first
	if !s.Item.HasLabel(label.Name) {
		return nil
	}
	return []string{fmt.Sprintf("its %s notice of %s came with the label %q, but the policy's %[1]s label is now %[4]q",
		n.Step(), when.Date(n.At), label.Name, s.Rule.Step(n.Step()).Label)}
}
