package lifecycle

import (
	"slices"
	"time"
)

// secondThoughts is how long whoever set a stage may go on working on the item
// without reviving it.
const secondThoughts = time.Hour

// weigh takes in an event that may be activity.
func (r *replay) weigh(e *Event) verdict {
	kind := e.activity()
	switch {
	case kind == "":
		return neverCounts
	case kind != Pushes && r.policy.isBot(e.Actor):
		return byRobot
	}
	r.contestClose(e)
	if !slices.Contains(r.rule.Activity, kind) {
		return kindNotCounted
	}
	switch {
	case !r.stage.marked():
		r.restartClock(e)
		return countsAsActivity
	case !r.revives(e):
		r.restartClock(e)
		return restartsWait
	}
	r.revive(e, CauseActivity)
	return revivesItem
}

func (r *replay) revives(e *Event) bool {
	if set := r.setBy; set != nil && e.Actor.is(set.Actor) && e.At.Sub(set.At) <= secondThoughts {
		return false
	}
	return e.activity() == Pushes || r.rule.ReviveBy == ByAnyone ||
		r.rule.ReviveBy == ByAuthor && e.Actor.is(r.item.Author)
}
