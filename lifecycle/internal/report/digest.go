package report

import (
	"cmp"
	"io"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
)

// commentLimit leaves room for a few words of the poster's own in GitHub's 65,536 characters.
const commentLimit = 64_000

// A digest renders a report that has been through [result.Report.KeepClosingWithin].
type digest struct{ run }

type digestOutline struct {
	frame
	Summary   string
	Repos     []section
	RepoTable table
}

func (d digest) outline() *digestOutline {
	o := &digestOutline{
		frame: frame{
			Title: "Closing by " + date(d.ClosesBy), Origin: describeOrigin(d.Origin, d.At),
			Errors: describeAll(d.Errors), Warnings: d.Warnings, Cost: describeCost(d.API),
		},
		RepoTable: table{Heading: byRepository, Name: "Repository", Columns: []string{"Closing"}},
	}
	if len(d.Targets) > 0 {
		o.Title += " in " + shortSeries(d.Targets)
	}
	o.Summary = plural(len(d.Items), "item") + " will close by " + dateAndTime(d.ClosesBy) + ", if nobody acts."
	if d.Limit != nil && *d.Limit == 0 {
		o.Summary += " The limit is 0, which holds back every close until it is lifted."
	}
	if !d.Complete {
		o.Incomplete = d.incompleteness()
	}
	for _, item := range d.Items {
		if len(o.Repos) == 0 || o.Repos[len(o.Repos)-1].Label != item.Repo {
			o.Repos = append(o.Repos, section{Label: item.Repo})
		}
		last := &o.Repos[len(o.Repos)-1]
		last.Items = append(last.Items, item)
	}
	if len(o.Repos) > 1 {
		for _, repo := range o.Repos {
			o.RepoTable.add(repo.Label, len(repo.Items))
		}
	}
	return o
}

func repoHeading(s section) string { return s.Label + " (" + count(len(s.Items)) + ")" }

func assignees(i *result.Item) string { return strings.Join(i.Assignees, ", ") }

func (d digest) writeText(t *terminal) {
	o := d.outline()
	t.top(o.frame)
	t.heading(neutral, o.Summary)
	t.problems(o.frame)
	for _, repo := range o.Repos {
		t.heading(strong, repoHeading(repo))
		for _, item := range repo.Items {
			t.ref(item.Ref)
			t.say(neutral, detailIndent, "closes on "+date(item.ClosesAt)+"; opened by "+item.Author+
				"; assigned to "+cmp.Or(assignees(item), "nobody"))
		}
	}
	t.heading(faint, o.Cost)
	t.annotate(o.frame)
}

// markdown puts the errors last, so that many of them cannot crowd the items out of a comment.
func (d digest) markdown(yield func(block) bool) {
	o, p := d.outline(), &page{yield: yield}
	p.title(o.Title)
	p.paragraph(neutral, o.Summary+" "+o.Origin)
	p.paragraph(bad, o.Incomplete)
	for _, repo := range o.Repos {
		p.heading(repoHeading(repo))
		p.table("llllll", "Item", "Kind", "Title", "Closes", "Author", "Assignees")
		for _, item := range repo.Items {
			p.itemRow(item.Ref, date(item.ClosesAt), literal(item.Author), literal(assignees(item)))
		}
	}
	p.problems(o.frame)
}

// writeMarkdown writes at most budget bytes, and says what it left out.
func (d digest) writeMarkdown(w io.Writer, budget int) error {
	return writeWithin(w, d.markdown, len(d.Items), budget, func(left int) string {
		if left == 0 {
			return "\n**Cut to fit, leaving out errors or warnings.** `--format text` lists them all.\n"
		}
		from := literal(d.Items[len(d.Items)-left].Repo)
		return "\n**Cut to fit, leaving out " + plural(left, "more item") + "**, in " + from +
			" and any repository after it. `--format html` lists them all.\n"
	})
}

func (d digest) writeHTML(w io.Writer) error { return writePage(w, "digest.html", d.outline()) }
