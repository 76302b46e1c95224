package step

import (
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/replay"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/when"
)

// lockWaitAfterClose returns the wait before the lock of an item that the rule closes for
// inactivity. The labels of that close may move it to another rule, or have it ignored.
func lockWaitAfterClose(p *policy.Policy, subject *policy.Subject, rule policy.Terms) when.Wait {
	if !rule.RelabelsAtClose() {
		return rule.LockWait()
	}
	if closed := p.Select(subject.After(&rule.Close)); closed.Ignored == nil {
		return closed.Rule.LockWait()
	}
	return when.Never
}

// lockStep locks a closed item once its wait has run out.
func lockStep(s *replay.State) Decision {
	d := NoStep(CauseClosed, whyClosed(s))
	if s.Rule.LockWait() == when.Never || s.Stage() == item.Frozen || !s.Closure().Closed {
		return d
	}
	d.Course = Course{stage: item.Closed, since: s.LockWaitStart(), lockWait: s.Rule.Lock.After}
	if notice := s.Closure().Notice; notice != nil {
		d.Course.promise = notice.Marker.Promise
	}
	if next, comes := d.Course.Next(s.Now); !comes || next.At.After(s.Now) {
		return d
	}
	d = dueNow(item.Lock, d.Course, CauseIdle, d.Reason+"; quiet for "+when.Spell(s.Now.Sub(d.Course.since))+" since")
	var message string
	message, d.Notes = ownWords(s, s.Rule.Lock.Message, Course{})
	if message != "" && !item.IsFull(s.Item) {
		d.Writes = []Write{Comment(item.Marker{Step: item.Lock}, message)}
	}
	d.Writes = append(d.Writes, Write{Op: OpLock, LockReason: s.Rule.LockReason})
	return d
}
