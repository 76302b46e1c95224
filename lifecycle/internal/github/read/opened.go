package read

import (
	"context"
	"time"

	"github.com/shurcooL/githubv4"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// keepOpenedSince turns the listing into one of the items opened since then, latest first.
// It counts them first, which costs little, so that its pages need not reach into the older ones.
func (s *survey) keepOpenedSince(ctx context.Context, items *pager, since time.Time) error {
	const dated = `__typename id createdAt`
	type tally struct {
		count  int
		oldest string // its ID
	}
	kindOf := func(node *itemNode) int { return map[bool]int{false: 0, true: 1}[node.isPull()] }
	isOlder := func(node *itemNode) bool { return !node.CreatedAt.IsZero() && node.CreatedAt.Before(since) }
	newer := map[*repoNode]*[2]tally{} // issues, and pull requests
	counting := &pager{
		survey: s, progress: items.progress,
		fields:    func(policy.Facts) selection { return selection{dated, dated} },
		variables: s.listedStates().inOrder(githubv4.IssueOrderFieldCreatedAt, githubv4.OrderDirectionDesc),
		complete:  func(node *itemNode, _ policy.Facts) bool { return !node.CreatedAt.IsZero() },
		handle: func(repo *repoNode, node *itemNode, _ bool) bool {
			if t := &newer[repo][kindOf(node)]; !isOlder(node) {
				t.count, t.oldest = t.count+1, node.ID
			}
			return !isOlder(node)
		},
	}
	for _, r := range counting.progress {
		newer[r.repoNode] = new([2]tally)
	}
	if err := counting.run(ctx); err != nil {
		return err
	}
	handle := items.handle
	items.progress, items.variables["by"] = nil, counting.variables["by"]
	items.handle = func(repo *repoNode, node *itemNode, complete bool) bool {
		return !isOlder(node) && handle(repo, node, complete) && node.ID != newer[repo][kindOf(node)].oldest
	}
	for _, r := range counting.progress {
		items.add(r.repoNode, newer[r.repoNode][0].count, newer[r.repoNode][1].count)
	}
	return nil
}
