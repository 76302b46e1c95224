package lifecycle

import (
	"slices"
)

func closeStep(s *state, course Course) Decision {
	d := Decision{Action: Close, Cause: CauseIdle, Reason: s.idleness(), Course: course}
	var message string
	message, d.Notes = ownWords(s, s.rule.Close.Message, Course{dueNow: Close})
	m := marker{step: Close}
	if deletesBranch(s) {
		m.head = s.item.shortHead()
	}
	var warning string
	if course.lockWait != Never {
		m.promise.wait, warning = course.lockWait, lockWarning(s, course.lockWait)
	}
	notice := comment(m, message, warning)
	if message == "" {
		notice = comment(m, closeWording(s), warning, footer(s))
	}
	d.Writes = slices.Concat([]Write{notice},
		relabel(s, s.stage, &s.rule.Close), []Write{{Op: OpClose, Completed: s.rule.CloseCompleted}})
	if deletesBranch(s) && (!s.closeNoticeStands() || mayDeleteBranch(s)) {
		d.Writes = append(d.Writes, Write{Op: OpDeleteBranch})
	}
	return d
}

func closeOnCommand(s *state, course Course) Decision {
	if s.stage != Frozen {
		course.lockWait = s.rule.lockWait() // this close changes no label
	}
	d := dueNow(Close, course, CauseCommand, s.requests.close.saying(cmdClose))
	d.Writes = []Write{{Op: OpClose, Completed: s.requests.asCompleted}}
	return d
}

// afterClose finishes the deletion of a branch, and then waits to lock the item.
// A branch that has lasted until the lock is due stays.
func afterClose(s *state) Decision {
	lock := lockStep(s)
	if lock.Action == Lock || !s.closure.forInactivity || s.item.BranchID == "" || !mayDeleteBranch(s) {
		return lock
	}
	d := dueNow(Close, lock.Course, CauseIdle, "closed for inactivity, but its branch is still there")
	d.Writes, d.Course.keepsWait = []Write{{Op: OpDeleteBranch}}, true
	return d
}

// mayDeleteBranch reports whether the closing notice named the branch's head, and nobody has acted since.
func mayDeleteBranch(s *state) bool {
	events := s.closure.fromNotice
	return deletesBranch(s) && events != nil && s.item.Head != "" &&
		s.policy.markerOf(&events[0]).head == s.item.shortHead() && s.policy.firstAct(events[1:]) == nil
}

// whyClosed says who closed the item, and why.
func whyClosed(s *state) string {
	switch c := &s.closure; {
	case c.by == nil:
		return "it is closed"
	case c.by.Type == Merged:
		return "merged by " + c.by.Actor.String() + " on " + date(c.by.At)
	case c.forInactivity:
		return "closed for inactivity on " + date(c.by.At) + ": idle " + spell(c.by.At.Sub(c.idleSince.At)) +
			" by then, since " + c.idleSince.describe()
	case c.askedBy != nil:
		return "closed on " + date(c.by.At) + ", after " + c.askedBy.saying(cmdClose)
	default:
		return "closed by " + c.by.Actor.String() + " on " + date(c.by.At)
	}
}
