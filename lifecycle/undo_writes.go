package lifecycle

import (
	"cmp"
	"slices"
	"strings"
)

// An undoing collects what an undo takes back on one item.
type undoing struct {
	seen      []trace
	takenBack []trace // those that nothing stands in the way of
	changes   []int   // the index of each label and assignee change to take back
	leftAlone Decision
}

func (u *undoing) has(t trace) bool { return slices.Contains(u.seen, t) }

// add takes in traces[last] and, if it is a mark or a close, the cycle that led to it.
func (u *undoing) add(s *state, traces []trace, last int, meant []trace) {
	t, first := traces[last], last
	if t.action.leadsToClose() {
		first = startOfCycle(&s.history, traces, last)
	}
	u.seen = append(u.seen, traces[first:last+1]...)
	if why := whyLeftAlone(s, traces, last); why.Cause != "" {
		if u.leftAlone.Cause == "" {
			u.leftAlone = why
		}
		return
	}
	for _, t := range traces[first : last+1] {
		changes := changesOf(&s.history, t)
		if slices.Contains(meant, t) {
			u.takenBack = append(u.takenBack, t)
		} else { // another run's step, of which only what belongs to the cycle goes
			changes = slices.DeleteFunc(changes, func(i int) bool { return outsideCycle(s, &s.item.Events[i]) })
		}
		u.changes = append(u.changes, changes...)
	}
}

// outsideCycle reports whether a change that came with a mark is a thaw, or the rest of a reminder.
func outsideCycle(s *state, e *Event) bool {
	reminds := slices.ContainsFunc(s.policy.Reminders, func(r Reminder) bool { return r.changes(e) })
	return strings.EqualFold(e.Name, FrozenLabel) || e.Type == Unassigned || reminds && !s.rule.Stale.changes(e)
}

// whyLeftAlone returns the zero Decision unless something since traces[at] stands in the way of taking it back.
func whyLeftAlone(s *state, traces []trace, at int) Decision {
	t, since := traces[at], s.item.Events[traces[at].at+1:]
	inCycle := t.action.leadsToClose()
	closedAfter := t.action == Close &&
		slices.ContainsFunc(s.item.Events[t.at:], func(e Event) bool { return e.Type == WasClosed })
	act := firstVerdict(s, traces, t.at+1)
	if act == nil && inCycle && !closedAfter && !s.stage.marked() {
		act = s.policy.firstAct(since) // the next run answers that by itself
	}
	later := slices.IndexFunc(traces[at+1:], func(t trace) bool { return t.action.leadsToClose() })
	switch {
	case act != nil:
		return Decision{Cause: CauseActivity, Reason: "left alone: " + act.Actor.String() + " acted on " + date(act.At)}
	case inCycle && !closedAfter && s.pushedSinceNotice():
		return Decision{Cause: CauseActivity, Reason: "left alone: commits were pushed since"}
	case inCycle && later >= 0:
		next := traces[at+1+later]
		return Decision{Cause: CauseUndo, Reason: "left alone: a later run took the " + string(next.action) +
			" step on " + date(s.item.Events[next.at].At) + "; undo that run"}
	}
	return Decision{}
}

// firstVerdict returns the first close, reopening, freeze or mark from Events[from] on that is a person's own, or nil.
func firstVerdict(s *state, traces []trace, from int) *Event {
	for i := from; i < len(s.item.Events); i++ {
		e := &s.item.Events[i]
		commands := slices.ContainsFunc(e.Text.commands, func(c command) bool {
			allowed := s.policy.admits(s.policy.audienceOf(c), e.Actor, s.item)
			return allowed && (c == cmdFreeze || c.marks() || c.closes())
		})
		switch {
		case slices.ContainsFunc(traces, func(t trace) bool { return t.at == i }), e.Spam:
		case e.Type == Merged, e.Type == WasClosed && !s.closure.forInactivity:
			return e
		case s.policy.isBot(e.Actor), s.policy.markerOf(e).step != "":
		case commands, e.Type == Labeled && s.rule.stageOf(e.Name) != "",
			(e.Type == WasClosed || e.Type == Reopened || e.Type == WasLocked) && !s.policy.isReaper(e.Actor):
			return e
		}
	}
	return nil
}

func (u *undoing) takes(test func(Action) bool) bool {
	return slices.ContainsFunc(u.takenBack, func(t trace) bool { return test(t.action) })
}

