package outcomes

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/replay"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/undo"
)

// An outcome says when each thing first happened to one item. A time is zero if it did not.
type outcome struct {
	marked, rescued, closed, reopened time.Time
	protest                           protest
}

// A protest is zero unless the item is still closed for inactivity, and someone has objected.
type protest struct {
	closedAt, commentedAt time.Time
	people                string // one to a line, so that outcomes can be compared
	answered, holdsLock   bool
}

// follow works out what came of the steps that the reaper took on an item at or after since.
func follow(h *history.History, since time.Time) (o outcome) {
	firstNotices := map[string]*history.Act{} // by their label
	end := replay.Watch(h, func(s *replay.State, a *history.Act) {
		switch {
		case a.At.Before(since):
		case a.Step().IsMark():
			label := labelOf(s.RuleThen(), a)
			o.marked, firstNotices[label] = cmp.Or(o.marked, a.At), cmp.Or(firstNotices[label], a)
		case a.Type == item.WasClosed && s.Closure().ForInactivity:
			o.closed = cmp.Or(o.closed, a.At)
		case a.Type == item.Reopened && !o.closed.IsZero():
			o.reopened = cmp.Or(o.reopened, a.At)
		}
	})
	// A replay goes by one rule, and sees only the cycles that have its labels.
	for label, notice := range firstNotices {
		under := h
		if labelOf(h.Rule, notice) != label {
			under = h.As(history.Read(h.Policy, h.Item.Before(notice.Index), notice.At).Subject)
		}
		if at := firstRescue(under, since); !at.IsZero() && (o.rescued.IsZero() || at.Before(o.rescued)) {
			o.rescued = at
		}
	}
	if c := end.Closure(); len(c.Protests) > 0 && !c.By.At.Before(since) {
		var people []string
		for _, a := range c.Protests {
			if !slices.Contains(people, a.Actor.String()) {
				people = append(people, a.Actor.String())
			}
		}
		o.protest = protest{
			closedAt: c.By.At, commentedAt: c.Protests[0].At, people: strings.Join(people, "\n"),
			answered: len(c.Unanswered()) == 0, holdsLock: c.HoldsLock != nil,
		}
	}
	return o
}

func labelOf(rule *policy.Rule, notice *history.Act) string { return rule.Step(notice.Step()).Label }

// firstRescue returns when the item was first made fresh or frozen after a mark with a label of the history's rule.
func firstRescue(h *history.History, since time.Time) (rescued time.Time) {
	var (
		before   item.Stage
		notice   *history.Act // the latest, until a close or an undo follows it
		answered time.Time    // a rescue that the labels do not show yet
	)
	replay.Watch(h, func(s *replay.State, a *history.Act) {
		switch {
		case s.Closure().Closed:
			// Someone who comes to close a marked item leaves its label on, and has not rescued it.
			notice, answered = nil, time.Time{}
		case a.Step().IsMark() && !a.At.Before(since) && labelOf(s.RuleThen(), a) == labelOf(h.Rule, a),
			a.Step() == item.Close && notice != nil:
			notice = a
		case notice == nil || !before.IsMark():
		case beginsUndo(s, a, notice):
			notice = nil
		case !s.Stage().IsMark():
			answered = a.At
		}
		if before = s.Stage(); a.Type == item.Unlabeled && a.Mark || before == item.Frozen {
			rescued = cmp.Or(rescued, answered)
		}
	})
	return cmp.Or(rescued, answered)
}

// beginsUndo reports whether an act on a marked item is the first write of an undo.
// That may be made with another token than the run's.
func beginsUndo(s *replay.State, a, notice *history.Act) bool {
	hidByUndo, endsStage := notice.Hidden && !s.Policy.HideOldNotices, !s.Stage().IsMark()
	switch {
	case a.Text.Marker != nil && *a.Text.Marker == undo.Marker:
		return true
	case a.Step() == item.Revive && a.Text.Commands != nil, a.Own && a.ChangesLabel() && endsStage:
		// The reaper ends a cycle by itself only for an exemption or a push.
		return hidByUndo || step.Decide(s.Policy, s.Item.Before(a.Index), a.At).Action != item.Revive
	}
	return hidByUndo && endsStage && takesMarkOff(s.Acts[a.Index:])
}

// takesMarkOff reports whether one account changes only labels and assignees until a stale or rotten label is off.
func takesMarkOff(acts []*history.Act) bool {
	for _, a := range acts {
		if a.Type.Opposite() == "" || a.Actor != acts[0].Actor {
			break
		} else if a.Type == item.Unlabeled && a.Mark {
			return true
		}
	}
	return false
}
