package github

import (
	"fmt"
	"net/http"
	"sync"
	"time"
)

// largestDrift is how far this machine's clock may be from GitHub's without a warning.
const largestDrift = 5 * time.Minute

// A clock tells GitHub's time: the Date of its replies, carried on by the monotonic clock.
type clock struct {
	mu       sync.Mutex
	date     time.Time // zero until a reply has had one
	received time.Time // by this machine
}

// observe sets the clock by a reply. A Date is cut down to whole seconds and
// is a little old when it arrives, so one that is just behind changes nothing.
func (c *clock) observe(header http.Header) {
	const lag = replyTimeout
	date, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	behind := c.date.Add(time.Since(c.received)).Sub(date)
	if c.date.IsZero() || behind < 0 || behind > lag {
		c.date, c.received = date, time.Now()
	}
}

func (c *clock) now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.date.IsZero() {
		return time.Now()
	}
	return c.date.Add(time.Since(c.received))
}

// Now returns GitHub's time. Until GitHub has answered, that is this machine's.
func (c *Client) Now() time.Time { return c.clock.now() }

// KnowsTime reports whether GitHub has told its time.
func (c *Client) KnowsTime() bool {
	c.clock.mu.Lock()
	defer c.clock.mu.Unlock()
	return !c.clock.date.IsZero()
}

// clockWarning returns "" unless this machine's clock is far from GitHub's.
func (c *Client) clockWarning() string {
	drift, way := time.Until(c.Now()), "behind"
	if drift < 0 {
		way = "ahead of"
	}
	if drift.Abs() <= largestDrift {
		return ""
	}
	count, unit := drift.Abs().Minutes(), "minutes"
	switch hours := drift.Abs().Hours(); {
	case hours >= 48:
		count, unit = hours/24, "days"
	case hours >= 2:
		count, unit = hours, "hours"
	}
	return fmt.Sprintf("this machine's clock is %.0f %s %s GitHub's; every decision goes by GitHub's", count, unit, way)
}
