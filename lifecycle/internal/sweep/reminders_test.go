package sweep_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
)

// checkReminder fails a reminder that is not due.
func (w *world) checkReminder(s *subject, name string) {
	r := w.reminders[slices.IndexFunc(w.reminders, func(r reminder) bool { return r.name == name })]
	if s.Closed || s.Locked || s.frozen || !r.match.fits(s) || w.now.Sub(w.idleSince(s)) < r.after.length() {
		w.t.Fatalf("%s gets the reminder %s, idle since %v", s.looks(), name, w.idleSince(s))
	}
	earlier, nags := s.remindedAt[name], s.remindedAt["nag"]
	warned := slices.ContainsFunc(nags, func(at time.Time) bool {
		return at.After(s.assigneeSeen) && w.now.Sub(at) >= 8*day
	})
	switch {
	case name == "welcome" && len(earlier) > 0, name == "drop" && w.has("nag") && !warned,
		(name == "drop" || name == "free") && w.now.Sub(s.assigneeSeen) < r.after.length():
		w.t.Fatalf("%s gets the reminder %s after %v; its assignee was last seen at %v",
			s.looks(), name, s.remindedAt, s.assigneeSeen)
	}
}

const longestWait = 25 * day

// runUntilQuiet runs at that interval, with nobody acting, until every wait is over.
func (w *world) runUntilQuiet(interval time.Duration, run func()) {
	for last := w.now; w.now.Sub(last) <= longestWait; w.pass(interval) {
		run()
		w.prowAnswers(true)
		// The reminder that repeats never stops.
		moved := slices.ContainsFunc(w.written, func(write written) bool {
			return write.Op != step.OpHideComment && !strings.Contains(write.Body, "name=nag")
		})
		last = either(moved, w.now, last)
	}
}

func TestAReminderNeverBringsACloseForward(t *testing.T) {
	const same, moved = "a close under the same rule", "a close under another rule"
	check(t, []string{same, moved}, func(t *rapid.T, w *world, reached tally) {
		w.reminders = slices.DeleteFunc(slices.Clone(reminders), func(reminder) bool { return oneIn(t, 3, "dropped") })
		w.adopt(w.terms)
		w.witness = func(s *subject, write step.Write) { w.checkWaits(s, write, tally{}) }
		if oneIn(t, 3, "a past") {
			w.live(t, func() { w.run() })
		}
		without, start := w.clone(), w.now
		without.reminders = nil
		without.adopt(without.terms)
		for _, w := range []*world{without, w} {
			w.runUntilQuiet(4*day, func() { w.run() })
		}
		for i, s := range w.subjects {
			twin := without.subjects[i]
			if !s.closedAt.After(start) || !slices.ContainsFunc(s.posted, isReminder) {
				continue
			}
			restart := w.idleSince(s)
			if !restart.After(without.idleSince(twin)) {
				reached[same]++
				if !twin.Closed || s.closedAt.Before(twin.closedAt) {
					t.Fatalf("#%d is closed on %v, and without reminders on %v", s.Number, s.closedAt, twin.closedAt)
				}
				continue
			}
			reached[moved]++
			whole := forever // under either rule, since it may have had the close's label from an earlier cycle
			for _, found := range w.selections(s) {
				r := w.ruleOf(found)
				marks := min(r.stale.length()+r.rotten.length(), forever) // three times forever would overflow
				whole = min(whole, marks+r.close.length())
			}
			if s.closedAt.Sub(restart) < whole {
				t.Fatalf("#%d is closed on %v, though a reminder started %v on %v",
					s.Number, s.closedAt, whole, restart)
			}
		}
	})
}
