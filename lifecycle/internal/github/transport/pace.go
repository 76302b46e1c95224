package transport

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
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

// limited pauses all requests after one has met a rate limit. earlier counts its waits so far.
func (p *pacer) limited(f *failure, earlier int) error {
	if earlier >= MostWaits {
		return outlasted(fmt.Errorf("still rate limited after %d waits: %w", earlier, f))
	}
	length := f.after
	if length == 0 {
		length = time.Minute << earlier
		if f.resets > 0 {
			length = min(length, f.resets)
		}
	}
	p.pause(length, f.message)
	return nil
}

// outlasted ends the run for a rate limit.
func outlasted(err error) error { return sweep.Classed(sweep.ErrStop, sweep.Classed(RateLimited, err)) }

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
			return sweep.Stopped(ctx)
		case length > p.maxWait:
			return outlasted(fmt.Errorf(
				"a rate limit needs a wait of %s, more than --max-wait (%s); the next run carries on: %s",
				length.Round(time.Second), p.maxWait, why))
		}
		p.waits.Add(1)
		p.log.Warn("waiting for a rate limit", "for", length.Round(time.Second), "cause", why)
		if err := sweep.Sleep(ctx, length); err != nil {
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
		if err := sweep.Sleep(ctx, poll); err != nil {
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
	return sweep.Sleep(ctx, time.Until(p.writes[len(p.writes)-1].Add(p.interval)))
}

// countWrites counts one request of that many writes once it is over, since
// GitHub may have counted them at any time until then.
func (p *pacer) countWrites(count int) {
	if p.interval != 0 {
		p.writes = append(p.writes, slices.Repeat([]time.Time{time.Now()}, count)...)
	}
}
