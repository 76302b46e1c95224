package report

import (
	"fmt"
	"slices"
)

// A backtestOutline is what a backtest says, in any format that is for people.
type backtestOutline struct {
	Title      string
	Origin     string
	Scope      string
	Figures    []figure
	Incomplete string
	Errors     []string
	Policies   [][]string // a row for each under tallyColumns, if there are several
	Caveats    []string
	Groups     []closingGroup
	Cost       string
}

// A closingGroup lists the closes that history went on to judge alike.
type closingGroup struct {
	WhatFollowed string // what really followed
	Tone         tone
	Regretted    bool
	Closes       []Closing
}

const caveatsHeading = "What a replay cannot know"

// tallyColumns head the cells of a [Tally].
var tallyColumns = []string{"Closed", "Regretted", "Rate", "Merged"}

func (t Tally) cells() []string {
	return []string{count(t.Closed), count(t.Regretted), percent(t.Regretted, t.Closed), count(t.Merged)}
}

func percent(part, whole int) string {
	if whole == 0 {
		return "-"
	}
	return fmt.Sprintf("%.0f%%", 100*float64(part)/float64(whole))
}

func (b *Backtest) outline() *backtestOutline {
	o := &backtestOutline{
		Title:   titled("Backtest", b.Targets),
		Origin:  Origin{Policy: b.Policy}.describe(b.At),
		Scope:   "Replayed " + plural(b.Items, "item"),
		Figures: b.figures(),
		Errors:  describeAll(b.Errors),
		Caveats: b.Caveats,
		Groups:  b.groups(),
		Cost:    b.API.describe(),
	}
	if !b.Since.IsZero() {
		o.Scope += ", back to " + date(b.Since)
	}
	o.Scope += "."
	if !b.Complete {
		o.Incomplete = "Incomplete: some items could not be read, and the figures leave them out."
	}
	if len(b.Compared) > 0 {
		for _, outcome := range slices.Concat([]Outcome{b.Outcome}, b.Compared) {
			o.Policies = append(o.Policies, append([]string{outcome.Policy}, outcome.cells()...))
		}
	}
	return o
}

func (b *Backtest) figures() []figure {
	if b.Closed == 0 {
		return []figure{{0, "would have been closed for inactivity", good}}
	}
	rate := percent(b.Regretted, b.Closed)
	return []figure{
		{b.Closed, "would have been closed for inactivity (" + percent(b.Closed, b.Items) + ")", neutral},
		{b.Regretted, "of those regretted: people came back, or merged them (" + rate + ")", caution},
		{b.Merged, "of those later merged", grave},
	}
}

func (b *Backtest) groups() []closingGroup {
	merged := closingGroup{WhatFollowed: "later merged", Tone: grave, Regretted: true}
	revisited := closingGroup{WhatFollowed: "people came back", Tone: caution, Regretted: true}
	abandoned := closingGroup{WhatFollowed: "nobody came back", Tone: strong}
	for _, c := range b.Closes {
		switch {
		case !c.MergedAt.IsZero():
			merged.Closes = append(merged.Closes, c)
		case c.Regretted:
			revisited.Closes = append(revisited.Closes, c)
		default:
			abandoned.Closes = append(abandoned.Closes, c)
		}
	}
	groups := []closingGroup{merged, revisited, abandoned}
	return slices.DeleteFunc(groups, func(g closingGroup) bool { return g.Closes == nil })
}

func (g closingGroup) heading() string {
	return "Would have closed; " + g.WhatFollowed + " (" + count(len(g.Closes)) + ")"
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
