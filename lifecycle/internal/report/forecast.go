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
	starts []time.Time
	weeks  [][]int // a count for each layer
	totals []int
}

func (r run) forecast() forecast {
	const always = 3
	f := forecast{weeks: make([][]int, len(r.Forecast))}
	for _, w := range r.Forecast {
		f.starts = append(f.starts, w.Start)
	}
	for i, l := range weekLayers {
		if i >= always && !slices.ContainsFunc(r.Forecast, func(w result.Week) bool { return weekCounts(w)[i] > 0 }) {
			continue
		}
		total := 0
		for j, w := range r.Forecast {
			f.weeks[j] = append(f.weeks[j], weekCounts(w)[i])
			total += weekCounts(w)[i]
		}
		f.layers, f.totals = append(f.layers, l), append(f.totals, total)
	}
	return f
}

func (f forecast) describe(counts []int) string {
	var parts []string
	for i, n := range counts {
		parts = append(parts, count(n)+" "+f.layers[i].Name)
	}
	return strings.Join(parts, ", ")
}

// table has the weeks in which something happens.
func (f forecast) table() table {
	t := table{Name: "Week of"}
	for _, l := range f.layers {
		t.Columns = append(t.Columns, capital(l.Name))
	}
	for i, counts := range f.weeks {
		if sum(counts) > 0 {
			t.add(date(f.starts[i]), counts...)
		}
	}
	return t
}

func (f forecast) chart() *columnChart {
	const weeksPerLabel = 5
	if len(f.weeks) == 0 {
		return nil
	}
	c := columnChart{Summary: "Steps in each week. In all: " + f.describe(f.totals) + ".", Layers: f.layers}
	for i, counts := range f.weeks {
		col := column{counts: counts, Tip: "Week of " + date(f.starts[i]) + ": " + f.describe(counts)}
		if i%weeksPerLabel == 0 {
			col.Label, col.Minor = f.starts[i].UTC().Format("Jan 2"), i%(2*weeksPerLabel) != 0
		}
		c.Columns = append(c.Columns, col)
	}
	return c.layOut(0)
}

func (r run) forecastCloses() (closes int) {
	for _, w := range r.Forecast {
		closes += w.Close
	}
	return closes
}

func (r run) forecastLine() string {
	if len(r.Forecast) == 0 || len(r.Items) == 0 {
		return ""
	}
	f := r.forecast()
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
	First []result.Ref // the first few
	More  int
}

func (r run) calendar() *calendar {
	const daysListed = 8
	closing := r.ClosingItems()
	c := calendar{Total: plural(len(closing), "item") + " in all"}
	if soon := r.forecastCloses(); len(r.Forecast) > 0 && soon < len(closing) {
		c.Total += ": " + count(soon) + " in the forecast's " + plural(len(r.Forecast), "week") +
			", and " + count(len(closing)-soon) + " after them"
	}
	for i, item := range closing {
		at := r.ClosingTime(item)
		if i == 0 || date(at) != date(c.Days[len(c.Days)-1].At) {
			if len(c.Days) == daysListed {
				c.Later, c.Last = len(closing)-i, r.ClosingTime(closing[len(closing)-1])
				break
			}
			c.Days = append(c.Days, closingDay{At: at, When: relativeDay(r.At, at)})
		}
		d := &c.Days[len(c.Days)-1]
		d.Count++
		if len(d.First) < sampleSize {
			d.First = append(d.First, item.Ref)
		} else {
			d.More++
		}
	}
	return &c
}
