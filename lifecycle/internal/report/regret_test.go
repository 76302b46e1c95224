package report

import (
	"testing"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
)

func TestABacktestLeadsWithWhichPolicyIsRegrettedLess(t *testing.T) {
	policy := func(name string, regretted, judged int) result.Outcome {
		o := result.Outcome{Policy: name}
		o.RegrettedInYear, o.Judged = regretted, judged
		return o
	}
	a, b, builtin, young := policy("a", 30, 100), policy("b", 3, 10), policy("builtin", 1, 8), policy("y", 0, 0)
	const inAYear = " of the closes would have been regretted within a year"
	for want, all := range map[string][]result.Outcome{
		"Under a, 30% (30 of 100)" + inAYear + ".":                                                     {a},
		"Under a, 30% (30 of 100)" + inAYear + "; under y no close would be a year old.":               {young, a},
		"It is too early to tell what would be regretted: under y no close would be a year old.":       {young},
		"The policies are regretted equally often: 30% (30 of 100) under a and 30% (3 of 10) under b.": {a, b},
		"The built-in policy is regretted less, by 18 percentage points: 12% (1 of 8)" + inAYear +
			", against 30% (30 of 100) under a.": {a, builtin},
		"a and b are regretted least, by 1 percentage point: 30% (30 of 100)" + inAYear +
			", against 31% (31 of 100) under c.": {policy("c", 31, 100), a, b},
	} {
		if got := leastRegretted(all); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}
