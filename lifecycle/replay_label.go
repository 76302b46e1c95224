package lifecycle

import "slices"

func (r *replay) applyLabel(e *Event) effect {
	own, byPerson := r.policy.wrote(e), r.policy.isPerson(e)
	if byPerson {
		r.requests.personActed(e)
	}
	switch stage := r.rule.stageOf(e.Name); {
	case stage == "" && !own:
		return r.applyActivity(e)
	case stage == "" && e.Type == Unlabeled && r.stage == Fresh && r.closure.fromNotice == nil &&
		(r.noticeAwaitingLabel != nil || r.policy.Marks(e.Name)):
		r.refresh(e, "") // a revival or an undo, under the rule or the policy of the time
		return restartsClock
	case stage == "":
		return ownWork
	case e.Type == Unlabeled:
		return r.applyLabelOff(stage, e)
	case byPerson:
		return r.applyLabelOn(stage, e, e)
	case own:
		return r.applyOwnLabelOn(stage, e)
	default:
		asked, n := r.prow.askedFor(stage, e), r.lastNotice
		if asked == nil && n != nil && n.step == Action(stage) && e.At.Sub(n.at) < crossingTime {
			return r.applyOwnLabelOn(stage, e) // the robot carries out the command in that notice
		}
		return r.applyLabelOn(stage, e, asked)
	}
}

func (r *replay) applyLabelOn(stage Stage, e, person *Event) effect {
	r.setLabel(stage, true)
	switch {
	case stage == Frozen && !r.rule.Freeze:
		return freezingIsOff
	case r.stage == Frozen && stage != Frozen:
		return staysFrozen
	}
	r.enterStage(stage, e, person)
	return setsStage
}

func (r *replay) applyOwnLabelOn(stage Stage, e *Event) effect {
	if markMayBeVoid(&r.state, e.At) {
		r.makeFresh(e, "") // the label is for idleness, and not for that command
	}
	crossed := r.stage != stage && r.stage != Frozen
	if r.stage == Fresh && stage.marked() {
		// Only a mark that was due before the latest acts can have missed them. Any
		// other comes from someone who shares the reaper's account, and may be answering them.
		// Those acts may have moved the item away from the rule under which it was due.
		wasDue := r.policy.anyRule(func(rule *Rule) bool { return rule.overdue(r.clock.previousStart, e.At) })
		answersNotice := !r.policy.wrote(e) // Prow sets it, as a notice told it to
		crossed = r.revivedBy != nil || wasDue || answersNotice || stage != Stale && r.clock.start.Type == Unlabeled
	}
	result := r.applyLabelOn(stage, e, nil)
	if crossed {
		r.repeatCrossedActs()
	}
	if crossed && r.stage == Fresh {
		return crossedReply
	}
	return result
}

func (r *replay) applyLabelOff(stage Stage, e *Event) effect {
	own, byPerson, wasFresh := r.policy.wrote(e), r.policy.isPerson(e), r.stage == Fresh
	r.setLabel(stage, false)
	if stage == Frozen && r.stage == Frozen {
		r.prow.setFreezeLost(r.makesWayForNotice(e))
		if r.prow.freezeLost {
			return staysFrozen
		}
	}
	if own && !r.closure.closed && !r.closeNoticeStands() {
		r.closure.forgetNotice()
	}
	// This only completes a revival, whose clock is running already. If the item
	// would be stale again at once, the clock does restart.
	if wasFresh && (own || r.reviveMessagePosted && !byPerson) && !r.rule.overdue(r.clock.start.At, e.At) {
		if !slices.ContainsFunc(r.labelsOn, Stage.marked) {
			r.makeFresh(e, "")
		}
		return ownWork
	}
	if stage == Stale && r.stage == Stale && r.isLabelOn(Rotten) && (own || !byPerson && r.awaitsLabel(Rotten)) {
		r.enterStage(Rotten, e, nil) // the rotten step found its label on already
		return setsStage
	}
	// A person who removes the only label overrides a command that is not yet carried out.
	overrides := byPerson && stage.marked() && r.stage.marked() && !r.isLabelOn(r.stage)
	if !wasFresh && !overrides && (r.stage != stage || !byPerson && r.isLabelSwap(e)) {
		return otherStagesLabel
	}
	r.refresh(e, "")
	if own && !wasFresh {
		r.repeatCrossedActs()
	}
	return restartsClock
}
