package lifecycle

// answersNotice reports whether a robot's label carries out the command in the notice just before it.
func (r *replay) answersNotice(stage Stage, label *Event) bool {
	n := r.lastNotice
	return n != nil && n.stage == stage && label.At.Sub(n.at) < crossing && r.askedProwFor(stage, label.At) == nil
}

// mayCross reports whether the reaper could have put this label on, had it not seen the latest acts.
// Other labels come from whoever shares its account, and who may well be answering those acts.
func (r *replay) mayCross(stage Stage, label *Event) bool {
	if r.stage != Fresh || stage == Frozen {
		return r.stage != stage && r.stage != Frozen
	}
	return r.revival != nil || r.rule.overdue(r.clockBefore, label.At) || stage == Rotten && r.clock.Type == Unlabeled
}

// repeatCrossedActs applies again what people did in the 5 minutes before the write Events[at].
func (r *replay) repeatCrossedActs(at int) {
	events, write, notes := r.item.Events, &r.item.Events[at], r.notes
	first := at
	for first > 0 && write.At.Sub(events[first-1].At) < crossing && !r.endsEarlierStep(&events[first-1], write) {
		first--
	}
	for i := first; i < at; i++ {
		e := &events[i]
		switch stage := r.rule.stageOf(e.Name); {
		case r.policy.isBot(e.Actor), r.policy.wrote(e):
		case e.Type == Labeled && stage != "":
			if stage == Frozen && r.rule.Freeze || stage != Frozen && !r.policy.selectionOf(&r.then).spared() {
				r.enter(stage, e, e)
			}
		case e.Type == Unlabeled && stage != "":
			if r.stage.marked() && stage.marked() {
				r.revive(e, CauseActivity)
			}
		default:
			r.hear(e)
		}
	}
	r.notes = notes
}

// endsEarlierStep reports whether e belongs to a step before the write's, which saw all that came earlier.
func (r *replay) endsEarlierStep(e, write *Event) bool {
	step := r.policy.markerOf(e).step
	return e.Type == WasClosed || e.Type == Reopened || step == stepClose ||
		e.Type == Labeled && r.rule.stageOf(e.Name) != "" && (r.policy.wrote(e) || r.policy.isBot(e.Actor)) ||
		write.Type != Labeled && (step == stepStale || step == stepRotten)
}
