package read

import (
	"context"
	"slices"
	"time"

	"github.com/shurcooL/githubv4"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// This file picks the items that were updated or closed lately, by reading each repository latest first.

// updates holds the times of a repository's latest updates to one kind of item, newest first.
type updates struct {
	list[struct{ UpdatedAt time.Time }]
}

// expected returns how many items to ask for, to get those updated since then and the one that ends them.
func (l *updates) expected(since time.Time) int {
	const sampled = 10 // as in countFields
	if l == nil || !l.whole() {
		return firstPageOfKind
	}
	count := 0
	for _, node := range l.Nodes {
		if node.UpdatedAt.IsZero() || !node.UpdatedAt.Before(since) {
			count++
		}
	}
	switch count {
	case 0:
		return 0
	case sampled:
		return firstPageOfKind
	}
	return count + 1
}

// latestPager reads from the latest update back to since, and picks the items that are wanted or incomplete.
func (s *survey) latestPager(in states, since time.Time, wanted func(*itemNode) bool) *pager {
	return &pager{
		survey: s, fields: outlines,
		variables: in.inOrder(githubv4.IssueOrderFieldUpdatedAt, githubv4.OrderDirectionDesc),
		complete:  func(node *itemNode, _ policy.Facts) bool { return !node.UpdatedAt.IsZero() },
		handle: func(repo *repoNode, node *itemNode, complete bool) bool {
			if !node.UpdatedAt.IsZero() && node.UpdatedAt.Before(since) {
				return false
			}
			if !complete || wanted(node) {
				s.pick(repo.NameWithOwner, node.ID, node.Number)
			}
			return true
		},
	}
}

// pickUpdated picks every item that was updated since the query's time.
func (s *survey) pickUpdated(ctx context.Context) error {
	all, start := func(*itemNode) bool { return true }, s.conn.Now().Truncate(time.Second)
	p := s.latestPager(allStates, s.since(), all)
	for _, repo := range s.repos {
		p.add(repo, repo.LatestIssues.expected(s.since()), repo.LatestPulls.expected(s.since()))
	}
	if err := p.run(ctx); err != nil {
		return err
	}
	// An item that is updated between two pages moves to the front, where the reading has already been.
	again := s.latestPager(allStates, start, all)
	for _, r := range p.progress {
		again.add(r.repoNode, r.issues.reread(), r.pulls.reread())
	}
	return again.run(ctx)
}

// reread returns how many items to ask for in a second look at the front.
func (k kindProgress) reread() int {
	if k.pages < 2 {
		return 0
	}
	return smallestTimed
}

// pickClosed picks the items closed lately that may hold a /reopen, or a branch to delete.
func (s *survey) pickClosed(ctx context.Context) error {
	since := s.conn.Now().Add(-s.query.ClosedWithin)
	p := s.latestPager(closedStates, since, func(node *itemNode) bool {
		return node.mayAskToReopen(since) || node.HeadRef != nil && !node.IsCrossRepository
	})
	p.fields = closings
	p.variables["branches"] = githubv4.Boolean(s.query.Branches)
	p.complete = func(node *itemNode, _ policy.Facts) bool { return completePage(node.TimelineItems, nil) }
	for _, repo := range s.repos {
		if !repo.IsArchived {
			p.add(repo, repo.LatestIssues.expected(since), repo.LatestPulls.expected(since))
		}
	}
	return p.run(ctx)
}

// mayAskToReopen goes by a closed item's last comments, reviews and closes. It takes a closing
// notice, and someone's words after the close or in the 5 minutes before it. No timeline
// shows a reply in a review thread, so any thread may hold such words.
func (n *itemNode) mayAskToReopen(since time.Time) bool {
	var closedAt time.Time
	for _, node := range n.TimelineItems.Nodes {
		if node.Typename == "ClosedEvent" && node.time().After(closedAt) {
			closedAt = node.time()
		}
	}
	threads := n.Threads.TotalCount
	noticed, answered := n.TimelineItems.PageInfo.HasPreviousPage, n.isPull() && (threads == nil || *threads > 0)
	for _, node := range n.TimelineItems.Nodes {
		if node.Body == nil {
			continue
		}
		said, at := node.text(), node.time()
		// Prow's robots leave no marker: their closing notice is a /close.
		marked := said.Marker != nil && said.Marker.Step == item.Close
		isNotice := !at.After(closedAt) && (marked || slices.ContainsFunc(said.Commands, item.Command.Closes))
		isAnswer := !isNotice || said.LooseReopen || slices.Contains(said.Commands, item.CmdReopen)
		noticed = noticed || isNotice
		answered = answered || isAnswer && when.Later(closedAt, since).Sub(at) <= history.CrossingTime
	}
	return noticed && answered
}
