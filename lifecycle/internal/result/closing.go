package result

import (
	"cmp"
	"slices"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
)

// ClosingTime is zero for an item that is closed by now, or never will be.
func (r *Report) ClosingTime(it *Item) time.Time {
	switch {
	case it.Action == item.Close && it.Status == Planned:
		return r.At
	case it.Action == item.Close && it.Status == Done:
		return time.Time{}
	}
	return it.ClosesAt
}

// ClosingItems returns the items that are on their way to being closed, soonest first.
func (r *Report) ClosingItems() []*Item {
	items := slices.DeleteFunc(slices.Clone(r.Items), func(i *Item) bool { return r.ClosingTime(i).IsZero() })
	slices.SortStableFunc(items, func(a, b *Item) int { return r.ClosingTime(a).Compare(r.ClosingTime(b)) })
	return items
}

// KeepClosingWithin makes a plan into a digest. That lists only the items that
// will close in the given time if nobody acts, by repository and then soonest first.
func (r *Report) KeepClosingWithin(d time.Duration) {
	r.ClosesBy, r.Forecast = r.At.Add(d), nil
	r.Items = slices.DeleteFunc(r.ClosingItems(), func(i *Item) bool { return r.ClosingTime(i).After(r.ClosesBy) })
	slices.SortStableFunc(r.Items, func(a, b *Item) int { return cmp.Compare(a.Repo, b.Repo) })
	for _, it := range r.Items {
		it.ClosesAt, it.Assignees = r.ClosingTime(it), append([]string{}, it.Assignees...)
	}
}
