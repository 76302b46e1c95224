package sweep_test

import (
	"context"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
)

func TestRecentSweepsNeverHastenACloseOrDoubleAComment(t *testing.T) {
	check(t, []string{"close", "an answer", "an answer in words"}, func(t *rapid.T, w *world, reached tally) {
		w.leaveOut(overlap) // two runs at once may each post the same notice
		answering := false
		w.witness = func(s *subject, write step.Write) {
			w.checkWaits(s, write, reached)
			st, name := announced(write.Body)
			if stepOf(write) != "" && w.subjects[s.Number-1].lastSaid == st+name && name != "nag" {
				t.Fatalf("#%d gets this again: %s", s.Number, write.Body)
			}
			if !answering {
				return
			}
			reached[either(st == "", "an answer", "an answer in words")]++
			if closesForInactivity(s, write) || st == "remind" || st == "lock" || write.Op == step.OpLock {
				t.Fatalf("a recent sweep gives #%d %+v, for idleness", s.Number, write)
			}
		}
		answer := func() *result.Report {
			s := w.sweep()
			s.Recent, answering = pick(t, "recent", time.Hour, 7*day, 100*day), true
			defer func() { answering = false }()
			return w.apply(s.Plan(context.Background(), w))
		}
		w.live(t, func() {
			answer()
			w.prowAnswers(true)
			w.run()
			w.prowAnswers(true)
			for range pick(t, "answers", 0, 1, 2) {
				w.pass(pick(t, "pause", time.Minute, time.Hour, 2*day))
				if oneIn(t, 2, "someone acts") {
					w.someoneActs(t, pick(t, "item", w.subjects...))
					w.prowAnswers(true)
				}
				w.roughly(t, answer)
				w.prowAnswers(true)
			}
		})
	})
}
