package report

import (
	"cmp"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
)

// A digest outlines a report that has been through [result.Report.KeepClosingWithin].
type digest struct {
	frame
	Summary   string
	Repos     []section
	RepoTable table
}

func (r run) digest() *digest {
	title := "Closing by " + date(r.ClosesBy)
	if len(r.Targets) > 0 {
		title += " in " + shortSeries(r.Targets)
	}
	o := &digest{
		frame:     newFrame(title, describeOrigin(r.Origin, r.At), r.Complete, r.Errors, r.Warnings, r.API),
		RepoTable: table{Heading: byRepository, Name: "Repository", Columns: []string{"Closing"}},
	}
	o.Summary = plural(len(r.Items), "item") + " will close by " + dateAndTime(r.ClosesBy) + ", if nobody acts."
	if r.Limit != nil && *r.Limit == 0 {
		o.Summary += " The limit is 0, which holds back every close until it is lifted."
	}
	if !r.Complete {
		o.Incomplete = r.incompleteness()
	}
	for _, items := range runsOf(r.Items, func(a, b *result.Item) bool { return a.Repo == b.Repo }) {
		o.Repos = append(o.Repos, section{Label: items[0].Repo, Items: items})
		if len(items) < len(r.Items) {
			o.RepoTable.add(items[0].Repo, len(items))
		}
	}
	return o
}

func assignees(i *result.Item) string { return strings.Join(i.Assignees, ", ") }

func (o *digest) writeText(t *terminal) {
	t.heading(neutral, o.Summary)
	t.problems(o.frame)
	for _, repo := range o.Repos {
		t.heading(strong, counted(repo.Label, len(repo.Items)))
		for _, item := range repo.Items {
			t.ref(item.Ref)
			t.say(neutral, detailIndent, "closes on "+date(item.ClosesAt)+"; opened by "+item.Author+
				"; assigned to "+cmp.Or(assignees(item), "nobody"))
		}
	}
	t.heading(faint, o.Cost)
}

// writeMarkdown puts the errors last, so that many of them cannot crowd the items out of a comment.
func (o *digest) writeMarkdown(p *page) {
	p.paragraph(neutral, o.Summary+" "+o.Origin)
	p.paragraph(bad, o.Incomplete)
	for _, repo := range o.Repos {
		p.heading(counted(repo.Label, len(repo.Items)))
		p.table("llllll", "Item", "Kind", "Title", "Closes", "Author", "Assignees")
		for _, item := range repo.Items {
			p.itemRow(item.Ref, date(item.ClosesAt), literal(item.Author), literal(assignees(item)))
		}
	}
	p.problems(o.frame)
}

func (r run) digestCutNote(left int) string {
	if left == 0 {
		return "\n**Cut to fit, leaving out errors or warnings.** `--format text` lists them all.\n"
	}
	return "\n**Cut to fit, leaving out " + plural(left, "more item") + "**, in " +
		literal(r.Items[len(r.Items)-left].Repo) + " and any repository after it. `--format html` lists them all.\n"
}
