package sweep_test

import (
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
)

// These properties are about runs during which people act and writes fail.

func TestP7NoWriteIsMadeThatTheItemNoLongerCallsFor(t *testing.T) {
	subjects := []string{"close", "delete-branch", "a branch is kept", "lock", "remind", "changed"}
	check(t, subjects, func(t *rapid.T, w *world, reached tally) {
		w.witness = func(s *subject, write step.Write) {
			w.checkWaits(s, write, reached)
			switch st, name := announced(write.Body); {
			case write.Op == step.OpDeleteBranch:
				reached["delete-branch"]++
				if !w.deletes || !s.Closed || !s.closeNoticed || s.actedSince {
					t.Fatalf("#%d loses its branch", s.Number)
				}
			case write.Op == step.OpLock, st == "lock":
				reached["lock"]++
				quiet := min(w.now.Sub(s.closedAt), w.now.Sub(s.lastSign), w.now.Sub(s.unlocked))
				if s.closedIdle && (s.protests || w.now.Sub(s.closedAt) < 7*day) {
					t.Fatalf("#%d is locked too soon after its close for inactivity, or on a protest", s.Number)
				}
				if !s.Closed || s.frozen || quiet < w.shortest(s, func(r rule) wait { return r.lock }) {
					t.Fatalf("#%d is locked after %v", s.Number, quiet)
				}
			case st == "remind":
				reached["remind"]++
				w.checkReminder(s, name)
			}
		}
		w.live(t, func() {
			for _, it := range w.roughly(t, w.run).Items {
				reached[string(it.Status)]++
				if s := w.subjects[it.Number-1]; it.Action == item.Close && w.deletes && s.Head != "" {
					reached["a branch is kept"] += either(s.actedSince, 1, 0)
				}
			}
		})
	})
}

func TestP8AReportHoldsOnlyWritesThatWereMadeAndNoneIsSkipped(t *testing.T) {
	check(t, []string{"done", "failed"}, func(t *rapid.T, w *world, reached tally) {
		w.live(t, func() {
			plan, planned := w.plan(), map[int][]string{}
			for _, it := range plan.Report.Items {
				planned[it.Number] = listed(it)
			}
			r := w.roughly(t, func() *result.Report { return w.apply(plan) })
			for _, it := range r.Items {
				reached[string(it.Status)]++
				made := w.made(func(write written) bool { return write.number == it.Number })
				claimed := either(it.Status == result.Deferred, nil, listed(it))
				// Nothing tells an unanswered write from the same change by a workflow that shares the account.
				for _, write := range w.relabelled {
					if at := slices.Index(claimed, write); at >= 0 && at <= len(made) && !slices.Contains(made, write) {
						made = slices.Insert(made, at, write)
					}
				}
				// An unanswered write goes unreported only if no read follows, or someone has changed the item by then.
				reopened := it.Action == item.Close && it.Status == result.Done && !w.subjects[it.Number-1].Closed
				hides := len(claimed) < len(made) && plan.Stopped == nil && it.Status != result.Changed && !reopened
				if !startsWith(planned[it.Number], made) || !startsWith(made, claimed) || hides {
					t.Fatalf("planned %v, made %v, and reported %v as %s",
						planned[it.Number], made, claimed, it.Status)
				}
			}
		})
	})
}

func startsWith(all, start []string) bool {
	return len(start) <= len(all) && slices.Equal(all[:len(start)], start)
}

