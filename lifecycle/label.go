package lifecycle

import (
	"slices"
	"time"
)

// crossing is how long after a person's reply the reaper's own write may land
// without having seen it.
const crossing = 5 * time.Minute

// wearInitialLabels starts the replay in the stage of any label that no event accounts for.
func (r *replay) wearInitialLabels(opening *Event) {
	labels := r.item.labelsBefore(0)
	for _, stage := range slices.Backward(labelledStages) {
		if containsFold(labels, r.rule.label(stage)) {
			r.putOn(stage, opening, nil)
		}
	}
}

// trustPresentLabels settles a history that disagrees with the item's labels,
// in favour of staying open.
func (r *replay) trustPresentLabels() {
	if r.rule.Freeze && r.item.HasLabel(FrozenLabel) && !r.worn.frozen {
		r.stage = Frozen
	}
	if !r.policy.Prow && r.stage.marked() && *r.worn.of(r.stage) && !r.item.HasLabel(r.rule.label(r.stage)) {
		r.notice = nil // the label was deleted from the repository: warn again
	}
}

func (r *replay) relabel(e *Event) verdict {
	own := r.policy.wrote(e)
	stage := r.rule.stageOf(e.Name)
	switch {
	case stage == "" && !own:
		return r.weigh(e)
	case stage == "":
		if e.Type == Unlabeled && r.stage == Fresh && r.policy.Marks(e.Name) {
			r.refresh(e) // a revival under the rule that matched at the time
			return restartsClock
		}
		return ownWork
	case e.Type == Unlabeled:
		return r.takeOff(stage, e, !own && !r.policy.isBot(e.Actor))
	case own && stage == Rotten && r.revival != nil && e.At.Sub(r.revival.At) < crossing:
		r.worn.rotten = true
		return crossedReply
	case own:
		return r.putOn(stage, e, nil)
	case r.policy.isBot(e.Actor):
		return r.putOn(stage, e, r.askedProwFor(stage, e.At))
	}
	return r.putOn(stage, e, e)
}

// askedProwFor returns the person's command that a robot's label answers, or nil.
func (r *replay) askedProwFor(stage Stage, at time.Time) *Event {
	asked := r.prowAsked
	if asked == nil || at.Sub(asked.At) > secondThoughts ||
		!slices.ContainsFunc(asked.Text.commands, func(c command) bool { return c.marks() && c.stage() == stage }) {
		return nil
	}
	return asked
}

func (r *replay) putOn(stage Stage, e, person *Event) verdict {
	if *r.worn.of(stage) && r.stage == stage {
		r.notice = nil // it had been deleted from the repository
	}
	*r.worn.of(stage) = true
	if stage == Frozen && !r.rule.Freeze {
		return freezingIsOff
	}
	if r.stage == Frozen && stage != Frozen {
		return staysFrozen
	}
	r.enter(stage, e, person)
	return setsStage
}

func (r *replay) takeOff(stage Stage, e *Event, byPerson bool) verdict {
	*r.worn.of(stage) = false
	// Prow takes the old label off before it puts on the one that was announced.
	movingOn := !byPerson && r.early != nil && r.early.stage != stage && r.stage.marked()
	// A person who removes the only label overrides a command that is not yet carried out.
	overrides := byPerson && stage.marked() && r.stage.marked() && !*r.worn.of(r.stage)
	if r.stage == Fresh || r.stage == stage && !movingOn || overrides {
		r.refresh(e)
		return restartsClock
	}
	return otherStagesLabel
}
