package lifecycle

import (
	"slices"
	"strings"
	"time"
)

// A state is what a history comes to. Each part changes only through its own
// methods, which only a replay calls. Steps just read it.
type state struct {
	history
	cycle
	clock     idleClock
	closure   closure
	requests  requests
	prow      prowRequests
	past      past
	reminders remindersGiven
	notes     []string
}

// closeNoticeStands reports whether the item is still open and has a closing notice,
// with no activity since that notice or in the 5 minutes before it.
func (s *state) closeNoticeStands() bool {
	events := s.closure.fromNotice
	return events != nil && !s.closure.closed && events[0].At.Sub(s.clock.waitStart()) >= crossingTime
}

// pushedSinceNotice goes by the head in the latest notice, since the commits' own dates may be much older.
func (s *state) pushedSinceNotice() bool {
	return s.stage.marked() && s.head != "" && s.item.Head != "" &&
		!strings.HasPrefix(strings.ToLower(s.item.Head), s.head) && slices.Contains(s.rule.Activity, Pushes)
}

// lockWaitStart returns when the wait before a closed item's lock began.
func (s *state) lockWaitStart() time.Time { return later(s.closure.by.At, s.clock.waitStart()) }

// restingStage is where a revival or a reopening leaves the item.
func (s *state) restingStage() Stage {
	if s.stage == Frozen {
		return Frozen
	}
	return Fresh
}

// strayLabels returns the labels that must come off in a stage: those of other
// stages, and those of a close that the reaper has reversed.
func (s *state) strayLabels(stage Stage) (stray []string) {
	for _, other := range labelledStages {
		if other != stage && s.hasLabelOf(other) {
			stray = append(stray, s.rule.label(other))
		}
	}
	if s.closure.reopenedByReaper || s.item.Closed {
		for _, e := range s.policy.labelChangesOfClose(s.item) {
			if e.Type == Labeled && s.item.HasLabel(e.Name) {
				stray = append(stray, e.Name)
			}
		}
	}
	return stray
}

// idleness says how long the item has been idle, and since what.
func (s *state) idleness() string {
	idle := "idle " + spell(s.now.Sub(s.clock.start.At)) + ", since " + s.clock.start.describe()
	if s.notice != nil {
		return idle + "; " + string(s.stage) + " notice on " + date(s.notice.at)
	}
	return idle
}

// lastNotes keeps a report short, however many commands an item has had refused.
func lastNotes(notes ...string) []string { return notes[max(0, len(notes)-3):] }
