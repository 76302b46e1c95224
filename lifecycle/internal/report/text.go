package report

import (
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/inert"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
)

const (
	detailIndent = "      "
	// sampleSize is how much the text lists of a long section that asks nothing of its reader.
	sampleSize = 10
)

func (r run) writeText(t *terminal) {
	o := r.outline()
	t.top(o.frame)
	t.heading(neutral, o.Backlog)
	t.figures(o.Figures)
	if len(o.Statements) > 0 || o.ForecastLine != "" {
		t.put("")
	}
	for _, v := range o.Statements {
		t.say(v.Tone, "", v.Text)
	}
	if o.ForecastLine != "" {
		t.say(neutral, "", o.ForecastLine)
	}
	t.problems(o.frame)
	t.table(o.RepoTable.top())
	for _, s := range o.Sections {
		t.section(s)
	}
	if o.NotDue != nil {
		t.heading(strong, "Nothing due, by stage and cause")
		t.figures(o.NotDue)
	}
	t.footer(len(r.Items), o.Figures, o.Cost)
	for _, item := range r.Items {
		if item.Error != "" {
			o.Errors = append(o.Errors, item.Name()+": "+item.Error)
		}
	}
	t.annotate(o.frame)
}

// footer repeats the totals of a long report, whose top has scrolled away.
func (t *terminal) footer(items int, figures []figure, cost string) {
	t.put("")
	if items > shortReport {
		var totals []string
		for _, f := range figures {
			totals = append(totals, count(f.Count)+" "+f.Label)
		}
		t.say(neutral, "", "In all: "+strings.Join(totals, "; ")+".")
	}
	t.say(faint, "", cost)
}

func (t *terminal) section(s section) {
	heading := s.heading()
	if s.Meaning != "" {
		heading += ": " + s.Meaning
	}
	t.heading(s.Tone, heading)
	left := 0
	for i, item := range s.Items {
		if s.Deferred && len(s.Items) > shortReport && i >= sampleSize && item.Error == "" && len(item.Notes) == 0 {
			left++
			continue
		}
		t.item(item)
	}
	t.more(left)
}

func (t *terminal) more(left int) {
	if left > 0 {
		t.say(faint, "  ", "and "+count(left)+" more, which --format markdown, html and json list")
	}
}

func (t *terminal) item(item *result.Item) {
	t.ref(item.Ref)
	why, next := inert.Line(why(item)), inert.Line(nextSteps(item))
	if both := why + "; next: " + next; why != "" && next != "" && fits(both, columns-len(detailIndent)) {
		why, next = both, ""
	}
	t.detail(neutral, "", why)
	t.detail(neutral, "next: ", next)
	t.detail(bad, "error: ", item.Error)
	for _, remark := range remarks(item) {
		t.say(caution, detailIndent+"note: ", remark)
	}
}
