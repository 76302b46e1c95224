// Package history classifies each of an item's events once: who acted, whether it counts, and what crossed it.
package history

import (
	"slices"
	"sync"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// A History is an item as a policy sees it at one time. Nothing changes it.
type History struct {
	Policy *policy.Policy
	Item   *item.Item // without commits that are dated in the future
	Now    time.Time

	Subject *policy.Subject // the item as it stands
	policy.Selection

	Opening *Act
	Acts    []*Act // one for each of the item's events

	ChangesOfClose []*Act // the label changes that came with the latest closing notice, and that still stand

	// What the pointers above lead to.
	subject policy.Subject
	opening item.Event
	acts    []Act
}

// spare holds histories to fill again. A backtest reads the same item many times, and would spend its time allocating.
var spare = sync.Pool{New: func() any { return new(History) }}

// Release lets a later Read use the history's memory. Neither it nor its acts may be used afterwards.
func (h *History) Release() { spare.Put(h) }

// Read classifies the item's events, under the rule that fits it now.
func Read(p *policy.Policy, it item.Item, now time.Time) *History {
	isFuture := func(e item.Event) bool { return e.IsFutureCommit(now) }
	if n := len(it.Events); n > 0 && it.Events[n-1].At.After(now) {
		it.Events = slices.DeleteFunc(slices.Clone(it.Events), isFuture)
	}
	h, known := spare.Get().(*History), &accounts{policy: p}
	h.subject = p.NewSubject(it)
	h.opening = item.Event{Type: item.Opened, At: it.CreatedAt, Actor: it.Author, Text: it.Description}
	h.acts = append(h.acts[:0], make([]Act, len(it.Events)+1)...)
	h.Policy, h.Item, h.Now, h.Subject, h.Opening, h.Acts = p, &h.subject.Item, now, &h.subject, &h.acts[0], h.Acts[:0]
	h.Opening.classify(known, &h.opening, -1)
	for i := range it.Events {
		h.Acts = append(h.Acts, &h.acts[i+1])
		h.Acts[i].classify(known, &it.Events[i], i)
		if p.HasSelectors() {
			h.Observe(h.Subject, h.Acts[i])
		}
	}
	h.findSteps()
	h.applyRule()
	return h
}

// As returns the history under the rule that would fit if selectors saw the item so.
func (h *History) As(subject *policy.Subject) *History {
	other := *h
	other.Subject, other.Acts = subject, make([]*Act, len(h.Acts))
	for i, a := range h.Acts {
		other.Acts[i] = new(*a)
	}
	other.applyRule()
	return &other
}

// applyRule works out all that depends on the item's rule.
func (h *History) applyRule() {
	h.Selection = h.Policy.Select(h.Subject)
	for i, a := range h.Acts {
		if a.ChangesLabel() {
			a.Stage = h.Rule.StageOf(a.Name)
		}
		a.Weight, a.missed = weigh(a, h.Rule), countCrossed(h.Acts[:i], a)
	}
	h.setAsideOthers()
}

// After returns the acts that follow this one.
func (h *History) After(a *Act) []*Act { return h.Acts[a.Index+1:] }

// InLastWeek reports whether there is such an act, and it is under 7 days old. That is how long a command stands.
func (h *History) InLastWeek(a *Act) bool { return a != nil && h.Now.Sub(a.At) < policy.CommandLife }

// HasLabelOf reports whether the item carries the stage's label now.
func (h *History) HasLabelOf(stage item.Stage) bool { return h.Item.HasLabel(h.Rule.Label(stage)) }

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
