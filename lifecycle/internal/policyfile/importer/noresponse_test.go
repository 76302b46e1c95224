package importer

import (
	"testing"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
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
