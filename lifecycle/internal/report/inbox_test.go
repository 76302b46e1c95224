package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
)

// inboxOf has as many items in each group, spread over the repositories.
func inboxOf(each, repos int) *result.Inbox {
	at := emptyPlan().At
	in := &result.Inbox{
		Version: result.Version, At: at, Since: at.Add(-30 * day), Complete: true,
		Origin: result.Origin{Targets: []string{"acme"}, Policy: "policy.yaml"},
		Counts: map[result.Why]int{}, ByRepo: map[string]map[result.Why]int{},
	}
	for n := range each * len(result.Whys) {
		why, repo := result.Whys[n/each], fmt.Sprint("acme/repo-", n%repos)
		if in.ByRepo[repo] == nil {
			in.ByRepo[repo] = map[result.Why]int{}
		}
		in.Counts[why]++
		in.ByRepo[repo][why]++
		if why != result.WhyBacklog {
			ref := result.Ref{Repo: repo, Number: n + 1, Kind: item.Issue, Title: "A sample title"}
			ref.URL = fmt.Sprint("https://github.example/", repo, "/issues/", ref.Number)
			in.Items = append(in.Items,
				result.Waiting{Ref: ref, Author: "ana", Why: why, Since: at.AddDate(0, 0, n%each-each)})
		}
	}
	return in
}

func TestAnInboxShowsTenOfEachGroupAndTheCountsByRepository(t *testing.T) {
	for _, f := range []Format{Text, Markdown} {
		got := render(t, inboxOf(12, 15), f, Style{})
		_, repos, _ := strings.Cut(got, byRepository)
		if strings.Count(got, "A sample title") != 50 || strings.Count(got, "And 2 more") != 5 ||
			strings.Count(repos, "acme/repo-") != 15 {
			t.Errorf("%s:\n%s", f, got)
		}
	}
}

func TestALargeInboxFitsOneComment(t *testing.T) {
	for _, title := range []string{"A sample title", strings.Repeat("界", 256), strings.Repeat("#", 256)} {
		in := inboxOf(2000, 1000)
		for i := range in.Items {
			in.Items[i].Title = title
		}
		got := render(t, in, Markdown, Style{})
		if listed := strings.Count(got, "| [acme/"); len(got) > 65_536 || listed != 50 {
			t.Errorf("with titles of %.8q, it lists %d items in %d bytes", title, listed, len(got))
		}
	}
}
