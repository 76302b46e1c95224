package sweep_test

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/lifecycle-reaper/reaper/lifecycle"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/report"
)

func TestTheForecastIsWhatDailyRunsThenDo(t *testing.T) {
	check(t, func(t *rapid.T, w *world, reached func()) {
		w.live(func() {
			w.run()
			w.prowAnswers(true)
		})
		// New items and new activity, for a queue under the limit.
		for range pick(t, "newcomers", 0, 3) {
			w.open(pick(t, "kind", lifecycle.Issue, lifecycle.PullRequest))
		}
		for _, s := range w.subjects {
			if rapid.Bool().Draw(t, "gets a comment") {
				w.do(s, deed{author, lifecycle.Commented, "Any news?", "comment"})
			}
		}
		w.now = w.now.Add(pick(t, "gap", time.Hour, 9*day, 30*day))
		w.policy.Limit, w.tail = pick(t, "limit", 1, 2, lifecycle.Unlimited), 1000
		plan := w.plan().Report

		weeks, next, closed := make([]report.Week, 26), map[int]lifecycle.Due{}, map[int]time.Time{}
		for run := range 26 * 7 {
			week := &weeks[run/7]
			if run%7 == 0 {
				week.Start = w.now
			}
			if run > 70 { // every wait here is over long before
				w.now = w.now.Add(day)
				continue
			}
			for _, item := range w.run().Items {
				if item.Status != report.Done {
					continue
				}
				if counter := map[lifecycle.Action]*int{lifecycle.MarkStale: &week.Stale, lifecycle.MarkRotten: &week.Rotten, lifecycle.Close: &week.Close}[item.Action]; counter != nil {
					*counter++
				}
				if item.Action == lifecycle.Close {
					closed[item.Number] = w.now
				}
				if _, known := next[item.Number]; run > 0 && !known {
					next[item.Number] = lifecycle.Due{Action: item.Action, At: w.now}
				}
			}
			w.prowAnswers(true)
			w.now = w.now.Add(day)
		}

		if diff := cmp.Diff(weeks, plan.Forecast); diff != "" {
			t.Fatalf("-runs +forecast:\n%s", diff)
		}
		byThatRun := func(due, run time.Time) bool { return !due.After(run) && run.Sub(due) < day }
		for _, item := range plan.Items {
			if item.Next.Action != "" {
				reached()
			}
			if did := next[item.Number]; item.Next.Action != did.Action || !byThatRun(item.Next.At, did.At) || !byThatRun(item.ClosesAt, closed[item.Number]) {
				t.Fatalf("#%d: foretold %v and a close at %v; then came %v and a close at %v", item.Number, item.Next, item.ClosesAt, did, closed[item.Number])
			}
		}
	})
}
