package lifecycle

import (
	"cmp"
	"fmt"
	"slices"
)

func markStep(s *state, course Course, stage Stage, cause Cause, reason string) Decision {
	d := dueNow(Action(stage), course, cause, reason)
	terms, after := s.rule.step(d.Action), d.Course.After(s.now)
	var message string
	message, d.Notes = ownWords(s, terms.Message, after)
	m := marker{step: d.Action, promise: after.promise, head: s.item.shortHead()}
	d.Writes = append(relabel(s, stage, terms), comment(m, cmp.Or(message, stageWording(s, after, cause))))
	if n := s.noticeBeforeLabel(s.rule, stage, s.now); n != nil {
		c := &d.Course // its wait is running already
		c.stage, c.since, c.promise, c.keepsWait = stage, later(n.at, s.clock.waitStart()), n.promise, true
	}
	return d
}

// whyMarked says how an item came to be stale or rotten without a notice.
func whyMarked(s *state) (Cause, string) {
	switch e := s.enteredBy; {
	case e.Type == Labeled && s.policy.wrote(e) && (s.policy.isBot(e.Actor) || s.rule.overdue(s.clock.start.At, e.At)):
		return CauseIdle, s.idleness() + "; labelled, but the notice is still to come"
	case e.Type == Opened && e.Text.commands == nil:
		return CauseLabel, fmt.Sprintf("labelled %s, but has had no notice", s.stage)
	case e.Type == Labeled:
		return CauseLabel, fmt.Sprintf("labelled %s by %s on %s, and has had no notice", s.stage, e.Actor, date(e.At))
	default:
		return CauseCommand, e.saying(commandToSet(s.stage))
	}
}

// mendLabels turns the decision to leave a frozen or marked item as it is into a step, if its labels are out of line.
func mendLabels(s *state, waiting Decision) Decision {
	if waiting.Action != "" || s.item.Closed || s.stage == Fresh || waiting.Cause == CauseExempt {
		return waiting
	}
	const outOfLine = ", but its labels are out of line"
	d := dueNow(Action(s.stage), waiting.Course, CauseLabel, "already "+string(s.stage)+outOfLine)
	d.Writes, d.Course.keepsWait = missingWrites(s, relabel(s, s.stage, &noTerms)), true
	if d.Writes == nil {
		return waiting
	}
	if s.stage == Frozen {
		d.Action, d.Course, d.Reason = Freeze, Course{dueNow: Freeze}, "frozen"+outOfLine
		if e := s.enteredBy; !s.isLabelOn(Frozen) && e != nil && slices.Contains(e.Text.commands, cmdFreeze) {
			d.Cause, d.Reason = CauseCommand, e.saying(cmdFreeze)
		}
	}
	return d
}

// noteOnRenamedLabel returns one if the item still has the label of its latest notice, and the policy has another.
func noteOnRenamedLabel(s *state) []string {
	n := s.lastNotice
	if n == nil || s.item.Closed || s.hasLabelOf(Stage(n.step)) {
		return nil
	}
	// The stage's label is the first that the reaper put on with the notice.
	i := slices.IndexFunc(s.item.Events, func(e Event) bool {
		return e.Type == Labeled && !e.At.After(n.at) && n.at.Sub(e.At) < crossingTime && s.policy.wrote(&e)
	})
	if i < 0 || !s.item.HasLabel(s.item.Events[i].Name) {
		return nil
	}
	return []string{fmt.Sprintf("its %s notice of %s came with the label %q, but the policy's %[1]s label is now %[4]q",
		n.step, date(n.at), s.item.Events[i].Name, s.rule.step(n.step).Label)}
}
