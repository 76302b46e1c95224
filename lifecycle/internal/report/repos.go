package report

import (
	"cmp"
	"maps"
	"slices"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
)

const byRepository = "By repository"

// A repoColumn counts some of a repository's items.
type repoColumn struct {
	head   string
	counts func(*result.Item) bool
}

// repoTable shows which repositories a report touches most. It has no rows if there is only one.
func (r run) repoTable() table {
	const soon = 30 * day
	t := table{
		Heading: byRepository, Name: "Repository",
		Note: "Due: a step in this run. Closing: will close within 30 days, if nobody acts.",
	}
	closesSoon := func(i *result.Item) bool { return !r.ClosingTime(i).IsZero() && r.ClosingTime(i).Sub(r.At) <= soon }
	columns := []repoColumn{
		{"Failed", func(i *result.Item) bool { return i.Status == result.Failed }},
		{"Due", func(i *result.Item) bool { return i.Action != item.None }},
		{"Closing", closesSoon},
		{"Stale", func(i *result.Item) bool { return i.Stage == item.Stale }},
		{"Rotten", func(i *result.Item) bool { return i.Stage == item.Rotten }},
		{"Items", func(*result.Item) bool { return true }},
	}
	if !slices.ContainsFunc(r.Items, columns[0].counts) {
		columns = columns[1:]
	}
	counts := map[string][]int{}
	for _, it := range r.Items {
		if counts[it.Repo] == nil {
			counts[it.Repo] = make([]int, len(columns))
		}
		for i, column := range columns {
			if column.counts(it) {
				counts[it.Repo][i]++
			}
		}
	}
	if len(counts) < 2 {
		return table{}
	}
	for _, column := range columns {
		t.Columns = append(t.Columns, column.head)
	}
	mostFirst := func(a, b string) int { return cmp.Or(slices.Compare(counts[b], counts[a]), cmp.Compare(a, b)) }
	for _, repo := range slices.SortedFunc(maps.Keys(counts), mostFirst) {
		t.add(repo, counts[repo]...)
	}
	return t
}
