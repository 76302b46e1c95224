package report

import (
	"slices"
	"strings"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle"
)

// An outline is what a report says, in any format that is for people.
type outline struct {
	Title        string
	Origin       string
	Backlog      string   // how many items there were, by stage
	Figures      []figure // every item is in exactly one
	Statements   []statement
	ForecastLine string // the forecast in one line
	Errors       []string
	Warnings     []string
	Sections     []section
	NotDue       []figure // the items with no step, unless each of them is in a section
	Weeks        table
	RepoTable    table
	Policy       string // its waits and its limit
	Cost         string
}

// A figure is a count and what it counts.
type figure struct {
	Count int
	Label string
	Tone  tone
}

// A statement is a sentence about the run as a whole.
type statement struct {
	Text string
	Tone tone
}

// A tone is the kind of news that a line brings. Text and HTML give each its colour.
type tone string

const (
	neutral tone = ""
	strong  tone = "strong"
	faint   tone = "faint"
	good    tone = "good"
	caution tone = "caution"
	grave   tone = "grave"
	bad     tone = "bad"
	held    tone = "held"
)

func (r *Report) outline() *outline {
	totals := r.Totals()
	o := &outline{
		Title:        r.title(),
		Origin:       r.describe(r.At),
		Backlog:      r.backlog(totals),
		Statements:   r.statements(totals),
		ForecastLine: r.forecastLine(),
		Errors:       describeAll(r.errorsApartFrom(func(i *Item) bool { return i.Error != "" })),
		Warnings:     r.Warnings,
		Weeks:        r.forecast().table(),
		RepoTable:    r.repoTable(),
		Policy:       strings.TrimSpace(describeWaits(r.Waits) + " " + r.describeLimit()),
		Cost:         r.API.describe(),
	}
	o.Sections = r.stepSections()
	for _, s := range o.Sections {
		o.Figures = append(o.Figures, figure{len(s.Items), s.Label, s.Tone})
	}
	if notDue := r.notDue(); len(notDue) > 0 {
		o.Figures = append(o.Figures, figure{len(notDue), r.notDueLabel(), neutral})
		listed, whole := r.notDueSections(notDue)
		o.Sections = append(o.Sections, listed...)
		if !whole {
			o.NotDue = sumUp(notDue)
		}
	}
	return o
}

func (r *Report) title() string {
	switch {
	case r.Command == Undo && r.DryRun:
		return titled("Undo preview", r.Targets)
	case r.Command == Undo:
		return titled("Undo", r.Targets)
	case r.DryRun:
		return titled("Plan", r.Targets)
	}
	return titled("Run", r.Targets)
}

func (r *Report) backlog(totals Totals) string {
	switch {
	case len(r.Items) > 0:
	case !r.Complete:
		return "No items were read."
	case r.Command == Undo:
		return "That run left nothing to take back."
	default:
		return "There are no open issues or pull requests."
	}
	var parts []string
	for _, stage := range stages {
		if n := totals.Stages[stage]; n > 0 {
			parts = append(parts, count(n)+" "+string(stage))
		}
	}
	items, when := plural(len(r.Items), "item"), "before the run"
	if r.DryRun {
		when = "at present"
	}
	if totals.Stages[lifecycle.Fresh] == len(r.Items) || parts == nil {
		return items + ", none marked " + when + "."
	}
	return items + ". " + capital(when) + ": " + series(parts) + "."
}

func (r *Report) statements(totals Totals) []statement {
	var statements []statement
	if !r.Complete {
		statements = append(statements, statement{r.incompleteness(), bad})
	}
	if r.DryRun {
		statements = append(statements, statement{"This is a dry run: nothing was changed.", neutral})
	}
	if totals.Statuses[Deferred] > 0 {
		statements = append(statements, statement{r.deferral(totals), held})
	}
	return statements
}

func (r *Report) incompleteness() string {
	what := "something failed"
	if r.cutShort() {
		what = "it was cut short"
	}
	if r.DryRun {
		return "Incomplete: " + what + ", so items may be missing."
	}
	return "Incomplete: " + what + ". It is safe to run it again; nothing is done twice."
}

func (r *Report) cutShort() bool {
	return slices.ContainsFunc(r.Errors, func(p Problem) bool { return p.Target == "" })
}

// deferral blames the limit only if the run got as far as that.
func (r *Report) deferral(totals Totals) string {
	deferred := plural(totals.Statuses[Deferred], "item")
	taken := totals.Statuses[Planned] + totals.Statuses[Done] + totals.Statuses[Asked] + totals.Statuses[Changed]
	if r.Limit == nil || r.cutShort() && taken < *r.Limit {
		return "It did not get to " + deferred + ", which the next run takes up."
	}
	const lift = `To lift it, pass "--limit unlimited" or raise "limit" in the policy.`
	if *r.Limit == 0 {
		return "The limit is 0, which holds back " + deferred + ". " + lift
	}
	return "The limit of " + plural(*r.Limit, "item") + " a run defers " + deferred + " to later runs. " + lift
}

// closingItems returns the items that are on their way to being closed, soonest first.
func (r *Report) closingItems() []*Item {
	items := slices.DeleteFunc(slices.Clone(r.Items), func(i *Item) bool { return r.closingTime(i).IsZero() })
	slices.SortStableFunc(items, func(a, b *Item) int { return r.closingTime(a).Compare(r.closingTime(b)) })
	return items
}

// closingTime is zero for an item that is closed by now, or never will be.
func (r *Report) closingTime(item *Item) time.Time {
	switch {
	case item.Action == lifecycle.Close && item.Status == Planned:
		return r.At
	case item.Action == lifecycle.Close && item.Status == Done:
		return time.Time{}
	}
	return item.ClosesAt
}

// errorsApartFrom returns the errors, without those about an item for which covered is true.
func (r *Report) errorsApartFrom(covered func(*Item) bool) []Problem {
	names := map[string]bool{}
	for _, item := range r.Items {
		if covered(item) {
			names[strings.ToLower(item.Name())] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(r.Errors), func(p Problem) bool { return names[strings.ToLower(p.Target)] })
}
