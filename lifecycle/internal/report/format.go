// Package report renders a result as text, JSON, Markdown or HTML, and reads a saved report.
package report

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/inert"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
)

// A Format is a way to render a result.
type Format string

// The formats.
const (
	Text     Format = "text"
	JSON     Format = "json"
	Markdown Format = "markdown"
	HTML     Format = "html"
)

// ParseFormat returns the format of the given name, in any letter case.
func ParseFormat(name string) (Format, error) {
	switch f := Format(strings.ToLower(name)); f {
	case Text, JSON, Markdown, HTML:
		return f, nil
	}
	return "", unknownFormat(name)
}

func unknownFormat(name string) error {
	return fmt.Errorf("unknown format %q; use text, json, markdown or html", name)
}

// commentLimit leaves room for a few words of the poster's own in GitHub's 65,536 characters.
const commentLimit = 64_000

// A Style says where text is going, and what JSON says of its maker. The other formats do not depend on it.
type Style struct {
	Version string // the reaper's
	Color   bool
	// Workflow means a GitHub Actions log, where errors and warnings also become annotations.
	Workflow bool
}

// A document is what one kind of result says to people. Its HTML template is given the document itself.
// A new kind needs a type that embeds a [frame], a template under web/, and a case in [write].
type document interface {
	around() *frame
	writeText(*terminal)
	writeMarkdown(*page)
}

// A frame is what every document says around its own content.
type frame struct {
	Title      string
	Origin     string
	Incomplete string
	Errors     []string
	Warnings   []string
	Cost       string
}

func newFrame(title, origin string, complete bool, errs []result.Problem, warnings []string, api result.Usage) frame {
	f := frame{Title: title, Origin: origin, Warnings: warnings, Cost: describeCost(api)}
	for _, p := range errs {
		f.Errors = append(f.Errors, cmp.Or(p.Target, "Stopped early")+": "+p.Message)
	}
	if !complete {
		f.Incomplete = "Incomplete: some items could not be read, and the figures leave them out."
	}
	return f
}

func (f *frame) around() *frame { return f }

