// Package report renders a result as text, JSON, Markdown or HTML, and reads a saved report.
package report

import (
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

// A Style says where text is going. The other formats do not depend on it.
type Style struct {
	Color bool
	// Workflow means a GitHub Actions log, where errors and warnings also become annotations.
	Workflow bool
}

// A document is a result that comes in all four formats.
type document interface {
	writeText(*terminal)
	writeJSON(io.Writer) error
	markdown(yield func(block) bool)
	writeHTML(io.Writer) error
}

// These give each result the methods that render it.
type (
	run         struct{ *result.Report }
	backtest    struct{ *result.Backtest }
	explanation struct{ *result.Explanation }
	outcomes    struct{ *result.Outcomes }
)

// Render writes a result in the given format. An explanation comes only as text or JSON.
func Render(w io.Writer, r result.Result, f Format, s Style) error {
	switch r := r.(type) {
	case *result.Report:
		if r.ClosesBy.IsZero() {
			return write(run{r}, w, f, s)
		}
		if f == Markdown {
			return digest{run{r}}.writeMarkdown(w, commentLimit)
		}
		return write(digest{run{r}}, w, f, s)
	case *result.Backtest:
		return write(backtest{r}, w, f, s)
	case *result.Explanation:
		return explanation{r}.write(w, f, s)
	case *result.Outcomes:
		return write(outcomes{r}, w, f, s)
	}
	return fmt.Errorf("cannot render %T", r)
}

func (e explanation) write(w io.Writer, f Format, s Style) error {
	switch f {
	case Text:
		return writeText(w, s, e.writeText)
	case JSON:
		return e.writeJSON(w)
	default:
		return fmt.Errorf("an explanation comes as text or json, not as %q", f)
	}
}

func write(d document, w io.Writer, f Format, s Style) error {
	switch f {
	case Text:
		return writeText(w, s, d.writeText)
	case JSON:
		return d.writeJSON(w)
	case Markdown:
		return writeBlocks(w, d.markdown)
	case HTML:
		return d.writeHTML(w)
	}
	return unknownFormat(string(f))
}
