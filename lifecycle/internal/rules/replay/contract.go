package replay

import (
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/history"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// A notice is a contract: what would have stopped its step when it was posted still does, under any later rule.

// Offered returns the ways out that the notices of this silence hold out. Each carries on those of the one before.
func (s *State) Offered() item.Ways {
	if notice := s.closure.Notice; notice != nil && s.closure.Closed {
		return notice.Marker.Ways
	}
	return s.cycle.offered
}

// weightOf is the act's weight under the item's rule, unless a notice lets it count.
func (s *State) weightOf(a *history.Act) history.Weight {
	setAside := a.Weight == history.KindNotCounted || a.Weight == history.PersonNotCounted
	if setAside && s.Offered().Hears(a.Type.Activity(), a.People) {
		return history.Activity
	}
	return a.Weight
}

// isOffered reports whether a notice lets the act's author give the command, whatever the policy says now.
func (s *State) isOffered(c item.Command, a *history.Act) bool {
	who := s.Offered().Save
	if c == item.CmdFreeze {
		who = s.Offered().Freeze
	}
	return c.Saves() && s.Policy.Admits(policy.AudienceIn(who), a.Actor, s.Item)
}

// reopensOnComment reports whether the act is an ordinary comment that works as /reopen.
func (s *State) reopensOnComment(a *history.Act) bool {
	who := policy.AudienceIn(s.Policy.ReopenOnComment.People() | s.Offered().ReopenOnComment)
	return s.closure.ForInactivity && a.Type == item.Commented && !a.Bot && s.Policy.Admits(who, a.Actor, s.Item)
}
