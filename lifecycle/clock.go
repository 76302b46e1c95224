package lifecycle

import "time"

// An idleClock tells since when an item has been idle.
type idleClock struct {
	start         *Event    // the latest activity or restart
	previousStart time.Time // the start before that one; restarts within 5 minutes count as one
	unlocked      time.Time
}

// restart never turns the clock back: a commit may be older than its pull request.
func (c *idleClock) restart(e *Event) {
	if e.At.Sub(c.start.At) >= crossingTime {
		c.previousStart = c.start.At
	}
	if !e.At.Before(c.start.At) {
		c.start = e
	}
}

func (c *idleClock) unlock(e *Event) { c.unlocked = e.At }

// waitStart returns the earliest start of a stage's wait. Nobody could answer while the item was locked.
func (c *idleClock) waitStart() time.Time { return later(c.start.At, c.unlocked) }
