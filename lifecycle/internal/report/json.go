package report

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// writeJSON writes one item a line, and never holds more than one in memory.
func (r *Report) writeJSON(w io.Writer) error {
	head := struct {
		Report
		Items []*Item `json:"items"` // hides the report's own, and comes last
	}{Report: *r, Items: []*Item{}}
	head.Targets, head.Errors = orEmpty(r.Targets), orEmpty(r.Errors)

	encoded, err := json.Marshal(head)
	if err != nil {
		return err
	}
	// A failure sticks to the writer, and comes out when it is flushed.
	out, separator := bufio.NewWriter(w), "\n"
	_, _ = out.Write(AppendInert(nil, bytes.TrimSuffix(encoded, []byte("]}"))))
	for _, item := range r.Items {
		listed := *item
		listed.Labels = orEmpty(item.Labels)
		if encoded, err = json.Marshal(&listed); err != nil {
			return err
		}
		_, _ = out.Write(AppendInert(append(out.AvailableBuffer(), separator...), encoded))
		separator = ",\n"
	}
	_, _ = out.WriteString("\n]}\n")
	return out.Flush()
}

func (b *Backtest) writeJSON(w io.Writer) error {
	whole := *b
	whole.Targets, whole.Closes = orEmpty(b.Targets), orEmpty(b.Closes)
	whole.Caveats, whole.Errors = orEmpty(b.Caveats), orEmpty(b.Errors)
	whole.Compared = slices.Clone(b.Compared)
	for i, other := range b.Compared {
		whole.Compared[i].Closes = orEmpty(other.Closes)
	}
	return writeIndented(w, &whole)
}

func (e *Explanation) writeJSON(w io.Writer) error {
	whole := *e
	whole.Targets, whole.Timeline, whole.Steps = orEmpty(e.Targets), orEmpty(e.Timeline), orEmpty(e.Steps)
	return writeIndented(w, &whole)
}

func writeIndented[T Backtest | Explanation | Outcomes](w io.Writer, result *T) error {
	encoded, err := json.MarshalIndent(result, "", "  ")
	if err != nil {
		return err
	}
	_, err = w.Write(append(AppendInert(make([]byte, 0, len(encoded)+1), encoded), '\n'))
	return err
}

// orEmpty spares scripts a null where they expect a list.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// AppendInert appends JSON with the same meaning, in which nothing is left that
// a terminal or a workflow log would act on. All of that stands within strings,
// where an escape is always allowed.
func AppendInert(dst, encoded []byte) []byte {
	for len(encoded) > 0 {
		r, size := utf8.DecodeRune(encoded)
		if r == '[' && bytes.HasSuffix(dst, []byte("##")) || r > '~' && (unicode.IsControl(r) || invisible(r)) {
			for _, unit := range utf16.AppendRune(nil, r) {
				dst = fmt.Appendf(dst, `\u%04x`, unit)
			}
		} else {
			dst = append(dst, encoded[:size]...)
		}
		encoded = encoded[size:]
	}
	return dst
}
