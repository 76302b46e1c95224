package report

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
)

// weekLayers name the counts of a [Week]. Every forecast shows the first three.
var weekLayers = []layer{
	{"stale", "stale"}, {"rotten", "rotten"}, {"closed", "closed"}, {"reminded", "reminded"}, {"locked", "locked"},
}

func weekCounts(w result.Week) []int { return []int{w.Stale, w.Rotten, w.Close, w.Remind, w.Lock} }

// A forecast shows a report's weeks, without the kinds of step that its policy does not take.
type forecast struct {
	Line  string
	Table table // the weeks in which something happens
	Chart *chart
}

// Outlook is nil if there are no weeks or no items.
func (r run) Outlook() *forecast {
	const weeksPerLabel = 5
	if len(r.Forecast) == 0 || len(r.Items) == 0 {
		return nil
	}
	layers, weekly, totals := shownLayers(r.weeksByDate())
	c := chart{Summary: "Steps in each week. In all: " + byLayer(layers, totals) + ".", Layers: layers}
	t := table{Name: "Week of", Columns: each(layers, func(l layer) string { return capital(l.Name) })}
	for i, counts := range weekly {
		start := r.Forecast[i].Start
		b := bar{Counts: counts, Tip: "Week of " + date(start) + ": " + byLayer(layers, counts)}
		if i%weeksPerLabel == 0 {
			b.Label, b.Minor = start.UTC().Format("Jan 2"), i%(2*weeksPerLabel) != 0
		}
		c.Bars = append(c.Bars, b)
		if sum(counts) > 0 {
			t.add(date(start), counts...)
		}
	}
	line := "Next " + plural(len(weekly), "week") + ", if nobody acts: " + byLayer(layers, totals)
	if r.forecastCloses() > 0 {
		line += " (the first close on " + date(r.ClosingTime(r.ClosingItems()[0])) + ")"
	}
	return &forecast{line + ".", t, c.asColumns(0)}
}

// shownLayers also returns the counts of those layers, for each week and in all.
func shownLayers(weeks []result.Week) (layers []layer, weekly [][]int, totals []int) {
	const always = 3
	weekly = make([][]int, len(weeks))
	for i, l := range weekLayers {
		if counts := each(weeks, func(w result.Week) int { return weekCounts(w)[i] }); i < always || sum(counts) > 0 {
			layers, totals = append(layers, l), append(totals, sum(counts))
			for week, n := range counts {
				weekly[week] = append(weekly[week], n)
			}
		}
	}
	return layers, weekly, totals
}

// weeksByDate counts each close in the week of the date that its item shows.
// The report's own weeks go by the run that makes the close, which can be on the next day.
func (r run) weeksByDate() []result.Week {
	weeks := slices.Clone(r.Forecast)
	for i := range weeks {
		weeks[i].Close = 0
	}
	for _, it := range r.Items {
		if at := r.ClosingTime(it); !at.IsZero() {
			if week := max(0, daysBetween(r.At, at)) / 7; week < len(weeks) {
				weeks[week].Close++
			}
		}
	}
	return weeks
}

// daysBetween goes by the calendar, as a reader of two dates does.
func daysBetween(from, to time.Time) int { return int(to.Truncate(day).Sub(from.Truncate(day)) / day) }

func byLayer(layers []layer, counts []int) string {
	var parts []string
	for i, n := range counts {
		parts = append(parts, count(n)+" "+layers[i].Name)
	}
	return strings.Join(parts, ", ")
}

func (r run) forecastCloses() int {
	return sum(each(r.weeksByDate(), func(w result.Week) int { return w.Close }))
}

// A calendar lists the first days on which items close.
type calendar struct {
	Total string // how many close in all, beside the forecast's count
	Days  [][]*result.Item
	Later int       // how many items close after those days
	Last  time.Time // when the last of them does
}

func (r run) Calendar() *calendar {
	const daysListed = 8
	closing := r.ClosingItems()
	c := calendar{Total: plural(len(closing), "item") + " in all"}
	if soon := r.forecastCloses(); len(r.Forecast) > 0 && soon < len(closing) {
		c.Total += ": " + count(soon) + " in the forecast's " + plural(len(r.Forecast), "week") +
			", and " + count(len(closing)-soon) + " after them"
	}
	sameDay := func(a, b *result.Item) bool { return date(r.ClosingTime(a)) == date(r.ClosingTime(b)) }
	days := runsOf(closing, sameDay)
	c.Days = days[:min(len(days), daysListed)]
	for _, items := range days[len(c.Days):] {
		c.Later, c.Last = c.Later+len(items), r.ClosingTime(items[len(items)-1])
	}
	return &c
}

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
	o.Summary = plural(len(r.Items), "item") + " will close by the end of " + date(r.ClosesBy) +
		" (UTC), if nobody acts."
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
