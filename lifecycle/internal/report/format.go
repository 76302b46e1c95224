// Package report renders a result as text, JSON, Markdown or HTML, and reads a saved report.
package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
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

// A Style says where text is going. The other formats do not depend on it.
type Style struct {
	Color bool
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
		return writeJSON(out, r)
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
		for b := range markdownOf(d) {
			_, _ = out.WriteString(b.text)
		}
	case HTML:
		return templates().ExecuteTemplate(out, template, d)
	default:
		return unknownFormat(string(f))
	}
	return nil
}
