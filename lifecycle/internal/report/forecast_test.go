package report

import (
	"strings"
	"testing"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

func TestTheForecastShowsRemindersAndLocksOnlyIfThereAreAny(t *testing.T) {
	for _, f := range []Format{Text, Markdown, HTML} {
		r := shortPlan()
		r.Forecast[2].Lock = 7
		out := render(t, r, f, Style{})
		if !strings.Contains(out, "closed, 7 locked") || strings.Contains(out, "0 rem") {
			t.Errorf("%s: got\n%s", f, out)
		}
	}
}

func TestThePageExplainsItsNumbers(t *testing.T) {
	r := orgPlan()
	r.Items[0].ClosesAt = inDays(200)
	r.Limit, r.Forecast = new(50), r.Forecast[:20]
	r.Forecast[0].Stale, r.Forecast[1].Rotten = 700, 700
	out := render(t, r, HTML, Style{})
	for _, want := range []string{
		"78 items in all: " + count(run{r}.forecastCloses()) + " in the forecast&#39;s 20 weeks, and ",
		"Waits: stale after 90d idle, rotten 30d later, closed 30d later.",
		"Rule important: stale after 90d idle, never closed.",
		"it holds items back all through 2 of the next 20 weeks",
	} {
		if !strings.Contains(out, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
}

func TestACloseCountsInTheWeekOfItsDate(t *testing.T) {
	r := emptyPlan()
	r.Items = []*result.Item{idleItem(1, 10)}
	r.Items[0].ClosesAt = inDays(6).Add(time.Hour) // after that day's run
	r.Forecast = []result.Week{{Start: inDays(0)}, {Start: inDays(7), Close: 1}}
	if out := render(t, r, Markdown, Style{}); !strings.Contains(out, "| 2030-03-01 | 0 | 0 | 1 |\n\n") {
		t.Errorf("the close of 2030-03-07 is not in the first week alone:\n%s", out)
	}
}

func TestTheTableByRepositoryAgreesWithTheTotalsAndDates(t *testing.T) {
	r := emptyPlan()
	r.Items = []*result.Item{idleItem(1, 100), deferredItem(2, 100), idleItem(3, 10), idleItem(4, 10)}
	r.Items[2].ClosesAt, r.Items[3].Repo = inDays(30).Add(time.Hour), "acme/lib"
	const want = "| Repository | Due | Deferred | Closing in 30 days | Stale | Rotten | Items |\n" +
		"|---|--:|--:|--:|--:|--:|--:|\n| acme/app | 1 | 1 | 1 | 0 | 0 | 3 |"
	if out := render(t, r, Markdown, Style{}); !strings.Contains(out, want) {
		t.Errorf("got:\n%s", out)
	}
}

func TestWaitsOfLeavesOutRulesThatChangeNone(t *testing.T) {
	const month = when.Wait(30 * day)
	var rule policy.Rule
	rule.Stale.After, rule.Rotten.After, rule.Close.After = 3*month, month, when.Never
	quick := rule
	quick.Name, quick.SkipRotten = "quick", true
	got := result.WaitsOf(&policy.Policy{Default: rule, Rules: []policy.Rule{rule, quick}})
	if len(got) != 2 || got[0] != (result.Waits{Rule: "default", Stale: "90d", Rotten: "30d", Close: "never"}) ||
		got[1] != (result.Waits{Rule: "quick", Stale: "90d", Rotten: "skip", Close: "never"}) {
		t.Errorf("got %v", got)
	}
}
