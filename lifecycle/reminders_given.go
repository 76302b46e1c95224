package lifecycle

import (
	"strings"
	"time"
)

// remindersGiven is what is known about an item's reminders. It is kept only under a policy that has some.
type remindersGiven struct {
	names        []string // in this silence
	fromLast     []Event  // the latest reminder's comment and all that follows it
	lastOwnWrite time.Time
}

func (g *remindersGiven) add(name string, fromComment []Event) {
	g.names, g.fromLast = append(g.names, name), fromComment
}

func (g *remindersGiven) addOwnWrite(e *Event) { g.lastOwnWrite = e.At }

func (g *remindersGiven) endSilence() { g.names = nil }

// last returns the latest reminder, or nil if there is none or the policy no longer has it.
func (g *remindersGiven) last(p *Policy) *Reminder {
	for i := 0; g.fromLast != nil && i < len(p.Reminders); i++ {
		if strings.EqualFold(p.Reminders[i].Name, p.markerOf(&g.fromLast[0]).name) {
			return &p.Reminders[i]
		}
	}
	return nil
}

// unassigned reports whether the event is a reminder's own work, which it may do under a person's account.
func (g *remindersGiven) unassigned(p *Policy, e *Event) bool {
	if e.Type != Unassigned || g.names == nil || !p.isReaper(e.Actor) {
		return false
	}
	last := g.last(p)
	return last != nil && last.Unassign
}
