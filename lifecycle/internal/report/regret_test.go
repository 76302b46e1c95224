package report

import (
	"strings"
	"testing"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
)

func TestABacktestLeadsWithCountsAndSharesOfRegrets(t *testing.T) {
	policy := func(name string, regretted, judged int) result.Outcome {
		o := result.Outcome{Policy: name}
		o.RegrettedInYear, o.Judged = regretted, judged
		return o
	}
	a, b, young := policy("a", 65, 217), policy("builtin", 23, 77), policy("y", 0, 0)
	const lead, underA = "Regretted within a year: ", "65 of 217 closes (30%) under a"
	for want, all := range map[string][]result.Outcome{
		lead + underA + ".": {a},
		lead + underA + "; under y no close would be a year old.":                                {young, a},
		lead + "23 of 77 closes (30%) under the built-in policy and " + underA + ".":             {a, b},
		"It is too early to tell what would be regretted: under y no close would be a year old.": {young},
	} {
		if got := leastRegretted(all); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestAProtestThatHoldsALockIsColouredAsWaiting(t *testing.T) {
	o := sampleOutcomes()
	o.Protests[1].HoldsLock = true
	if !strings.Contains(render(t, o, HTML, Style{}), `<mark class="caution">the author waits for an answer`) {
		t.Error("it is coloured as answered")
	}
}
