package lifecycle

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// A trace is an event that shows a step which an undo can take back. A step may leave two: its notice and its change.
type trace struct {
	action Action // Revive stands for a thaw, the one revival that nobody asked for
	at     int    // the event's index
}

// findTraces replays the history, and returns the state and every trace in it.
func findTraces(h history, taken Taken) (*state, []trace) {
	var traces []trace
	at, unfrozen := -1, false
	s := replayHistory(h, func(s *state, e *Event, _ effect) {
		if action := tracedAction(s, e, taken); at >= 0 && action != "" && (action != Revive || !unfrozen) {
			traces = append(traces, trace{action, at})
		}
		at, unfrozen = at+1, s.stage == Fresh && s.enteredBy != nil
	})
	return s, traces
}

// tracedAction returns the step that the event shows, or "". The reaper may share
// its account with a person or a workflow, so a change by that account is not enough.
func tracedAction(s *state, e *Event, taken Taken) Action {
	p, c := s.policy, &s.closure
	switch step := p.markerOf(e).step; {
	case step.leadsToClose(), step == Remind, step == Lock:
		return step
	case (step == Revive || step == reply) && slices.Contains(e.Text.commands, cmdUnfreeze):
		return Revive
	case !p.isReaper(e.Actor):
		return ""
	case e.Type == WasClosed && c.by == e && (c.forInactivity || c.askedBy != nil):
		return Close
	case e.Type == WasLocked && c.closed && e.At.Sub(c.by.At) >= commandLife &&
		(taken.Action == Lock || isOwnApp(e.Actor) || !c.lockMessageAt.IsZero()):
		return Lock // the policy may have been mended since
	case isUnfreezing(e) && (taken.Action == Revive || p.isBot(e.Actor)):
		return Revive
	}
	return cmp.Or(silentStep(s, e), finishedStep(s, e, taken), markByLabel(s, e, taken))
}

// markByLabel returns the mark that the reaper begins by putting on this label, or "".
func markByLabel(s *state, e *Event, taken Taken) Action {
	switch p := s.policy; {
	case e.Type != Labeled || s.closure.closed:
	case taken.Action.marks() && !taken.Noticed && taken.covers(e):
		return taken.Action // the report says so, whatever the policy now calls the label
	case p.Marks(e.Name) && (p.isBot(e.Actor) || s.setByPerson != nil || s.rule.overdue(s.clock.start.At, e.At)):
		return Action(cmp.Or(s.rule.stageOf(e.Name), Stale))
	}
	return ""
}

// silentStep returns the step without a comment for which the policy would make this change, or "".
func silentStep(s *state, e *Event) Action {
	switch c := &s.closure; {
	case e.Type == WasLocked && c.closed && Wait(e.At.Sub(c.by.At)) >= s.rule.lockWait():
		return Lock
	case isUnfreezing(e) && !s.rule.Freeze:
		return Revive
	}
	return ""
}

func isUnfreezing(e *Event) bool {
	return e.Type == Unlabeled && strings.EqualFold(e.Name, FrozenLabel)
}

// isOwnApp reports whether the account is an App, other than the one that all workflows share.
func isOwnApp(a Actor) bool { return a.App && !a.answersTo("github-actions") }

// finishedStep returns the step that was begun earlier and that the reaper goes on with by this change, or "".
func finishedStep(s *state, e *Event, taken Taken) Action {
	switch reminder := s.reminders.last(s.policy); {
	case s.closure.closed:
	case s.stage.marked() && s.notice == nil && s.rule.step(Action(s.stage)).changes(e):
		return Action(s.stage)
	case s.closeNoticeStands() && !taken.covers(&s.closure.fromNotice[0]) &&
		s.policy.anyRule(func(r *Rule) bool { return r.Close.changes(e) }):
		return Close
	case s.stage == Fresh && reminder != nil && !taken.covers(&s.reminders.fromLast[0]) &&
		(reminder.changes(e) || reminder.Unassign && e.Type == Unassigned):
		return Remind
	}
	return ""
}

// changesOf returns the index of each label and assignee change that the reaper made with a trace.
func changesOf(h *history, t trace) (changes []int) {
	events := h.item.Events
	belongs := func(i int) bool {
		return i >= 0 && i < len(events) && events[i].At.Sub(events[t.at].At).Abs() < crossingTime &&
			h.policy.isReaper(events[i].Actor) && (events[i].changesLabel() || events[i].Type == Unassigned)
	}
	if t.action == Revive && belongs(t.at) {
		return []int{t.at}
	}
	// A mark's labels come before its notice, and a close's before the close. All others follow the step's comment.
	before := events[t.at].Type == WasClosed || t.action.marks() && events[t.at].Type == Commented
	first, last := t.at, t.at
	// A mark begins with its own label. What came earlier is other work of a shared account.
	var began time.Time
	for before && belongs(first-1) && !events[first-1].At.Before(began) {
		first--
		if t.action.marks() && h.policy.isOwnMark(&events[first]) {
			began = events[first].At.Add(-stampSlack)
		}
	}
	for !before && belongs(last+1) && !takesBackEarlier(events[t.at:last+1], &events[last+1]) {
		last++
	}
	for i := first; i <= last; i++ {
		if belongs(i) {
			changes = append(changes, i)
		}
	}
	return changes
}

// takesBackEarlier spots an undo that follows a step so closely that its changes look like part of the step.
func takesBackEarlier(step []Event, e *Event) bool {
	return slices.ContainsFunc(step, func(earlier Event) bool {
		return earlier.Type == e.Type.opposite() && strings.EqualFold(earlier.Name, e.Name)
	})
}

// startOfCycle returns the first trace of the cycle that ends in traces[last].
func startOfCycle(h *history, traces []trace, last int) int {
	first := last
	for ; first > 0 && traces[first-1].action.leadsToClose(); first-- {
		between := h.item.Events[traces[first-1].at:traces[first].at]
		startsAnew := traces[first].action == MarkStale && slices.ContainsFunc(between, func(e Event) bool {
			return e.Type == Unlabeled && (h.policy.Marks(e.Name) || traces[first-1].action != MarkStale ||
				between[0].Type == Commented)
		})
		if startsAnew || slices.ContainsFunc(between, func(e Event) bool { return e.Type == Reopened }) {
			break
		}
	}
	return first
}

// strangersStep returns a step of that time by an account which looks like an unlisted reaper, or nil.
func strangersStep(s *state, taken Taken) *Event {
	for i := range s.item.Events {
		e, m := &s.item.Events[i], s.item.Events[i].Text.marker
		switch {
		case e.Hidden || !taken.covers(e) || s.policy.isReaper(e.Actor):
		case s.policy.isBot(e.Actor) && !s.policy.setsLabelForReaper(e) && silentStep(s, e) != "":
			if s.item.Locked && e.Type == WasLocked || !s.hasLabelOf(Frozen) && e.Type == Unlabeled {
				return e
			}
		case m == nil || !m.step.leadsToClose() && m.step != Remind && m.step != Lock:
		// Anyone can paste a marker, but not change the item as well.
		case s.policy.isBot(e.Actor) || e.Actor.Member || slices.ContainsFunc(s.item.Events, func(change Event) bool {
			return change.Type != Commented && change.Actor.is(e.Actor) && change.At.Sub(e.At).Abs() < crossingTime
		}):
			return e
		}
	}
	return nil
}
