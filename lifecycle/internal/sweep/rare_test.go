package sweep_test

import (
	"flag"
	"slices"
	"strconv"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// Where two rare things meet, it is enough that nobody is harmed and that the next runs settle it.
// The properties that want an exact result allow for that here. P1, P2, P7 and P9 never do.

// inexact is the subject that counts such cases.
const inexact = "a harmless difference"

// excuse fails the case, unless it is harmless and two rare things have met in it. So that no common fault
// can hide here, it excuses one case in 1,000 at most. A quick run, or the repeat of one seed, has none to spare.
func (w *world) excuse(harmless bool, reached tally, format string, args ...any) {
	cases, _ := strconv.Atoi(flag.Lookup("rapid.checks").Value.String())
	if !*w.excused {
		reached[inexact]++
	}
	if *w.excused = true; !harmless || w.upsets < 2 || reached[inexact] > cases/1000 {
		w.t.Fatalf(format, args...)
	}
}

// faresAs reports whether two items differ in nothing but labels and comments.
func (s *subject) faresAs(other *subject) bool {
	return s.Closed == other.Closed && s.Locked == other.Locked && slices.Equal(s.Assignees, other.Assignees) &&
		s.HasLabel(policy.FrozenLabel) == other.HasLabel(policy.FrozenLabel)
}

// settlesAs reports whether a further run leaves nothing to do, with each item faring and warned as in the other world.
func (w *world) settlesAs(other *world) bool {
	w.run()
	return w.run().Complete && len(w.written) == 0 &&
		slices.EqualFunc(w.subjects, other.subjects, func(s, twin *subject) bool {
			return s.faresAs(twin) && s.BranchKept == twin.BranchKept && len(s.posted) == len(twin.posted)
		})
}

// isHarmlessUndo reports whether the undo has left the item as it was before the run, or as the run's rescue
// left it, but for labels that mark nothing.
func isHarmlessUndo(taken *result.Item, before, after, undone *subject) bool {
	want := either(taken.Action.IsRescue(), after, before)
	isNewMark := func(label string) bool { return isMark(label) && !want.HasLabel(label) }
	return undone.faresAs(want) && !slices.ContainsFunc(undone.Labels, isNewMark)
}

// plansNothingElse reports whether each step of one plan is also due by the other.
func plansNothingElse(plan, other *result.Report) bool {
	return !slices.ContainsFunc(plan.Items, func(it *result.Item) bool {
		same := func(twin *result.Item) bool { return twin.Number == it.Number && twin.Action == it.Action }
		return it.Status == result.Planned && !slices.ContainsFunc(other.Items, same)
	})
}