// A figure is a count with its label.
type figure struct {
	Count int
	Label string
	Tone  tone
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

// A run gives a report the methods that describe it. Templates call the exported ones.
type run struct{ *result.Report }

// Render writes a result in the given format. An explanation comes only as text or JSON.
func Render(w io.Writer, r result.Result, f Format, s Style) error {
	out := bufio.NewWriter(w) // A failure sticks to it, and comes out when it is flushed.
	return cmp.Or(write(out, r, f, s), out.Flush())
}

func write(out *bufio.Writer, r result.Result, f Format, s Style) error {
	if f == JSON {
		return writeJSON(out, r, s.Version)
	}
	var d document
	var template string
	switch r := r.(type) {
	case *result.Report:
		switch {
		case r.ClosesBy.IsZero():
			d, template = run{r}.outline(), "report.html"
		case f == Markdown:
			return StepSummary(out, r, commentLimit)
		default:
			d, template = run{r}.digest(), "digest.html"
		}
	case *result.Backtest:
		d, template = outlineBacktest(r), "backtest.html"
	case *result.Outcomes:
		d, template = outlineOutcomes(r), "outcomes.html"
	case *result.Inbox:
		if f == Markdown {
			return StepSummary(out, r, commentLimit)
		}
		d, template = outlineInbox(r), "inbox.html"
	case *result.Diff:
		if f == Markdown {
			return StepSummary(out, r, commentLimit)
		}
		d, template = outlineDiff(r), "diff.html"
	case *result.Explanation:
		if f != Text {
			return fmt.Errorf("an explanation comes as text or json, not as %q", f)
		}
		(&terminal{out, s}).explanation(r)
		return nil
	default:
		return fmt.Errorf("cannot render %T", r)
	}
	switch f {
	case Text:
		t := &terminal{out, s}
		t.say(strong, "", d.around().Title)
		t.say(faint, "", d.around().Origin)
		d.writeText(t)
		t.annotate(d.around())
	case Markdown:
		for text := range markdownOf(d) {
			_, _ = out.WriteString(text)
		}
	case HTML:
		return templates().ExecuteTemplate(out, template, d)
	default:
		return unknownFormat(string(f))
	}
	return nil
}

// StepSummary writes the Markdown of a report or a diff in at most budget bytes. If it does not
// fit, it is cut after a row and ends by saying what was left out. A budget too
// small even for that gets nothing.
func StepSummary(w io.Writer, of result.Result, budget int) error {
	var text string
	switch r := of.(type) {
	case *result.Report:
		if r.ClosesBy.IsZero() {
			o := run{r}.outline()
			text = cutToFit(markdownOf(o), o.listed(), budget, cutNote)
		} else {
			text = cutToFit(markdownOf(run{r}.digest()), len(r.Items), budget, run{r}.digestCutNote)
		}
	case *result.Diff:
		text = outlineDiff(r).markdownWithin(budget)
	case *result.Inbox:
		text = cutToFit(markdownOf(outlineInbox(r)), 0, budget, inboxCutNote)
	default:
		return fmt.Errorf("cannot sum up %T", r)
	}
	_, err := io.WriteString(w, text)
	return err
}

// cutToFit cuts blocks that list this many items to a budget of bytes, and then adds a note of how many are left.
func cutToFit(all blocks, left, budget int, cutNote func(left int) string) string {
	var page strings.Builder
	cutAt, note := 0, ""
	for text, items := range all {
		if here := cutNote(left); page.Len()+len(here) <= budget {
			cutAt, note = page.Len(), here
		}
		if page.Len()+len(text) > budget {
			return page.String()[:cutAt] + note
		}
		page.WriteString(text)
		left -= items
	}
	return page.String()
}

func cutNote(itemsLeft int) string {
	what := "the rest"
	if itemsLeft > 0 {
		what = plural(itemsLeft, "more item")
	}
	return "\n**Cut to fit, leaving out " + what + ".** `--format markdown` gives the whole report.\n"
}

// Outputs writes the lines for $GITHUB_OUTPUT: a count for each action, and
// deferred, failed, complete and items. Failed counts the items that failed and the
// errors that are about no listed item.
func Outputs(w io.Writer, of *result.Report) error {
	r := run{of}
	totals := r.Totals()
	lines := bufio.NewWriter(w)
	for _, action := range result.Actions {
		fmt.Fprintf(lines, "%s=%d\n", action, totals.Actions[action])
	}
	// A repository's refusal is counted already, in the items that it failed.
	refusals := map[result.Problem]bool{}
	changes := []change{} // the steps that were taken or, in a dry run, would be
	for _, it := range r.Items {
		if it.Status == result.Failed {
			refusals[result.Problem{Target: it.Repo, Message: it.Error}] = true
		}
		if it.Status == result.Done || it.Status == result.Planned {
			changes = append(changes, change{it.Repo, it.Number, it.Kind, it.Action, it.URL})
		}
	}
	others := r.errorsApartFrom(func(*result.Item) bool { return true })
	others = slices.DeleteFunc(others, func(p result.Problem) bool {
		return refusals[result.Problem{Target: p.Target, Message: p.Message}]
	})
	failed := totals.Statuses[result.Failed] + len(others)
	fmt.Fprintf(lines, "deferred=%d\nfailed=%d\ncomplete=%t\n", totals.Statuses[result.Deferred], failed, r.Complete)
	fmt.Fprint(lines, "items=")
	return cmp.Or(json.NewEncoder(lines).Encode(changes), lines.Flush())
}

// A change is an entry of the output "items". It has no title or other text that a stranger can choose,
// since a later step may paste it into a script.
type change struct {
	Repo   string      `json:"repo"`
	Number int         `json:"number"`
	Kind   item.Kind   `json:"kind"`
	Action item.Action `json:"action"`
	URL    string      `json:"url"`
}

// annotate puts the errors and warnings on the front page of a workflow run.
func (t *terminal) annotate(f *frame) {
	const annotationLimit = 10 // how many of one level GitHub shows for a step
	put := func(level string, messages []string) {
		for _, message := range messages[:min(len(messages), annotationLimit)] {
			t.put("::" + level + "::" + strings.ReplaceAll(inert.Line(message), "%", "%25"))
		}
	}
	if t.style.Workflow {
		put("error", f.Errors)
		put("warning", f.Warnings)
	}
}
