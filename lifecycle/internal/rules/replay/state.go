package replay

import (
	"slices"
	"strings"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
)

// A State is what a history comes to. Only a replay can change it: others get copies of its parts.
type State struct {
	*history.History
	cycle          Cycle
	clock          Clock
	closure        Closure
	requests       Requests
	prow           ProwRequests
	past           past
	reminders      Reminders
	rescue         rescue
	repeatedAnswer *history.Act // the latest for which a late close was to be reversed
	notes          []string
	commands       []string // those of the act being applied, each with what came of it
}

// Stage returns the stage that the history puts the item in, whatever its labels show.
func (s *State) Stage() item.Stage { return s.cycle.Stage }

// Cycle returns how the item came to its stage, and what the reaper has said about it.
func (s *State) Cycle() Cycle { return s.cycle }

// Clock returns since when the item has been idle.
func (s *State) Clock() Clock { return s.clock }

// Closure returns what is known about closing and reopening.
func (s *State) Closure() Closure { return s.closure }

// Requests returns the /close or /reopen that is still to be carried out.
func (s *State) Requests() Requests { return s.requests }

// Prow returns the commands that are left to Prow.
func (s *State) Prow() ProwRequests { return s.prow }

// Reminders returns the reminders that have been given.
func (s *State) Reminders() Reminders { return s.reminders }

// LastChange returns the latest change of a field that selectors can test, but for the reaper's own marks; or nil.
func (s *State) LastChange() *history.Act { return s.past.lastChange }

// Notes returns the last few of the replay's notes and the given ones. That keeps a report short.
func (s *State) Notes(more ...string) []string {
	notes := slices.Concat(s.notes, more)
	return notes[max(0, len(notes)-3):]
}

// CloseNoticeStands reports whether the item is still open and has a closing notice,
// with no activity since that notice or in the 5 minutes before it.
func (s *State) CloseNoticeStands() bool {
	notice := s.closure.Notice
	return notice != nil && !s.closure.Closed && !history.JustBefore(s.clock.WaitStart(), notice.At)
}

// PushedSinceNotice goes by the head in the latest notice, since the commits' own dates may be much older.
func (s *State) PushedSinceNotice() bool {
	return s.cycle.Stage.IsMark() && s.cycle.head != "" && s.Item.Head != "" &&
		!strings.HasPrefix(strings.ToLower(s.Item.Head), s.cycle.head) && slices.Contains(s.Rule.Activity, item.Pushes)
}

// LockWaitStart returns when the wait before a closed item's lock began.
func (s *State) LockWaitStart() time.Time {
	return when.Later(when.Later(s.closure.By.At, s.closure.lastAct), s.clock.WaitStart())
}

// WasOverdue reports whether the item was due to go stale at the given time.
func (s *State) WasOverdue(at time.Time) bool { return s.Rule.Overdue(s.clock.Start.At, at) }
