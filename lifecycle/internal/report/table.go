package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
)

// A table is rows of numbers, each with a name. Only names and the heading may be untrusted.
type table struct {
	Heading string
	Note    string   // says what the columns mean
	Name    string   // heads the names
	Columns []string // head the numbers
	Rows    []namedRow
}

type namedRow struct {
	Name   string
	Cells  []string
	Marked bool // it stands out from the rest
}

func (t *table) add(name string, numbers ...int) {
	t.Rows = append(t.Rows, namedRow{Name: name, Cells: each(numbers, count)})
}

// top returns the start of a long table, for the formats that do not scroll.
func (t table) top() table {
	if len(t.Rows) > sampleSize {
		t.Heading += fmt.Sprintf(": the first %d of %s", sampleSize, count(len(t.Rows)))
		t.Rows = t.Rows[:sampleSize]
	}
	return t
}

// table puts each name after its numbers, where it may be of any length.
func (t *terminal) table(numbers table) {
	if len(numbers.Rows) == 0 {
		return
	}
	upper, lower := foldHeads(numbers.Columns)
	lead := func(cells []string) (lead string) {
		for i, cell := range cells {
			lead += fmt.Sprintf("  %*s", max(len(upper[i]), len(lower[i]), len("999,999")), cell)
		}
		return lead + "  "
	}
	t.heading(strong, numbers.Heading)
	if strings.Join(upper, "") != "" {
		t.say(faint, lead(upper), "")
	}
	t.say(faint, lead(lower), numbers.Name)
	for _, row := range numbers.Rows {
		tone := neutral
		if row.Marked {
			tone = strong
		}
		t.say(tone, lead(row.Cells), row.Name)
	}
	if numbers.Note != "" {
		t.say(faint, "  ", numbers.Note)
	}
}

// foldHeads puts a head of several words on two lines, as even as they can be.
func foldHeads(heads []string) (upper, lower []string) {
	upper, lower = make([]string, len(heads)), slices.Clone(heads)
	for i, head := range heads {
		for at, char := range head {
			if char == ' ' && max(at, len(head)-at-1) < max(len(upper[i]), len(lower[i])) {
				upper[i], lower[i] = head[:at], head[at+1:]
			}
		}
	}
	return upper, lower
}

func (p *page) numbers(t table) {
	if len(t.Rows) == 0 {
		return
	}
	if t.Heading != "" {
		p.heading(t.Heading)
	}
	p.table("l"+strings.Repeat("r", len(t.Columns)), append([]string{t.Name}, t.Columns...)...)
	for _, row := range t.Rows {
		name := literal(row.Name)
		if row.Marked {
			name = "**" + name + "**"
		}
		p.row(append([]string{name}, row.Cells...)...)
	}
	p.paragraph(neutral, t.Note)
}

const byRepository = "By repository"

// A countColumn counts the elements of a list that it fits.
type countColumn[T any] struct {
	head   string
	counts func(T) bool
}

// countInto gives the table a row for each name in the list. The highest counts come first, and ties go by order.
func countInto[T any](t table, list []T, name func(T) string, columns []countColumn[T],
	order func(a, b string) int) table {
	counts := map[string][]int{}
	for _, element := range list {
		row := name(element)
		if counts[row] == nil {
			counts[row] = make([]int, len(columns))
		}
		for i, column := range columns {
			if column.counts(element) {
				counts[row][i]++
			}
		}
	}
	t.Columns = each(columns, func(c countColumn[T]) string { return c.head })
	mostFirst := func(a, b string) int { return cmp.Or(slices.Compare(counts[b], counts[a]), order(a, b)) }
	for _, row := range slices.SortedFunc(maps.Keys(counts), mostFirst) {
		t.add(row, counts[row]...)
	}
	return t
}

type repoColumn = countColumn[*result.Item]

// repoColumns counts items as the report's totals do, so that each column adds up to some of them.
func (r run) repoColumns() []repoColumn {
	const soon = 30 // days
	with := func(statuses ...result.Status) func(*result.Item) bool {
		return func(i *result.Item) bool { return slices.Contains(statuses, i.Status) }
	}
	in := func(s item.Stage) func(*result.Item) bool { return func(i *result.Item) bool { return i.Stage == s } }
	closesSoon := func(i *result.Item) bool {
		return !r.ClosingTime(i).IsZero() && daysBetween(r.At, r.ClosingTime(i)) <= soon
	}
	taken, before := "Due", ""
	if !r.DryRun {
		taken, before = "Done", " before"
	}
	ifAny := func(c repoColumn) []repoColumn {
		if slices.ContainsFunc(r.Items, c.counts) {
			return []repoColumn{c}
		}
		return nil
	}
	return slices.Concat(
		ifAny(repoColumn{"Failed", with(result.Failed)}),
		[]repoColumn{{taken, with(result.Planned, result.Done, result.Asked)}},
		ifAny(repoColumn{"Deferred", with(result.Deferred)}),
		[]repoColumn{
			{"Closing in 30 days", closesSoon},
			{"Stale" + before, in(item.Stale)}, {"Rotten" + before, in(item.Rotten)},
			{"Items", func(*result.Item) bool { return true }},
		},
	)
}

// RepoTable shows which repositories a report touches most. It has no rows if there is only one.
func (r run) RepoTable() table {
	t := table{Heading: byRepository, Name: "Repository", Note: "Due: a step in this run. Closing: if nobody acts."}
	if !r.DryRun {
		t.Note = "Done: a step in this run. Closing: if nobody acts. Before: before the run."
	}
	t = countInto(t, r.Items, func(it *result.Item) string { return it.Repo }, r.repoColumns(), result.CompareNames)
	if len(t.Rows) < 2 {
		return table{}
	}
	return t
}
