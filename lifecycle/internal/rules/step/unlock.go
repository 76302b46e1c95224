package step

import (
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/replay"
)

// mustUnlock reports whether the reaper has locked the item, and a person has had it reopened.
func mustUnlock(s *replay.State) bool {
	if !s.Item.Locked || s.Item.Closed || s.Policy.Prow {
		return false
	}
	lock, reopening := history.Last(s.Acts, item.WasLocked), history.Last(s.Acts, item.Reopened)
	if lock == nil || reopening == nil || !lock.OwnAccount || !history.JustBefore(reopening.At, lock.At) {
		return false
	}
	// Just before the lock, another run may have reopened it for a person.
	forPerson := !reopening.Bot || reopening.OwnAccount && reopening.Index < lock.Index
	return forPerson && (lock.Actor.IsOwnApp() || wasDueLock(s, lock))
}

// wasDueLock reports whether a message announced this very lock, or else the
// policy called for it, before any act that may have crossed it.
func wasDueLock(s *replay.State, lock *history.Act) bool {
	n := lock.Index
	for i := n - 1; i >= 0 && history.JustBefore(s.Acts[i].At, lock.At); i-- {
		switch a := s.Acts[i]; {
		case a.Step() == item.Lock:
			return true
		case a.ByPerson(), a.Type == item.Reopened:
			n = i
		}
	}
	then := s.Item.Before(n)
	then.Closed, then.BranchID = true, ""
	d := Decide(s.Policy, then, lock.At)
	return d.Action == item.Lock && d.Writes[len(d.Writes)-1].LockReason == lock.Name
}

// unlockFirst puts the unlocking before the item's step. That restarts the clock, so a step for idleness must wait.
func unlockFirst(s *replay.State, d Decision) Decision {
	if d.Action == item.None || d.Cause == CauseIdle && s.Stage() == item.Fresh {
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
		if a.Own && a.Type == item.Labeled &&
			s.Policy.AnyRule(func(r *policy.Rule) bool { return a.IsChangeOf(&r.Lock) }) {
			labels = append(labels, a.Name)
		}
	}
	return labels
}

// mayLackOwnLock reports whether earlier events could show that an open item's lock is the reaper's.
func mayLackOwnLock(s *replay.State) bool {
	if !s.Item.Locked || s.Item.Closed || s.Policy.Prow {
		return false
	}
	if lock := history.Last(s.Acts, item.WasLocked); lock != nil {
		return lock.OwnAccount
	}
	return s.Policy.AnyRule(func(r *policy.Rule) bool { return r.LockWait() != when.Never })
}
