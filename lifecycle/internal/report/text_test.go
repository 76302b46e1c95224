package report

import (
	"regexp"
	"strings"
	"testing"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
)

func TestAReasonIsNeverCut(t *testing.T) {
	r := shortPlan()
	r.Items[0].Reason = strings.Repeat("長い理由 because ", 30) + strings.Repeat("x", 250)
	squeeze := strings.NewReplacer(" ", "", "\n", "").Replace
	if out := render(t, r, Text, Style{}); !strings.Contains(squeeze(out), squeeze(r.Items[0].Reason)) {
		t.Errorf("the reason is not whole in:\n%s", out)
	}
}

func TestColourChangesNothingElse(t *testing.T) {
	codes := regexp.MustCompile(`\x1b\[[\d;]+m`)
	for _, r := range []result.Result{longPlan(), cutShortRun(), sampleBacktest(), sampleExplanation()} {
		plain, coloured := render(t, r, Text, Style{}), render(t, r, Text, Style{Color: true})
		if coloured == plain || codes.ReplaceAllString(coloured, "") != plain {
			t.Errorf("%T in colour:\n%s", r, coloured)
		}
	}
}

func TestDeferralNamesItsCause(t *testing.T) {
	stopped := []result.Problem{{Message: "interrupted"}}
	for _, c := range []struct {
		limit  *int
		errors []result.Problem
		want   string
	}{
		{new(3), nil, "The limit of 3 items a run defers 22 items"},
		{new(3), stopped, "The limit of 3 items a run defers 22 items"},
		{new(0), nil, "The limit is 0, which holds back 22 items"},
		{new(100), stopped, "It did not get to 22 items"},
		{nil, stopped, "It did not get to 22 items"},
	} {
		r := longPlan()
		r.Limit, r.Errors, r.Complete = c.limit, c.errors, c.errors == nil
		if out := render(t, r, Text, Style{}); !strings.Contains(out, c.want) {
			t.Errorf("%q is not in:\n%s", c.want, out)
		}
	}
}

func TestAFailedListingIsNotAnEmptyRepository(t *testing.T) {
	r := emptyPlan()
	r.Complete, r.Errors = false, []result.Problem{{Target: "acme/app", Message: "not found"}}
	out := render(t, r, Text, Style{})
	if strings.Contains(out, "no open issues") || !strings.Contains(out, "No items were read") {
		t.Errorf("got:\n%s", out)
	}
}
