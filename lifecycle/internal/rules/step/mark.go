package step

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/replay"
)

// markStep puts on the stage's label, and then posts its notice. For a close's notice, see closeStep.
func markStep(s *replay.State, course Course, stage item.Stage, cause Cause, reason string) Decision {
	d := dueNow(item.Action(stage), course, cause, reason)
	terms, after := s.Rule.Step(d.Action), d.Course.After(s.Now)
	var message string
	message, d.Notes = OwnWords(s, terms.Message, after)
	m := item.Marker{Step: d.Action, Promise: after.promise, Head: s.Item.ShortHead(), Ways: waysOf(s)}
	if !strings.EqualFold(terms.Label, stage.UsualLabel()) {
		m.Label = terms.Label
	}
	d.Writes = append(relabel(s, stage, terms), Comment(m, cmp.Or(message, stageWording(s, after, cause))))
	if n := s.Cycle().NoticeBeforeLabel(s.Rule, stage, s.Now); n != nil {
		d.Course.stage, d.Course.keepsWait = stage, true // its wait is running already
		d.Course.since, d.Course.promise = when.Later(n.At, s.Clock().WaitStart()), n.Marker.Promise
	}
	return d
}

// whyMarked says how an item came to be stale or rotten without a notice.
func whyMarked(s *replay.State) (Cause, string) {
	switch a, last := s.Cycle().EnteredBy, s.Cycle().LastNotice; {
	case last.IsHidden() && last.Index > a.Index:
		return CauseLabel, fmt.Sprintf("labelled %s, but its notice of %s is hidden", s.Stage(), when.Date(last.At))
	case a.ChangesLabel() && a.Own && (a.Bot || s.WasOverdue(a.At)):
		return CauseIdle, idleness(s) + "; labelled, but the notice is still to come"
	case a.Type == item.Opened && a.Text.Commands == nil:
		return CauseLabel, fmt.Sprintf("labelled %s, but has had no notice", s.Stage())
	case a.Type == item.Labeled:
		return CauseLabel, fmt.Sprintf("labelled %s by %s on %s, and has had no notice",
			s.Stage(), a.Actor, when.Date(a.At))
	default:
		return CauseCommand, a.Saying(s.Stage().CommandToSet())
	}
}

// relabel brings the item's labels into line with a stage, and with a step's own labels. It adds before it removes.
func relabel(s *replay.State, stage item.Stage, terms *policy.Step) []Write {
	change := policy.Step{
		AddLabels:    append([]string{s.Rule.Label(stage)}, terms.AddLabels...),
		RemoveLabels: append(strayLabels(s, stage), terms.RemoveLabels...),
	}
	if !stage.IsMark() && s.Policy.HasSelectors() {
		removeMarksOfNextRule(s, stage, &change)
	}
	return []Write{{Op: OpAddLabels, Labels: change.AddLabels}, {Op: OpRemoveLabels, Labels: change.RemoveLabels}}
}

// removeMarksOfNextRule adds the lifecycle labels of the rule that the change moves the item to, and so on from there.
func removeMarksOfNextRule(s *replay.State, into item.Stage, change *policy.Step) {
	for {
		after := s.Subject.After(change)
		next := s.Policy.Select(after)
		i := slices.IndexFunc(after.Labels, func(label string) bool {
			stage := next.Rule.StageOf(label)
			if stage == item.Stale && keepsStaleLabel(s, next.Rule, into) {
				return false
			}
			return (stage.IsMark() || stage == item.Frozen && !next.Rule.Freeze) &&
				!glob.Listed(change.AddLabels, label)
		})
		if i < 0 || next.Ignored != nil {
			return
		}
		change.RemoveLabels = append(change.RemoveLabels, after.Labels[i])
	}
}

// keepsStaleLabel reports whether the stale label stays on in another stage. The item would
// lose a rule that needs that label, and the question of needs-info outlasts a freeze until it is answered.
func keepsStaleLabel(s *replay.State, rule *policy.Rule, stage item.Stage) bool {
	return stage == item.Rotten && rule.NeedsOwnLabel() ||
		stage == item.Frozen && rule.NeedsInfo && !s.Subject.LabelAnswered
}

// strayLabels returns the labels that must come off in a stage: those of other
// stages, and those of a close that is stopped or reversed.
func strayLabels(s *replay.State, stage item.Stage) (stray []string) {
	for _, other := range item.LabelledStages {
		if other != stage && s.HasLabelOf(other) && (other != item.Stale || !keepsStaleLabel(s, s.Rule, stage)) {
			stray = append(stray, s.Rule.Label(other))
		}
	}
	if s.Closure().ReopenedByReaper || s.Item.Closed || !stage.IsMark() && stray != nil {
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
	if n == nil || s.Item.Closed || s.HasLabelOf(item.Stage(n.Step())) || !s.Item.HasLabel(n.NoticedLabel()) {
		return nil
	}
	return []string{fmt.Sprintf("its %s notice of %s came with the label %q, but the policy's %[1]s label is now %[4]q",
		n.Step(), when.Date(n.At), n.NoticedLabel(), s.Rule.Step(n.Step()).Label)}
}
