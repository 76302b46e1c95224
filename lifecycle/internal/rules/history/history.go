// Package history classifies each of an item's events once: who acted, whether it counts, and what crossed it.
package history

import (
	"sync"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// A History is an item as a policy sees it at one time. Nothing changes it.
type History struct {
	Policy *policy.Policy
	Item   *item.Item // with the true dates of its commits
	Now    time.Time

	Subject *policy.Subject // the item as it stands
	policy.Selection

	Opening *Act
	Acts    []*Act // one for each of the item's events

	ChangesOfClose []*Act // the label changes that came with the latest closing notice, and that still stand

	hasNarrowNotice bool // one that not everyone can answer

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
	it.Events = withTrueDates(p, &it, now)
	h, known := spare.Get().(*History), &accounts{policy: p, author: it.Author}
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

// FirstTouchAfter returns the first later act that changes that label or assignee, either way; or nil.
func (h *History) FirstTouchAfter(a *Act, change item.EventType, name string) *Act {
	return First(h.After(a), func(b *Act) bool { return b.Touches(change, name) })
}

// IsFirstTouch reports whether nobody has changed the act's label or assignee since an earlier act.
func (h *History) IsFirstTouch(since, a *Act) bool {
	return h.FirstTouchAfter(since, a.Type, a.Name) == a
}

// IsOverridden reports whether the act's own label or assignee has been changed since.
func (h *History) IsOverridden(a *Act) bool { return h.FirstTouchAfter(a, a.Type, a.Name) != nil }

// InLastWeek reports whether there is such an act, and it is under 7 days old. That is how long a command stands.
func (h *History) InLastWeek(a *Act) bool { return a != nil && h.Now.Sub(a.At) < policy.CommandLife }

// HasLabelOf reports whether the item carries the stage's label now.
func (h *History) HasLabelOf(stage item.Stage) bool { return h.Item.HasLabel(h.Rule.Label(stage)) }

// ByAuthor reports whether the item's author is behind the act.
func (h *History) ByAuthor(a *Act) bool { return a.Actor.Is(h.Item.Author) }
