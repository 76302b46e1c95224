package sweep_test

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/lifecycle-reaper/reaper/lifecycle"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/report"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
)

// check runs a property, and fails if its histories seldom came to what it is about.
func check(t *testing.T, property func(t *rapid.T, w *world, reached func())) {
	t.Parallel()
	const enough = 30
	cases := 0
	rapid.Check(t, func(t *rapid.T) { property(t, drawWorld(t), func() { cases++ }) })
	if cases < enough {
		t.Errorf("only %d cases were reached", cases)
	}
}

func closesForInactivity(s *subject, write lifecycle.Write) bool {
	return stepOf(write) == "close" || write.Op == lifecycle.OpClose && !s.askedToClose
}

// rule finds the item's rule by the selectors' own tests.
func (w *world) rule(s *subject) lifecycle.Rule {
	if i := slices.IndexFunc(w.rules, func(match selector) bool { return match.fits(s) }); i >= 0 {
		return w.policy.Rules[i]
	}
	return w.policy.Default
}

func TestP1NoCloseWithoutANoticeAndItsWholeWaitInSilence(t *testing.T) {
	check(t, func(t *rapid.T, w *world, reached func()) {
		w.witness = func(s *subject, write lifecycle.Write) error {
			if !closesForInactivity(s, write) {
				return nil
			}
			reached()
			wait := max(s.wait, time.Duration(w.rule(s).Close.After))
			if s.noticed.IsZero() || w.now.Sub(s.noticed) < wait || w.now.Sub(s.lastSign) < wait {
				t.Fatalf("#%d is closed at %v; its notice of %v and last sign of life of %v need %v", s.Number, w.now, s.noticed, s.lastSign, wait)
			}
			return nil
		}
		w.live(func() { w.run() })
	})
}

func TestP2FrozenExemptAndIgnoredItemsAreSpared(t *testing.T) {
	check(t, func(t *rapid.T, w *world, reached func()) {
		w.witness = func(s *subject, write lifecycle.Write) error {
			marks := stepOf(write) == "stale" || stepOf(write) == "rotten" ||
				write.Op == lifecycle.OpAddLabels && slices.ContainsFunc(write.Labels, w.policy.Marks)
			if anyFits(w.ignore, s) || (marks || closesForInactivity(s, write)) && (s.frozen || anyFits(w.exempt, s)) {
				t.Fatalf("#%d is not spared %+v", s.Number, write)
			}
			return nil
		}
		w.live(func() {
			w.run()
			if slices.ContainsFunc(w.subjects, func(s *subject) bool { return s.frozen || anyFits(w.exempt, s) }) {
				reached()
			}
		})
	})
}

func TestP3ARunMovesAnItemOneStepAtMost(t *testing.T) {
	check(t, func(t *rapid.T, w *world, reached func()) {
		w.live(func() {
			steps := map[int][]string{}
			w.witness = func(s *subject, write lifecycle.Write) error {
				step, rule := stepOf(write), w.rule(s)
				if step == "" {
					return nil
				}
				reached()
				steps[s.Number] = append(steps[s.Number], step)
				return checkStepFollows(t, s, step, rule, steps[s.Number])
			}
			w.run()
		})
	})
}

func checkStepFollows(t *rapid.T, s *subject, step string, rule lifecycle.Rule, inThisRun []string) error {
	earlier := ""
	for _, body := range s.posted {
		if announced := stepOf(lifecycle.Write{Op: lifecycle.OpComment, Body: body}); announced == "stale" || announced == "rotten" {
			earlier = announced
		}
	}
	movedByHand := slices.ContainsFunc(s.Events, func(e lifecycle.Event) bool {
		return e.Actor != reaper && e.Actor != prow && (e.Name == "lifecycle/rotten" || !e.Text.IsZero())
	})
	if len(inThisRun) > 1 || step == "rotten" && earlier == "" && !movedByHand ||
		step == "close" && earlier != "rotten" && (earlier != "stale" || !rule.SkipRotten) {
		t.Fatalf("#%d goes from %q through %v", s.Number, earlier, inThisRun)
	}
	return nil
}

