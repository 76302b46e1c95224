package replay

import (
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
)

// A Closure is what is known about closing and reopening.
type Closure struct {
	Closed           bool
	By               *history.Act // the close or the merge
	AskedBy          *history.Act // the /close that it carried out, or nil
	IdleSince        *history.Act // where the clock stood then
	Notice           *history.Act // the closing notice, or nil
	Protest          *history.Act // the author's comment since a close for inactivity, until a maintainer answers it
	lastAct          time.Time    // of someone whose activity does not count otherwise
	reopening        *history.Act // of an open item, or nil
	LockMessageAt    time.Time
	ForInactivity    bool
	asAnnounced      bool // the reaper closed it while its notice stood
	ReopenedByReaper bool // and not marked since
}

func (c *Closure) addNotice(a *history.Act) { c.Notice, c.asAnnounced = a, false }

// forgetNotice is for a close that was given up, or that a person has asked for.
func (c *Closure) forgetNotice() { c.Notice = nil }

// close takes in a close or a merge. notice is the closing notice that it carries out, or nil.
func (c *Closure) close(a, notice, askedBy, idleSince *history.Act, asAnnounced bool) {
	if c.Closed && c.By.Type == item.Merged {
		return // a merge is followed by its close
	}
	*c = Closure{Closed: true, ForInactivity: notice != nil, Notice: notice, asAnnounced: asAnnounced}
	c.By, c.AskedBy, c.IdleSince = a, askedBy, idleSince
}

func (c *Closure) reopen(a *history.Act) { *c = Closure{reopening: a, ReopenedByReaper: a.OwnAccount} }

func (c *Closure) addLockMessage(a *history.Act) { c.LockMessageAt = a.At }

func (c *Closure) forgetReopening() { c.ReopenedByReaper = false }

func (c *Closure) delayLock(a *history.Act) { c.lastAct = when.Later(c.lastAct, a.At) }

// applyProtest takes in a protest against a close for inactivity, or the answer to one.
func (c *Closure) applyProtest(h *history.History, a *history.Act) {
	switch {
	case !c.ForInactivity || !a.ByPerson():
	case a.Type != item.Commented && a.Type != item.Reviewed && a.Type != item.Replied:
	case h.ByAuthor(a):
		c.Protest = a
	case h.Policy.IsMaintainer(a.Actor):
		c.Protest = nil
	}
}
