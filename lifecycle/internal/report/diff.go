package report

import (
	"cmp"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
)

var changeWords = map[result.Change]struct {
	label, meaning string
	tone           tone
}{
	result.WillClose: {"will close", "never closed before", bad},
	result.Sooner:    {"sooner", "closing on an earlier day", grave},
	result.Later:     {"later", "closing on a later day", held},
	result.Spared:    {"spared", "no longer closing", good},
	result.Other:     {"other", "closing as before, with another step now or next", neutral},
}

const commentsHeading = "Comments that change, on a sample item"

type diffOutline struct {
	frame
	Verdict  string
	Figures  []figure
	Causes   table
	Sections []listing[diffRow] // one for each kind of change
	Comments []result.CommentChange
	items    int
}

type diffRow struct {
	result.Ref
	Why           string
	Before, After string // each fate in words
	Closes        string
}

func outlineDiff(d *result.Diff) *diffOutline {
	origin := describeSides(d) + " " + describeOrigin(result.Origin{Snapshot: d.Snapshot}, d.At)
	o := &diffOutline{
		frame:   newFrame(titled("Change of policy", d.Targets), origin, d.Complete, d.Errors, d.Warnings, d.API),
		Verdict: "No item has another fate, of " + count(d.Compared) + " compared.",
		Causes:  causesOfChange(d.Items), Comments: d.Comments, items: len(d.Items),
	}
	if len(d.Items) > 0 {
		o.Verdict = "The fate of " + plural(len(d.Items), "item") + " changes, of " + count(d.Compared) +
			" compared. Dates hold if nobody acts and there is a run each day, with no limit."
	}
	for _, change := range result.Changes {
		words := changeWords[change]
		s := listing[diffRow]{Label: words.label, Tone: words.tone}
		for _, it := range d.Items {
			if it.Change == change {
				s.Items = append(s.Items, rowOfChange(it))
			}
		}
		f := figure{Count: len(s.Items), Label: words.label + ": " + words.meaning}
		if s.Items != nil {
			f.Tone = s.Tone
			o.Sections = append(o.Sections, s)
		}
		o.Figures = append(o.Figures, f)
	}
	return o
}

func describeSides(d *result.Diff) string {
	text := "From " + policyName(d.From) + " to " + policyName(d.Policy)
	if d.From == d.Policy {
		text = "Under " + policyName(d.Policy)
	}
	if d.RepoFile != "" {
		text += ", with " + d.RepoFile + " as the repository's own file from now on"
	}
	return text + "."
}

func rowOfChange(it result.ChangedItem) diffRow {
	row := diffRow{it.Ref, it.Why, describeFate(it.Before), describeFate(it.After), date(it.After.ClosesAt)}
	if row.Before == row.After { // only the hour differs
		row.Before += " (next step at " + it.Before.Next.At.UTC().Format("15:04 UTC") + ")"
		row.After += " (next step at " + it.After.Next.At.UTC().Format("15:04 UTC") + ")"
	}
	return row
}

func describeFate(f result.Fate) string {
	var steps []string
	if f.Action != item.None {
		steps = append(steps, string(f.Action)+" now")
	}
	if f.Next.Action != "" {
		steps = append(steps, string(f.Next.Action)+" on "+date(f.Next.At))
	}
	if !f.ClosesAt.IsZero() && f.Action != item.Close && f.Next.Action != item.Close {
		steps = append(steps, "close on "+date(f.ClosesAt))
	}
	return cmp.Or(strings.Join(steps, ", "), "no step")
}

// causesOfChange counts the items by what made the difference, worst first.
func causesOfChange(items []result.ChangedItem) table {
	head := func(c result.Change) string { return capital(changeWords[c].label) }
	counts := tally{}
	for _, it := range items {
		counts.add(it.Why, head(it.Change))
	}
	t := table{Heading: "What makes the difference", Name: "Cause", Columns: each(result.Changes, head)}
	return t.filled(counts, strings.Compare)
}

func (o *diffOutline) writeText(t *terminal) {
	t.put("")
	t.figures(o.Figures)
	t.heading(neutral, o.Verdict)
	t.problems(o.frame)
	t.table(o.Causes.top())
	for _, s := range o.Sections {
		t.heading(cmp.Or(s.Tone, strong), s.heading())
		for _, row := range s.Items {
			t.ref(row.Ref)
			t.detail(faint, "before: ", row.Before)
			t.detail(neutral, "after:  ", row.After)
			t.detail(neutral, "why:    ", row.Why)
		}
	}
	if len(o.Comments) > 0 {
		t.heading(strong, counted(commentsHeading, len(o.Comments)))
	}
	for _, c := range o.Comments {
		t.heading(strong, c.About)
		t.changedLines(linesOf(c.Before), linesOf(c.After))
	}
	t.footer(o.items+shortReport*len(o.Comments), o.Figures, o.Cost)
}

// changedLines marks the lines between the start and the end that two texts share.
func (t *terminal) changedLines(before, after []string) {
	start, end, most := 0, 0, min(len(before), len(after))
	for start < most && before[start] == after[start] {
		start++
	}
	for start+end < most && before[len(before)-1-end] == after[len(after)-1-end] {
		end++
	}
	t.lines(faint, "  | ", after[:start])
	t.lines(bad, "  - ", before[start:len(before)-end])
	t.lines(good, "  + ", after[start:len(after)-end])
	t.lines(faint, "  | ", after[len(after)-end:])
}

// markdownWithin cuts the items and the comments apart, so that neither crowds the other out.
func (o *diffOutline) markdownWithin(budget int) string {
	leftOut := func(noun string) func(int) string {
		return func(left int) string {
			return "\n**Cut to fit, leaving out " + plural(left, "more "+noun) +
				".** `--format html`, text and json give all of them.\n"
		}
	}
	comments := cutToFit(o.commentsInMarkdown, len(o.Comments), budget/2, leftOut("comment"))
	return cutToFit(markdownOf(o), o.items, budget-len(comments), leftOut("item")) + comments
}

func (o *diffOutline) writeMarkdown(p *page) {
	p.figures("Change", o.Figures)
	p.paragraph(neutral, o.Verdict)
	p.paragraph(bad, o.Incomplete)
	p.paragraph(neutral, o.Origin+" "+o.Cost)
	p.numbers(o.Causes.top())
	p.problems(o.frame)
	for _, s := range o.Sections {
		p.heading(s.heading())
		p.table("llllll", "Item", "Kind", "Title", "Before", "After", "Why")
		for i := 0; i < len(s.Items) && !p.full; i++ {
			row := s.Items[i]
			p.itemRow(row.Ref, literal(row.Before), literal(row.After), literal(row.Why))
		}
	}
}

func (o *diffOutline) commentsInMarkdown(yield func(string, int) bool) {
	p := &page{yield: yield}
	p.heading(counted(commentsHeading, len(o.Comments)))
	p.table("lll", "Comment", "Before", "After")
	for _, c := range o.Comments {
		p.add(p.tableHead+tableRow(literal(c.About), commentCell(c.Before), commentCell(c.After)), 1)
	}
}
