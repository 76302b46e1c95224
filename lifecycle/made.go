package lifecycle

import "slices"

// Made reports whether the reaper made the write between two reads of an item.
// That settles a write to which the tracker gave no clear answer.
func (p *Policy) Made(w Write, before, after *Item) bool {
	gained := func(is func(*Event) bool) bool {
		count := func(item *Item) (n int) {
			for i := range item.Events {
				if e := &item.Events[i]; p.isReaper(e.Actor) && is(e) {
					n++
				}
			}
			return n
		}
		return count(after) > count(before)
	}
	switch w.Op {
	case OpAddLabels, OpRemoveLabels:
		return !slices.ContainsFunc(w.Labels, func(label string) bool { return after.HasLabel(label) != (w.Op == OpAddLabels) })
	case OpComment:
		return gained(func(e *Event) bool { return p.markerOf(e).step == announced(w.Body).step })
	case OpClose:
		return gained(func(e *Event) bool { return e.Type == WasClosed })
	case OpReopen:
		return gained(func(e *Event) bool { return e.Type == Reopened })
	case OpHideComment:
		return slices.ContainsFunc(after.Events, func(e Event) bool { return e.ID == w.CommentID && e.Hidden })
	default:
		return false // only the tracker can tell that a branch is gone
	}
}