func TestP4ASecondRunWritesNothing(t *testing.T) {
	check(t, func(t *rapid.T, w *world, reached func()) {
		w.live(func() {
			if w.run(); len(w.written) > 0 {
				reached()
			}
			if rapid.Bool().Draw(t, "Prow is quick") {
				w.prowAnswers(true)
			}
			if w.run(); len(w.written) > 0 {
				t.Fatalf("the second run wrote %v", w.written)
			}
		})
	})
}

func TestP5ABrokenRunEndsAsAnUnbrokenOneWould(t *testing.T) {
	check(t, func(t *rapid.T, w *world, reached func()) {
		w.live(func() {
			before := w.clone()
			w.run()
			for at := range w.written {
				for _, made := range []bool{false, true} {
					for _, fault := range []error{sweep.ErrStop, sweep.ErrUncertain} {
						reached()
						broken := before.clone()
						broken.breakWrite(at, made, fault)
						r := broken.run()
						if sweep.Fatal(fault) {
							r = broken.run()
						}
						if broken.state() != w.state() || !r.Complete || r.Totals().Statuses[report.Changed] > 0 {
							t.Fatalf("after %q at write %d (made: %v):\n%swant:\n%s%+v", fault, at, made, broken.state(), w.state(), r.Totals())
						}
					}
				}
			}
		})
	})
}

// breakWrite makes one write fail, before or after it is made.
func (w *world) breakWrite(at int, made bool, fault error) {
	hook := func() error {
		if at--; at == -1 {
			return fault
		}
		return nil
	}
	if made {
		w.aftermath = hook
	} else {
		w.witness = func(*subject, lifecycle.Write) error { return hook() }
	}
}

func TestP6APlanListsExactlyWhatARunDoes(t *testing.T) {
	check(t, func(t *rapid.T, w *world, reached func()) {
		w.limit = pick(t, "limit", "unlimited", "1", "0")
		w.policy = w.drawPolicy(t)
		w.live(func() {
			before := w.state()
			var planned []string
			for _, item := range w.plan().Report.Items {
				for _, write := range item.Writes {
					if item.Status == report.Planned {
						reached()
						planned = append(planned, fmt.Sprint(item.Number, write.Op, write.Labels))
					}
				}
			}
			if w.state() != before {
				t.Fatal("the plan wrote")
			}
			if w.run(); !slices.Equal(w.written, planned) {
				t.Fatalf("planned %v, and did %v", planned, w.written)
			}
		})
	})
}

func TestP7NoWriteIsMadeThatTheItemNoLongerCallsFor(t *testing.T) {
	check(t, func(t *rapid.T, w *world, reached func()) {
		w.live(func() {
			plan := w.plan()
			listed := map[int][]lifecycle.Write{}
			decide := func(s *subject) []lifecycle.Write {
				policy := *w.policy
				policy.Self = reaper.String()
				return policy.Decide(*s.Item, w.now).Writes
			}
			for _, s := range w.subjects {
				listed[s.Number] = decide(s)
			}
			if rapid.Bool().Draw(t, "someone acts after the listing") {
				w.someoneActs()
			}
			waits := 2
			w.witness = func(s *subject, write lifecycle.Write) error {
				if !slices.ContainsFunc(decide(s), write.Same) || !slices.ContainsFunc(listed[s.Number], write.Same) {
					t.Fatalf("#%d gets %+v, but calls for %+v, and was listed with %+v", s.Number, write, decide(s), listed[s.Number])
				}
				if waits > 0 && pick(t, "rate limit", false, false, true) {
					waits, w.now = waits-1, w.now.Add(time.Minute)
					w.do(s, drawDeed(t, s))
					return sweep.ErrWaited
				}
				return nil
			}
			if plan.Apply(context.Background(), w); plan.Report.Totals().Statuses[report.Changed] > 0 {
				reached()
			}
		})
	})
}
