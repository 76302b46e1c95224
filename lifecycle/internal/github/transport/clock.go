package transport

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

// Now returns GitHub's time. Until GitHub has answered, that is this machine's.
func (c *clock) Now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.date.IsZero() {
		return time.Now()
	}
	return c.date.Add(time.Since(c.received))
}

// KnowsTime reports whether GitHub has told its time.
func (c *clock) KnowsTime() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return !c.date.IsZero()
}

// A Drift is the warning that this machine's clock is that far behind GitHub's.
type Drift time.Duration

// CheckClock returns a [Drift] if this machine's clock is far from GitHub's.
func (c *clock) CheckClock() error {
	if drift := time.Until(c.Now()); drift.Abs() > largestDrift {
		return Drift(drift)
	}
	return nil
}

func (d Drift) Error() string {
	drift, way := time.Duration(d), "behind"
	if drift < 0 {
		way = "ahead of"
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
