package sweep_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest/scene"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// P11: whatever the backlog and the budget, reading leaves the points for the steps, and people come first.
func TestP11ReadingLeavesThePointsThatTheStepsNeed(t *testing.T) {
	t.Parallel()
	reached, cases := tally{}, 0
	rapid.Check(t, func(r *rapid.T) {
		if cases++; cases > 20 && isQuickRun() && !t.Failed() {
			return // A backlog is slow to serve, so only a long run has all its cases.
		}
		s, limit := scene.NewScene(t), pick(r, "limit", 1, 2, 3)
		// Each of these selectors makes the listing dearer, so a small backlog will do.
		s.Policy = fmt.Sprintf("{limit: %d, exempt: [{upvotes: 9}, {assignees: [x]}, {linked-pr: true}]}", limit)
		open := pick(r, "kind", s.App.Issue, s.App.Pull)
		for n := range pick(r, "backlog", 120, 500) {
			it := open(scene.Ana, gh.DaysAgo(900-float64(n)))
			if n%40 == 0 && oneIn(r, 2, "a robot's noise hides its last activity") {
				it.Comment(scene.Ana, gh.DaysAgo(pick(r, "answered", 200.0, 30)), "Any news?")
				for range 11 {
					it.Comment(gh.Bot("ci"), gh.DaysAgo(20), "Built.")
				}
			}
		}
		asked := open(scene.Ana, gh.DaysAgo(100)).Comment(scene.Ana, gh.DaysAgo(2), "/lifecycle frozen")
		s.Hub.SetBudget(pick(r, "budget", 30, 34, 45))
		run := s.Run()
		if done := run.Report.Totals().Statuses[result.Done]; done != limit || run.Stopped != nil ||
			run.Of(asked).Status != result.Done {
			r.Fatalf("took %d of %d steps, with the errors %v", done, limit, run.Report.Errors)
		}
		listedAll := len(run.Report.Items) == len(s.App.Items())
		if !listedAll && run.Report.Complete {
			r.Fatal("it did not say that it missed items")
		}
		reached[either(listedAll, "listed all", "fell short")]++
	})
	reached.require(t, "listed all", "fell short")
}

// A counted world counts the histories that a plan reads whole.
type counted struct {
	*world
	read map[string]bool
}

func (c counted) Read(ctx context.Context, keys []tracker.Key, reserve tracker.Reserve, found tracker.Found) error {
	for _, key := range keys {
		c.read[key.ID] = true
	}
	return c.world.Read(ctx, keys, reserve, found)
}

// An unabridged world lists whole histories.
type unabridged struct{ *world }

func (u unabridged) List(ctx context.Context, q tracker.Query, sink tracker.Sink) error {
	return u.Tracker.List(ctx, q, sink)
}

func TestAPlanTakesTheSameStepsAsOneThatReadsEverything(t *testing.T) {
	limits := []string{"1", "2", "0", "{all: 2, stale: 1}", "{stale: 0, remind: 1}", "1, brake: 1", "1, brake: 3"}
	check(t, []string{"left unread", "planned"}, func(t *rapid.T, w *world, reached tally) {
		for range pick(t, "backlog", 0, 3) {
			w.open("acme/app", item.PullRequest)
		}
		compare := func() {
			p, drawn := *w.policy, parsePolicy(t, "{limit: "+pick(t, "limits", limits...)+"}")
			p.Limit, p.StepLimits, p.Brake = drawn.Limit, drawn.StepLimits, drawn.Brake
			s, source := sweep.Sweep{Policy: &p, Scope: w.scope, Now: w.Now}, counted{w, map[string]bool{}}
			lazy, whole := s.Plan(t.Context(), source).Report, s.Plan(t.Context(), unabridged{w}).Report
			diff := cmp.Diff(plannedIn(whole), plannedIn(lazy))
			if diff != "" && !slices.ContainsFunc(whole.Items, w.mayBeFoundLate) {
				w.excuse(plansNothingElse(lazy, whole), reached, "-whole +lazy:\n%s", diff)
			}
			for _, it := range lazy.Items {
				reached[string(it.Status)]++
				if it.Status == result.Deferred && it.Kind == item.PullRequest && !source.read[fmt.Sprint(it.Number)] {
					reached["left unread"]++
				}
			}
		}
		w.live(t, func() {
			if oneIn(t, 3, "compare") {
				compare()
			}
			w.run()
		})
		w.pass(pick(t, "gap", 8*day, 60*day))
		compare()
	})
}

// mayBeFoundLate spots a step that a plan may find only when the next is due, as the manual says. It is
// for a command that is over 7 days old, or for a reply in a review thread that the reaper's own write covered.
func (w *world) mayBeFoundLate(it *result.Item) bool {
	events := w.subjects[it.Number-1].Events
	isRecent := func(e item.Event) bool {
		return e.Text.Commands != nil && strings.Contains(it.Reason, e.At.Format(time.DateOnly)) &&
			w.now.Sub(e.At) < 7*day
	}
	return it.Cause == step.CauseCommand && !slices.ContainsFunc(events, isRecent) ||
		it.Action == item.Revive && w.hasCoveredReply(w.subjects[it.Number-1])
}

// takeStepsFoundLate runs on whole histories, if that finds such a step.
func (w *world) takeStepsFoundLate() {
	w.tail = 1000
	if p := w.plan(); slices.ContainsFunc(p.Report.Items, w.mayBeFoundLate) {
		w.apply(p)
	}
}

// hasCoveredReply spots a reply in a review thread that came with a write. The item's last update does not show it.
func (w *world) hasCoveredReply(s *subject) bool {
	return slices.ContainsFunc(s.Events, func(reply item.Event) bool {
		return reply.Type == item.Replied && slices.ContainsFunc(s.Events, func(e item.Event) bool {
			return e.Actor == w.Self && e.At.Sub(reply.At).Abs() < 5*time.Minute
		})
	})
}

func plannedIn(r *result.Report) (steps []string) {
	for _, it := range r.Items {
		if it.Status == result.Planned {
			steps = append(steps, fmt.Sprint(it.Number, it.Action, it.Cause, it.Reason))
		}
	}
	return append(steps, fmt.Sprint("complete: ", r.Complete))
}
