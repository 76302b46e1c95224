package sweep_test

import (
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
)

func (s *subject) isSafe() bool {
	return !s.Closed && !s.Locked && !slices.ContainsFunc(s.Labels, isMark)
}

func TestNoAnswerIsLostWhereRunsOverlap(t *testing.T) {
	check(t, []string{"add-labels", "comment", "close"}, func(t *rapid.T, w *world, reached tally) {
		w.live(t, func() {
			before := w.clone()
			w.run()
			if len(w.written) == 0 {
				return
			}
			at := rapid.IntRange(0, len(w.written)-1).Draw(t, "write")
			late := w.written[at]
			if before.subjects[late.number-1].askedToClose {
				return
			}
			opener := w.subjects[late.number-1].Author
			opener = either(opener.App, author, opener) // a robot gives no command on its own item
			answer := pick(t, "answer", says(opener, "Here."), says(opener, "/reopen"),
				says(opener, "/remove-lifecycle stale"), deed{who: maintainer, what: item.Reopened})
			if s, saved := before.answerAmidRuns(at, answer, oneIn(t, 2, "another run is first")); saved {
				reached[string(late.Op)]++
				// The answer may have moved it to another rule, under which a late label marks nothing.
				left := s.copy()
				left.Labels = slices.DeleteFunc(slices.Clone(s.Labels), func(label string) bool {
					return label != "lifecycle/rotten" && label != w.ruleOf(w.selections(s)[1]).staleLabel
				})
				if ignored := w.selections(s)[1].ignored && !s.Closed; !left.isSafe() && !ignored { // it gets no write
					t.Fatalf("a late %v undoes %+v, and leaves %s", late, answer, s.looks())
				}
			}
			t.Logf("back to the run that was alone")
		})
	})
}

// answerAmidRuns holds a write back while someone answers and other runs pass. It returns
// the item as the next run leaves it, and whether another run had saved it before that write came.
func (w *world) answerAmidRuns(at int, answer deed, runFirst bool) (s *subject, saved bool) {
	runAfter := func(d time.Duration) {
		w.prowAnswers(true)
		w.pass(d)
		w.run()
		w.prowAnswers(true)
		w.pass(time.Second)
	}
	w.overlapping(at, func(held *subject) {
		if s = held; runFirst {
			runAfter(time.Second)
		}
		if s.isSafe() || s.Locked || answer.what == item.Reopened && !s.Closed {
			return
		}
		w.do(s, answer)
		runAfter(time.Minute)
		alone := w.clone()
		alone.pass(10 * time.Minute)
		alone.run()
		alone.prowAnswers(true)
		answered := slices.ContainsFunc(w.written, func(write written) bool { return write.number == s.Number })
		saved = answered && s.isSafe() && alone.subjects[s.Number-1].isSafe()
	})
	runAfter(10 * time.Minute)
	return s, saved
}
