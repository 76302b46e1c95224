package history

import (
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// Observe follows what an act means for selectors, apart from the item's own fields.
func (h *History) Observe(s *policy.Subject, a *Act) {
	if a.Type == item.Labeled && a.Mark {
		s.OwnMarks = glob.Toggled(s.OwnMarks, a.Name, a.ForReaper)
	}
	if party := h.handsTo(a); party != "" {
		s.WaitsOn, s.LastWord = party, a.At
	}
	switch {
	case s.Kind != item.PullRequest:
	case a.IsPush():
		s.Approved = false
	case !approves(a) && !a.AsksChanges:
	case h.Policy.IsMaintainer(a.Actor) && a.ByPerson() && !a.Spam && !h.ByAuthor(a):
		s.Approved = !a.AsksChanges && !a.Outdated
	}
}

// ByAuthor reports whether the item's author is behind the act.
func (h *History) ByAuthor(a *Act) bool { return a.Actor.Is(h.Item.Author) }

func approves(a *Act) bool { return a.Type == item.Approved || a.Text.Approves }

// handsTo returns the side that must answer an act, or "" if it is no word
// between the author and the maintainers. A push is taken to be the author's.
func (h *History) handsTo(a *Act) policy.Party {
	switch kind := a.Type.Activity(); {
	case kind == item.Pushes:
		return policy.TheMaintainers
	case kind != item.Comments && kind != item.Reviews, a.Spam, a.Own:
		return ""
	case h.ByAuthor(a):
		return policy.TheMaintainers
	case !h.Policy.IsMaintainer(a.Actor) || a.Bot:
		return ""
	case approves(a):
		return policy.TheMaintainers
	case a.Text.OnlyCommands && !a.AsksChanges:
		return ""
	}
	return policy.TheAuthor
}
