package lifecycle

// A closure is what is known about closing and reopening.
type closure struct {
	closed           bool
	forInactivity    bool
	reopenedByReaper bool    // and not marked since
	fromNotice       []Event // the closing notice and all that follows it; nil if there is none
}

func (c *closure) addNotice(fromNotice []Event) { c.fromNotice = fromNotice }

// forgetNotice is for a close that was given up, or that a person has asked for.
func (c *closure) forgetNotice() { c.fromNotice = nil }

func (c *closure) close(p *Policy, e *Event) {
	if e.Type != WasClosed || !p.isReaper(e.Actor) && !p.isBot(e.Actor) {
		c.fromNotice = nil
	}
	*c = closure{closed: true, forInactivity: c.fromNotice != nil, fromNotice: c.fromNotice}
}

func (c *closure) reopen(p *Policy, e *Event) { *c = closure{reopenedByReaper: p.isReaper(e.Actor)} }

func (c *closure) marked() { c.reopenedByReaper = false }
