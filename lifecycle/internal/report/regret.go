package report

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
)

// leastRegretted is a backtest's answer in one sentence: which policy is regretted less, and by how much.
func leastRegretted(all []result.Outcome) string {
	var known []result.Outcome
	var unknown []string
	for _, o := range all {
		if o.Judged > 0 {
			known = append(known, o)
		} else {
			unknown = append(unknown, policyName(o.Policy))
		}
	}
	noCloses := "under " + series(unknown) + " no close would be a year old"
	if known == nil {
		return "It is too early to tell what would be regretted: " + noCloses + "."
	}
	slices.SortStableFunc(known, func(a, b result.Outcome) int { return cmp.Compare(points(a), points(b)) })
	text := compareRegrets(known)
	if unknown != nil {
		text += "; " + noCloses
	}
	return text + "."
}

// points is the share as it is shown, so that a difference is that of the two figures beside it.
func points(o result.Outcome) int {
	return int(math.RoundToEven(100 * float64(o.RegrettedInYear) / float64(o.Judged)))
}

// compareRegrets takes policies that have closes a year old, the least regretted first.
func compareRegrets(known []result.Outcome) string {
	name := func(o result.Outcome) string { return policyName(o.Policy) }
	share := func(o result.Outcome) string {
		return regretShare(o.Tally) + " (" + count(o.RegrettedInYear) + " of " + count(o.Judged) + ")"
	}
	under := func(o result.Outcome) string { return share(o) + " under " + name(o) }
	const inAYear = " of the closes would have been regretted within a year"
	best := known[0]
	if len(known) == 1 {
		return "Under " + name(best) + ", " + share(best) + inAYear
	}
	tied := slices.IndexFunc(known, func(o result.Outcome) bool { return points(o) > points(best) })
	if tied < 0 {
		return "The policies are regretted equally often: " + series(each(known, under))
	}
	how := " is regretted less"
	switch {
	case tied > 1:
		how = " are regretted least"
	case len(known) > 2:
		how = " is regretted least"
	}
	winners := series(each(known[:tied], name))
	if rest, ours := strings.CutPrefix(winners, "the built-in"); ours { // A file's name keeps its letter case.
		winners = "The built-in" + rest
	}
	return winners + how + ", by " + plural(points(known[tied])-points(best), "percentage point") + ": " +
		share(best) + inAYear + ", against " + series(each(known[tied:], under))
}
