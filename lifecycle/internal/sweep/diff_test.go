package sweep_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/target"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/commands/diff"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
)

func TestADiffListsExactlyWhatTwoPlansDifferIn(t *testing.T) {
	subjects := []string{"will-close", "sooner", "later", "spared", "other", "closed", "the same"}
	check(t, subjects, func(t *rapid.T, w *world, reached tally) {
		w.live(t, func() { w.run() })
		for range 2 {
			s := w.open("acme/app", pick(t, "kind", item.Issue, item.PullRequest))
			w.pass(time.Minute)
			w.someoneActs(t, s)
		}
		w.pass(pick(t, "gap", time.Hour, 9*day, 30*day))
		w.showRoles()
		old, other := w.sweep(), either(oneIn(t, 3, "all new"), drawTerms(t), w.revised(t))
		other.layer = "top" // A diff cannot change the repository's own file.
		central, _ := other.yaml()
		t.Logf("new policy %s", central)
		next := w.sweep()
		next.Policy = parsePolicy(t, central)
		before, after := w.fates(old), w.fates(next)
		// A plan finds some acts only when it reads all, as before any step. A new policy may heed any old act.
		whole := w.clone()
		whole.tail = 1000
		if !cmp.Equal(after, whole.fates(next)) || slices.ContainsFunc(w.subjects, w.hasCoveredReply) ||
			slices.ContainsFunc(whole.plan().Report.Items, w.mayBeFoundLate) {
			return
		}

		next.Policy.Limit = 1 // a diff takes no account of it
		got := map[int]bool{}
		for _, it := range w.compare(old, next).Items {
			got[it.Number] = true
			reached[string(it.Change)]++
			reached["closed"] += either(w.subjects[it.Number-1].Closed, 1, 0)
			if was, listed := before[it.Number]; listed && !cmp.Equal(was, it.Before) {
				t.Fatalf("#%d before: the plan has %v, and the diff %v", it.Number, was, it.Before)
			}
			if is, listed := after[it.Number]; listed && !cmp.Equal(is, it.After) {
				t.Fatalf("#%d after: the plan has %v, and the diff %v", it.Number, is, it.After)
			}
		}
		want := map[int]bool{}
		for _, s := range w.subjects {
			was, is := before[s.Number], after[s.Number]
			was.Rule, was.ClosesAt, is.Rule, is.ClosesAt = "", was.ClosesAt.Truncate(day), "", is.ClosesAt.Truncate(day)
			_, inOld := before[s.Number]
			_, inNew := after[s.Number]
			// A plan leaves out most closed items, unless it is asked for them.
			if inOld != inNew || !inOld && got[s.Number] {
				was, is = w.fates(naming(old, s))[s.Number], w.fates(naming(next, s))[s.Number]
				was.Rule, is.Rule = "", ""
			}
			if cmp.Equal(was, is) {
				reached["the same"]++
			} else {
				want[s.Number] = true
			}
		}
		if !cmp.Equal(want, got) {
			t.Fatalf("the plans differ in %v, and the diff lists %v\n%v\n%v", want, got, before, after)
		}
		if same := w.compare(old, old); len(same.Items) > 0 {
			t.Fatalf("a policy differs from itself: %v", same.Items)
		}
	})
}

func naming(s sweep.Sweep, it *subject) sweep.Sweep {
	s.Scope.Targets = []target.Target{{Owner: "acme", Name: "app", Number: it.Number}}
	return s
}

func (w *world) compare(old, next sweep.Sweep) *result.Diff {
	d, err := diff.Comparison{Old: old, New: next}.Run(context.Background(), w)
	if err != nil || !d.Complete {
		w.t.Fatal(err, d.Errors)
	}
	return d
}

// fates returns what a plan with no limit says of each item that it lists.
func (w *world) fates(s sweep.Sweep) map[int]result.Fate {
	unlimited := *s.Policy
	unlimited.Limit, s.Policy = policy.Unlimited, &unlimited
	fates := map[int]result.Fate{}
	for _, it := range s.Plan(context.Background(), w).Report.Items {
		fates[it.Number] = result.Fate{Rule: it.Rule, Action: it.Action, Next: it.Next, ClosesAt: it.ClosesAt}
	}
	return fates
}
