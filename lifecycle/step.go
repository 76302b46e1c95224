package lifecycle

import "slices"

// Each function here lists the writes of one step, leaving out those that the
// history shows to be made already. That is all there is to resuming after a crash.

func (r *replay) markStep(course Course, stage Stage, cause Cause, reason string) Decision {
	course.owed = markAs(stage)
	d := Decision{Action: course.owed, Cause: cause, Reason: reason, Course: course}
	step := r.rule.step(stage)
	switch {
	case r.policy.Prow && r.early != nil && r.early.stage == stage:
		return unanswered()
	case r.policy.Prow:
		d.Writes = []Write{r.stageNotice(course.After(r.now), cause, "/lifecycle "+string(stage))}
	case r.stillHolds(r.early, stage, r.now):
		d.Writes = r.relabelling(stage, step)
		d.Course.stage, d.Course.since, d.Course.promise, d.Course.tidy = stage, later(r.early.at, r.waitFrom), r.early.promise, true
	default:
		d.Writes = append(r.relabelling(stage, step), r.stageNotice(course.After(r.now), cause))
	}
	return d
}

// tidyStep leaves a wait running, and mends any label that is out of line.
func (r *replay) tidyStep(course Course, cause Cause, reason string) Decision {
	writes := r.relabelling(r.stage, &Step{})
	if len(writes) == 0 || r.policy.Prow {
		return Decision{Cause: cause, Reason: reason, Course: course}
	}
	course.owed, course.tidy = markAs(r.stage), true
	return Decision{Action: course.owed, Cause: CauseLabel, Writes: writes, Course: course,
		Reason: "already " + string(r.stage) + ", but its labels are out of line"}
}

func (r *replay) closeStep(course Course, reason string) Decision {
	d := Decision{Action: Close, Cause: CauseIdle, Reason: reason, Course: course}
	if r.policy.Prow {
		if r.closing {
			return unanswered()
		}
		ask := cmdCloseNotPlanned
		if r.item.Kind == PullRequest || r.rule.CloseCompleted {
			ask = cmdClose
		}
		d.Writes = []Write{r.closeNotice(string(ask))}
		return d
	}
	if !r.closing {
		d.Writes = []Write{r.closeNotice()}
	}
	d.Writes = append(d.Writes, r.relabelling(r.stage, &r.rule.Close)...)
	d.Writes = append(d.Writes, Write{Op: OpClose, Completed: r.rule.CloseCompleted})
	if r.deletesBranch() && (!r.closing || r.mayDeleteBranch()) {
		d.Writes = append(d.Writes, Write{Op: OpDeleteBranch})
	}
	return d
}

func (r *replay) closeOnCommand() Decision {
	return Decision{Action: Close, Cause: CauseCommand, Reason: asked("/close", r.closeAsked),
		Writes: []Write{{Op: OpClose, Completed: r.closeCompleted}}, Course: Course{owed: Close}}
}

func (r *replay) freezeStep() Decision {
	d := Decision{Action: Freeze, Cause: CauseFrozen, Reason: "frozen, so it never moves"}
	if r.policy.Prow {
		return d
	}
	if d.Writes = r.relabelling(Frozen, &Step{}); len(d.Writes) == 0 {
		return d
	}
	d.Course.owed, d.Cause, d.Reason = Freeze, CauseLabel, "frozen, but its labels are out of line"
	if e := r.entered; !r.worn.frozen && e != nil && slices.Contains(e.Text.commands, cmdFreeze) {
		d.Cause, d.Reason = CauseCommand, asked(string(cmdFreeze), e)
	}
	return d
}

func (r *replay) exemptStep(course Course, exemptAs *Selector) Decision {
	reason := "the policy exempts " + exemptAs.String()
	if len(r.strayLabels(Fresh)) == 0 {
		return Decision{Cause: CauseExempt, Reason: reason}
	}
	return r.reviveStep(course, CauseExempt, reason)
}

// reviveFresh takes the label off an item that its history has left fresh.
func (r *replay) reviveFresh(course Course) Decision {
	switch {
	case r.revivedFor == CauseCommand:
		return r.reviveStep(course, CauseCommand, asked(string(cmdRemove), r.revival))
	case r.revival != nil:
		return r.reviveStep(course, CauseActivity, happened(r.revival))
	case r.entered != nil:
		return r.reviveStep(course, CauseCommand, asked(string(cmdUnfreeze), r.entered))
	case !r.rule.Freeze && r.item.HasLabel(FrozenLabel):
		return r.reviveStep(course, CausePolicy, "the policy turns freezing off, so the label goes")
	}
	return r.reviveStep(course, CauseActivity, happened(r.clock))
}

// reviveStep posts the policy's message only when someone answered: thanks would
// be odd on an item that was merely exempted or reopened. The policy's labels
// go with a stale or rotten one, unless this only finishes the reaper's own reopening.
func (r *replay) reviveStep(course Course, cause Cause, reason string) Decision {
	course.owed = Revive
	d := Decision{Action: Revive, Cause: cause, Reason: reason, Course: course}
	step := &r.rule.Revive
	if r.marks() == nil || r.reopenedByReaper {
		step = &Step{}
	}
	message := ""
	if r.revival != nil || r.pushedUnseen() {
		message = r.say(step.Message, course.After(r.now))
	}
	switch {
	case r.policy.Prow && r.reviveSaid:
		return unanswered()
	case r.policy.Prow:
		d.Writes = []Write{comment(marker{step: stepRevive}, message, r.prowRemovals())}
		return d
	case message != "" && !r.reviveSaid:
		d.Writes = []Write{comment(marker{step: stepRevive}, message)}
	}
	d.Writes = append(d.Writes, r.relabelling(Fresh, step)...)
	return d
}

func (r *replay) reopenStep(course Course) Decision {
	course.owed = Reopen
	d := Decision{Action: Reopen, Cause: r.reopenFor, Reason: happened(r.reopenAsked), Course: course}
	if d.Cause == CauseCommand {
		d.Reason = asked(string(cmdReopen), r.reopenAsked)
	}
	if r.policy.Prow {
		d.Writes = []Write{comment(marker{step: stepReply}, string(cmdReopen)+"\n"+r.prowRemovals())}
		return d
	}
	reopen := Write{Op: OpReopen}
	if r.item.Kind == PullRequest {
		reopen.Body = comment(marker{step: stepReply}, reopenRefused).Body
	}
	d.Writes = append([]Write{reopen}, r.relabelling(r.restingStage(), &Step{RemoveLabels: r.addedByClose()})...)
	return d
}

// restingStage is where a revival or a reopening leaves the item.
func (r *replay) restingStage() Stage {
	if r.stage == Frozen {
		return Frozen
	}
	return Fresh
}

func unanswered() Decision {
	return Decision{Cause: CauseUnanswered, Reason: "Prow has not acted on the reaper's command, which is not repeated"}
}
