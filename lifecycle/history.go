package lifecycle

import (
	"slices"
	"strings"
	"time"
)

// A history is what a replay works on. Nothing changes it.
type history struct {
	policy *Policy
	rule   *Rule // the item's present rule
	item   *Item
	now    time.Time
}

// inLastWeek reports whether there is such an event, and it is under 7 days old. That is how long a command stands.
func (h *history) inLastWeek(e *Event) bool {
	return e != nil && h.now.Sub(e.At) < commandLife
}

// hasLabelOf reports whether the item carries the stage's label now.
func (h *history) hasLabelOf(stage Stage) bool { return h.item.HasLabel(h.rule.label(stage)) }

// crossedActs returns the events of the 5 minutes before the write Events[at],
// back to any earlier step of the reaper's, which saw all that came before it.
func (h *history) crossedActs(at int) []Event {
	events, write := h.item.Events, &h.item.Events[at]
	first := at
	for ; first > 0 && write.At.Sub(events[first-1].At) < crossingTime; first-- {
		e := &events[first-1]
		step, stage := h.policy.markerOf(e).step, h.rule.stageOf(e.Name)
		// A close and a mark's label reach back past their own notice, which beside Prow is the only write.
		earlierStep := step == Close || step.marks() && write.Type != Labeled ||
			e.Type == Labeled && (stage.marked() && !h.policy.isPerson(e) || stage == Frozen && h.policy.wrote(e))
		if e.Type == WasClosed || e.Type == Reopened || earlierStep && write.Type != WasClosed {
			break
		}
	}
	return events[first:at]
}

// robotEditedDescription reports whether the description may hold a robot's words under the author's name.
func (h *history) robotEditedDescription() bool {
	return slices.ContainsFunc(h.item.Events, func(e Event) bool {
		return e.Type == Edited && h.policy.isBot(e.Actor) && !h.policy.admits(h.policy.Advance, e.Actor, h.item)
	})
}

// labelChangesOfClose returns the label changes that came with the latest closing notice and that still stand.
func (p *Policy) labelChangesOfClose(item *Item) (changes []*Event) {
	closing, noticed := false, Stale
	for i := range item.Events {
		e := &item.Events[i]
		switch step := p.markerOf(e).step; {
		case step == Close:
			closing = true
		case e.Type == WasClosed:
			closing = false
		case step.marks():
			closing, changes, noticed = false, nil, Stage(step)
		case e.Type == Reopened && !p.isReaper(e.Actor),
			// The close itself may take off a stray label of the other stage.
			closing && e.Type == Unlabeled && p.anyRule(func(r *Rule) bool { return r.stageOf(e.Name) == noticed }):
			closing, changes = false, nil
		case e.changesLabel():
			changes = slices.DeleteFunc(changes, func(c *Event) bool { return strings.EqualFold(c.Name, e.Name) })
			if closing && p.wrote(e) && !p.Marks(e.Name) && !strings.EqualFold(e.Name, FrozenLabel) {
				changes = append(changes, e)
			}
		}
	}
	return changes
}
