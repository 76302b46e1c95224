package lifecycle

import (
	"slices"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/glob"
)

// crossing is how far apart two events can be and still be of one moment: the
// writes of one step, or a write and the reply that it did not see.
const crossing = 5 * time.Minute

// wearInitialLabels starts the replay in the stage of any label that no event accounts for.
func (r *replay) wearInitialLabels(opening *Event) {
	labels := r.item.Before(0).Labels
	for _, stage := range slices.Backward(labelledStages) {
		if glob.Listed(labels, r.rule.label(stage)) {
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

func (r *replay) relabel(e *Event, next int) verdict {
	own := r.policy.wrote(e)
	byPerson := !own && !r.policy.isBot(e.Actor)
	if byPerson {
		r.contestClose(e)
	}
	switch stage := r.rule.stageOf(e.Name); {
	case stage == "" && !own:
		return r.weigh(e)
	case stage == "" && e.Type == Unlabeled && r.stage == Fresh && r.closeNoticeAt == 0 && (r.early != nil || r.policy.Marks(e.Name)):
		r.refresh(e) // a revival or an undo, under the rule or the policy of the time
		return restartsClock
	case stage == "":
		return ownWork
	case e.Type == Unlabeled:
		return r.takeOff(stage, e, byPerson, next)
	case own, !byPerson && r.answersNotice(stage, e):
		crosses := r.mayCross(stage, e)
		v := r.putOn(stage, e, nil)
		if crosses {
			r.repeatCrossedActs(next - 1)
		}
		if r.stage == Fresh && crosses {
			return crossedReply
		}
		return v
	case byPerson:
		return r.putOn(stage, e, e)
	default:
		return r.putOn(stage, e, r.askedProwFor(stage, e.At))
	}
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

func (r *replay) takeOff(stage Stage, e *Event, byPerson bool, next int) verdict {
	*r.worn.of(stage) = false
	if r.policy.wrote(e) && !r.closed && !r.closing {
		r.closeNoticeAt = 0
	}
	// A person who removes the only label overrides a command that is not yet carried out.
	overrides := byPerson && stage.marked() && r.stage.marked() && !*r.worn.of(r.stage)
	// A revival that is overdue does restart the clock, or the next run would undo it.
	if r.stage == Fresh && (r.policy.wrote(e) || r.reviveSaid && !byPerson) && !r.rule.overdue(r.clock.At, e.At) {
		if !r.worn.stale && !r.worn.rotten {
			r.cycle = cycle{} // it only completes a revival, whose clock is running already
		}
		return ownWork
	}
	if r.stage == Fresh || r.stage == stage && (byPerson || !r.swapsLabel(e, next)) || overrides {
		crosses := r.stage != Fresh && r.policy.wrote(e)
		r.refresh(e)
		if crosses {
			r.repeatCrossedActs(next - 1)
		}
		return restartsClock
	}
	return otherStagesLabel
}

// overdue reports whether the wait before stale has run out by the given time.
func (r *Rule) overdue(idleSince, at time.Time) bool { return Wait(at.Sub(idleSince)) >= r.Stale.After }

// swapsLabel spots Prow's way of taking the old label off just before it puts on the one that was announced.
func (r *replay) swapsLabel(removal *Event, next int) bool {
	if r.early == nil || !r.stage.marked() {
		return false
	}
	for _, e := range r.item.Events[next:] {
		if e.At.Sub(removal.At) >= crossing {
			break
		}
		if e.Type == Labeled && r.rule.stageOf(e.Name) == r.early.stage {
			return true
		}
	}
	return false
}
