package lifecycle

import "time"

// A replay is a fold over an item's history. It finds the stage that the item
// should be in, since when, and what the reaper has already said about it.
type replay struct {
	policy *Policy
	rule   *Rule
	item   *Item
	now    time.Time
	at     int // the index of the event being applied

	stage Stage
	worn  stageSet // the lifecycle labels that are on, at this point of the history
	clock *Event   // the latest activity or restart
	cycle
	clockBefore time.Time // where the clock stood before the acts of its last 5 minutes
	closeBy     time.Time // the closing day that the notices of this silence have named
	lastNotice  *notice

	then       subject // the item at this point of the history
	lastChange *Event  // of a field that selectors test

	closure
	prowAsked *Event // the latest command for Prow to set a stage
	notes     []string
}

// A cycle is what is forgotten whenever an item is fresh again.
type cycle struct {
	entered  *Event    // what set the stage
	setBy    *Event    // the person who last did
	waitFrom time.Time // activity and unlocking restart the stage's wait
	notice   *notice   // of this stage
	early    *notice   // posted, but its label has not come
	head     string    // in the latest notice

	closing bool // the closing notice still stands: nobody has acted since, or crossed with it

	revival    *Event // what made it fresh, while the label is still on
	revivedFor Cause
	reviveSaid bool
}

type stageSet struct{ stale, rotten, frozen bool }

func (s *stageSet) of(stage Stage) *bool {
	switch stage {
	case Rotten:
		return &s.rotten
	case Frozen:
		return &s.frozen
	default:
		return &s.stale
	}
}

// replay folds the whole history, and calls observe, if it is not nil, after each event.
func (p *Policy) replay(item *Item, rule *Rule, now time.Time, observe func(*replay, *Event, verdict)) *replay {
	opening := &Event{Type: Opened, At: item.CreatedAt, Actor: item.Author, Text: item.Description}
	r := &replay{policy: p, rule: rule, item: item, now: now, stage: Fresh, clock: opening, clockBefore: opening.At}
	if p.hasSelectors() {
		r.then = subject{Item: item.Before(0), waitsOn: TheMaintainers}
	}
	r.wearInitialLabels(opening)
	for i := -1; i < len(item.Events); i++ {
		e := opening
		if i >= 0 {
			e = &item.Events[i]
		}
		r.at = i
		restarts := i >= 0 && r.follow(e, i)
		v := r.take(e, i+1)
		if restarts {
			r.restartWaits(e)
			if v.role != RoleActivity {
				v = changesRule
			}
		}
		if observe != nil {
			observe(r, e, v)
		}
	}
	r.trustPresentLabels()
	return r
}

// take applies one event. Events[next:] are still to come.
func (r *replay) take(e *Event, next int) verdict {
	switch e.Type {
	case Opened, Commented, Reviewed, Approved, Replied:
		return r.hear(e)
	case Labeled, Unlabeled:
		return r.relabel(e, next)
	case Committed:
		if e.At.After(r.now) {
			return datedInFuture
		}
	case Unlocked:
		if r.stage.marked() {
			r.waitFrom, r.closing = e.At, false
			return unlockRestartsWait
		}
	case WasClosed, Merged:
		v := r.close(e)
		if r.reaped {
			r.repeatCrossedActs(next - 1)
		}
		return v
	case Reopened:
		r.closure = closure{reopenedByReaper: r.policy.isReaper(e.Actor)}
		if r.stage == Frozen {
			r.restartClock(e)
		} else {
			r.refresh(e)
		}
		if r.reopenedByReaper {
			r.repeatCrossedActs(next - 1)
		}
		return restartsClock
	default:
	}
	return r.weigh(e)
}

// restartClock ends a silence. On a fresh item, no earlier notice holds any longer.
func (r *replay) restartClock(e *Event) {
	r.restartWaits(e)
	if !r.stage.marked() {
		r.closeBy = time.Time{}
	}
}

// restartWaits never turns the clock back: a commit may be older than its pull request.
func (r *replay) restartWaits(e *Event) {
	if e.At.Sub(r.clock.At) >= crossing {
		r.clockBefore = r.clock.At
	}
	if !e.At.Before(r.clock.At) {
		r.clock = e
	}
	r.waitFrom, r.closing = later(r.waitFrom, e.At), false
	if !r.stage.marked() {
		r.early = nil
	}
}

// refresh leaves the item fresh, with nothing more to say about it.
func (r *replay) refresh(e *Event) {
	r.stage, r.cycle = Fresh, cycle{}
	r.restartClock(e)
}

// revive leaves the item fresh, with the revive step still to be written.
func (r *replay) revive(e *Event, cause Cause) {
	r.refresh(e)
	r.revival, r.revivedFor = e, cause
}

// enter moves the item to a stale, rotten or frozen stage. Nothing but
// unfreezing moves it out of frozen.
func (r *replay) enter(stage Stage, e, person *Event) {
	if r.stage == Frozen {
		return
	}
	if stage == Frozen && person != nil && r.closeAsked != e {
		r.closeAsked = nil // a later freeze takes a /close back, whoever asked for it
	}
	if stage != r.stage {
		before := r.cycle
		r.stage, r.cycle = stage, cycle{entered: e, head: before.head, waitFrom: before.waitFrom}
		if person != nil {
			r.closeBy = time.Time{}
		}
		r.reopenedByReaper = r.reopenedByReaper && stage == Frozen
		if r.stillHolds(before.early, stage, e.At) {
			r.accept(before.early)
		}
	}
	if person != nil {
		r.setBy = person
	}
}

func (r *replay) note(text string) {
	const kept = 3
	r.notes = append(r.notes[max(0, len(r.notes)-kept+1):], text)
}
