package lifecycle

import (
	"slices"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/glob"
)

// closeLabels returns the label changes that came with the latest closing notice and that still stand.
func (p *Policy) closeLabels(item *Item) (changes []*Event) {
	closing := false
	for i := range item.Events {
		e := &item.Events[i]
		switch step := p.markerOf(e).step; {
		case step == stepClose:
			closing = true
		case e.Type == WasClosed:
			closing = false
		case step == stepStale, step == stepRotten, e.Type == Reopened && !p.isReaper(e.Actor),
			closing && e.Type == Unlabeled && p.Marks(e.Name):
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

// labelsBeforeStep returns the item's labels without those changes that a close or a revival
// made as its own. Selectors may test them, and the step must be finished under the rule that began it.
func (p *Policy) labelsBeforeStep(s *subject) (labels []string, differ bool) {
	if !p.hasSelectors() {
		return nil, false
	}
	earlier := *s
	changes := p.closeLabels(&s.Item)
	for _, e := range changes {
		earlier.change(opposites[e.Type], e.Name)
	}
	start := len(s.Events)
	for start > 0 && s.Events[start-1].Type == Labeled && p.wrote(&s.Events[start-1]) {
		start--
	}
	if start == len(s.Events) || len(changes) > 0 && changes[len(changes)-1] == &s.Events[len(s.Events)-1] {
		return earlier.Labels, len(changes) > 0
	}
	earlier.Labels = s.Before(start).Labels
	own := p.selectionOf(&earlier).rule.Revive.AddLabels
	return earlier.Labels, !slices.ContainsFunc(s.Events[start:], func(e Event) bool { return !glob.Listed(own, e.Name) })
}

// finishes reports whether d goes on with a close or a revival, or takes a close back.
func (r *replay) finishes(d *Decision) bool {
	switch last := &r.item.Events[len(r.item.Events)-1]; d.Action {
	case Close:
		return d.Cause == CauseIdle && d.Writes[0].Op != OpComment
	case Revive, Freeze:
		return r.reopenedByReaper || d.Action == Revive && last.Type == Labeled && r.policy.wrote(last)
	default:
		return d.Action == Reopen
	}
}
