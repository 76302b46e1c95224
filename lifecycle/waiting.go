package lifecycle

import "slices"

// A Party is one side of the conversation on an item.
type Party string

// The parties that an item can be waiting on.
const (
	TheAuthor      Party = "author"
	TheMaintainers Party = "maintainers"
)

func (p *Policy) waitingOn(item *Item) Party {
	if item.Draft {
		return TheAuthor
	}
	word := p.lastWord(item)
	if word == nil || word.Type == Approved || word.activity() == Pushes || word.Actor.is(item.Author) {
		return TheMaintainers
	}
	return TheAuthor
}

// lastWord returns the latest comment, review or push between the author and
// the maintainers, or nil. A push is taken to be the author's.
func (p *Policy) lastWord(item *Item) *Event {
	for i := range slices.Backward(item.Events) {
		e := &item.Events[i]
		switch kind := e.activity(); {
		case kind == Pushes:
			return e
		case kind != Comments && kind != Reviews, e.Spam, p.wrote(e):
		case e.Actor.is(item.Author), p.isMaintainer(e.Actor) && !p.isBot(e.Actor):
			return e
		}
	}
	return nil
}

func (p *Policy) asksWhoWaits() bool {
	asks := func(s Selector) bool { return s.WaitingOn != "" }
	return slices.ContainsFunc(p.Exempt, asks) || slices.ContainsFunc(p.Ignore, asks) ||
		p.anyRule(func(r *Rule) bool { return asks(r.Match) })
}
