package importer

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
)

var (
	plainLabels = []string{"a", "b", "c"}
	staleLabels = []string{"Stale", "quiet", "idle"}
)

func oneIn(t *rapid.T, n int) bool { return rapid.IntRange(1, n).Draw(t, "chance") == n }

// someOf draws a few of the names, once in so many times.
func someOf(t *rapid.T, n int, names ...string) []string {
	if !oneIn(t, n) {
		return nil
	}
	return rapid.SliceOfNDistinct(rapid.SampledFrom(names), 1, 2, rapid.ID).Draw(t, "names")
}

// drawStep draws a step. In a tangled workflow, steps select by each other's labels.
func drawStep(t *rapid.T, tangled bool) modelStep {
	labels := plainLabels
	s := modelStep{label: staleLabels[0]}
	if tangled {
		labels = slices.Concat(staleLabels, plainLabels)
		s.label, s.keepsLabel = rapid.SampledFrom(staleLabels).Draw(t, "label"), oneIn(t, 6)
		s.removeWhenStale = someOf(t, 5, plainLabels...)
	}
	s.stale = rapid.SampledFrom([]int{10, 20, -1, 30, 3, 10, 20, 0}).Draw(t, "stale")
	s.close = rapid.SampledFrom([]int{7, 7, -1, 2, 25, 7}).Draw(t, "close")
	s.only, s.anyOf, s.exempt = someOf(t, 3, labels...), someOf(t, 4, labels...), someOf(t, 2, labels...)
	s.milestones, s.assignees = someOf(t, 4, "v1", "v2"), someOf(t, 4, "ana", "bo")
	s.types = someOf(t, 6, "Bug", "Epic")
	s.allMilestones, s.allAssignees, s.onlyAssigned, s.exemptDraft = oneIn(t, 6), oneIn(t, 6), oneIn(t, 8), oneIn(t, 4)
	if oneIn(t, 8) {
		s.start = rapid.SampledFrom([]int{-9, -5, 5}).Draw(t, "start")
	}
	return s
}

func drawItem(t *rapid.T) item.Item {
	it := item.Item{
		Kind: rapid.SampledFrom(kinds).Draw(t, "kind"), CreatedAt: opened,
		Labels: union(someOf(t, 1, plainLabels...),
			someOf(t, 2, plainLabels...))[rapid.IntRange(0, 1).Draw(t, "fewer"):],
		Assignees: someOf(t, 3, "ana", "bo", "cy"),
		Milestone: rapid.SampledFrom([]string{"", "", "v1", "v2", "v3"}).Draw(t, "milestone"),
	}
	if it.Kind == item.Issue {
		it.Type = rapid.SampledFrom([]string{"", "Bug", "Epic"}).Draw(t, "type")
	} else {
		it.Draft = oneIn(t, 3)
	}
	return it
}

// answersAlike is false where a label stays on, and the reaper may set it later
// than the action did: a comment in between would spare the item only there.
func answersAlike(steps []modelStep) bool {
	return len(steps) == 1 && steps[0].stale != 0 ||
		!slices.ContainsFunc(steps, func(s modelStep) bool { return s.keepsLabel })
}

func TestImportNeverClosesSoonerAndIsExactUnlessItWarns(t *testing.T) {
	seed(t)
	rapid.Check(t, func(t *rapid.T) {
		tangled := rapid.Bool().Draw(t, "tangled")
		steps := map[item.Kind][]modelStep{}
		var inputs []string
		for range rapid.IntRange(1, 4).Draw(t, "steps") {
			issues := drawStep(t, tangled)
			pulls := issues
			if oneIn(t, 3) {
				pulls = drawStep(t, tangled)
				pulls.onlyAssigned, pulls.removeWhenStale = issues.onlyAssigned, issues.removeWhenStale
				pulls.start = issues.start
			}
			steps[item.Issue] = append(steps[item.Issue], issues)
			steps[item.PullRequest] = append(steps[item.PullRequest], pulls)
			inputs = append(inputs, inputsFor(issues, pulls))
		}
		source := workflowOf(inputs...)
		policy, text, warnings := mustConvert(t, "stale.yml", source)

		for range 10 {
			it, commentOn := drawItem(t), notAtAll
			// A stale label set by hand, or a comment, may take any step's course; only the winner's is exact.
			undisturbed := !oneIn(t, 3)
			switch {
			case undisturbed:
			case oneIn(t, 2) && answersAlike(steps[it.Kind]):
				commentOn = rapid.IntRange(1, 60).Draw(t, "comment")
			default:
				it.Labels = union(it.Labels, someOf(t, 1, staleLabels...))
			}
			want, got := underAction(steps[it.Kind], it, commentOn), underPolicy(policy, it, commentOn)
			// Every import warns of the narrower meaning of activity.
			exact := len(warnings) == 1 && (undisturbed || len(inputs) == 1)
			if got.closed < want.closed || exact && got != want {
				t.Fatalf("%s labelled %q, assigned to %q, milestone %q, type %q, draft %t, comment on day %d:\n"+
					"the action: %+v\nthe policy: %+v\n%s\n%s",
					it.Kind, it.Labels, it.Assignees, it.Milestone, it.Type, it.Draft, commentOn,
					want, got, source, text)
			}
		}
	})
}
