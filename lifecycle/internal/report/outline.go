package report

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/inert"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
)

// An outline is the document of a plan, a run or an undo. The methods of its run say the rest.
type outline struct {
	frame // its Incomplete is among the statements
	run
	Figures  []figure // every item is in exactly one
	Sections []section
	NotDue   []figure // the items with no step, unless each of them is in a section
}

// A statement is a sentence about the run as a whole.
type statement struct {
	Text string
	Tone tone
}

func (r run) outline() *outline {
	errs := r.errorsApartFrom(func(i *result.Item) bool { return i.Error != "" })
	o := &outline{
		frame: newFrame(r.title(), describeOrigin(r.Origin, r.At), true, errs, r.Warnings, r.API),
		run:   r, Sections: r.stepSections(),
	}
	o.Figures = each(o.Sections, func(s section) figure { return figure{len(s.Items), s.Label, s.Tone} })
	if notDue := r.notDue(); len(notDue) > 0 {
		o.Figures = append(o.Figures, figure{len(notDue), r.notDueLabel(), neutral})
		o.Sections = append(o.Sections, r.notDueSections(notDue)...)
		if o.listed() < len(r.Items) {
			o.NotDue = sumUp(notDue)
		}
	}
	return o
}

func (o *outline) listed() int {
	return sum(each(o.Sections, func(s section) int { return len(s.Items) }))
}

func (r run) title() string {
	switch {
	case r.Command == result.Undo && r.DryRun:
		return titled("Undo preview", r.Targets)
	case r.Command == result.Undo:
		return titled("Undo", r.Targets)
	case r.DryRun:
		return titled("Plan", r.Targets)
	}
	return titled("Run", r.Targets)
}

// Backlog says how many items there were, by stage.
func (r run) Backlog() string {
	switch {
	case len(r.Items) > 0:
	case !r.Complete:
		return "No items were read."
	case r.Command == result.Undo:
		return "That run left nothing to take back."
	case r.Recent != 0:
		return "No open issue or pull request has changed since " + dateAndTime(r.At.Add(-r.Recent)) + "."
	default:
		return "There are no open issues or pull requests."
	}
	totals := r.Totals()
	parts := byStage(stages, each(stages, func(s item.Stage) int { return totals.Stages[s] }))
	items, when := plural(len(r.Items), "item"), "before the run"
	if r.DryRun {
		when = "at present"
	}
	if totals.Stages[item.Fresh] == len(r.Items) || parts == "" {
		return items + ", none marked " + when + "."
	}
	return items + ". " + capital(when) + ": " + parts + "."
}

func (r run) Statements() (statements []statement) {
	totals := r.Totals()
	if !r.Finished.IsZero() {
		statements = append(statements, r.verdict(totals))
	}
	if !r.Complete {
		statements = append(statements, statement{r.incompleteness(), bad})
	}
	if r.DryRun {
		statements = append(statements, statement{"This is a dry run: nothing was changed.", neutral})
	}
	if totals.Statuses[result.Deferred] > 0 {
		statements = append(statements, statement{r.deferral(totals), held})
	}
	return statements
}

// verdict says of a finished run whether anything failed, as whom it ran, and when it ended.
func (r run) verdict(totals result.Totals) statement {
	s := statement{"Nothing failed.", good}
	if failed := totals.Statuses[result.Failed]; failed > 0 {
		s = statement{plural(failed, "item") + " failed.", bad}
	} else if !r.Complete {
		s = statement{"No item failed, but see the errors.", caution}
	}
	s.Text += " It finished at " + dateAndTime(r.Finished)
	if r.Account != "" {
		s.Text += ", as the account " + r.Account
	}
	s.Text += "."
	return s
}

func (r run) incompleteness() string {
	if r.Braked && len(r.Errors) == 1 {
		return "Incomplete: the brake is on, so no step is taken for idleness."
	}
	what := "something failed"
	if r.cutShort() {
		what = "it was cut short"
	}
	if r.DryRun {
		return "Incomplete: " + what + ", so items may be missing."
	}
	return "Incomplete: " + what + ". It is safe to run it again; nothing is done twice."
}

func (r run) cutShort() bool {
	return slices.ContainsFunc(r.Errors, func(p result.Problem) bool { return p.Target == "" })
}

