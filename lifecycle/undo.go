package lifecycle

import (
	"slices"
	"time"
)

// A Taken is a step that an earlier run took on an item.
type Taken struct {
	Action Action
	Cause  Cause
	By     time.Time // the run had ended by then
	Added  []string  // the labels that it put on
}

// Undo returns the writes that take a marked or closed item back to fresh. It
// returns none if a person has acted since, or if that is already done.
func (p *Policy) Undo(item Item, taken Taken, now time.Time) Decision {
	r := p.replay(&item, p.ruleFor(&item), now, nil)
	d, skipped := r.skip(p.firstFit(p.Ignore, &item))
	if !skipped {
		d = r.undoStep(taken)
	}
	if len(d.Writes) == 0 {
		d.Action = None
	}
	d.Rule, d.Stage, d.LastActivity, d.Unsettled = r.rule.Name, r.shownStage(), r.clock.At, item.Partial
	return d
}

func (r *replay) undoStep(taken Taken) Decision {
	at := r.traceOf(taken)
	if at < 0 {
		return Decision{Cause: CauseUndo, Reason: "its history shows no such step by this account"}
	}
	trace, since := &r.item.Events[at], r.item.Events[at+1:]
	if act := r.personSince(since); act != nil {
		return Decision{Cause: CauseActivity, Reason: "left alone: " + act.Actor.String() + " acted on " + date(act.At)}
	}
	if r.pushedUnseen() {
		return Decision{Cause: CauseActivity, Reason: "left alone: commits were pushed since"}
	}
	if slices.ContainsFunc(since, func(e Event) bool { return r.policy.markerOf(&e).step == stepStale }) {
		return Decision{Cause: CauseUndo, Reason: "left alone: a later run has marked it anew"}
	}
	d := Decision{Action: Revive, Cause: CauseUndo, Reason: "takes back the " + string(taken.Action) + " step of " + date(trace.At)}
	reopen := r.item.Closed && !slices.ContainsFunc(since, func(e Event) bool { return e.Type == Reopened })
	if reopen {
		d.Action = Reopen
	}
	if r.policy.Prow {
		d.Writes = r.undoThroughProw(reopen, since)
	} else {
		d.Writes = r.undoWrites(reopen, taken, trace)
	}
	if len(d.Writes) == 0 {
		d.Reason = "already taken back"
	}
	return d
}

// traceOf returns the index of the step's notice, or of its close if it had no notice; or -1.
func (r *replay) traceOf(taken Taken) int {
	for i, e := range slices.Backward(r.item.Events) {
		if e.At.After(taken.By) {
			continue
		}
		if taken.Action == Close && taken.Cause == CauseCommand {
			if e.Type == WasClosed && r.policy.isReaper(e.Actor) {
				return i
			}
		} else if string(r.policy.markerOf(&e).step) == string(taken.Action) {
			return i
		}
	}
	return -1
}

// personSince is wider than activity: any deed of a person shows that they have seen the step.
func (r *replay) personSince(events []Event) *Event {
	for i := range events {
		e := &events[i]
		closesOrReopens := e.Type == WasClosed || e.Type == Reopened
		switch {
		case e.Spam, r.policy.wrote(e), closesOrReopens && r.policy.isReaper(e.Actor), e.Type == Committed && e.At.After(r.now):
		case e.activity() == Pushes, e.Type == Merged, !r.policy.isBot(e.Actor):
			return e
		case e.Type == WasClosed && !r.policy.Prow:
			return e // another robot's close is not ours to take back
		}
	}
	return nil
}

// undoWrites hides the notice last, so a hidden notice shows that the rest is done.
func (r *replay) undoWrites(reopen bool, taken Taken, trace *Event) []Write {
	var writes []Write
	if reopen {
		writes = append(writes, Write{Op: OpReopen})
	}
	remove := slices.Concat(r.strayLabels(Frozen), taken.Added)
	var restore []string
	for _, step := range []*Step{&r.rule.Stale, &r.rule.Rotten, &r.rule.Close} {
		remove = append(remove, r.ownChanges(Labeled, step.AddLabels)...)
		restore = append(restore, r.ownChanges(Unlabeled, step.RemoveLabels)...)
	}
	restore = slices.DeleteFunc(restore, func(label string) bool { return containsFold(remove, label) })
	writes = append(writes, labelWrites(r.item, restore, remove)...)
	if trace.Type == Commented && !trace.Hidden {
		writes = append(writes, Write{Op: OpHideComment, CommentID: trace.ID})
	}
	return writes
}

// ownChanges returns those of the labels whose latest change was of the given type, and the reaper's.
func (r *replay) ownChanges(change EventType, labels []string) []string {
	return slices.DeleteFunc(slices.Clone(labels), func(label string) bool {
		for _, e := range slices.Backward(r.item.Events) {
			if e.changesLabel() && containsFold([]string{e.Name}, label) {
				return e.Type != change || !r.policy.wrote(&e)
			}
		}
		return true
	})
}

func (r *replay) undoThroughProw(reopen bool, since []Event) []Write {
	commands := r.prowRemovals()
	if reopen {
		commands = string(cmdReopen) + "\n" + commands
	}
	if commands == "" || slices.ContainsFunc(since, func(e Event) bool { return r.policy.markerOf(&e).step == stepRevive }) {
		return nil
	}
	return []Write{comment(marker{step: stepRevive}, "Please disregard the last notice; it has been taken back.", commands)}
}
