package transport

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
)

// Usage returns what the connection has cost so far. With several installations,
// the points left are those of the one that has fewest.
func (c *Conn) Usage() result.Usage {
	c.mu.Lock()
	defer c.mu.Unlock()
	usage := result.Usage{Requests: int(c.host.requests.Load()), Points: c.points, HourlyPoints: c.hourlyPoints}
	for _, left := range c.pointsLeft {
		if usage.PointsLeft == nil || left < *usage.PointsLeft {
			usage.PointsLeft = &left
		}
	}
	return usage
}

func (c *Conn) spend(account string, x *exchange, d Data, served bool) {
	left, limited := x.pointsLeft()
	if served && limited && left == 0 {
		c.pace.pause(x.untilReset(), "the hour's points are spent")
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if served {
		c.points += d.Cost()
	}
	if limited {
		c.pointsLeft[account] = left
	}
	if hourly, _ := strconv.Atoi(x.header.Get("X-Ratelimit-Limit")); hourly > 0 {
		c.hourlyPoints = min(hourly, cmp.Or(c.hourlyPoints, hourly))
	}
}

// CountWritesOf makes a new connection count the writes of one that has finished, since GitHub's limits do.
func (c *Conn) CountWritesOf(earlier *Conn) {
	longest := writeWindows[len(writeWindows)-1].per
	c.pace.writes = slices.DeleteFunc(slices.Clone(earlier.pace.writes), func(at time.Time) bool {
		return time.Since(at) > longest
	})
}

// PausedUntil returns when the last rate limit that the connection met is over, by this machine's clock.
func (c *Conn) PausedUntil() time.Time {
	c.pace.mu.Lock()
	defer c.pace.mu.Unlock()
	return c.pace.pausedUntil
}

// PointsLeft returns what is left this hour to the account that reaches the repository, if the server sets a limit.
func (c *Conn) PointsLeft(repo string) (left int, limited bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	left, limited = c.pointsLeft[c.AccountOf(repo)]
	return left, limited
}
