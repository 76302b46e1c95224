package github

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
)

// Usage returns what the client has cost so far. With several installations,
// the points left are those of the one that has fewest.
func (c *Client) Usage() result.Usage {
	c.mu.Lock()
	defer c.mu.Unlock()
	usage := result.Usage{Requests: int(c.transport.requests.Load()), Points: c.points, HourlyPoints: c.hourlyPoints}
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
	if hourly, _ := strconv.Atoi(x.header.Get("X-Ratelimit-Limit")); hourly > 0 {
		c.hourlyPoints = min(hourly, cmp.Or(c.hourlyPoints, hourly))
	}
}

// CountWritesOf makes a new client count the writes of one that has finished, since GitHub's limits do.
func (c *Client) CountWritesOf(earlier *Client) {
	longest := writeWindows[len(writeWindows)-1].per
	c.pace.writes = slices.DeleteFunc(slices.Clone(earlier.pace.writes), func(at time.Time) bool {
		return time.Since(at) > longest
	})
}

// PausedUntil returns when the last rate limit that the client met is over, by this machine's clock.
func (c *Client) PausedUntil() time.Time {
	c.pace.mu.Lock()
	defer c.pace.mu.Unlock()
	return c.pace.pausedUntil
}

// checkBudgets warns before an account's points are spent, rather than after.
func (s *survey) checkBudgets(listing *pager) {
	const fetchesAPoint = 100
	fetches := 2 // an item's labels and its timeline
	for _, optional := range optionalFacts {
		if s.facts&optional.fact != 0 {
			fetches += optional.fetches
		}
	}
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
