package lifecycle

import (
	"slices"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/glob"
)

// A subject is an item as selectors see it at one point of its history.
type subject struct {
	Item
	ownMarks []string // the stale and rotten labels that the reaper was the last to put on
	waitsOn  Party    // by the last word between the two sides
	lastWord *Event
	approved bool // by a maintainer since the last push, and none has asked for changes since
}

// subjectNow returns the item as it stands.
func (p *Policy) subjectNow(item *Item) *subject {
	s := &subject{Item: *item, waitsOn: TheMaintainers}
	for i := 0; i < len(item.Events) && p.hasSelectors(); i++ {
		s.observe(p, &item.Events[i])
	}
	return s
}

// observe follows what an event means for selectors, apart from the item's own fields.
func (s *subject) observe(p *Policy, e *Event) {
	if e.Type == Labeled && p.Marks(e.Name) {
		s.ownMarks = glob.Toggled(s.ownMarks, e.Name, p.setsLabelForReaper(e))
	}
	if party := p.handsTo(e, s.Author); party != "" {
		s.waitsOn, s.lastWord = party, e
	}
	switch {
	case s.Kind != PullRequest:
	case e.activity() == Pushes:
		s.approved = false
	case e.Type != Approved && !e.Text.approves && !e.AsksChanges:
	case p.isMaintainer(e.Actor) && p.isPerson(e) && !e.Spam && !e.Actor.is(s.Author):
		s.approved = !e.AsksChanges && !e.Outdated
	}
}

// after returns the subject as a step's own labels leave it.
func (s subject) after(step *Step) *subject {
	for _, label := range step.AddLabels {
		s.change(Labeled, label)
	}
	for _, label := range step.RemoveLabels {
		s.change(Unlabeled, label)
	}
	return &s
}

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
	case e.Text.onlyCommands && !e.AsksChanges:
		return ""
	}
	return TheAuthor
}

// hasLabel keeps a wildcard off a label with which the reaper marked the item.
// Otherwise `exempt: [{labels: ["*"]}]` would mark and revive it for ever.
func hasLabel(entry string, s *subject) bool {
	return slices.ContainsFunc(s.Labels, func(label string) bool {
		return strings.EqualFold(entry, label) || glob.Match(entry, label) && !glob.Listed(s.ownMarks, label)
	})
}
