package lifecycle

import "time"

// A closure is what is known about closing and reopening.
type closure struct {
	closed           bool
	by               *Event // the close or the merge
	askedBy          *Event // the /close that it carried out, or nil
	idleSince        *Event // where the clock stood then
	lockMessageAt    time.Time
	forInactivity    bool
	reopenedByReaper bool    // and not marked since
	fromNotice       []Event // the closing notice and all that follows it; nil if there is none
}

func (c *closure) addNotice(fromNotice []Event) { c.fromNotice = fromNotice }

// forgetNotice is for a close that was given up, or that a person has asked for.
func (c *closure) forgetNotice() { c.fromNotice = nil }

func (c *closure) close(p *Policy, e, askedBy, idleSince *Event) {
	if c.closed && c.by.Type == Merged {
		return // a merge is followed by its close
	}
	if e.Type != WasClosed || !p.isReaper(e.Actor) && !p.isBot(e.Actor) {
		c.fromNotice = nil
	}
	*c = closure{closed: true, forInactivity: c.fromNotice != nil, fromNotice: c.fromNotice}
	c.by, c.askedBy, c.idleSince = e, askedBy, idleSince
}

func (c *closure) reopen(p *Policy, e *Event) { *c = closure{reopenedByReaper: p.isReaper(e.Actor)} }

func (c *closure) addLockMessage(e *Event) { c.lockMessageAt = e.At }

func (c *closure) forgetReopening() { c.reopenedByReaper = false }
