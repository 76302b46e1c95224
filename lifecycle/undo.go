package lifecycle

import (
	"slices"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/glob"
)

// A Taken is a step that an earlier run took on an item.
type Taken struct {
	Action  Action
	Noticed bool      // that run posted the step's notice
	By      time.Time // it had ended by then
}

// Undo returns the writes that take a marked or closed item back to fresh. It
// returns none if a person has acted since, or if that is already done.
func (p *Policy) Undo(item Item, taken Taken, now time.Time) Decision {
	item.dropFutureCommits(now)
	d := p.decide(&item, p.subjectNow(&item), now, func(r *replay, _ *Selector) Decision { return r.undoStep(taken) })
	d.Notes, d.Unsettled = nil, item.Partial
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
	if taken.Noticed && r.announces(since, stepStale) {
		return Decision{Cause: CauseUndo, Reason: "left alone: a later run has marked it anew"}
	}
	d := Decision{Action: Revive, Cause: CauseUndo, Reason: "takes back the " + string(taken.Action) + " step of " + date(trace.At)}
	if r.item.Closed {
		d.Action = Reopen
	}
	if r.policy.Prow {
		d.Writes = r.undoThroughProw(since)
	} else {
		d.Writes = r.undoWrites(at)
	}
	if len(d.Writes) == 0 {
		d.Reason = "already taken back"
	}
	return d
}

// traceOf returns the index of the step's notice or, if it posted none, of its last write; or -1.
func (r *replay) traceOf(taken Taken) int {
	for i, e := range slices.Backward(r.item.Events) {
		var isTrace bool
		switch {
		case e.At.After(taken.By):
		case taken.Noticed:
			isTrace = string(r.policy.markerOf(&e).step) == string(taken.Action)
		case taken.Action == Close:
			isTrace = e.Type == WasClosed && r.policy.isReaper(e.Actor)
		default:
			isTrace = e.changesLabel() && r.policy.wrote(&e)
		}
		if isTrace {
			return i
		}
	}
	return -1
}

// personSince is wider than activity: any deed of a person shows that they have
// seen the step. And whoever made it, only a close for inactivity is the reaper's.
func (r *replay) personSince(events []Event) *Event {
	for i := range events {
		e := &events[i]
		switch {
		case e.Type == WasClosed && r.item.Closed && !r.reaped, e.Type == Merged, e.activity() == Pushes:
			return e
		case e.Spam, r.policy.isBot(e.Actor), r.policy.wrote(e):
		case e.Type != WasClosed && e.Type != Reopened || !r.policy.isReaper(e.Actor):
			return e
		}
	}
	return nil
}

func (r *replay) announces(events []Event, step markerStep) bool {
	return slices.ContainsFunc(events, func(e Event) bool { return r.policy.markerOf(&e).step == step })
}

func (r *replay) undoWrites(trace int) []Write {
	var writes []Write
	if r.item.Closed {
		writes = append(writes, Write{Op: OpReopen})
	}
	added, removed := r.labelsOfCycle(trace)
	restore := slices.DeleteFunc(removed, func(label string) bool {
		return glob.Listed(added, label) || r.policy.Marks(label) || r.rule.stageOf(label) != ""
	})
	writes = append(writes, labelWrites(r.item, restore, append(r.marks(), added...))...)
	if e := r.item.Events[trace]; e.Type == Commented && !e.Hidden {
		writes = append(writes, Write{Op: OpHideComment, CommentID: e.ID})
	}
	return writes
}

// labelsOfCycle returns the label changes that came with the notices of the
// cycle around Events[trace]. It asks the history and not the policy, which may
// have been mended since, or may now have another rule for the item.
func (r *replay) labelsOfCycle(trace int) (added, removed []string) {
	events := r.item.Events
	for at := trace; at >= 0; at-- {
		step := r.policy.markerOf(&events[at]).step
		if step == stepRevive || events[at].Type == Reopened {
			break
		}
		if step == "" && at < trace {
			continue
		}
		first, last := r.sameStep(at)
		for _, change := range events[first : last+1] {
			switch change.Type {
			case Labeled:
				added = append(added, change.Name)
			case Unlabeled:
				removed = append(removed, change.Name)
			default:
			}
		}
		if step == stepStale {
			break
		}
	}
	return added, removed
}

// sameStep widens an event to the reaper's label changes of the same step:
// those just after a closing notice, or just before anything else.
func (r *replay) sameStep(at int) (first, last int) {
	events := r.item.Events
	belongs := func(i int) bool {
		return i >= 0 && i < len(events) && events[i].changesLabel() && r.policy.wrote(&events[i]) && events[i].At.Sub(events[at].At).Abs() < crossing
	}
	first, last = at, at
	if r.policy.markerOf(&events[at]).step == stepClose {
		for belongs(last + 1) {
			last++
		}
		return first, last
	}
	for belongs(first - 1) {
		first--
	}
	return first, last
}

func (r *replay) undoThroughProw(since []Event) []Write {
	commands := r.prowRemovals()
	if r.item.Closed {
		commands = string(cmdReopen) + "\n" + commands
	}
	if commands == "" || r.announces(since, stepRevive) {
		return nil
	}
	return []Write{comment(marker{step: stepRevive}, "Please disregard the last notice; it has been taken back.", commands)}
}
