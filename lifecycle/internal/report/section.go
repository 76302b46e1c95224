package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
)

const (
	shortReport = 20 // up to this many items, all are listed
	dueSoonest  = 5  // how many items without a step are listed for being next
)

// A listing is rows that have something in common.
type listing[T any] struct {
	Label   string // follows a count: "marked stale"
	Meaning string // of the label, for a newcomer
	Tone    tone
	Sampled bool // it asks nothing of its reader, so text lists only the start of a long one
	Items   []T
}

// A section lists items of a report.
type section = listing[*result.Item]

func (l listing[T]) heading() string { return counted(capital(l.Label), len(l.Items)) }

func (l listing[T]) empty() bool { return len(l.Items) == 0 }

func counted(heading string, n int) string { return heading + " (" + count(n) + ")" }

type stepResult struct {
	status result.Status
	action item.Action
	stuck  bool // an undo that cannot take all of it back
}

// statusOrder puts first what needs attention.
var statusOrder = []result.Status{
	result.Failed, result.Changed, result.Done, result.Asked, result.Planned, result.Deferred,
}

func hasStep(i *result.Item) bool { return slices.Contains(statusOrder, i.Status) }

func (f stepResult) section(items []*result.Item) section {
	done, meaning := participle(f.action), actionWords[f.action].meaning
	switch {
	case f.stuck:
		return section{Label: "failed: " + causeWords[step.CauseNotUndone], Tone: bad, Items: items}
	case f.status == result.Failed && f.action == item.None:
		return section{Label: "failed: could not be read", Tone: bad, Items: items}
	case f.status == result.Failed:
		return section{Label: "failed: not " + done, Tone: bad, Items: items}
	case f.status == result.Changed:
		return section{Label: "changed meanwhile: not " + done, Tone: held, Items: items}
	case f.status == result.Deferred:
		return section{Label: "deferred: not yet " + done, Tone: held, Sampled: true, Items: items}
	case f.status == result.Asked:
		return section{Label: "asked of Prow: not yet " + done, Tone: held, Items: items}
	case f.status == result.Planned:
		done = "would be " + done
	}
	return section{Label: done, Meaning: meaning, Tone: actionWords[f.action].tone, Items: items}
}

// stepSections groups the items that are due a step by its result.
func (r run) stepSections() []section {
	items := map[stepResult][]*result.Item{}
	for _, it := range r.Items {
		came := stepResult{status: it.Status, action: it.Action}
		if it.Cause == step.CauseNotUndone {
			came = stepResult{status: result.Failed, stuck: true}
		}
		if hasStep(it) {
			items[came] = append(items[came], it)
		}
	}
	results := slices.SortedFunc(maps.Keys(items), func(a, b stepResult) int {
		return cmp.Or(byPlace(statusOrder, a.status, b.status), byPlace(result.Actions, a.action, b.action),
			cmp.Compare(a.action, b.action))
	})
	return each(results, func(f stepResult) section { return f.section(items[f]) })
}

func byPlace[T comparable](order []T, a, b T) int {
	return cmp.Compare(slices.Index(order, a), slices.Index(order, b))
}

// notDue returns the items that are due no step, by how soon they will be.
func (r run) notDue() []*result.Item {
	items := slices.DeleteFunc(slices.Clone(r.Items), hasStep)
	slices.SortStableFunc(items, func(a, b *result.Item) int {
		if a.Next.At.IsZero() || b.Next.At.IsZero() {
			return b.Next.At.Compare(a.Next.At) // never comes last
		}
		return a.Next.At.Compare(b.Next.At)
	})
	return items
}

func (r run) notDueLabel() string {
	if r.Command == result.Undo {
		return "left alone"
	}
	return "with nothing due"
}

// notDueSections lists those of the items that are worth it.
func (r run) notDueSections(notDue []*result.Item) []section {
	switch {
	case r.Command == result.Undo:
		return []section{{Label: "left alone", Tone: strong, Items: notDue}}
	case len(r.Items) <= shortReport:
		return []section{{Label: "nothing due", Tone: strong, Items: notDue}}
	}
	var noted, waiting []*result.Item
	for _, it := range notDue {
		if it.Error != "" || len(it.Notes) > 0 {
			noted = append(noted, it)
		} else if !it.Next.At.IsZero() {
			waiting = append(waiting, it)
		}
	}
	return slices.DeleteFunc([]section{
		{Label: "nothing due, but worth a look", Tone: strong, Items: noted},
		{Label: "due soonest", Tone: strong, Items: waiting[:min(len(waiting), dueSoonest)]},
	}, section.empty)
}

