package report

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"slices"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/inert"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
)

// writeJSON writes one item a line, and never holds more than one in memory.
func (r run) writeJSON(w io.Writer) error {
	head := struct {
		result.Report
		Items []*result.Item `json:"items"` // hides the report's own, and comes last
	}{Report: *r.Report, Items: []*result.Item{}}
	head.Targets, head.Errors = orEmpty(r.Targets), orEmpty(r.Errors)

	encoded, err := json.Marshal(head)
	if err != nil {
		return err
	}
	// A failure sticks to the writer, and comes out when it is flushed.
	out, separator := bufio.NewWriter(w), "\n"
	_, _ = out.Write(inert.AppendJSON(nil, bytes.TrimSuffix(encoded, []byte("]}"))))
	for _, item := range r.Items {
		listed := *item
		listed.Labels = orEmpty(item.Labels)
		if encoded, err = json.Marshal(&listed); err != nil {
			return err
		}
		_, _ = out.Write(inert.AppendJSON(append(out.AvailableBuffer(), separator...), encoded))
		separator = ",\n"
	}
	_, _ = out.WriteString("\n]}\n")
	return out.Flush()
}

func (b backtest) writeJSON(w io.Writer) error {
	whole := *b.Backtest
	whole.Targets, whole.Closes = orEmpty(b.Targets), orEmpty(b.Closes)
	whole.Caveats, whole.Errors = orEmpty(b.Caveats), orEmpty(b.Errors)
	whole.Compared = slices.Clone(b.Compared)
	for i, other := range b.Compared {
		whole.Compared[i].Closes = orEmpty(other.Closes)
	}
	return writeIndented(w, &whole)
}

func (e explanation) writeJSON(w io.Writer) error {
	whole := *e.Explanation
	whole.Targets, whole.Timeline, whole.Steps = orEmpty(e.Targets), orEmpty(e.Timeline), orEmpty(e.Steps)
	return writeIndented(w, &whole)
}

func writeIndented[T result.Backtest | result.Explanation | result.Outcomes](w io.Writer, whole *T) error {
	encoded, err := json.MarshalIndent(whole, "", "  ")
	if err != nil {
		return err
	}
	_, err = w.Write(append(inert.AppendJSON(make([]byte, 0, len(encoded)+1), encoded), '\n'))
	return err
}

// orEmpty spares scripts a null where they expect a list.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
