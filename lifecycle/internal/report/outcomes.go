package report

import (
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
)

type outcomesOutline struct {
	frame
	Figures   []figure
	RepoTable table
	Weeks     table
	Protests  []result.Protest
}

const protestsHeading = "Protests: still closed, and a person has commented since"

func outlineOutcomes(o *result.Outcomes) *outcomesOutline {
	columns := []string{"Marked", "Rescued", "Closed", "Reopened", "Protests"}
	out := &outcomesOutline{
		frame: frame{
			Title: titled("Outcomes", o.Targets), Errors: describeAll(o.Errors), Warnings: o.Warnings,
			Cost: describeCost(o.API), Origin: "What came of the reaper's steps since " + dateAndTime(o.Since) + ". " +
				describeOrigin(o.Origin, o.At),
		},
		Figures: []figure{
			{o.Marked, "marked stale or rotten", caution},
			{o.Rescued, "of those rescued: made fresh or frozen" + inPercent(o.Rescued, o.Marked), good},
			{o.Closed, "closed for inactivity", grave},
			{o.Reopened, "of those reopened" + inPercent(o.Reopened, o.Closed), good},
			{o.Protested, "still closed, with a comment since" + inPercent(o.Protested, o.Closed), held},
		},
		Protests:  o.Protests,
		RepoTable: table{Heading: byRepository, Name: "Repository", Columns: columns},
		Weeks:     table{Heading: "By week", Name: "Week of", Columns: columns},
	}
	if !o.Complete {
		out.Incomplete = someUnread
	}
	if len(o.ByRepo) > 1 {
		for _, r := range o.ByRepo {
			out.RepoTable.add(r.Repo, r.Marked, r.Rescued, r.Closed, r.Reopened, r.Protested)
		}
	}
	for _, w := range o.ByWeek {
		out.Weeks.add(date(w.Start), w.Marked, w.Rescued, w.Closed, w.Reopened, w.Protested)
	}
	return out
}

func inPercent(part, whole int) string {
	if whole == 0 {
		return ""
	}
	return " (" + percent(part, whole) + ")"
}

// answer says whether the protest still waits for a maintainer.
func answer(p result.Protest) string {
	switch {
	case p.HoldsLock:
		return "the author waits for an answer"
	case p.Answered:
		return "answered"
	}
	return "waits for an answer"
}

func (o *outcomesOutline) writeText(t *terminal) {
	t.top(o.frame)
	t.put("")
	t.figures(o.Figures)
	t.problems(o.frame)
	t.table(o.RepoTable.top())
	t.table(o.Weeks)
	if len(o.Protests) > 0 {
		t.heading(held, protestsHeading)
	}
	for _, p := range o.Protests {
		t.story(p.Ref, "closed on "+date(p.ClosedAt)+"; "+p.By+" commented on "+date(p.CommentedAt)+"; "+answer(p))
	}
	t.footer(len(o.Protests), o.Figures, o.Cost)
	t.annotate(o.frame)
}

func (o *outcomesOutline) markdown(yield func(block) bool) {
	p := &page{yield: yield}
	p.title(o.Title)
	p.paragraph(neutral, o.Origin+" "+o.Cost)
	p.figures("Outcome", o.Figures)
	p.paragraph(bad, o.Incomplete)
	p.problems(o.frame)
	p.numbers(o.RepoTable.top())
	p.numbers(o.Weeks)
	p.heading(protestsHeading)
	p.table("lllllll", "Item", "Kind", "Title", "Closed", "Commented", "By", "Answer")
	for _, protest := range o.Protests {
		p.itemRow(protest.Ref, date(protest.ClosedAt), date(protest.CommentedAt), literal(protest.By), answer(protest))
	}
}
