package replay

import (
	"cmp"
	"slices"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// repeatCrossedActs makes what people did just before a write count as if it came just after.
func (s *State) repeatCrossedActs(write *history.Act) {
	notes, commands := s.notes, s.commands
	for _, a := range s.Crossed(write) {
		switch {
		case !a.ByPerson() && (!a.OnOwnItem || a.Stage != item.NoStage):
		case a.Stage == item.NoStage:
			s.applyComment(a)
			s.applyCommandsThatProwMissed(a)
		case a.Type == item.Unlabeled:
			if a.Stage.IsMark() && s.cycle.isMarked() {
				s.revive(a, false)
			}
		case a.Stage == item.Frozen && s.Rule.Freeze,
			a.Stage.IsMark() && !s.Policy.Select(&s.past.Subject).Spared():
			s.enterStage(a.Stage, a, a)
		}
	}
	s.notes, s.commands = notes, commands
}

// mayHaveMissedActs reports whether the reaper's label can have been decided before the latest acts. If it
// cannot, someone who shares the reaper's account set it by hand, and may be answering them.
func mayHaveMissedActs(s *State, label *history.Act) bool {
	if stage := s.cycle.Stage; stage != item.Fresh || !label.Stage.IsMark() {
		return stage != label.Stage && stage != item.Frozen
	}
	// Those acts may have moved the item away from the rule under which it was due.
	wasDue := s.Policy.AnyRule(func(r *policy.Rule) bool { return r.Overdue(s.clock.previousStart, label.At) })
	setByProw, mayHaveBeenDue := !label.Own, s.Item.Partial
	return s.cycle.RevivedBy != nil || wasDue || mayHaveBeenDue || setByProw ||
		label.Stage != item.Stale && s.clock.Start.Type == item.Unlabeled
}

// Where runs overlap, one may answer a person while another's mark or close is on its way. The answer still wins.

// A rescue is the latest revival, freeze or reopening.
type rescue struct {
	madeBy      *history.Act // the removal of the label, or the reopening
	answer      *history.Act // what called for it; nil for an undo or a change of policy
	onCommand   bool
	closeNotice *history.Act // of the close that it stopped or reversed, or nil
}

// precedes reports whether the write can have been decided before the rescue.
func (r rescue) precedes(write *history.Act) bool {
	return r.madeBy != nil && history.JustBefore(r.madeBy.At, write.At)
}

// noteRescueByLabel takes in the removal of a stale or rotten label, before the cycle does.
func (s *State) noteRescueByLabel(a *history.Act) {
	c := &s.cycle
	if a.Type != item.Unlabeled || !a.ForReaper || s.closure.Closed || c.isMarked() && c.calledOffBy != a {
		return
	}
	r := rescue{a, c.RevivedBy, c.RevivedOnCommand, s.closure.Notice}
	if c.Stage == item.Frozen {
		r.answer = c.SetByPerson
	}
	if s.rescue.precedes(a) { // one rescue may take several writes
		r.closeNotice = cmp.Or(r.closeNotice, s.rescue.closeNotice)
		if r.answer == nil {
			r.answer, r.onCommand = s.rescue.answer, s.rescue.onCommand
		}
	}
	if r.answer == nil { // It may have been one only under the rule of the time, or have made the item exempt.
		answers := func(b *history.Act) bool { return b.MayCount() && (b.IsWord() || s.Answers(b)) }
		r.answer = history.First(s.Acts[s.Since(a)[0].Index:a.Index], answers)
	}
	s.rescue = r
}

// noteRescueByReopening takes in a reopening, before the closure and the requests do.
func (s *State) noteRescueByReopening(a *history.Act) {
	s.rescue = rescue{}
	switch c := s.closure; {
	case !c.ForInactivity:
	case a.ForReaper:
		s.rescue = rescue{a, cmp.Or(s.requests.Reopen, s.prow.Reopen), s.requests.ReopenOnCommand, c.Notice}
	case a.ByPerson() && history.JustBefore(c.By.At, a.At): // no run can have a close under way any later
		s.rescue = rescue{madeBy: a, answer: a, closeNotice: c.Notice}
	}
}

// noticeOfLateClose returns the closing notice, if the close is that of a run which a rescue has overtaken.
func (s *State) noticeOfLateClose(a *history.Act) *history.Act {
	asksToClose := func(b *history.Act) bool {
		return !b.Own && slices.ContainsFunc(b.Text.Commands, item.Command.Closes)
	}
	if a.Type != item.WasClosed || !a.ForReaper || !s.rescue.precedes(a) || s.requests.Close != nil ||
		slices.ContainsFunc(s.Acts[s.rescue.madeBy.Index:a.Index], asksToClose) {
		return nil
	}
	if !a.OwnAccount {
		return s.closure.Notice // Prow closes only for a comment
	}
	return cmp.Or(s.closure.Notice, s.rescue.closeNotice)
}

// reverseLateClose asks to reverse a late close. It does so once for an answer,
// because someone who shares the reaper's account may mean to close the item.
func (s *State) reverseLateClose() {
	if r := s.rescue; r.answer != nil && r.answer != s.repeatedAnswer {
		s.repeatedAnswer = r.answer
		s.requests.Reopen, s.requests.ReopenOnCommand = r.answer, r.onCommand
	}
}

// isLateMark reports whether the reaper's label is that of a run which a revival has overtaken.
// A label that neither idleness nor a command has called for comes from someone who shares the account.
func (s *State) isLateMark(label *history.Act) bool {
	calledFor := s.Rule.Stale.After != when.Never || s.cycle.staleOnCommand
	ofMark := label.Stage == item.Rotten || label.Stage == item.Stale && calledFor
	return ofMark && s.cycle.Stage == item.Fresh && s.rescue.answer != nil && s.rescue.precedes(label) &&
		!s.WasOverdue(label.At)
}

// applyOwnLabelOn takes in a stage's label from the reaper. It reverses one that crossed an act, or came late.
func (s *State) applyOwnLabelOn(a *history.Act) *effect {
	if markMayBeVoid(s, a.At) {
		s.cycle.makeFresh() // the label is for idleness, and not for that command
	}
	if n := s.cycle.LastNotice; !a.Own && a.Stage == item.Stale && s.cycle.Stage == item.Fresh && s.IsFirstTouch(n, a) {
		s.cycle.noticeAwaitingLabel = n // Prow obeys it, whatever act has crossed it
	}
	late, missedActs := s.isLateMark(a), mayHaveMissedActs(s, a)
	result := s.applyLabelOn(a.Stage, a, nil)
	if late {
		s.revive(s.rescue.answer, s.rescue.onCommand)
		return crossedReply
	}
	if missedActs {
		s.repeatCrossedActs(a)
		if s.cycle.Stage == item.Fresh {
			return crossedReply
		}
	}
	return result
}
