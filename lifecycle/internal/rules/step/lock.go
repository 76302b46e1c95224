package step

import (
	"slices"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/replay"
)

// lockWaitAfterClose returns the wait before the lock of an item that the rule closes for inactivity.
func lockWaitAfterClose(p *policy.Policy, subject *policy.Subject, rule *policy.Rule) when.Wait {
	if !rule.RelabelsAtClose() && !p.TestsState() {
		return rule.LockWaitIfIdle()
	}
	return ruleOnceClosed(p, subject.After(&rule.Close)).LockWaitIfIdle()
}

// ruleOnceClosed returns the rule that the item has once it is closed. If it is then ignored, that rule never locks.
func ruleOnceClosed(p *policy.Policy, subject *policy.Subject) *policy.Rule {
	closed := *subject
	closed.Closed = true
	if found := p.Select(&closed); found.Ignored == nil {
		return found.Rule
	}
	return &policy.Rule{}
}

// lockStep locks a closed item once its wait has run out.
func lockStep(s *replay.State) Decision {
	d := NoStep(CauseClosed, whyClosed(s))
	if s.Rule.LockWait() == when.Never || s.Stage() == item.Frozen || !s.Closure().Closed {
		return d
	}
	if s.Closure().HoldsLock != nil {
		return NoStep(CauseProtest, d.Reason+"; not locked until a maintainer answers "+s.Closure().HoldsLock.Dated())
	}
	d.Course = Course{stage: item.Closed, since: s.LockWaitStart(), lockWait: s.Rule.LockWait()}
	if s.Closure().ForInactivity {
		d.Course.lockWait = s.Rule.LockWaitIfIdle()
	}
	if notice := s.Closure().Notice; notice != nil {
		d.Course.promise = notice.Marker.Promise
	}
	if next, comes := d.Course.Next(s.Now); !comes || next.At.After(s.Now) {
		return d
	}
	d = dueNow(item.Lock, d.Course, CauseIdle, d.Reason+"; quiet for "+when.Spell(s.Now.Sub(d.Course.since))+" since")
	var message string
	message, d.Notes = OwnWords(s, s.Rule.Lock.Message, d.Course)
	if message != "" && !s.Item.IsFull() {
		d.Writes = []Write{Comment(item.Marker{Step: item.Lock}, message)}
	}
	d.Writes = append(d.Writes,
		Write{Op: OpAddLabels, Labels: s.Rule.Lock.AddLabels}, Write{Op: OpLock, LockReason: s.Rule.LockReason})
	return d
}

// mustUnlock reports whether the reaper has locked the item, and a person has had it reopened, or crossed the lock.
func mustUnlock(s *replay.State) bool {
	if s.Item.Closed {
		lock := s.Closure().CrossedLock
		return s.InLastWeek(lock) && lock.OwnAccount &&
			lock == history.Last(s.Acts, item.WasLocked) && wasDueLock(s, lock)
	}
	lock, reopening := history.ReopeningOfOwnLock(s.Acts)
	if lock == nil {
		return false
	}
	// Just before the lock, another run may have reopened it for a person.
	forPerson := !reopening.Bot || reopening.OwnAccount && reopening.Index < lock.Index
	return forPerson && (lock.Actor.IsOwnApp() || wasDueLock(s, lock))
}

// wasDueLock reports whether the closing notice or a message announced this very lock, or else the
// policy called for it, before any act that may have crossed it.
func wasDueLock(s *replay.State, lock *history.Act) bool {
	if n := s.Closure().Notice; n != nil && lock.Bot {
		if wait := n.Marker.Promise.Wait; wait != 0 && wait != when.Never && lock.At.Sub(n.At) >= time.Duration(wait) {
			return true
		}
	}
	n := lock.Index
	for _, a := range slices.Backward(s.Around(lock)) {
		switch {
		case a.Index >= lock.Index:
		case a.Step() == item.Lock:
			return true
		case a.MayCount(), a.Type == item.Reopened:
			n = a.Index
		}
	}
	then := s.Item.Before(n)
	then.Closed, then.BranchID, then.Partial = true, "", false // an unlocking has all of it read
	d := Decide(s.Policy, then, lock.At)
	return d.Action == item.Lock && d.Writes[len(d.Writes)-1].LockReason == lock.Name
}

// unlockFirst puts the unlocking before the item's step. That restarts the clock, so a step for idleness must wait.
func unlockFirst(s *replay.State, d Decision) Decision {
	switch {
	case d.Action == item.Lock:
		return NoStep(CauseLocked, whyClosed(s)+"; an act crossed its lock, but the wait has run out again since")
	case s.Item.Closed && d.Action != item.Reopen:
		d = dueNow(item.Restore, d.Course, CauseActivity, "someone acted just as it was locked")
		d.Course.keepsWait = true
	case d.Action == item.None || d.Cause == CauseIdle && s.Stage() == item.Fresh:
		action := item.Revive
		if s.Stage() == item.Frozen {
			action = item.Freeze
		}
		d = dueNow(action, courseOf(s), CauseActivity, history.Last(s.Acts, item.Reopened).Dated())
		d.Course.keepsWait = s.Stage() != item.Fresh
	}
	d.Course.since, d.Reason = s.Now, d.Reason+"; the reaper's lock comes off"
	// The lock's labels go first, because nothing would call for that once it is unlocked.
	own := []Write{{Op: OpRemoveLabels, Labels: labelsOfLock(s)}, {Op: OpUnlock}}
	d.Writes = append(MissingWrites(s, own), d.Writes...)
	return d
}

func labelsOfLock(s *replay.State) (labels []string) {
	for _, a := range s.Acts {
		if a.MadeBy(item.Lock) && a.Type == item.Labeled {
			labels = append(labels, a.Name)
		}
	}
	return labels
}
