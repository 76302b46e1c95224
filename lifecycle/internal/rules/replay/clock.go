package replay

import (
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/history"
)

// A Clock tells since when an item has been idle.
type Clock struct {
	Start         *history.Act // the latest activity or restart
	previousStart time.Time    // the start before that one; restarts within 5 minutes count as one
	unlocked      time.Time
}

// restart never turns the clock back: a commit may be older than its pull request.
func (c *Clock) restart(a *history.Act) {
	if !history.JustBefore(c.Start.At, a.At) {
		c.previousStart = c.Start.At
	}
	if !a.At.Before(c.Start.At) {
		c.Start = a
	}
}

func (c *Clock) unlock(a *history.Act) { c.unlocked = a.At }

// WaitStart returns the earliest start of a stage's wait. Nobody could answer while the item was locked.
func (c Clock) WaitStart() time.Time { return when.Later(c.Start.At, c.unlocked) }
