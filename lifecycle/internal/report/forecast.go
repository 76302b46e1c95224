package report

import (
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

// A forecast is a report's weeks, without the kinds of step that its policy does not take.
type forecast struct {
	layers []layer
	weeks  []result.Week
	counts [][]int // for each week, one for each layer
	totals []int
}

func (r run) Outlook() forecast {
	const always = 3
	f := forecast{weeks: r.weeksByDate(), counts: make([][]int, len(r.Forecast))}
	for i, l := range weekLayers {
		if weekly := each(f.weeks, func(w result.Week) int { return weekCounts(w)[i] }); i < always || sum(weekly) > 0 {
			f.layers, f.totals = append(f.layers, l), append(f.totals, sum(weekly))
			for week, n := range weekly {
				f.counts[week] = append(f.counts[week], n)
			}
		}
	}
	return f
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

func (f forecast) describe(counts []int) string {
	var parts []string
	for i, n := range counts {
		parts = append(parts, count(n)+" "+f.layers[i].Name)
	}
	return strings.Join(parts, ", ")
}

// Table has the weeks in which something happens.
func (f forecast) Table() table {
	t := table{Name: "Week of", Columns: each(f.layers, func(l layer) string { return capital(l.Name) })}
	for i, counts := range f.counts {
		if sum(counts) > 0 {
			t.add(date(f.weeks[i].Start), counts...)
		}
	}
	return t
}

func (f forecast) Chart() *columnChart {
	const weeksPerLabel = 5
	if len(f.weeks) == 0 {
		return nil
	}
	c := columnChart{Summary: "Steps in each week. In all: " + f.describe(f.totals) + ".", Layers: f.layers}
	for i, counts := range f.counts {
		col := column{counts: counts, Tip: "Week of " + date(f.weeks[i].Start) + ": " + f.describe(counts)}
		if i%weeksPerLabel == 0 {
			col.Label, col.Minor = f.weeks[i].Start.UTC().Format("Jan 2"), i%(2*weeksPerLabel) != 0
		}
		c.Columns = append(c.Columns, col)
	}
	return c.layOut(0)
}

func (r run) forecastCloses() int {
	return sum(each(r.weeksByDate(), func(w result.Week) int { return w.Close }))
}

func (r run) ForecastLine() string {
	if len(r.Forecast) == 0 || len(r.Items) == 0 {
		return ""
	}
	f := r.Outlook()
	text := "Next " + plural(len(r.Forecast), "week") + ", if nobody acts: " + f.describe(f.totals)
	if closing := r.ClosingItems(); r.forecastCloses() > 0 && len(closing) > 0 {
		text += " (the first close on " + date(r.ClosingTime(closing[0])) + ")"
	}
	return text + "."
}

// A calendar lists the first days on which items close.
type calendar struct {
	Total string // how many close in all, beside the forecast's count
	Days  []closingDay
	Later int       // how many items close after those days
	Last  time.Time // when the last of them does
}

type closingDay struct {
	At    time.Time
	When  string // relative to the report
	Count int
	First []*result.Item // the first few
	More  int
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
	for _, items := range runsOf(closing, sameDay) {
		if len(c.Days) == daysListed {
			c.Later, c.Last = c.Later+len(items), r.ClosingTime(items[len(items)-1])
			continue
		}
		at, first := r.ClosingTime(items[0]), items[:min(len(items), sampleSize)]
		c.Days = append(c.Days, closingDay{at, relativeDay(r.At, at), len(items), first, len(items) - len(first)})
	}
	return &c
}
