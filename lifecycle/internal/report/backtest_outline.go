package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
)

// A backtestOutline is what a backtest says, in any format that is for people.
type backtestOutline struct {
	Title      string
	Origin     string
	Incomplete string
	Errors     []string
	SideBySide table // without rows, unless there are several policies
	Policies   []policyOutline
	Caveats    []string
	Cost       string
}

// A policyOutline is what a backtest says of each of its policies.
type policyOutline struct {
	Name       string
	Waits      string
	Share      string // the headline; empty if no close can be judged
	Headline   string // follows the share
	ByBots     string
	ByKind     table
	OtherWaits table
	Chart      *columnChart
	Groups     []closingGroup
}

// A closingGroup lists the closes after which the same thing happened.
type closingGroup struct {
	WhatFollowed string
	Tone         tone
	Regretted    bool
	Closes       []Closing
}

const (
	caveatsHeading = "What a replay cannot know"
	tallyNote      = "Judged: closed at least a year ago. In a year: judged, and regretted within a year. " +
		"Share: those, of the judged. Regretted: merged, or a person came back, however much later."
)

var tallyColumns = []string{"Share", "In a year", "Judged", "Closed", "Regretted", "Merged"}

func (t Tally) row(name string) namedRow {
	return namedRow{Name: name, Cells: []string{
		t.share(), count(t.RegrettedInYear), count(t.Judged), count(t.Closed), count(t.Regretted), count(t.Merged),
	}}
}

func (t Tally) share() string { return percent(t.RegrettedInYear, t.Judged) }

func percent(part, whole int) string {
	if whole == 0 {
		return "-"
	}
	return fmt.Sprintf("%.0f%%", 100*float64(part)/float64(whole))
}

func (b *Backtest) outline() *backtestOutline {
	o := &backtestOutline{
		Title:      titled("Backtest", b.Targets),
		Origin:     Origin{}.describe(b.At) + " Replayed " + plural(b.Items, "item"),
		Errors:     describeAll(b.Errors),
		SideBySide: table{Heading: "Policies side by side", Name: "Policy", Columns: tallyColumns},
		Caveats:    b.Caveats,
		Cost:       b.API.describe(),
	}
	if !b.Since.IsZero() {
		o.Origin += ", back to " + date(b.Since)
	}
	o.Origin += "."
	if !b.Complete {
		o.Incomplete = someUnread
	}
	outcomes, tallest := slices.Concat([]Outcome{b.Outcome}, b.Compared), 0
	for _, outcome := range outcomes {
		for _, point := range outcome.Curve {
			tallest = max(tallest, point.Judged)
		}
	}
	for _, outcome := range outcomes {
		o.Policies = append(o.Policies, outcome.outline(tallest))
		if len(outcomes) > 1 {
			o.SideBySide.Rows = append(o.SideBySide.Rows, outcome.row(policyName(outcome.Policy)))
		}
	}
	return o
}

// outline scales its chart to tallest, so that the charts of several policies can be compared.
func (o *Outcome) outline(tallest int) policyOutline {
	p := policyOutline{
		Name: policyName(o.Policy), Waits: describeWaits(o.Waits), Groups: o.groups(),
		ByKind: table{Heading: "By kind", Note: tallyNote, Name: "Kind", Columns: tallyColumns, Rows: []namedRow{
			o.Issues.row("issues"), o.PullRequests.row("PRs"), o.row("all"),
		}},
		OtherWaits: o.otherWaits(), Chart: o.curveChart(tallest),
	}
	switch {
	case o.Closed == 0:
		p.Headline = "It would have closed nothing for inactivity."
	case o.Judged == 0:
		p.Headline = "It would have closed " + plural(o.Closed, "item") + ", all too lately to be judged."
	default:
		p.Share = o.share()
		p.Headline = "regretted within a year: " + count(o.RegrettedInYear) + " of the " + plural(o.Judged, "close") +
			" from at least a year ago. It would have closed " + plural(o.Closed, "item") + " in all."
	}
	if o.ClosedByBots > 0 {
		p.ByBots = "A bot really closed " + plural(o.ClosedByBots, "item") + " with a stale or rotten label. " +
			"The replay cannot see past those closes, so closes and regrets may both be too few."
	}
	return p
}

func (o *Outcome) otherWaits() table {
	t := table{
		Heading: "With other waits before stale", Note: "Issues, PRs: the share for that kind alone.",
		Name: "Wait", Columns: []string{"Share", "Issues", "PRs", "In a year", "Judged", "Closed"},
	}
	for _, p := range o.Curve {
		row := namedRow{Name: p.wait() + "d", Marked: p.Current, Cells: []string{
			p.share(), p.Issues.share(), p.PullRequests.share(),
			count(p.RegrettedInYear), count(p.Judged), count(p.Closed),
		}}
		if p.Current {
			row.Name += " (own)"
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

func (p CurvePoint) wait() string {
	return strconv.FormatFloat(math.Round(p.StaleDays*10)/10, 'f', -1, 64)
}

// curveChart has the regretted closes at the foot of each column, where their heights can be compared.
func (o *Outcome) curveChart(tallest int) *columnChart {
	if len(o.Curve) == 0 || tallest == 0 {
		return nil
	}
	c := columnChart{
		Summary: "The judged closes for each wait before stale. The table after it has the numbers.",
		Layers:  []layer{{"regretted", "regretted within a year"}, {"other", "other judged closes"}},
	}
	for _, p := range o.Curve {
		c.Columns = append(c.Columns, column{
			counts: []int{p.RegrettedInYear, p.Judged - p.RegrettedInYear}, Label: p.wait(), Marked: p.Current,
			Tip: p.wait() + "d: " + count(p.RegrettedInYear) + " of " + count(p.Judged) + " regretted within a year",
		})
	}
	return c.layOut(tallest)
}

func (o *Outcome) groups() []closingGroup {
	groups := []closingGroup{
		{WhatFollowed: "later merged", Tone: grave, Regretted: true},
		{WhatFollowed: "people came back", Tone: caution, Regretted: true},
		{WhatFollowed: "nobody came back", Tone: strong},
		{WhatFollowed: "too early to tell", Tone: held},
	}
	for _, c := range o.Closes {
		// Each close goes to the first group that fits it.
		g := &groups[slices.Index([]bool{!c.MergedAt.IsZero(), c.Regretted, c.Judged, true}, true)]
		g.Closes = append(g.Closes, c)
	}
	return slices.DeleteFunc(groups, func(g closingGroup) bool { return g.Closes == nil })
}

func (p policyOutline) heading(g closingGroup) string {
	return "Would have closed under " + p.Name + "; " + g.WhatFollowed + " (" + count(len(g.Closes)) + ")"
}

// whatFollowed says what really happened after the policy would have closed the item.
func (c Closing) whatFollowed() string {
	var events []string
	if !c.BackAt.IsZero() {
		events = append(events, "active again on "+date(c.BackAt))
	}
	if !c.MergedAt.IsZero() {
		events = append(events, "merged on "+date(c.MergedAt))
	}
	return series(events)
}
