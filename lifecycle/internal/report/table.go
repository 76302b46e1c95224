package report

import (
	"fmt"
	"strings"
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
	row := namedRow{Name: name}
	for _, n := range numbers {
		row.Cells = append(row.Cells, count(n))
	}
	t.Rows = append(t.Rows, row)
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
	lead := func(cells []string) string {
		var lead strings.Builder
		for i, cell := range cells {
			fmt.Fprintf(&lead, "  %*s", max(len(numbers.Columns[i]), len("999,999")), cell)
		}
		return lead.String() + "  "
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
