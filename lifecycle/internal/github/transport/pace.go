package transport

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

const readTimeAMinute = 55 * time.Second // of GitHub's 60, since the next read's time is a guess

// writeWindows are GitHub's limits on creating content. It does not say which
// mutations count, so all do. A token bucket would let twice as many into one window.
var writeWindows = []struct {
	writes int
	per    time.Duration
}{{80, time.Minute}, {500, time.Hour}}

// A pacer holds every request back as long as GitHub's limits ask.
type pacer struct {
	interval time.Duration // 0 turns off all but the waits that the server asks for
	maxWait  time.Duration
	log      *slog.Logger
	waits    atomic.Int64 // for a rate limit, so far

	mu          sync.Mutex
	pausedUntil time.Time
	pausedFor   string
	reads       []*span     // in the last minute
	writes      []time.Time // none are kept while pacing is off
}

type span struct{ start, end time.Time } // end is zero while it runs

// waitAfter returns how long to wait for a rate limit after that many earlier waits.
func (f *failure) waitAfter(earlier int) time.Duration {
	guess := time.Minute << earlier
	return cmp.Or(f.after, min(guess, cmp.Or(f.resets, guess)))
}

// limited pauses all requests after one has met a rate limit. earlier counts its waits so far.
func (p *pacer) limited(f *failure, earlier int) error {
	if earlier >= MostWaits {
		return outlasted(fmt.Errorf("still rate limited after %d waits: %w", earlier, f))
	}
	p.pause(f.waitAfter(earlier), f.message)
	return nil
}

// outlasted ends the run for a rate limit.
func outlasted(err error) error {
	return tracker.Classed(tracker.ErrStop, tracker.Classed(RateLimited, err))
}

func (p *pacer) pause(length time.Duration, why string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if until := time.Now().Add(length); until.After(p.pausedUntil) {
		p.pausedUntil, p.pausedFor = until, why
	}
}

// resume waits out any pause.
func (p *pacer) resume(ctx context.Context) error {
	for {
		p.mu.Lock()
		length, why := time.Until(p.pausedUntil), p.pausedFor
		p.mu.Unlock()
		switch {
		case length <= 0:
			return tracker.Stopped(ctx)
		case length > p.maxWait:
			return outlasted(fmt.Errorf("a rate limit needs a wait of %s, more than --max-wait (%s): %s",
				length.Round(time.Second), p.maxWait, why))
		}
		p.waits.Add(1)
		p.log.Warn("waiting for a rate limit", "for", length.Round(time.Second), "cause", why)
		if err := tracker.Sleep(ctx, length); err != nil {
			return err
		}
	}
}

// startRead waits until a read may start. The caller calls finish when it is over.
func (p *pacer) startRead(ctx context.Context) (finish func(), err error) {
	const poll = 250 * time.Millisecond
	for {
		if err := p.resume(ctx); err != nil {
			return nil, err
		}
		if read := p.admitRead(); read != nil {
			return func() {
				p.mu.Lock()
				defer p.mu.Unlock()
				read.end = time.Now()
			}, nil
		}
		if err := tracker.Sleep(ctx, poll); err != nil {
			return nil, err
		}
	}
}

// admitRead expects each running read, and the new one, to take as long as the slowest of the last minute.
func (p *pacer) admitRead() *span {
	now := time.Now()
	read := &span{start: now}
	if p.interval == 0 {
		return read
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.reads = slices.DeleteFunc(p.reads, func(s *span) bool { return !s.end.IsZero() && now.Sub(s.end) >= time.Minute })
	var spent, slowest time.Duration
	running := time.Duration(1)
	for _, s := range p.reads {
		if s.end.IsZero() {
			running++
			continue
		}
		spent, slowest = spent+s.end.Sub(s.start), max(slowest, s.end.Sub(s.start))
	}
	if spent+running*slowest > readTimeAMinute {
		return nil
	}
	p.reads = append(p.reads, read)
	return read
}

// awaitWrites waits until that many writes may be sent. It does not count them.
func (p *pacer) awaitWrites(ctx context.Context, count int) error {
	for _, window := range writeWindows {
		if oldest := len(p.writes) + count - window.writes - 1; oldest >= 0 && oldest < len(p.writes) {
			p.pause(time.Until(p.writes[oldest].Add(window.per)),
				fmt.Sprintf("GitHub takes %d writes in %g minutes", window.writes, window.per.Minutes()))
		}
	}
	if err := p.resume(ctx); err != nil || len(p.writes) == 0 {
		return err
	}
	return tracker.Sleep(ctx, time.Until(p.writes[len(p.writes)-1].Add(p.interval)))
}

// A budget is the points that an account has left, until they are reset.
type budget struct {
	left   int
	resets time.Time
}

// Usage returns what the connection has cost so far. With several installations,
// the points left are those of the one that has fewest.
func (c *Conn) Usage() result.Usage {
	c.mu.Lock()
	defer c.mu.Unlock()
	usage := result.Usage{Requests: int(c.host.requests.Load()), Points: c.points, HourlyPoints: c.hourlyPoints}
	for _, b := range c.budgets {
		if usage.PointsLeft == nil || b.left < *usage.PointsLeft {
			usage.PointsLeft = &b.left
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
		c.budgets[account] = budget{left, time.Now().Add(x.untilReset())}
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
	b, limited := c.budgets[c.AccountOf(repo)]
	return b.left, limited
}

// LastPoints is PointsLeft, and reports whether those are all that the run gets, since it may not wait for more.
func (c *Conn) LastPoints(repo string) (left int, last bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	b, limited := c.budgets[c.AccountOf(repo)]
	return b.left, limited && time.Until(b.resets) > c.pace.maxWait
}
