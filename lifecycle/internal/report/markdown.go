package report

import (
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
)

// markdown puts the lists of items last, so that a page that is cut loses nothing else.
func (r run) markdown(yield func(block) bool) {
	o, p := r.outline(), &page{yield: yield}
	p.title(o.Title)
	p.paragraph(neutral, o.Origin+" "+o.Backlog)
	p.figures("Outcome", o.Figures)
	for _, v := range o.Statements {
		p.paragraph(v.Tone, v.Text)
	}
	if o.Figures != nil {
		p.paragraph(neutral, stagesExplained)
	}
	p.paragraph(neutral, o.Policy)
	p.paragraph(neutral, o.Cost)
	p.problems(o.frame)
	p.numbers(o.RepoTable.top())
	if o.ForecastLine != "" {
		p.heading("Forecast")
		p.paragraph(neutral, o.ForecastLine)
		p.numbers(o.Weeks)
	}
	if o.NotDue != nil {
		p.heading("Nothing due, by stage and cause")
		p.figures("Stage and cause", o.NotDue)
	}
	for _, s := range o.Sections {
		p.section(s)
	}
}

func (p *page) section(s section) {
	p.heading(s.heading())
	if s.Meaning != "" {
		p.opening += "\n" + capital(s.Meaning) + ".\n"
	}
	p.table("lllll", "Item", "Kind", "Title", "Reason", "Next, if nobody acts")
	for _, item := range s.Items {
		p.itemRow(item.Ref, whyCell(item), literal(nextSteps(item)))
	}
}

func whyCell(item *result.Item) string {
	lines := []string{literal(why(item))}
	if item.Error != "" {
		lines = append(lines, "**Error:** "+literal(item.Error))
	}
	for _, remark := range remarks(item) {
		lines = append(lines, "**Note:** "+literal(remark))
	}
	return strings.Join(lines, "<br>")
}