// sumUp counts items by stage and cause.
func sumUp(items []*result.Item) []figure {
	type standing struct {
		stage item.Stage
		cause step.Cause
	}
	counts := map[standing]int{}
	for _, it := range items {
		counts[standing{it.Stage, it.Cause}]++
	}
	standings := slices.SortedFunc(maps.Keys(counts), func(a, b standing) int {
		return cmp.Or(byPlace(stages, a.stage, b.stage), counts[b]-counts[a], cmp.Compare(a.cause, b.cause))
	})
	return each(standings, func(s standing) figure {
		return figure{counts[s], string(s.stage) + ": " + cmp.Or(causeWords[s.cause], string(s.cause)), neutral}
	})
}

const examplesHeading = "Comments to be posted, one of each kind"

// Examples has one comment for those of a plan that are worded alike, and says which items get it.
func (r run) Examples() (examples []result.Example) {
	type kind struct{ rule, wording string }
	var kinds []kind // one for each example
	counts := map[kind]int{}
	for _, it := range r.Items {
		for _, w := range it.Writes {
			if !r.DryRun || w.Body == "" {
				continue
			}
			text := result.Words(w.Body)
			k := kind{it.Rule, wording(text, it)}
			if counts[k]++; counts[k] == 1 {
				kinds = append(kinds, k)
				examples = append(examples, result.Example{About: "On " + it.Name(), Text: text})
			}
		}
	}
	for i, k := range kinds {
		if counts[k] > 1 {
			examples[i].About += ", and likewise on " + plural(counts[k]-1, "other item")
		}
	}
	return examples
}

var unitsOfTime = []string{"hour", "day", "month", "year"}

// wording returns a comment without what differs from item to item: names, numbers and lengths of time.
func wording(text string, it *result.Item) string {
	words := strings.FieldsFunc(strings.ReplaceAll(text, it.Repo, ""), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_[]", r)
	})
	return strings.Join(slices.DeleteFunc(words, func(word string) bool {
		return word == it.Author || slices.Contains(it.Assignees, word) ||
			strings.Trim(word, "0123456789-") == "" || slices.Contains(unitsOfTime, strings.TrimSuffix(word, "s"))
	}), " ")
}

// linesOf splits a comment, and returns none for an empty one.
func linesOf(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(item.UnixLines(text), "\n")
}

// commentCell shows a comment's own Markdown as text, so that it mentions nobody.
func commentCell(text string) string {
	if text == "" {
		return "(none)"
	}
	return strings.Join(each(linesOf(text), literal), "<br>")
}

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

// A tally counts by the name of a row, and then by the head of a column.
type tally map[string]map[string]int

func (t tally) add(row string, columns ...string) {
	if t[row] == nil {
		t[row] = map[string]int{}
	}
	for _, column := range columns {
		t[row][column]++
	}
}

// filled gives the table the tally's rows. The highest counts come first, and ties go by order.
func (t table) filled(counts tally, order func(a, b string) int) table {
	rows := map[string][]int{}
	for name, row := range counts {
		rows[name] = each(t.Columns, func(head string) int { return row[head] })
	}
	mostFirst := func(a, b string) int { return cmp.Or(slices.Compare(rows[b], rows[a]), order(a, b)) }
	for _, name := range slices.SortedFunc(maps.Keys(rows), mostFirst) {
		t.add(name, rows[name]...)
	}
	return t
}

// RepoTable shows which repositories a report touches most. It has no rows if there is only one.
// It counts items as the report's totals do, so that each column adds up to some of them.
func (r run) RepoTable() table {
	const failed, deferred, closing, soon = "Failed", "Deferred", "Closing in 30 days", 30
	t := table{Heading: byRepository, Name: "Repository", Note: "Due: a step in this run. Closing: if nobody acts."}
	taken, stale, rotten := "Due", "Stale", "Rotten"
	if !r.DryRun {
		t.Note = "Done: a step in this run. Closing: if nobody acts. Before: before the run."
		taken, stale, rotten = "Done", "Stale before", "Rotten before"
	}
	ofStage := map[item.Stage]string{item.Stale: stale, item.Rotten: rotten}
	ofStatus := map[result.Status]string{
		result.Failed: failed, result.Deferred: deferred,
		result.Planned: taken, result.Done: taken, result.Asked: taken,
	}
	counts, used := tally{}, map[string]bool{}
	for _, it := range r.Items {
		counts.add(it.Repo, "Items", ofStatus[it.Status], ofStage[it.Stage])
		if at := r.ClosingTime(it); !at.IsZero() && daysBetween(r.At, at) <= soon {
			counts.add(it.Repo, closing)
		}
		used[ofStatus[it.Status]] = true
	}
	if len(counts) < 2 {
		return table{}
	}
	needless := func(head string) bool { return (head == failed || head == deferred) && !used[head] }
	t.Columns = slices.DeleteFunc([]string{failed, taken, deferred, closing, stale, rotten, "Items"}, needless)
	return t.filled(counts, result.CompareNames)
}
