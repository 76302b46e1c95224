package sweep_test

import (
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
)

func closesForInactivity(s *subject, write step.Write) bool {
	return stepOf(write) == "close" || write.Op == step.OpClose && !s.askedToClose
}

func putsMarkOn(write step.Write) bool {
	return write.Op == step.OpAddLabels && slices.ContainsFunc(write.Labels, isMark)
}

func marks(write step.Write) bool {
	return stepOf(write) == "stale" || stepOf(write) == "rotten" || putsMarkOn(write)
}

// checkWaits fails a close that comes before its time, and a first mark that does.
func (w *world) checkWaits(s *subject, write step.Write, reached tally) {
	idle := w.now.Sub(w.idleSince(s))
	if marks(write) && !s.movedByHand && !slices.ContainsFunc(s.Labels, isMark) && s.noticed.Before(s.lastSign) {
		reached["mark"]++
		if wait := w.shortest(s, func(r rule) wait { return r.stale }); idle < wait {
			w.t.Fatalf("#%d is marked after %v of %v", s.Number, idle, wait)
		}
	}
	if !closesForInactivity(s, write) {
		return
	}
	reached["close"]++
	promise, date := promised(s.notice)
	wait := w.shortest(s, func(r rule) wait { return r.close })
	if promise > wait {
		reached["a promise that outlasts the policy"]++
	}
	silence := min(idle, w.now.Sub(s.noticed), w.now.Sub(s.lastOldPush), w.now.Sub(s.unlocked))
	if s.noticed.IsZero() || silence < max(promise, wait) || w.now.Format(time.DateOnly) < date {
		w.t.Fatalf("#%d is closed at %v, idle for %v, under a wait of %v. Its notice of %v:\n%s",
			s.Number, w.now, idle, wait, s.noticed, s.notice)
	}
}

func TestP1NoCloseWithoutANoticeAndItsWholeWaitInSilence(t *testing.T) {
	subjects := []string{"mark", "close", "a promise that outlasts the policy"}
	check(t, subjects, func(t *rapid.T, w *world, reached tally) {
		w.witness = func(s *subject, write step.Write) { w.checkWaits(s, write, reached) }
		w.live(t, func() { w.run() })
	})
}

func TestP2FrozenExemptAndIgnoredItemsAreSpared(t *testing.T) {
	subjects := []string{"frozen", "exempt", "ignored", "blocked", "waits on its author"}
	check(t, subjects, func(t *rapid.T, w *world, reached tally) {
		w.witness = func(s *subject, write step.Write) {
			advances := marks(write) || closesForInactivity(s, write)
			disturbs := advances || stepOf(write) == "remind" || write.Op == step.OpLock
			// A reminder is finished even if its own labels have made the item one to ignore.
			finishes := write.Op != step.OpComment && len(s.posted) > 0 && isReminder(s.posted[len(s.posted)-1])
			// The two exceptions: the reaper's close is reversed, and an exempt item hears of the question.
			reverses := !disturbs && s.closedByReaper &&
				(s.Closed && s.askedToReopen || w.now.Sub(s.reopenedAt) <= 7*day)
			asks := marks(write) && s.HasLabel(needsInfoLabel)
			if w.ignores(s) && !finishes && !reverses || advances && (w.exempts(s) && !asks || w.blocks(s)) ||
				disturbs && s.frozen {
				t.Fatalf("#%d is not spared %+v", s.Number, write)
			}
		}
		w.live(t, func() {
			w.run()
			for _, s := range w.subjects {
				reached["frozen"] += either(s.frozen, 1, 0)
				reached["blocked"] += either(w.blocks(s), 1, 0)
				reached["waits on its author"] += either(s.waitsOnAuthor(), 1, 0)
				reached["exempt"] += either(w.exempts(s), 1, 0)
				reached["ignored"] += either(w.ignores(s), 1, 0)
			}
		})
	})
}

// blocks reports whether the issue waits for others. That does not stop a cycle which a person began. Under a
// rule that marks nothing, a label of the workflows' account must be taken for theirs.
func (w *world) blocks(s *subject) bool {
	byWorkflow := w.Self == workflows && w.ruleOf(w.selections(s)[0]).stale == "never"
	return s.OpenBlockers > 0 && !s.movedByHand && !byWorkflow
}

func isReminder(body string) bool {
	step, _ := announced(body)
	return step == "remind"
}

