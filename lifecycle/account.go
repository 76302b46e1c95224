package lifecycle

import (
	"slices"
	"strings"
)

func (p *Policy) isBot(a Actor) bool {
	return a.App || slices.ContainsFunc(p.Bots, func(name string) bool {
		if extra := len(name) - len(a.Login); extra != 0 && extra != len(appSuffix) {
			return false // this runs for every event
		}
		login, _ := cutAppSuffix(name)
		return len(login) == len(a.Login) && strings.EqualFold(login, a.Login)
	})
}

func (p *Policy) isMaintainer(a Actor) bool {
	return a.Member || slices.ContainsFunc(p.Maintainers, a.answersTo)
}

func (p *Policy) isReaper(a Actor) bool {
	return a.answersTo(p.Self) || slices.ContainsFunc(p.Reapers, a.answersTo)
}

// wrote reports whether e is the reaper's own work. The reaper may use a
// person's account, whose other acts remain that person's.
func (p *Policy) wrote(e *Event) bool {
	if !e.changesLabel() && e.Text.IsZero() || !p.isReaper(e.Actor) {
		return false
	}
	return e.changesLabel() || e.Text.marker != nil || p.isBot(e.Actor)
}

func (p *Policy) admits(who Audience, a Actor, item *Item) bool {
	return who.Anyone || who.Author && a.is(item.Author) || who.Maintainers && p.isMaintainer(a)
}

// isPerson reports whether a person, and not a robot or the reaper, is behind the event.
func (p *Policy) isPerson(e *Event) bool { return !p.isBot(e.Actor) && !p.wrote(e) }

func (p *Policy) isOwnMark(e *Event) bool { return e.Type == Labeled && p.wrote(e) && p.Marks(e.Name) }

// markerOf returns what one of the reaper's comments announces. A robot that
// did this job before has no marker, and speaks in commands.
func (p *Policy) markerOf(e *Event) marker {
	switch commands := e.Text.commands; {
	case e.Type != Commented || e.Spam || !p.wrote(e):
	case e.Text.marker != nil:
		return *e.Text.marker
	case !slices.ContainsFunc(p.Reapers, e.Actor.answersTo):
	case slices.ContainsFunc(commands, command.closes):
		return marker{step: Close}
	case slices.Contains(commands, cmdRotten):
		return marker{step: MarkRotten}
	case slices.Contains(commands, cmdStale):
		return marker{step: MarkStale}
	}
	return marker{}
}

// firstAct returns the first sign in the events that a person has seen the item, or nil. It is wider than activity.
func (p *Policy) firstAct(events []Event) *Event {
	for i := range events {
		e := &events[i]
		// The reaper may use a person's account, and makes these changes itself.
		ownStep := p.isReaper(e.Actor) &&
			(e.Type == WasClosed || e.Type == Reopened || e.Type == Assigned || e.Type == Unassigned)
		if e.Type == Merged || e.activity() == Pushes || p.isPerson(e) && !e.Spam && !ownStep {
			return e
		}
	}
	return nil
}
