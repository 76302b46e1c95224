package report

import (
	"iter"
	"slices"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
)

type outcomesOutline struct {
	frame
	Counts    []outcomeCount
	Figures   []figure
	RepoTable table
	Weeks     table
	Protests  []result.Protest
	HasRows   bool
}

const protestsHeading = "Protests: still closed, and someone who is no maintainer has commented since"

func outlineOutcomes(o *result.Outcomes) *outcomesOutline {
	columns := []string{"Marked", "Rescued", "Closed", "Reopened", "Protests"}
	origin := "What came of the reaper's steps since " + dateAndTime(o.Since) + ". " + describeOrigin(o.Origin, o.At)
	out := &outcomesOutline{
		frame:     newFrame(titled("Outcomes", o.Targets), origin, o.Complete, o.Errors, o.Warnings, o.API),
		Counts:    countsOf(o),
		Protests:  o.Protests,
		HasRows:   len(o.Items)+len(o.Protests) > 0,
		RepoTable: table{Heading: byRepository, Name: "Repository", Columns: columns},
		Weeks:     table{Heading: "By week", Name: "Week of", Columns: columns},
	}
	out.Figures = each(out.Counts, func(c outcomeCount) figure { return c.figure })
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

// An outcomeCount is one of the five counts, with a row for each item in it.
type outcomeCount struct {
	figure
	Name string
	Rows []outcomeRow
}

type outcomeRow struct {
	result.Ref
	At      time.Time
	Details string
	Protest *result.Protest
}

func countsOf(o *result.Outcomes) []outcomeCount {
	inPercent := func(part, whole int) string { return percent(" (%.0f%%)", part, whole) }
	count := func(name string, n int, label string, tone tone) outcomeCount {
		return outcomeCount{figure: figure{n, label, tone}, Name: name}
	}
	counts := []outcomeCount{
		count("marked", o.Marked, "marked stale or rotten", caution),
		count("rescued", o.Rescued, "of those rescued: made fresh or frozen"+inPercent(o.Rescued, o.Marked), good),
		count("closed", o.Closed, "closed for inactivity", grave),
		count("reopened", o.Reopened, "of those reopened"+inPercent(o.Reopened, o.Closed), good),
		count("protest", o.Protested, "still closed, with a comment since"+inPercent(o.Protested, o.Closed), held),
	}
	for _, it := range o.Items {
		times := []time.Time{it.MarkedAt, it.RescuedAt, it.ClosedAt, it.ReopenedAt} // in the order of the counts
		var in []int
		var events []string
		for i, at := range times {
			if !at.IsZero() {
				in, events = append(in, i), append(events, counts[i].Name+" on "+date(at))
			}
		}
		for n, i := range in {
			whatElse := series(slices.Concat(events[:n], events[n+1:]))
			counts[i].Rows = append(counts[i].Rows, outcomeRow{it.Ref, times[i], whatElse, nil})
		}
	}
	counts[len(counts)-1].Rows = each(o.Protests, func(p result.Protest) outcomeRow {
		return outcomeRow{p.Ref, p.CommentedAt, series(p.People) + " commented; closed on " + date(p.ClosedAt), &p}
	})
	return counts
}

// WorstFirst puts the protests first, since they wait for someone.
func (o *outcomesOutline) WorstFirst() iter.Seq2[int, outcomeCount] { return slices.Backward(o.Counts) }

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
	t.put("")
	t.figures(o.Figures)
	t.problems(o.frame)
	t.table(o.RepoTable.top())
	t.table(o.Weeks)
	if len(o.Protests) > 0 {
		t.heading(held, protestsHeading)
	}
	for _, p := range o.Protests {
		who := p.By + " commented on " + date(p.CommentedAt)
		if len(p.People) > 1 {
			who += ", and then " + series(p.People[1:])
		}
		t.story(p.Ref, "closed on "+date(p.ClosedAt)+"; "+who+"; "+answer(p))
	}
	t.footer(len(o.Protests), o.Figures, o.Cost)
}

func (o *outcomesOutline) writeMarkdown(p *page) {
	p.paragraph(neutral, o.Origin+" "+o.Cost)
	p.figures("Outcome", o.Figures)
	p.paragraph(bad, o.Incomplete)
	p.problems(o.frame)
	p.numbers(o.RepoTable.top())
	p.numbers(o.Weeks)
	p.heading(protestsHeading)
	p.table("lllllll", "Item", "Kind", "Title", "Closed", "Commented", "By", "Answer")
	for _, protest := range o.Protests {
		by := literal(series(protest.People))
		p.itemRow(protest.Ref, date(protest.ClosedAt), date(protest.CommentedAt), by, answer(protest))
	}
}
