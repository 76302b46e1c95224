package lifecycle

// whyFresh says how an item that still has a lifecycle label came to be fresh.
func whyFresh(s *state) (Cause, string) {
	switch {
	case s.revivedFor == CauseCommand:
		return CauseCommand, s.revivedBy.saying(cmdRemove)
	case s.revivedBy != nil:
		return CauseActivity, s.revivedBy.dated()
	case s.enteredBy != nil:
		return CauseCommand, s.enteredBy.saying(cmdUnfreeze)
	case !s.rule.Freeze && s.hasLabelOf(Frozen):
		return CausePolicy, "the policy turns freezing off, so the label goes"
	}
	return CauseActivity, s.clock.start.dated()
}

func reviveStep(s *state, course Course, cause Cause, reason string) Decision {
	d := dueNow(Revive, course, cause, reason)
	// The policy's terms go with a stale or rotten label, unless this only finishes the reaper's own reopening.
	terms := &s.rule.Revive
	if s.strayLabels(Frozen) == nil || s.closure.reopenedByReaper {
		terms = &noTerms
	}
	// The message is for someone who answered. Thanks would be odd on an item that was merely exempted or reopened.
	var message string
	if s.revivedBy != nil || s.pushedSinceNotice() {
		message, d.Notes = ownWords(s, terms.Message, d.Course.After(s.now))
	}
	if message != "" {
		d.Writes = []Write{comment(marker{step: Revive}, message)}
	}
	d.Writes = append(d.Writes, relabel(s, Fresh, terms)...)
	return d
}

func reopenStep(s *state, course Course) Decision {
	d := dueNow(Reopen, course, s.requests.reopenFor, s.requests.reopen.dated())
	if d.Cause == CauseCommand {
		d.Reason = s.requests.reopen.saying(cmdReopen)
	}
	reopen := Write{Op: OpReopen}
	if s.item.Kind == PullRequest {
		reopen.Body = comment(marker{step: reply}, reopenRefused).Body
	}
	d.Writes = append([]Write{reopen}, relabel(s, s.restingStage(), &noTerms)...)
	return d
}
