package step

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/replay"
)

// closeStep posts the closing notice, and then closes for inactivity.
func closeStep(s *replay.State, course Course) Decision {
	d := Decision{Action: item.Close, Cause: CauseIdle, Reason: idleness(s), Course: course}
	var notice Write
	notice, d.Notes = closingNotice(s, course.lockWait)
	d.Writes = slices.Concat([]Write{notice},
		relabel(s, s.Stage(), &s.Rule.Close), []Write{{Op: OpClose, Completed: s.Rule.CloseCompleted}})
	if deletesBranch(s) && (!s.CloseNoticeStands() || mayDeleteBranch(s)) {
		d.Writes = append(d.Writes, Write{Op: OpDeleteBranch})
	}
	return d
}

// closingNotice ends with the day of the lock, if there is to be one.
func closingNotice(s *replay.State, lockWait when.Wait) (Write, []string) {
	m, closing := item.Marker{Step: item.Close, Ways: waysOf(s)}, Course{lockWait: lockWait}.withDue(item.Close)
	if deletesBranch(s) {
		m.Head = s.Item.ShortHead()
	}
	message, notes := OwnWords(s, s.Rule.Close.Message, closing)
	var warning string
	var warningOffers bool
	if lockWait != when.Never {
		m.Promise.Wait = lockWait
		own, more := OwnWords(s, s.Policy.Messages.LockWarning, closing)
		warning, notes = own, append(notes, more...)
		hasOwn := s.Policy.Messages.LockWarning != nil && more == nil
		if until := when.Date(when.End(s.Now, lockWait)); !hasOwn && !strings.Contains(message, until) {
			warning, warningOffers = lockWarning(s, until)
		}
	}
	if message != "" {
		return Comment(m, message, warning), notes
	}
	message, offers := closeWording(s)
	return Comment(m, message, warning, footer(s, offers || warningOffers)), notes
}

func closeOnCommand(s *replay.State, course Course) Decision {
	if s.Stage() != item.Frozen {
		course.lockWait = ruleOnceClosed(s.Policy, s.Subject).LockWait() // this close changes no label
	}
	d := dueNow(item.Close, course, CauseCommand, s.Requests().Close.Saying(item.CmdClose))
	d.Writes = []Write{{Op: OpClose, Completed: s.Requests().AsCompleted}}
	return d
}

// afterClose finishes the deletion of a branch, and then waits to lock the item.
// A branch that has lasted until the lock is due stays.
func afterClose(s *replay.State) Decision {
	lock := lockStep(s)
	if lock.Action == item.Lock || !s.Closure().ForInactivity || s.Item.BranchID == "" || !mayDeleteBranch(s) {
		return lock
	}
	d := dueNow(item.Close, lock.Course, CauseIdle, "closed for inactivity, but its branch is still there")
	d.Writes, d.Course.keepsWait = []Write{{Op: OpDeleteBranch}}, true
	return d
}

// yieldsToLock spots a deletion under the rule that closed the item, when the rule that it has now would lock it.
func yieldsToLock(h *history.History, d *Decision) bool {
	return d.Action == item.Close && h.Item.Closed && decide(replay.Run(h)).Action == item.Lock
}

// mayDeleteBranch reports whether the closing notice named the branch's head, and nobody has acted since.
func mayDeleteBranch(s *replay.State) bool {
	notice := s.Closure().Notice
	return deletesBranch(s) && notice != nil && s.Item.Head != "" && notice.Marker.Head == s.Item.ShortHead() &&
		s.NoticesAllowDeletion() && !slices.ContainsFunc(s.After(notice), (*history.Act).ShowsPerson)
}

// whyClosed says who closed the item, and why.
func whyClosed(s *replay.State) string {
	switch c := s.Closure(); {
	case c.By == nil:
		return "it is closed"
	case c.By.Type == item.Merged:
		return "merged by " + c.By.Actor.String() + " on " + when.Date(c.By.At)
	case c.ForInactivity:
		return "closed for inactivity on " + when.Date(c.By.At) + ": idle " + when.Spell(c.By.At.Sub(c.IdleSince.At)) +
			" by then, since " + c.IdleSince.Describe()
	case c.AskedBy != nil:
		return "closed on " + when.Date(c.By.At) + ", after " + c.AskedBy.Saying(item.CmdClose)
	default:
		return "closed by " + c.By.Actor.String() + " on " + when.Date(c.By.At)
	}
}

// reversesClose reports whether a close of the reaper's is to be reversed, or that has broken off.
// Its notice promised that, so it goes for an item that is now ignored too.
func reversesClose(s *replay.State) bool {
	if s.Item.Closed {
		return s.IsToReopen()
	}
	lacksFreeze := s.Stage() == item.Frozen && !s.HasLabelOf(item.Frozen)
	return s.Closure().ReopenedByReaper && s.InLastWeek(s.Closure().Reopening) && s.Requests().Close == nil &&
		!s.Stage().IsMark() && (strayLabels(s, item.Frozen) != nil || s.Item.Locked || lacksFreeze)
}

// reopenStep reverses a close, for a /reopen or for a comment under reopen-on-comment.
func reopenStep(s *replay.State, course Course) Decision {
	asked := s.Requests()
	d := dueNow(item.Reopen, course, CauseActivity, asked.Reopen.Dated())
	if asked.ReopenOnCommand {
		d.Cause, d.Reason = CauseCommand, asked.Reopen.Saying(item.CmdReopen)
	}
	reopen, stage := Write{Op: OpReopen}, item.Fresh
	if s.Item.Kind == item.PullRequest {
		var refused string
		refused, d.Notes = OwnWords(s, s.Policy.Messages.ReopenRefused, Course{})
		reopen.Body = Comment(item.Marker{Step: item.Reply}, cmp.Or(refused, reopenRefused)).Body
	}
	if s.Stage() == item.Frozen {
		stage = item.Frozen
	}
	d.Writes = append([]Write{reopen}, relabel(s, stage, &policy.Step{})...)
	return intoNextRule(s, d)
}
