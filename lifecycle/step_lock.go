package lifecycle

// lockWaitAfterClose returns the wait before the lock of an item that the rule closes for
// inactivity. The labels of that close may move it to another rule, or have it ignored.
func (p *Policy) lockWaitAfterClose(item *subject, rule *Rule) Wait {
	if !rule.relabelsAtClose() {
		return rule.lockWait()
	}
	if closed := p.selectionOf(item.after(&rule.Close)); closed.ignored == nil {
		return closed.rule.lockWait()
	}
	return Never
}

// lockStep locks a closed item once its wait has run out.
func lockStep(s *state) Decision {
	d := Decision{Cause: CauseClosed, Reason: whyClosed(s)}
	if s.rule.lockWait() == Never || s.stage == Frozen || !s.closure.closed {
		return d
	}
	d.Course = Course{stage: Closed, since: s.lockWaitStart(), lockWait: s.rule.Lock.After}
	if events := s.closure.fromNotice; events != nil {
		d.Course.promise = s.policy.markerOf(&events[0]).promise
	}
	if next, comes := d.Course.Next(s.now); !comes || next.At.After(s.now) {
		return d
	}
	d = dueNow(Lock, d.Course, CauseIdle, d.Reason+"; quiet for "+spell(s.now.Sub(d.Course.since))+" since")
	var message string
	message, d.Notes = ownWords(s, s.rule.Lock.Message, Course{})
	if message != "" && !isFull(s.item) {
		d.Writes = []Write{comment(marker{step: Lock}, message)}
	}
	d.Writes = append(d.Writes, Write{Op: OpLock, LockReason: s.rule.LockReason})
	return d
}
