package sweep_test

import (
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/target"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
)

func TestTheForecastIsWhatDailyRunsThenDo(t *testing.T) {
	check(t, []string{"stale", "rotten", "close", "remind", "lock"}, func(t *rapid.T, w *world, reached tally) {
		w.live(t, func() { w.run() })
		// New items and new activity, for a queue under the limit.
		for range pick(t, "newcomers", 0, 0, 2) {
			w.open("acme/app", pick(t, "kind", item.Issue, item.PullRequest))
		}
		for _, s := range w.subjects {
			if oneIn(t, 2, "gets a comment") {
				w.do(s, says(author, "Any news?"))
			}
			// A plan lists a closed item that is not yet due a lock only if a target names it.
			w.scope.Targets = append(w.scope.Targets, target.Target{Owner: "acme", Name: "app", Number: s.Number})
		}
		w.pass(pick(t, "gap", time.Hour, 9*day, 30*day))
		w.limit, w.layer, w.tail = pick(t, "limit", "1", "2", "unlimited", "{all: 2, stale: 1, close: 1}"), "top", 1000
		w.adopt(w.terms)
		w.showRoles()
		plan := w.plan().Report
		if w.limit != "unlimited" && slices.ContainsFunc(w.subjects, (*subject).hasReplyBeforeNotice) {
			plan = w.sweep().Plan(t.Context(), unabridged{w}).Report
		}

		weeks, next, closed := w.runDaily()
		noneClosedSooner := !slices.ContainsFunc(plan.Items, func(it *result.Item) bool {
			at, isClosed := closed[it.Number]
			return isClosed && (it.ClosesAt.IsZero() || at.Before(it.ClosesAt))
		})
		if diff := cmp.Diff(weeks, plan.Forecast); diff != "" {
			w.excuse(noneClosedSooner, reached, "-runs +forecast:\n%s", diff)
		}
		byThatRun := func(due, run time.Time) bool { return !due.After(run) && run.Sub(due) < day }
		for _, it := range plan.Items {
			reached[string(it.Next.Action)]++
			did, closedAt := next[it.Number], closed[it.Number]
			if it.Next.Action != did.Action || !byThatRun(it.Next.At, did.At) ||
				!byThatRun(it.ClosesAt, closedAt) {
				w.excuse(noneClosedSooner, reached,
					"#%d: foretold %v and a close at %v; then came %v and a close at %v",
					it.Number, it.Next, it.ClosesAt, did, closedAt)
			}
		}
	})
}

// hasReplyBeforeNotice spots a reply in a review thread that changes only the item's turn under a limit.
// A plan reads it once the step is due, as the manual says.
func (s *subject) hasReplyBeforeNotice() bool {
	return slices.ContainsFunc(s.Events, func(e item.Event) bool {
		return e.Type == item.Replied && e.At.Before(s.noticed)
	})
}

// runDaily returns the steps by week, each item's first step after today's, and when each was closed.
func (w *world) runDaily() (weeks []result.Week, next map[int]step.Due, closed map[int]time.Time) {
	start := w.now
	weeks, next, closed = make([]result.Week, 26), map[int]step.Due{}, map[int]time.Time{}
	for i := range weeks {
		weeks[i].Start = start.AddDate(0, 0, 7*i)
	}
	for last := start; w.now.Sub(last) <= longestWait && w.now.Sub(start) < 26*7*day; w.pass(day) {
		for _, it := range w.run().Items {
			if it.Status != result.Done {
				continue
			}
			last = w.now
			week := &weeks[w.now.Sub(start)/(7*day)]
			counters := map[item.Action]*int{
				item.MarkStale: &week.Stale, item.MarkRotten: &week.Rotten, item.Close: &week.Close,
				item.Remind: &week.Remind, item.Lock: &week.Lock,
			}
			if counter := counters[it.Action]; counter != nil {
				*counter++
			}
			if it.Action == item.Close {
				closed[it.Number] = w.now
			}
			if _, known := next[it.Number]; w.now.After(start) && !known {
				next[it.Number] = step.Due{Action: it.Action, At: w.now}
			}
		}
		w.prowAnswers(true)
	}
	return weeks, next, closed
}
