package github

import (
	"math/bits"

	"github.com/lifecycle-reaper/reaper/lifecycle"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/report"
)

// Usage returns what the client has cost so far. With several installations,
// the points left are those of the one that has fewest.
func (c *Client) Usage() report.Usage {
	c.mu.Lock()
	defer c.mu.Unlock()
	usage := report.Usage{Requests: int(c.wire.requests.Load()), Points: c.points}
	for _, left := range c.pointsLeft {
		if usage.PointsLeft == nil || left < *usage.PointsLeft {
			usage.PointsLeft = &left
		}
	}
	return usage
}

func (c *Client) spend(a account, x *exchange, d data, served bool) {
	left, limited := x.pointsLeft()
	if served && limited && left == 0 {
		c.pace.pause(x.untilReset(), "the hour's points are spent")
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if served {
		c.points += d.cost()
	}
	if limited {
		c.pointsLeft[a] = left
	}
}

// checkBudgets warns before an account's points are spent, rather than after.
func (s *survey) checkBudgets(listing *pager) {
	const fetchesAPoint = 100
	// An item's labels and timeline are a fetch each, as is each fact that is a connection.
	fetches := 2 + bits.OnesCount(uint(s.facts&(lifecycle.FactAssignees|lifecycle.FactLinkedPR|lifecycle.FactUpvotes)))
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, repos := range byAccount(s.signIn, listing.repos, (*repoProgress).name) {
		items := itemsLeft(repos)
		need := items * fetches / fetchesAPoint
		if left, limited := s.pointsLeft[s.signIn.accountOf(repos[0].name())]; limited && need > left {
			s.warn("listing %d items takes about %d points of the API budget, and %d are left this hour; "+
				"sign in as a GitHub App, which gets more, or split the work with --shard", items, need, left)
			s.log.Warn(s.found.Warnings[len(s.found.Warnings)-1])
		}
	}
}
