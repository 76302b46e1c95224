package report

import (
	"cmp"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
)

// commentLimit leaves room for a few words of the poster's own in GitHub's 65,536 characters.
const commentLimit = 64_000

// A digest outlines a report that has been through [result.Report.KeepClosingWithin].
type digest struct {
	frame
	Summary   string
	Repos     []section
	RepoTable table
}

func (r run) digest() *digest {
	o := &digest{
		frame: frame{
			Title: "Closing by " + date(r.ClosesBy), Origin: describeOrigin(r.Origin, r.At),
			Errors: describeAll(r.Errors), Warnings: r.Warnings, Cost: describeCost(r.API),
		},
		RepoTable: table{Heading: byRepository, Name: "Repository", Columns: []string{"Closing"}},
	}
	if len(r.Targets) > 0 {
		o.Title += " in " + shortSeries(r.Targets)
	}
	o.Summary = plural(len(r.Items), "item") + " will close by " + dateAndTime(r.ClosesBy) + ", if nobody acts."
	if r.Limit != nil && *r.Limit == 0 {
		o.Summary += " The limit is 0, which holds back every close until it is lifted."
	}
	if !r.Complete {
		o.Incomplete = r.incompleteness()
	}
	for _, item := range r.Items {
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

func assignees(i *result.Item) string { return strings.Join(i.Assignees, ", ") }

func (o *digest) writeText(t *terminal) {
	t.top(o.frame)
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
	t.annotate(o.frame)
}

// markdown puts the errors last, so that many of them cannot crowd the items out of a comment.
func (o *digest) markdown(yield func(block) bool) {
	p := &page{yield: yield}
	p.title(o.Title)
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
