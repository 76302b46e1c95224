package report

import (
	"slices"
	"strings"
	"testing"
	"time"
)

func TestADigestHasAllOfTheDayThatItNames(t *testing.T) {
	r := shortPlan() // #2 closes now, and #3 in 60 days
	r.KeepClosingWithin(60*day - time.Minute)
	if len(r.Items) != 2 {
		t.Errorf("%q lists %d items", run{r}.digest().Title, len(r.Items))
	}
	r.KeepClosingWithin(59 * day)
	if len(r.Items) != 1 || r.Items[0].Number != 2 || !r.Items[0].ClosesAt.Equal(r.At) {
		t.Errorf("got %+v", r.Items)
	}
}

func TestALongDigestFitsOneComment(t *testing.T) {
	r := bigPlan(2000)
	r.KeepClosingWithin(150 * day)
	got := render(t, r, Markdown, Style{})
	note := "leaving out " + count(2000-strings.Count(got, "| [acme/app#")) + " more items**, in acme/app"
	if len(got) > 65_536 || len(got) < 60_000 || !strings.Contains(got, note) {
		t.Errorf("got %d bytes, ending in %q; want %q", len(got), got[len(got)-200:], note)
	}
}

func TestADigestListsRepositoriesAsPeopleCount(t *testing.T) {
	want := []string{
		"acme/api", "acme/Docs", "acme/repo", "acme/repo-2", "acme/repo-2-v9", "acme/repo-2-v10", "acme/repo-10",
	}
	r := emptyPlan()
	for _, repo := range slices.Backward(want) {
		it := idleItem(1, 100)
		it.Repo, r.Items = repo, append(r.Items, it)
	}
	r.KeepClosingWithin(60 * day)
	if got := each(run{r}.digest().Repos, func(s section) string { return s.Label }); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
