package lifecycle

import "slices"

// A Party is one side of the conversation on an item.
type Party string

// The parties that an item can be waiting on.
const (
	TheAuthor      Party = "author"
	TheMaintainers Party = "maintainers"
)

func (s *subject) waitingOn() Party {
	if s.Draft {
		return TheAuthor
	}
	return s.waitsOn
}

// handsTo returns the side that must answer an event, or "" if it is no word
// between the author and the maintainers. A push is taken to be the author's.
func (p *Policy) handsTo(e *Event, author Actor) Party {
	switch kind := e.activity(); {
	case kind == Pushes:
		return TheMaintainers
	case kind != Comments && kind != Reviews, e.Spam, p.wrote(e):
		return ""
	case e.Actor.is(author):
		return TheMaintainers
	case !p.isMaintainer(e.Actor) || p.isBot(e.Actor):
		return ""
	case e.Type == Approved, e.Text.approves:
		return TheMaintainers
	case e.Text.onlyCommands:
		return ""
	}
	return TheAuthor
}

func (p *Policy) asksWhoWaits() bool {
	asks := func(s Selector) bool { return s.WaitingOn != "" }
	return slices.ContainsFunc(p.Exempt, asks) || slices.ContainsFunc(p.Ignore, asks) ||
		p.anyRule(func(r *Rule) bool { return asks(r.Match) })
}