// deferral blames a limit only if the run got as far as that.
func (r run) deferral(totals result.Totals) string {
	deferred := plural(totals.Statuses[result.Deferred], "item")
	taken := totals.Statuses[result.Planned] + totals.Statuses[result.Done] + totals.Statuses[result.Asked]
	switch roomLeft := r.Limit == nil || taken+totals.Statuses[result.Changed] < *r.Limit; {
	case r.Braked:
		return "The brake holds back " + deferred + `. If that many are meant, pass "--brake off".`
	case roomLeft && !r.cutShort() && len(r.StepLimits) > 0:
		return "The limits of single steps (" + r.stepLimits() + ") defer " + deferred +
			` to later runs. They are under "limit" in the policy.`
	case roomLeft && (r.Limit == nil || r.cutShort()):
		return "It did not get to " + deferred + ", which the next run takes up."
	}
	const lift = `To lift it, pass "--limit unlimited" or raise "limit" in the policy.`
	if *r.Limit == 0 {
		return "The limit is 0, which holds back " + deferred + ". " + lift
	}
	return "The limit of " + plural(*r.Limit, "item") + " a run defers " + deferred + " to later runs. " + lift
}

func (r run) stepLimits() string {
	var limits []string
	for _, action := range result.Actions {
		if limit, has := r.StepLimits[action]; has {
			limits = append(limits, string(action)+": "+count(limit))
		}
	}
	return strings.Join(limits, ", ")
}

// errorsApartFrom returns the errors, without those about an item for which covered is true.
func (r run) errorsApartFrom(covered func(*result.Item) bool) []result.Problem {
	names := map[string]bool{}
	for _, it := range r.Items {
		if covered(it) {
			names[strings.ToLower(it.Name())] = true
		}
	}
	isCovered := func(p result.Problem) bool { return names[strings.ToLower(p.Target)] }
	return slices.DeleteFunc(slices.Clone(r.Errors), isCovered)
}

func describeRule(w result.Waits) string {
	var steps []string
	for _, step := range []struct{ stage, wait, when string }{
		{"stale", w.Stale, "after " + w.Stale + " idle"},
		{"rotten", w.Rotten, w.Rotten + " later"},
		{"closed", w.Close, w.Close + " later"},
	} {
		switch step.wait {
		case result.Skipped:
		case when.Never.String():
			return strings.Join(append(steps, "never "+step.stage), ", ")
		default:
			steps = append(steps, step.stage+" "+step.when)
		}
	}
	return strings.Join(steps, ", ")
}

func describeWaits(all []result.Waits) string {
	if len(all) == 0 {
		return ""
	}
	text := "Waits: " + describeRule(all[0]) + "."
	for _, w := range all[1:] {
		text += " Rule " + w.Rule + ": " + describeRule(w) + "."
	}
	return text
}

// WaitsAndLimits also says why a step may come later than the waits alone would have it, if one may.
func (r run) WaitsAndLimits() string {
	text := strings.TrimSpace(describeWaits(r.Waits) + " " + r.describeLimit())
	if len(r.StepLimits) > 0 {
		text += " The dates allow for the limits of single steps (" + r.stepLimits() + ")."
	}
	return strings.TrimSpace(text)
}

func (r run) describeLimit() string {
	if r.Limit == nil || *r.Limit == 0 || *r.Limit >= len(r.Items) || r.Command == result.Undo {
		return ""
	}
	text := "A run changes at most " + plural(*r.Limit, "item") + " (the limit). The dates allow for that"
	full := 0
	for _, w := range r.Forecast {
		if sum(weekCounts(w))/7 >= *r.Limit {
			full++
		}
	}
	if full > 0 {
		return text + ": it holds items back all through " + count(full) + " of the next " +
			plural(len(r.Forecast), "week") + "."
	}
	return text + ", so a step can come later than its wait says."
}

// A wayBack tells how to take back a run. It is empty if the run wrote nothing.
type wayBack struct {
	Before, After string
	Command       string // one inert line for a POSIX shell
}

func (r run) HowToUndo() wayBack {
	if len(r.WayBack.Args) == 0 {
		return wayBack{}
	}
	way := wayBack{
		Before:  "To take back this run, stop the schedule and enter:",
		Command: inert.Line(strings.Join(each(r.WayBack.Args, shellWord), " ")),
		After: "Add --dry-run to see it first. Sign in as " + cmp.Or(r.Account, "the run's account") +
			`, or list that account under "reapers" in the policy. ` +
			"What the run marked or closed becomes fresh. Revivals, and what people asked for, stay.",
	}
	if file := r.WayBack.SavePolicyAs; file != "" {
		way.Before = "To take back this run, stop the schedule, save the run's policy as " + file + ", and enter:"
	}
	return way
}

var needsNoQuotes = regexp.MustCompile(`^[\w./:-]+$`)

func shellWord(word string) string {
	if needsNoQuotes.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
