package importer

import (
	"strings"
	"testing"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
)

func TestOnlyTheAuthorsReplySavesAnIssueFromNoResponse(t *testing.T) {
	policy, _, _ := mustConvert(t, "no-response.yml", "daysUntilClose: 21")
	asked := []string{"more-information-needed"}
	askedOf := func(author string) item.Item {
		return item.Item{Kind: item.Issue, Labels: asked, Author: item.Actor{Login: author}}
	}
	const commentOn = 5 // by ana
	for _, c := range []struct {
		name   string
		item   item.Item
		closed int
	}{
		{"the author replies", askedOf("ana"), notAtAll},
		{"someone else replies", askedOf("bo"), 21},
		{"nobody asked", item.Item{Kind: item.Issue}, notAtAll},
		{"a pull request", item.Item{Kind: item.PullRequest, Labels: asked}, notAtAll},
	} {
		c.item.CreatedAt = opened
		if got := underPolicy(policy, c.item, commentOn); got != (fate{notAtAll, c.closed}) {
			t.Errorf("%s: got %+v, want it never labelled, and closed on day %d", c.name, got, c.closed)
		}
	}
}

func TestNoResponseAndAStaleBotKeepTheirOwnItems(t *testing.T) {
	stale := File{Path: "stale.yml", Text: []byte(workflowOf("exempt-issue-labels: keep, exempt-pr-labels: keep"))}
	ask := workflowUsing("lee-dohm/no-response@v0.5.0", "daysUntilClose: 5.9, responseRequiredLabel: asked")
	const onlyApp, notApp = "        if: github.repository == 'acme/app'", "        if: github.repository != 'acme/app'"
	for _, c := range []struct {
		source, labels string
		kind           item.Kind
		closed         int
	}{
		{ask, "asked", item.Issue, 5},
		{ask, "asked keep", item.Issue, 5},
		{ask, "keep", item.Issue, notAtAll},
		{ask, "", item.Issue, 67},
		{ask, "asked", item.PullRequest, 67},
		{ask, "asked keep", item.PullRequest, notAtAll},
		{ask + onlyApp, "asked", item.Issue, 5},
		{strings.Replace(ask+onlyApp, "acme/app", "acme/lib", 1), "asked keep", item.Issue, notAtAll},
		{ask + notApp, "asked", item.Issue, 67},
		{strings.Replace(ask, daily, "on: issue_comment\n", 1), "asked", item.Issue, 67},
	} {
		text, warnings, err := Convert(stale, File{Path: "ask.yml", Text: []byte(c.source)})
		if err != nil {
			t.Fatal(err)
		}
		it := item.Item{Repo: "acme/app", Kind: c.kind, CreatedAt: opened, Labels: strings.Fields(c.labels)}
		if got := underPolicy(check(t, text, warnings), it, notAtAll).closed; got != c.closed {
			t.Errorf("%s with %q is closed on day %d, want %d, by\n%s", c.kind, c.labels, got, c.closed, text)
		}
	}
}
