package report

import (
	"fmt"
	"io"
	"strings"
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
	writeText(*terminal) error
	writeJSON(io.Writer) error
	markdown(yield func(block) bool)
	writeHTML(io.Writer) error
}

func write(d document, w io.Writer, f Format, s Style) error {
	switch f {
	case Text:
		return d.writeText(newTerminal(w, s))
	case JSON:
		return d.writeJSON(w)
	case Markdown:
		return writeBlocks(w, d.markdown)
	case HTML:
		return d.writeHTML(w)
	}
	return unknownFormat(string(f))
}

// Render writes the report in the given format.
func (r *Report) Render(w io.Writer, f Format, s Style) error {
	switch {
	case r.ClosesBy.IsZero():
		return write(r, w, f, s)
	case f == Markdown:
		return digest{r}.writeMarkdown(w, commentLimit)
	}
	return write(digest{r}, w, f, s)
}

// Render writes the backtest in the given format.
func (b *Backtest) Render(w io.Writer, f Format, s Style) error { return write(b, w, f, s) }

// Render writes the explanation as text or JSON, and refuses any other format.
func (e *Explanation) Render(w io.Writer, f Format, s Style) error {
	switch f {
	case Text:
		return e.writeText(newTerminal(w, s))
	case JSON:
		return e.writeJSON(w)
	default:
		return fmt.Errorf("an explanation comes as text or json, not as %q", f)
	}
}
