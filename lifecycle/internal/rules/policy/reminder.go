package policy

import (
	"slices"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
)

// A Reminder is a comment outside the closing cycle. Its Step has no Label, and needs a Message.
type Reminder struct {
	Name  string
	Match Selector
	Step
	Unassign     bool
	UnassignOnly []string // logins or patterns; nil is everyone

	Follows string    // the reminder from whose first comment the wait runs; "" for none
	Repeat  when.Wait // how often within a silence; 0 is once in each, and Never is once for an item
}

// Unassigns reports whether the reminder takes this assignee off.
func (r *Reminder) Unassigns(login string) bool {
	return r.Unassign && (r.UnassignOnly == nil || slices.ContainsFunc(r.UnassignOnly, func(entry string) bool {
		return glob.Match(entry, login)
	}))
}

// ReminderIndex returns where the reminder of that name stands in the list, or -1.
func (p *Policy) ReminderIndex(name string) int {
	return slices.IndexFunc(p.Reminders, func(r Reminder) bool { return strings.EqualFold(r.Name, name) })
}

// ReminderNamed returns the reminder of that name, or nil.
func (p *Policy) ReminderNamed(name string) *Reminder {
	if i := p.ReminderIndex(name); i >= 0 {
		return &p.Reminders[i]
	}
	return nil
}

// LeadToUnassigning says of each reminder whether it unassigns, or is followed by one that does.
func (p *Policy) LeadToUnassigning() []bool {
	leads := make([]bool, len(p.Reminders))
	for last := range p.Reminders {
		for i := last; p.Reminders[last].Unassign && i >= 0 && !leads[i]; i = p.ReminderIndex(p.Reminders[i].Follows) {
			leads[i] = true
		}
	}
	return leads
}
