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

// A Closure is what is known about closing and reopening.
type Closure struct {
	Closed           bool
	By               *history.Act   // the close or the merge
	AskedBy          *history.Act   // the /close that it carried out, or nil
	IdleSince        *history.Act   // where the clock stood then
	Notice           *history.Act   // the closing notice, or nil
	Protests         []*history.Act // the comments since a close for inactivity by people who are no maintainers
	Answered         int            // how many of them a maintainer has spoken after
	HoldsLock        *history.Act   // the author's latest comment since that close, until another maintainer answers it
	CrossedLock      *history.Act   // the lock, if an act came just before it
	lastAct          time.Time      // of someone whose activity does not count otherwise
	Reopening        *history.Act   // of an open item, or nil
	LockMessageAt    time.Time
	ForInactivity    bool
	asAnnounced      bool // the reaper closed it while its notice stood
	ReopenedByReaper bool // and not marked since
}

func (c *Closure) addNotice(a *history.Act) { c.Notice, c.asAnnounced = a, false }

// isReversible reports whether the reaper made the close, for inactivity or on command.
func (c *Closure) isReversible() bool { return c.ForInactivity || c.AskedBy != nil }

// forgetNotice is for a close that was given up, or that a person has asked for.
func (c *Closure) forgetNotice() { c.Notice = nil }

// close takes in a close or a merge. notice is the closing notice that it carries out, or nil.
func (c *Closure) close(a, notice, askedBy, idleSince *history.Act, asAnnounced bool) {
	if c.Closed && c.By.Type == item.Merged {
		return // a merge is followed by its close
	}
	*c = Closure{Closed: true, ForInactivity: notice != nil, Notice: notice, asAnnounced: asAnnounced}
	c.By, c.AskedBy, c.IdleSince = a, askedBy, idleSince
}

func (c *Closure) reopen(a *history.Act) { *c = Closure{Reopening: a, ReopenedByReaper: a.OwnAccount} }

func (c *Closure) delayLock(a *history.Act) { c.lastAct = when.Later(c.lastAct, a.At) }

// applyProtest takes in a protest against a close for inactivity, or the answer to one.
func (c *Closure) applyProtest(h *history.History, a *history.Act) {
	if !c.ForInactivity || !a.ByPerson() || !a.IsWord() || a.Type == item.Approved {
		return
	}
	if h.Policy.IsMaintainer(a.Actor) {
		c.Answered, c.HoldsLock = len(c.Protests), nil
	} else {
		c.Protests = append(c.Protests, a)
	}
	if h.ByAuthor(a) {
		c.HoldsLock = a
		c.delayLock(a)
	}
}

// Unanswered returns the protests that no maintainer has spoken after.
func (c Closure) Unanswered() []*history.Act { return c.Protests[c.Answered:] }

func (s *State) applyClose(a *history.Act) *effect {
	asked := s.requests.carriedOutBy(a)
	notice, result, asAnnounced := s.noticeOfLateClose(a), lateClose, false
	if notice == nil && s.followsNotice(a) {
		notice, result = s.closure.Notice, closedForInactivity
		asAnnounced = a.OwnAccount && s.CloseNoticeStands() && s.cycle.calledOffBy == nil && s.Stage() != item.Frozen
	}
	if r := s.requests.refused; asked == nil && notice == nil && r != nil && a.OwnAccount && a.Bot &&
		a.At.Sub(r.At) < policy.CommandLife {
		asked = r // the policy of that day must have allowed it
	}
	s.requests, s.prow.Reopen = Requests{}, nil
	s.closure.close(a, notice, asked, s.clock.Start, asAnnounced)
	if !s.closure.isReversible() {
		return neverCounts
	}
	if !s.closure.ForInactivity {
		result = neverCounts
	}
	if result == lateClose {
		s.reverseLateClose()
	}
	s.repeatCrossedActs(a)
	return result
}

func (s *State) applyReopen(a *history.Act) *effect {
	asksAgain := s.undoKeepsLabel(a)
	s.noteRescueByReopening(a)
	s.requests, s.prow.Reopen = Requests{}, nil
	s.closure.reopen(a)
	if s.cycle.Stage != item.Frozen {
		s.cycle.makeFresh()
	}
	if s.restartClock(a); asksAgain {
		s.enterStage(item.Stale, s.cycle.staleLabel, nil)
	}
	if a.OwnAccount {
		s.repeatCrossedActs(a)
	}
	return restartsClock
}

