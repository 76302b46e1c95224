package report

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
)

func TestAPlanShowsOneExampleOfEachDifferentComment(t *testing.T) {
	r := emptyPlan()
	for i, c := range []struct{ repo, author, rule, body string }{
		{"acme/app", "ana", "default", "@ana: acme/app#1 has been quiet for 91 days, until 2030-01-02."},
		{"acme/site.io", "deps[bot]", "default",
			"@deps[bot]: acme/site.io#2 has been quiet for 1 year, until 2030-03-04."},
		{"acme/lib", "bo", "default", "A team's own words."},
		{"acme/app", "ana", "quick", "@ana: acme/app#4 has been quiet for 91 days, until 2029-12-01."},
		{"acme/app", "cy-2", "default", "@cy-2: acme/app#5 has been quiet for 7 months, until 2030-01-02."},
	} {
		it := idleItem(i+1, 100)
		it.Repo, it.Author, it.Rule = c.repo, c.author, c.rule
		it.Writes = []result.Write{{Op: step.OpComment, Body: c.body}}
		r.Items = append(r.Items, it)
	}
	want := []string{"On acme/app#1, and likewise on 2 other items", "On acme/lib#3", "On acme/app#4"}
	got := each(run{r}.Examples(), func(e result.Example) string { return e.About })
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