// writes returns the inverse of each write, in an order that is safe to break off.
func (u *undoing) writes(s *state) (writes []Write) {
	if u.takes(func(a Action) bool { return a == Lock }) {
		writes = append(writes, Write{Op: writeKinds[OpLock].inverse})
	}
	if u.takes(func(a Action) bool { return a == Close }) {
		writes = append(writes, Write{Op: writeKinds[OpClose].inverse})
	}
	writes = append(writes, u.inverseChanges(s)...)
	if u.takes(Action.leadsToClose) {
		remove := &writes[len(writes)-1]
		remove.Labels = append([]string{s.rule.Rotten.Label, s.rule.Stale.Label}, remove.Labels...)
	}
	for _, t := range u.takenBack {
		if e := &s.item.Events[t.at]; e.Type == Commented && t.action != Revive {
			writes = append(writes, Write{Op: writeKinds[OpComment].inverse, CommentID: e.ID})
		}
	}
	return writes
}

// inverseChanges puts each label and assignee back as it was before the first change, unless
// it has been touched since. A stale or rotten label is never put back. Removing labels comes last.
func (u *undoing) inverseChanges(s *state) []Write {
	slices.Sort(u.changes)
	var own []Event
	for i, e := range s.item.Events {
		if _, isOwn := slices.BinarySearch(u.changes, i); !isOwn {
			own = slices.DeleteFunc(own, func(change Event) bool { return e.touches(change.Type, change.Name) })
		} else if !removesMark(s, i) {
			own = append(own, e)
		}
	}
	var writes []Write
	for _, op := range []Op{OpUnassign, OpRemoveLabels, OpAddLabels} {
		w := Write{Op: writeKinds[op].inverse}
		for i, e := range own {
			if e.Type == writeKinds[op].leaves && !takesBackEarlier(own[:i], &e) {
				*w.names() = append(*w.names(), e.Name)
			}
		}
		writes = append(writes, w)
	}
	return writes
}

// removesMark reports whether Events[at] takes off a stale or rotten label. That of
// an earlier policy is the usual one, or one that the reaper swapped for the rotten label.
func removesMark(s *state, at int) bool {
	e, previous := &s.item.Events[at], &s.item.Events[max(0, at-1)]
	swapped := previous.Type == Labeled && s.rule.stageOf(previous.Name) == Rotten &&
		s.rule.stageOf(e.Name) == "" && !s.rule.Rotten.changes(e)
	usual := strings.EqualFold(e.Name, "lifecycle/stale") && !s.rule.Stale.changes(e)
	return e.Type == Unlabeled && (s.policy.Marks(e.Name) || (swapped || usual) && !s.rule.Rotten.changes(e))
}

func (u *undoing) decision(s *state, meant []trace) Decision {
	if u.takenBack == nil {
		return u.leftAlone
	}
	last := meant[len(meant)-1]
	d := Decision{Action: Restore, Cause: CauseUndo, Writes: u.writes(s)}
	switch {
	case s.item.Closed && u.takes(func(a Action) bool { return a == Close }):
		d.Action = Reopen
	case u.takes(Action.leadsToClose):
		d.Action = Revive
	}
	d = undoOrAskProw(s, d, u.takenBack)
	if d.Writes == nil {
		d.Reason = cmp.Or(d.Reason, "already taken back")
		return d
	}
	if why := u.whyImpossible(s, &d); why != "" {
		return notUndone(why)
	}
	step := strings.Replace(string(last.action), string(Revive), "thaw", 1)
	d.Reason = "takes back the " + step + " step of " + date(s.item.Events[last.at].At)
	if events := s.closure.fromNotice; d.Action == Reopen && events != nil && s.policy.markerOf(&events[0]).head != "" {
		d.Notes = append(d.Notes, "its deleted branch cannot be taken back; restore it, or it will not reopen")
	}
	return d
}

func (u *undoing) whyImpossible(s *state, d *Decision) string {
	before := *s.item // the steps' own labels do not make it ignored
	for _, i := range slices.Backward(u.changes) {
		before.change(s.item.Events[i].Type.opposite(), s.item.Events[i].Name)
	}
	ignored := s.policy.selectionOf(s.policy.subjectNow(&before)).ignored
	switch {
	case ignored != nil && s.policy.selectionOf(s.policy.subjectNow(s.item)).ignored != nil:
		return "the policy ignores " + ignored.String() + "; undo with the policy that the run had"
	case s.item.Archived:
		return "its repository is archived; unarchive it, and undo again"
	case s.item.Locked && d.Writes[0].Op != OpUnlock:
		return "it is locked; unlock it, or undo the run that locked it"
	}
	return ""
}