func TestAnActJustBeforeAWriteCountsAsOneJustAfterIt(t *testing.T) {
	subjects := []string{"add-labels", "remove-labels", "comment", "close", "a lock is taken back", "reassigned"}
	check(t, subjects, func(t *rapid.T, w *world, reached tally) {
		if oneIn(t, 5, "someone is to be unassigned") {
			w.assignAndRemind()
		}
		w.live(t, func() {
			before := w.clone()
			w.run()
			if len(w.written) == 0 {
				return
			}
			at := rapid.IntRange(0, len(w.written)-1).Draw(t, "write")
			write := w.written[at]
			if write.Op == step.OpLock || write.Op == step.OpUnassign {
				before.checkTakenBack(t, at, write, reached)
				return
			}
			// Prow swaps labels for a freeze even where the policy turns freezing off.
			freeze := either(w.prow && !w.freeze, statement, "/lifecycle frozen")
			d := says(pick(t, "who", w.subjects[write.number-1].Author, newcomer),
				pick(t, "words", statement, statement, freeze, "/remove-lifecycle stale", "/reopen"))
			if d.who.App {
				d.text = statement // Prow would obey a robot's commands, which the reaper does not hear
			}
			if w.deletes && stepOf(write.Write) == "close" && !w.counts(w.subjects[write.number-1], d) {
				return // the later act also saves the branch, and that leaves the close itself to another run
			}
			reached[string(write.Op)]++
			early, late := before.clone().cross(at, d, true), before.clone().cross(at, d, false)
			if early == nil || late == nil || early.stands() == late.stands() {
				return
			}
			// Prow obeys commands in its own order, so the earlier one may save more. That harms nobody.
			onlyProwObeys := d.text == "/remove-lifecycle stale" || d.text == "/lifecycle frozen"
			// Nor does the reaper write to an item that it ignores.
			ignored := w.selections(either(w.prow, early, late))[1].ignored && (w.prow || !late.Closed)
			if w.prow && onlyProwObeys && !early.Closed && late.Closed || ignored {
				return
			}
			// An earlier notice may have offered more than the policy does.
			unasked := !w.saves(before.subjects[write.number-1], d)
			before.upsets++
			before.excuse(unasked && early.faresAs(late), reached,
				"%+v just before %v leads to\n%s, and just after it to\n%s", d, write, early.looks(), late.looks())
		})
	})
}

// saves reports whether the policy itself lets the deed save the item.
func (w *world) saves(s *subject, d deed) bool {
	idle := d.text == statement || d.text == "/reopen" && !s.Closed || d.text == "/lifecycle frozen" && !w.freeze
	if !idle && (w.prow || w.maySave(s, d.who)) {
		return true
	}
	byAuthor := d.who == s.Author && (w.reviveBy == "author" || s.HasLabel(needsInfoLabel))
	return w.counts(s, d) && (w.reviveBy == "anyone" || byAuthor)
}

// checkTakenBack is for a lock or an unassigning. Nobody can answer just after those, so the next run takes them back.
func (w *world) checkTakenBack(t *rapid.T, at int, write written, reached tally) {
	s := w.subjects[write.number-1].copy()
	d := says(pick(t, "who", s.Author, newcomer), pick(t, "words", statement, "/reopen"))
	if write.Op == step.OpUnassign {
		d = says(stranger, "Still on it.")
	}
	reopens := s.closedIdle && d.text == "/reopen" && w.maySave(s, d.who)
	protests := s.closedIdle && d.who == s.Author && d.byPerson()
	after := w.cross(at, d, true)
	switch {
	case after == nil || w.selections(after)[1].ignored && !reopens:
	case write.Op == step.OpUnassign:
		if reached["reassigned"]++; !slices.Equal(after.Assignees, s.Assignees) {
			t.Fatalf("%+v crosses %v, which leaves %s", d, write, after.looks())
		}
	case reopens || protests || w.counts(s, d):
		if reached["a lock is taken back"]++; after.Locked || reopens && after.Closed {
			t.Fatalf("%+v crosses %v, which leaves %s", d, write, after.looks())
		}
	}
}

// cross runs with a deed next to the write of that index, and returns how its item stands after the next run.
func (w *world) cross(at int, d deed, early bool) *subject {
	w.t.Logf("a deed crosses write %d; before it: %v", at, early)
	var crossed *subject
	done := false
	act := func() {
		if crossed != nil && !done {
			w.do(crossed, d)
			w.pass(time.Second)
			done = true
		}
	}
	w.meddle = func(s *subject, writing bool) fault {
		w.pass(time.Second)
		if writing && len(w.written) == at {
			crossed = s
		}
		if early || len(w.written) > at {
			act()
		}
		return fault{}
	}
	w.run()
	if crossed == nil { // another step fell due in those seconds
		return nil
	}
	w.pass(time.Second)
	act()
	w.meddle = nil
	w.prowAnswers(true)
	w.pass(10 * time.Minute)
	w.run()
	w.prowAnswers(true)
	return crossed
}

// stands is [subject.looks] with only the labels of stages.
func (s *subject) stands() string {
	s = s.copy()
	s.Labels = slices.DeleteFunc(slices.Clone(s.Labels), func(label string) bool {
		return !isMark(label) && label != policy.FrozenLabel
	})
	return s.looks()
}
