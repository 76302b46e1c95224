package replay

import (
	"slices"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// CloseNoticeStands reports whether the item is still open and has a closing notice,
// with no activity since that notice or in the 5 minutes before it.
func (s *State) CloseNoticeStands() bool {
	notice := s.closure.Notice
	return notice != nil && !s.closure.Closed && !history.JustBefore(s.clock.WaitStart(), notice.At)
}

// PushedSinceNotice goes by the head in the latest notice, since the commits' own dates may be much older.
func (s *State) PushedSinceNotice() bool {
	return s.cycle.Stage.IsMark() && s.cycle.head != "" && s.Item.Head != "" &&
		!s.HeadIsStill(s.cycle.head) &&
		(slices.Contains(s.Rule.Activity, item.Pushes) || s.Offered().Hears(item.Pushes, item.Anyone))
}

func (s *State) applyOwnComment(a *history.Act) *effect {
	start := s.clock.Start
	s.restartUndoneWait(a)
	s.leaveToProw(a)
	switch a.Step() {
	case item.MarkStale, item.MarkRotten:
		s.cycle.addNotice(a)
		if c := &s.cycle; c.Stage == item.Stale && c.AwaitsLabel(item.Rotten) && c.IsLabelOn(item.Rotten) {
			s.enterStage(item.Rotten, a, nil) // the label was on already, so no event is to come
		}
		if history.JustBefore(start.At, a.At) {
			s.cycle.dropNoticeWithoutLabel() // the act counts as if it came after the notice
		}
		s.closure.forgetNotice()
		return startsWait
	case item.Close:
		s.closure.addNotice(a)
		s.cycle.offered = s.cycle.offered.And(a.Marker.Ways)
		return closingNotice
	case item.Revive:
		s.cycle.ReviveMessagePosted = true
	case item.Remind:
		s.reminders.add(a)
		if history.JustBefore(start.At, a.At) {
			s.reminders.endSilence() // the act counts as if it came after the reminder
		}
	case item.Lock:
		s.closure.LockMessageAt = a.At
	case item.Reply:
		s.requests.Reopen, s.requests.reopenTried = nil, true
	default:
	}
	return ownWork
}

func (s *State) noteAnotherBotsMarker(a *history.Act) {
	if a.Bot && !a.OwnAccount && a.Text.Marker != nil {
		s.note("a notice from " + a.Actor.String() + " does not count; " +
			"if that was an earlier token, list it under reapers")
	}
}

func (c *Cycle) addNotice(n *history.Act) {
	c.calledOffBy, c.offered, c.ReviveMessagePosted = nil, n.Marker.Ways, false
	c.noticed = glob.Toggled(c.noticed, n.NoticedLabel(), true)
	c.LastNotice, c.noticeAwaitingLabel, c.CloseBy = n, n, when.Later(c.CloseBy, n.Marker.Promise.ClosingDay(n.At))
	if item.Stage(n.Step()) == c.Stage {
		c.Notice, c.noticeAwaitingLabel, c.head = n, nil, n.Marker.Head
	}
}

// AwaitsLabel reports whether the stage's notice has come, but not its label.
func (c Cycle) AwaitsLabel(stage item.Stage) bool {
	return c.noticeAwaitingLabel != nil && c.noticeAwaitingLabel.Step() == item.Action(stage)
}

// NoticeBeforeLabel returns the notice that can serve for a label that comes at the given time, or nil.
// It cannot if it names another label, or once its wait has run out, since readers saw no label meanwhile.
func (c Cycle) NoticeBeforeLabel(rule *policy.Rule, stage item.Stage, at time.Time) *history.Act {
	if !c.AwaitsLabel(stage) {
		return nil
	}
	notice := c.noticeAwaitingLabel
	if notice.Marker.Ways.Recorded && !notice.IsAbout(rule.Label(stage)) {
		return nil
	}
	promised := notice.Marker.Promise
	if _, wait := rule.After(stage, promised); rule.Outdates(stage, promised) || when.Wait(at.Sub(notice.At)) >= wait {
		return nil
	}
	return notice
}

// A notice that is hidden, or whose step was called off, is no ground for a further write.

// forgetVoidNotices ends a replay. Nothing shows when a comment was hidden,
// so it still explains what came after it. The day that it promised holds too.
func (s *State) forgetVoidNotices() {
	c := &s.cycle
	if c.LastNotice.IsHidden() || c.Notice.IsHidden() {
		c.Notice, c.noticeAwaitingLabel = nil, nil
	}
	if c.calledOffBy != nil {
		c.Notice = nil
	}
	if !s.closure.Closed && s.closure.Notice.IsHidden() {
		s.closure.forgetNotice()
	}
}

// followMarkLabel notes when the label of the latest notice comes off an open item, under whatever rule.
func (s *State) followMarkLabel(a *history.Act) {
	n := s.cycle.LastNotice
	s.cycle.marksOn = glob.Toggled(s.cycle.marksOn, a.Name, a.Type == item.Labeled)
	isNoticed := func(r *policy.Rule) bool { return r.StageOf(a.Name) == item.Stage(n.Step()) }
	switch {
	case s.closure.Closed:
	case a.Type == item.Labeled:
		s.cycle.calledOffBy = nil
	case n == nil, a.Stage == item.NoStage && s.cycle.IsLabelOn(item.Stage(n.Step())): // only another rule's
	case !n.IsAbout(a.Name) && glob.Listed(s.cycle.marksOn, n.NoticedLabel()): // its own label is still on
	case n.IsAbout(a.Name), s.Policy.AnyRule(isNoticed):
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
	case a.ForReaper: // what came well before the notice called nothing off under the policy of that day
		return calledOff == nil || history.JustBefore(calledOff.At, a.At) ||
			!history.JustBefore(calledOff.At, notice.At)
	}
	return a.Bot && calledOff == nil && (s.CloseNoticeStands() || history.JustBefore(notice.At, a.At))
}

// NoticesAllowDeletion reports whether the close is the one that was announced, and its notices are still in sight.
func (s *State) NoticesAllowDeletion() bool {
	return (!s.closure.Closed || s.closure.asAnnounced) && s.Exempt == nil && s.Rule.Close.After != when.Never &&
		!s.closure.Notice.IsHidden() && !s.cycle.LastNotice.IsHidden()
}
