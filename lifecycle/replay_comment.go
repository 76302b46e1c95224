package lifecycle

import "slices"

// applyComment takes in a comment, a review or the description.
func (r *replay) applyComment(e *Event) effect {
	switch {
	case e.Spam:
		return hiddenAsSpam
	case e.Type == Opened:
	case r.policy.wrote(e):
		r.prow.observe(r.policy, e, r.closure.forInactivity)
		return r.applyOwnComment(e)
	}
	if e.Text.marker != nil && r.policy.isBot(e.Actor) && !r.policy.isReaper(e.Actor) {
		r.note("a notice from " + e.Actor.String() + " does not count; " +
			"if that was an earlier token, list it under reapers")
	}
	allowed, refusals := r.commandsToObey(e)
	if slices.ContainsFunc(allowed, command.marks) {
		r.markSetBy(e) // so that the comment does not revive what it marks
	}
	result := restartsClock
	if e.Type != Opened {
		result = r.applyActivity(e)
	}
	if r.closure.forInactivity && e.Type == Commented && !r.policy.isBot(e.Actor) &&
		r.policy.admits(r.policy.ReopenOnComment, e.Actor, r.item) {
		r.requests.addComment(e)
	}
	for _, c := range allowed {
		result.commands = append(result.commands, string(c)+": "+r.applyCommand(c, e))
	}
	for _, refused := range refusals {
		result.commands = append(result.commands, string(refused.command)+": "+refused.why)
		r.note(e.saying(refused.command) + ": " + refused.why)
	}
	return result
}

func (r *replay) applyOwnComment(e *Event) effect {
	switch m := r.policy.markerOf(e); m.step {
	case MarkStale, MarkRotten:
		r.addNotice(&notice{m, e.At})
		r.closure.forgetNotice()
		return startsWait
	case Close:
		r.closure.addNotice(r.item.Events[r.at:])
		return closingNotice
	case Revive:
		r.addReviveMessage()
	case Remind:
		r.reminders.add(m.name, r.item.Events[r.at:])
		if e.At.Sub(r.clock.start.At) < crossingTime {
			r.reminders.endSilence() // the act counts as if it came after the reminder
		}
	case Lock:
		r.closure.addLockMessage(e)
	case reply:
		r.requests.addReply()
	default:
	}
	return ownWork
}

// applyCommand carries out a command and says what came of it.
func (r *replay) applyCommand(c command, e *Event) string {
	switch {
	case c == cmdReopen, c.closes():
		if c.closes() && !r.closure.closed {
			r.closure.forgetNotice()
		}
		return r.requests.add(c, e, r.closure.closed)
	case c == cmdUnfreeze && r.stage != Frozen:
		return "no effect, it is not frozen"
	case c == cmdUnfreeze:
		r.unfreeze(e)
		r.restartClock(e)
	case r.stage == Frozen:
		return "no effect, it is frozen"
	case c == cmdFreeze, c.marks():
		r.enterStage(c.stage(), e, e)
	case r.stage.marked(), r.revivedBy == e: // what is left is /remove-lifecycle
		r.refresh(e, CauseCommand)
	case r.rule.overdue(r.clock.start.At, e.At.Add(crossingTime)):
		r.restartClock(e)
		return "restarts the clock, since it was due to go stale"
	default:
		return "no effect, it is fresh"
	}
	return "makes it " + string(r.stage)
}

func (r *replay) note(text string) { r.notes = lastNotes(append(r.notes, text)...) }
