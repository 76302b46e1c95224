package lifecycle

// Each step lists all of its writes. Those that are made already are left out afterwards.

// nextStep returns the step that an item is due, or says why there is none.
func nextStep(s *state, item *subject, exempt *Selector) Decision {
	course := Course{rule: s.rule, stage: s.stage, since: s.clock.start.At, closeBy: s.closeBy}
	if s.stage != Frozen {
		course.reminding, course.lockWait = remindingOf(s, item), s.policy.lockWaitAfterClose(item, s.rule)
	}
	course.spared = exempt != nil || s.stage == Frozen
	switch {
	case s.item.Closed && s.inLastWeek(s.requests.reopen):
		return reopenStep(s, course)
	case s.item.Closed:
		return afterClose(s)
	case s.inLastWeek(s.requests.close):
		return closeOnCommand(s, course)
	case s.stage == Frozen:
		return Decision{Cause: CauseFrozen, Reason: "frozen, so it never moves"}
	// With neither a notice nor a label left, a command since the push asks for a new mark.
	case s.pushedSinceNotice() && (s.notice != nil || s.strayLabels(Fresh) != nil):
		return reviveStep(s, course, CauseActivity, "commits were pushed after the notice")
	case exempt != nil && s.strayLabels(Fresh) == nil:
		reason := "the policy exempts " + exempt.String()
		return orRemind(s, Decision{Cause: CauseExempt, Reason: reason, Course: course})
	case exempt != nil:
		return reviveStep(s, course, CauseExempt, "the policy exempts "+exempt.String())
	case s.stage == Fresh && s.strayLabels(Fresh) != nil:
		cause, reason := whyFresh(s)
		return reviveStep(s, course, cause, reason)
	case s.stage == Fresh:
		return orRemind(s, waitOrAdvance(s, course))
	}
	return startWaitAtNotice(s, course)
}

// startWaitAtNotice runs a stale or rotten stage's wait from its notice. A stage that has none gets one.
func startWaitAtNotice(s *state, course Course) Decision {
	if s.notice == nil {
		cause, reason := whyMarked(s)
		return markStep(s, course, s.stage, cause, reason)
	}
	course.since, course.promise = later(s.notice.at, s.clock.waitStart()), s.notice.promise
	if s.lastNotice.promise.longest() == Never {
		course.promise.close = Never // the latest notice holds, even if it came under another rule
	}
	switch {
	case s.awaitsLabel(Rotten):
		return markStep(s, course, Rotten, CauseIdle, s.idleness()+"; the rotten notice has come, but not its label")
	case course.outdated():
		return markStep(s, course, s.stage, CausePolicy, `its notice said "never", and the policy has changed since`)
	}
	return waitOrAdvance(s, course)
}

// waitOrAdvance takes the next step once its wait has run out.
func waitOrAdvance(s *state, course Course) Decision {
	next, comes := course.nextInCycle(s.now)
	switch {
	case !comes:
		never := "closes it"
		if action, _ := course.upcoming(); action.marks() {
			never = "marks it " + string(action)
		}
		return Decision{Cause: CausePolicy, Reason: s.idleness() + "; the policy never " + never, Course: course}
	case next.At.After(s.now):
		return Decision{Cause: CauseIdle, Reason: s.idleness(), Course: course}
	case next.Action == Close:
		return closeStep(s, course)
	}
	return markStep(s, course, Stage(next.Action), CauseIdle, s.idleness())
}
