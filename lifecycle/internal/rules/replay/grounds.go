package replay

import (
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// A notice that is hidden, or whose step was called off, is no ground for a further write.

// forgetHiddenNotices ends a replay. Nothing shows when a comment was hidden,
// so it still explains what came after it. The day that it promised holds too.
func (s *State) forgetHiddenNotices() {
	c := &s.cycle
	if c.LastNotice.IsHidden() || c.Notice.IsHidden() {
		c.Notice, c.noticeAwaitingLabel = nil, nil
	}
	if !s.closure.Closed && s.closure.Notice.IsHidden() {
		s.closure.forgetNotice()
	}
}

// followMarkLabel notes when the label of the latest notice comes off an open item, under whatever rule.
func (s *State) followMarkLabel(a *history.Act) {
	n := s.cycle.LastNotice
	isNoticed := func(r *policy.Rule) bool { return r.StageOf(a.Name) == item.Stage(n.Step()) }
	switch {
	case s.closure.Closed:
	case a.Type == item.Labeled:
		s.cycle.calledOffBy = nil
	case n != nil && a.Stage == item.NoStage && s.cycle.IsLabelOn(item.Stage(n.Step())): // only another rule's
	case n != nil && s.Policy.AnyRule(isNoticed):
		s.cycle.calledOffBy = a
	}
}

// followsNotice reports whether a close carries out the closing notice. The reaper's own does even if someone has
// just called it off, since it could not see that. Another robot's must find the notice standing.
func (s *State) followsNotice(a *history.Act) bool {
	notice, calledOff := s.closure.Notice, s.cycle.calledOffBy
	switch {
	case notice == nil || a.Type != item.WasClosed:
		return false
	case s.isForReaper(a):
		return calledOff == nil || history.JustBefore(calledOff.At, a.At)
	}
	return a.Bot && calledOff == nil && (s.CloseNoticeStands() || history.JustBefore(notice.At, a.At))
}

// isForReaper reports whether the reaper's account made the change, or Prow may have made it at its request.
func (s *State) isForReaper(a *history.Act) bool { return a.OwnAccount || s.Policy.Prow && a.Bot }

// NoticesAllowDeletion reports whether the close is the one that was announced, and its notices are still in sight.
func (s *State) NoticesAllowDeletion() bool {
	return (!s.closure.Closed || s.closure.asAnnounced) && s.Exempt == nil && s.Rule.Close.After != when.Never &&
		!s.closure.Notice.IsHidden() && !s.cycle.LastNotice.IsHidden()
}
