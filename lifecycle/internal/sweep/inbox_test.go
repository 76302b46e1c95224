package sweep_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/commands/inbox"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

const protestsWithin = 30 * day

// wholeWorld lists whole histories.
type wholeWorld struct{ *world }

func (w wholeWorld) List(ctx context.Context, q tracker.Query, sink tracker.Sink) error {
	return w.Tracker.List(ctx, q, sink)
}

func (w *world) inbox(source tracker.Source) *result.Inbox {
	s := w.sweep()
	s.Progress = sweep.Silent{}
	since := func(now time.Time) time.Time { return now.Add(-protestsWithin) }
	in, err := inbox.Find(context.Background(), s, source, since)
	if err != nil {
		w.t.Fatal(err)
	}
	return in
}

func TestTheInboxAgreesWithTheAskAndTheLock(t *testing.T) {
	subjects := []string{"waits on its author", "holds a lock", "answered", "unanswered", "review"}
	check(t, subjects, func(t *rapid.T, w *world, reached tally) {
		w.live(t, func() {
			w.run()
			for _, s := range w.subjects {
				if s.Closed && !s.Locked && oneIn(t, 2, "a protest") {
					w.pass(time.Hour)
					w.do(s, says(s.Author, statement))
				}
			}
			in := w.inbox(w)
			whole := w.inbox(wholeWorld{w})
			if diff := cmp.Diff(whole.Items, in.Items) + cmp.Diff(whole.Counts, in.Counts); diff != "" {
				t.Fatalf("the last events give another inbox than whole histories:\n%s", diff)
			}
			whys := map[int]result.Why{}
			for _, row := range in.Items {
				whys[row.Number] = row.Why
				reached[string(row.Why)]++
			}
			for _, s := range w.subjects {
				if !s.Closed && s.waitsOnAuthor() {
					if reached["waits on its author"]++; whys[s.Number] != "" {
						t.Fatalf("#%d waits on its author, and is listed as %s", s.Number, whys[s.Number])
					}
				}
			}
			for _, number := range w.locksHeldByOutsiders() {
				if reached["holds a lock"]++; whys[number] != result.WhyProtest {
					t.Fatalf("a protest holds back the lock of #%d, which is listed as %q", number, whys[number])
				}
			}
		})
	})
}

// locksHeldByOutsiders returns the items that were closed lately, and that a plan does not lock for a protest.
func (w *world) locksHeldByOutsiders() (numbers []int) {
	closedLately := func(e item.Event) bool { return e.Type == item.WasClosed && w.now.Sub(e.At) <= protestsWithin }
	mayHold := func(s *subject) bool { return !maintains(s.Author) && slices.ContainsFunc(s.Events, closedLately) }
	if !slices.ContainsFunc(w.subjects, mayHold) {
		return nil
	}
	c := w.clone()
	c.showRoles()
	for _, it := range c.plan().Report.Items {
		if it.Cause == step.CauseProtest && mayHold(w.subjects[it.Number-1]) {
			numbers = append(numbers, it.Number)
		}
	}
	return numbers
}
