package replay

import (
	"slices"
	"strings"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policy"
)

// Reminders is what is known about an item's reminders.
type Reminders struct {
	Last         *history.Act // the latest one's comment, or nil
	LastOwnWrite time.Time
	names        []string // in this silence
}

func (g *Reminders) add(a *history.Act) { g.names, g.Last = append(g.names, a.Marker.Name), a }

func (g *Reminders) addOwnWrite(a *history.Act) { g.LastOwnWrite = a.At }

func (g *Reminders) endSilence() { g.names = nil }

// InSilence returns the names of those that were given in the present silence.
func (g Reminders) InSilence() []string { return slices.Clone(g.names) }

// LastReminder returns the latest reminder, or nil if there is none or the policy no longer has it.
func (s *State) LastReminder() *policy.Reminder {
	for i := 0; s.reminders.Last != nil && i < len(s.Policy.Reminders); i++ {
		if r := &s.Policy.Reminders[i]; strings.EqualFold(r.Name, s.reminders.Last.Marker.Name) {
			return r
		}
	}
	return nil
}

// isOwnUnassigning reports whether the act is a reminder's own work, which it may do under a person's account.
func (s *State) isOwnUnassigning(a *history.Act) bool {
	if a.Type != item.Unassigned || s.reminders.names == nil || !a.OwnAccount {
		return false
	}
	last := s.LastReminder()
	return last != nil && last.Unassign
}