// undoKeepsLabel reports whether an undo is behind the reopening, and leaves someone else's stale label on, such
// as needs-info. Nobody has asked for that reopening. It may be made with another token, and hides the notice.
func (s *State) undoKeepsLabel(a *history.Act) bool {
	c, label := &s.cycle, s.cycle.staleLabel
	undone := s.closure.ForInactivity && s.requests.Reopen == nil && (a.OwnAccount || s.closure.Notice.IsHidden())
	return undone && c.isMarked() && c.IsLabelOn(item.Stale) && !glob.Match("lifecycle/*", s.Rule.Stale.Label) &&
		(!label.Own || s.Rule.Stale.After == when.Never)
}

// applyLock notes a lock that someone's act has crossed.
func (s *State) applyLock(a *history.Act) *effect {
	c, before := &s.closure, s.Acts[s.Since(a)[0].Index:a.Index]
	putOff := history.JustBefore(when.Later(c.lastAct, s.clock.Start.At), a.At)
	if c.Closed && putOff && slices.ContainsFunc(before, (*history.Act).MayCount) {
		c.CrossedLock = a
	}
	return neverCounts
}

// Requests are the /close or the /reopen that is still to be carried out. Each takes back the other.
// closeOnCommand and reopenStep, in the package step, carry them out.
type Requests struct {
	Close                  *history.Act
	AsCompleted            bool
	calledOff, calledOffBy *history.Act // the /close that no longer stands, and why
	refused                *history.Act // the latest /close that today's policy refuses

	Reopen          *history.Act
	ReopenOnCommand bool // and not on an ordinary comment
	reopenTried     bool // the reaper has answered once since the close
}

// add takes in /close or /reopen, and says what came of it.
func (r *Requests) add(c item.Command, a *history.Act, closed bool) string {
	r.callOff(a)
	r.Close, r.Reopen = nil, nil
	switch {
	case c.Closes() && closed:
		return "no effect, it is closed"
	case c.Closes():
		r.Close, r.AsCompleted = a, c == item.CmdClose
		return "asks to close it; lapses after 7 days, or when someone else acts"
	case !closed:
		return "no effect, it is open"
	}
	r.Reopen, r.ReopenOnCommand = a, true
	return "asks to reopen it; lapses after 7 days"
}

// addComment lets an ordinary comment work as /reopen. After one refusal only
// the command does, so that a conversation is not answered line by line.
func (r *Requests) addComment(a *history.Act) {
	if !r.reopenTried {
		r.Reopen, r.ReopenOnCommand = a, false
	}
}

// personActed lets a /close lapse when someone else acts after it, or its giver comments over an hour later.
func (r *Requests) personActed(a *history.Act) {
	if r.Close != nil && (!a.Actor.Is(r.Close.Actor) || a.IsWord() && a.At.Sub(r.Close.At) > history.TidyUpTime) {
		r.callOff(a)
	}
}

func (r *Requests) callOff(by *history.Act) {
	if r.Close != nil && r.Close != by {
		r.Close, r.calledOff, r.calledOffBy = nil, r.Close, by
	}
}

// carriedOutBy returns the /close for which the reaper made this close, or nil. It may just have been called off.
func (r *Requests) carriedOutBy(closing *history.Act) *history.Act {
	asked := r.Close
	if asked == nil && r.calledOff != nil && history.JustBefore(r.calledOffBy.At, closing.At) {
		asked = r.calledOff
	}
	if !closing.OwnAccount || asked == nil || closing.At.Sub(asked.At) >= policy.CommandLife {
		return nil
	}
	return asked
}

// applyWords takes in a comment apart from its commands. After a close it may be a protest, or reopen the item.
func (s *State) applyWords(a *history.Act) *effect {
	if a.Type == item.Opened {
		return restartsClock
	}
	s.closure.applyProtest(s.History, a)
	if s.reopensOnComment(a) {
		s.requests.addComment(a)
		s.closure.delayLock(a)
	}
	return s.applyActivity(a)
}

// IsToReopen reports whether a request to reverse the close stands. An answer that a late close
// overtook may be much older than that close, so its 7 days run from the close.
func (s *State) IsToReopen() bool {
	return s.requests.Reopen != nil && (s.InLastWeek(s.requests.Reopen) || s.InLastWeek(s.closure.By))
}

// LockWaitStart returns when the wait before a closed item's lock began.
func (s *State) LockWaitStart() time.Time {
	return when.Later(when.Later(s.closure.By.At, s.closure.lastAct), s.clock.WaitStart())
}