func TestP3ARunMovesAnItemOneStepAtMost(t *testing.T) {
	check(t, []string{"stale", "rotten", "close", "remind", "lock"}, func(t *rapid.T, w *world, reached tally) {
		w.witness = func(s *subject, write step.Write) {
			st := stepOf(write)
			if st == "" {
				return
			}
			reached[st]++
			had := func(st string) bool {
				return slices.ContainsFunc(s.posted, func(body string) bool {
					earlier, _ := announced(body)
					return earlier == st
				})
			}
			second := slices.ContainsFunc(w.written, func(earlier written) bool {
				return earlier.number == s.Number &&
					(earlier.Op == step.OpComment || earlier.Op == step.OpClose)
			})
			skips := w.shortest(s, func(r rule) wait { return r.rotten }) == 0
			if second || st == "rotten" && !had("stale") && !s.movedByHand ||
				st == "close" && !had("rotten") && !skips {
				t.Fatalf("#%d gets the step %s after %v in this run, and these comments: %q",
					s.Number, st, w.written, s.posted)
			}
		}
		w.live(t, func() { w.run() })
	})
}

func TestP4ASecondRunWritesNothing(t *testing.T) {
	check(t, []string{"comment", "close", "lock", "hide-comment"}, func(t *rapid.T, w *world, reached tally) {
		w.live(t, func() {
			w.run()
			for _, write := range w.written {
				reached[string(write.Op)]++
			}
			if oneIn(t, 2, "Prow is quick") {
				w.prowAnswers(true)
			}
			w.run()
			if len(w.written) > 0 {
				t.Fatalf("the second run wrote %v", w.written)
			}
		})
	})
}

func TestP5ABrokenRunEndsAsAnUnbrokenOneWould(t *testing.T) {
	subjects := []string{"add-labels", "comment", "close", "delete-branch", "lock", "unassign", "hide-comment"}
	check(t, subjects, func(t *rapid.T, w *world, reached tally) {
		if oneIn(t, 5, "someone is to be unassigned") {
			w.assignAndRemind()
		}
		w.live(t, func() {
			before := w.clone()
			w.run()
			want := w.state()
			for at, write := range w.written {
				reached[string(write.Op)]++
				broken, f := before.clone(), pick(t, "fault", faults...)
				broken.breakWrite(at, f)
				r := broken.run()
				if !f.passes() {
					r = broken.run()
				}
				if broken.state() != want {
					broken.takeStepsFoundLate()
				}
				if broken.state() != want || !r.Complete || r.Totals().Statuses[result.Changed] > 0 {
					broken.excuse(broken.clone().settlesAs(w), reached,
						"after %+v at %v:\n%swant:\n%s%+v", f, write, broken.state(), want, r.Totals())
				}
			}
		})
	})
}

func TestP6APlanListsExactlyWhatARunDoes(t *testing.T) {
	check(t, []string{"planned", "deferred", "a comment"}, func(t *rapid.T, w *world, reached tally) {
		w.limit = pick(t, "limit", "unlimited", "1", "1", "0")
		w.adopt(w.terms)
		w.live(t, func() {
			before := w.state()
			var planned, bodies []string
			for _, item := range w.plan().Report.Items {
				if reached[string(item.Status)]++; item.Status != result.Planned {
					continue
				}
				planned = append(planned, listed(item)...)
				for _, write := range item.Writes {
					bodies = append(bodies, write.Body)
				}
			}
			if w.state() != before {
				t.Fatal("the plan wrote")
			}
			w.run()
			if did := w.made(func(written) bool { return true }); !slices.Equal(did, planned) {
				t.Fatalf("planned %v, and did %v", planned, did)
			}
			for i, write := range w.written {
				posted, words := either(write.Op == step.OpComment, write.Body, ""), w.subjects[write.number-1].words()
				if reached["a comment"] += either(posted != "", 1, 0); words(posted) != words(bodies[i]) {
					t.Fatalf("planned the comment %q, and posted %q", bodies[i], posted)
				}
			}
		})
	})
}

// listed returns an item's writes in a report.
func listed(item *result.Item) (writes []string) {
	for _, w := range item.Writes {
		write := step.Write{Op: w.Op, Labels: w.Labels, Assignees: w.Assignees}
		writes = append(writes, written{item.Number, write}.String())
	}
	return writes
}

// made returns some of the latest run's writes, in the form of [listed].
func (w *world) made(wanted func(written) bool) (writes []string) {
	for _, write := range w.written {
		if wanted(write) {
			writes = append(writes, write.String())
		}
	}
	return writes
}
