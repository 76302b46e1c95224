package lifecycle

import (
	"cmp"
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
	d.Writes = slices.Concat([]Write{comment(m, cmp.Or(message, closeWording(s)))},
		relabel(s, s.stage, &s.rule.Close), []Write{{Op: OpClose, Completed: s.rule.CloseCompleted}})
	if deletesBranch(s) && (!s.closeNoticeStands() || mayDeleteBranch(s)) {
		d.Writes = append(d.Writes, Write{Op: OpDeleteBranch})
	}
	return d
}

func closeOnCommand(s *state) Decision {
	d := dueNow(Close, Course{}, CauseCommand, s.requests.close.saying(cmdClose))
	d.Writes = []Write{{Op: OpClose, Completed: s.requests.asCompleted}}
	return d
}

// afterClose finishes the deletion of a branch.
func afterClose(s *state) Decision {
	if !s.closure.forInactivity || s.item.BranchID == "" || !mayDeleteBranch(s) {
		return Decision{Cause: CauseClosed, Reason: "it is closed"}
	}
	d := dueNow(Close, Course{}, CauseIdle, "closed for inactivity, but its branch is still there")
	d.Writes = []Write{{Op: OpDeleteBranch}}
	return d
}

// mayDeleteBranch reports whether the closing notice named the branch's head, and nobody has acted since.
func mayDeleteBranch(s *state) bool {
	events := s.closure.fromNotice
	return deletesBranch(s) && events != nil && s.item.Head != "" &&
		s.policy.markerOf(&events[0]).head == s.item.shortHead() && s.policy.firstAct(events[1:]) == nil
}
