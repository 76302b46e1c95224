package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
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
	lead := func(cells []string) (lead string) {
		for i, cell := range cells {
			lead += fmt.Sprintf("  %*s", max(len(numbers.Columns[i]), len("999,999")), cell)
		}
		return lead + "  "
	}
	t.heading(strong, numbers.Heading)
	t.say(faint, lead(numbers.Columns), numbers.Name)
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
	t.Columns = each(columns, func(c repoColumn) string { return c.head })
	mostFirst := func(a, b string) int {
		return cmp.Or(slices.Compare(counts[b], counts[a]), result.CompareNames(a, b))
	}
	for _, repo := range slices.SortedFunc(maps.Keys(counts), mostFirst) {
		t.add(repo, counts[repo]...)
	}
	return t
}
