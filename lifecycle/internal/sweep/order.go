package sweep

import (
	"cmp"
	"slices"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
)

// urgency puts rescues first, since their wait costs a person; then what was promised soonest.
func urgency(action item.Action) int {
	switch action {
	case item.Revive, item.Freeze, item.Reopen, item.Restore:
		return 0
	case item.Close:
		return 1
	case item.MarkRotten:
		return 2
	case item.MarkStale:
		return 3
	case item.Remind:
		return 4
	case item.Lock:
		return 5
	default:
		return 6
	}
}

func isRescue(action item.Action) bool { return urgency(action) == 0 }

// A turn is a step's place in the queue for the limit.
type turn struct {
	action item.Action
	idle   time.Time
	ref    *result.Ref
}

func (a turn) compare(b turn) int {
	return cmp.Or(urgency(a.action)-urgency(b.action), a.idle.Compare(b.idle),
		cmp.Compare(a.ref.Repo, b.ref.Repo), a.ref.Number-b.ref.Number)
}

func (e *entry) turn() turn {
	if e.step == nil {
		return turn{action: item.None, ref: &e.Ref}
	}
	return turn{e.Action, e.course.IdleSince(), &e.Ref}
}

// order sorts the entries and applies the limit.
func (p *Plan) order() {
	slices.SortFunc(p.entries, func(a, b *entry) int { return a.turn().compare(b.turn()) })
	limit := p.sweep.Policy.Limit
	if limit != policy.Unlimited {
		p.Report.Limit = &limit
	}
	p.Report.Items = make([]*result.Item, len(p.entries))
	for i, e := range p.entries {
		p.Report.Items[i] = &e.Item
		if e.step != nil && i < limit {
			e.Status = result.Planned
		} else if e.step != nil {
			e.Status = result.Deferred
		}
	}
}
