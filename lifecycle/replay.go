package lifecycle

import "slices"

// A replay is a fold over an item's history. It hands each event to the parts of the state that it concerns.
type replay struct {
	state
	at int // the index of the event being applied; -1 for the opening
}

// replayHistory folds the whole history, and calls observe, unless it is nil, after each event.
func replayHistory(h history, observe func(*state, *Event, effect)) *state {
	opening := &Event{Type: Opened, At: h.item.CreatedAt, Actor: h.item.Author, Text: h.item.Description}
	r := &replay{state: state{
		history: h, cycle: cycle{stage: Fresh}, clock: idleClock{start: opening, previousStart: opening.At},
		past: past{subject: subject{Item: h.item.Before(0), waitsOn: TheMaintainers}},
	}}
	for _, stage := range slices.Backward(labelledStages) {
		if r.past.HasLabel(h.rule.label(stage)) { // no event accounts for this label
			r.applyLabelOn(stage, opening, nil)
		}
	}
	for r.at = -1; r.at < len(h.item.Events); r.at++ {
		e := opening
		if r.at >= 0 {
			e = &h.item.Events[r.at]
		}
		effect := r.applyEvent(e)
		if observe != nil {
			observe(&r.state, e, effect)
		}
	}
	r.trustPresentLabels(&r.history)
	if markMayBeVoid(&r.state, r.now) {
		r.makeFresh(r.enteredBy, "")
	}
	return &r.state
}

func (r *replay) applyEvent(e *Event) effect {
	if e.isFutureCommit(r.now) {
		return datedInFuture
	}
	restarts := r.at >= 0 && r.policy.hasSelectors() && r.applyToSelection(e)
	if r.policy.Reminders != nil && r.policy.wrote(e) {
		r.reminders.addOwnWrite(e)
	}
	var result effect
	switch e.Type {
	case Opened, Commented, Reviewed, Approved, Replied:
		result = r.applyComment(e)
	case Labeled, Unlabeled:
		result = r.applyLabel(e)
	case WasClosed, Merged, Reopened:
		result = r.applyCloseOrReopen(e)
	case Unlocked:
		r.clock.unlock(e)
		result = neverCounts
		if r.stage.marked() {
			result = unlockRestartsWait
		}
	default:
		result = r.applyActivity(e)
	}
	if restarts && result.role != RoleActivity {
		r.clock.restart(e)
		r.clockRestarted(true)
		return changesRule
	}
	return result
}

// applyToSelection reports whether the event restarts the clock by ending an exemption or changing the rule.
func (r *replay) applyToSelection(e *Event) bool {
	before, after, changed := r.past.apply(&r.history, r.at)
	if !changed {
		return false
	}
	if after.spared() && r.stage.marked() && !r.isLabelOn(r.stage) {
		r.makeFresh(e, "") // a command that was not carried out in time has no effect
	}
	// A mark's wait starts at its notice, and a close is finished under the rule that began it.
	ownStep := r.policy.isOwnMark(e) || r.policy.wrote(e) && r.closeNoticeStands() && before.rule == r.rule
	return !ownStep && before.restarts(after)
}

// applyActivity takes in an event that may be activity.
func (r *replay) applyActivity(e *Event) effect {
	kind := e.activity()
	switch {
	case kind == "":
		return neverCounts
	case r.reminders.unassigned(r.policy, e):
		return ownWork
	case kind != Pushes && r.policy.isBot(e.Actor):
		return byRobot
	}
	r.requests.personActed(e)
	switch {
	case !slices.Contains(r.rule.Activity, kind):
		return kindNotCounted
	case !r.stage.marked():
		r.restartClock(e)
		return countsAsActivity
	case !revives(&r.state, e):
		r.restartClock(e)
		return restartsWait
	}
	r.refresh(e, CauseActivity)
	return revivesItem
}

// revives reports whether this activity revives a stale or rotten item.
func revives(s *state, e *Event) bool {
	by := s.rule.ReviveBy
	mayRevive := e.activity() == Pushes || by == ByAnyone || by == ByAuthor && e.Actor.is(s.item.Author)
	return mayRevive && !isTidyingUp(s, e)
}

// isTidyingUp reports whether the actor set the item's stage in the last hour.
func isTidyingUp(s *state, e *Event) bool {
	set := s.setByPerson
	return set != nil && e.Actor.is(set.Actor) && e.At.Sub(set.At) <= tidyUpTime
}

func (r *replay) applyCloseOrReopen(e *Event) effect {
	asked := r.requests.close
	if !r.policy.isReaper(e.Actor) || asked != nil && e.At.Sub(asked.At) >= commandLife {
		asked = nil
	}
	r.requests = requests{}
	r.prow.forgetReopen()
	if e.Type != Reopened {
		r.closure.close(r.policy, e, asked, r.clock.start)
		if !r.closure.forInactivity {
			return neverCounts
		}
		r.repeatCrossedActs()
		return closedForInactivity
	}
	r.closure.reopen(r.policy, e)
	if r.stage != Frozen {
		r.makeFresh(e, "")
	}
	r.restartClock(e)
	if r.closure.reopenedByReaper {
		r.repeatCrossedActs()
	}
	return restartsClock
}

// repeatCrossedActs makes what people did just before a write count as if it came just after.
func (r *replay) repeatCrossedActs() {
	notes, acts := r.notes, r.crossedActs(r.at)
	for i := range acts {
		e := &acts[i]
		switch stage := r.rule.stageOf(e.Name); {
		case !r.policy.isPerson(e):
		case !e.changesLabel() || stage == "":
			r.applyComment(e)
			r.applyCommandsThatProwMissed(e)
		case e.Type == Unlabeled:
			if stage.marked() && r.stage.marked() {
				r.refresh(e, CauseActivity)
			}
		case stage == Frozen && r.rule.Freeze, stage.marked() && !r.policy.selectionOf(&r.past.subject).spared():
			r.enterStage(stage, e, e)
		}
	}
	r.notes = notes
}

func (r *replay) restartClock(e *Event) {
	r.clock.restart(e)
	r.clockRestarted(false)
	r.reminders.endSilence()
}

// refresh makes the item fresh and restarts its clock. With a cause, the revive step is still to be written.
func (r *replay) refresh(e *Event, cause Cause) {
	r.makeFresh(e, cause)
	r.restartClock(e)
}

// enterStage does nothing to a frozen item: only unfreezing moves it.
func (r *replay) enterStage(stage Stage, e, person *Event) {
	switch {
	case r.stage == Frozen:
		return
	case stage == Frozen && person != nil:
		r.requests.personFroze(e)
	case stage.marked() && stage != r.stage:
		r.closure.forgetReopening()
	}
	r.enter(r.rule, stage, e, person)
}
