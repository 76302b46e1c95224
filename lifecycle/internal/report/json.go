package report

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/inert"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
)

func writeJSON(out *bufio.Writer, of result.Result, version string) error {
	if r, ok := of.(*result.Report); ok {
		return writeReport(out, r, version)
	}
	encoded, err := encode(of, version)
	if err == nil {
		encoded, err = json.MarshalIndent(encoded, "", "  ")
	}
	if err == nil {
		_, err = out.Write(append(inert.AppendJSON(nil, withEmptyLists(encoded)), '\n'))
	}
	return err
}

// encode puts the reaper's version after the format's, which is the first field of every result.
func encode(of result.Result, version string) (json.RawMessage, error) {
	encoded, err := json.Marshal(of)
	if quoted, _ := json.Marshal(version); version != "" { // A string cannot fail.
		encoded = bytes.Replace(encoded, []byte(","), fmt.Appendf(nil, `,"reaper_version":%s,`, quoted), 1)
	}
	return encoded, err
}

// writeReport writes one item a line, and never holds more than one in memory.
func writeReport(out *bufio.Writer, r *result.Report, version string) error {
	head := *r
	head.Items = nil // They are the last field.
	encoded, err := encode(&head, version)
	if err != nil {
		return err
	}
	separator := "\n"
	_, _ = out.Write(inert.AppendJSON(nil, bytes.TrimSuffix(withEmptyLists(encoded), []byte("]}"))))
	for _, item := range r.Items {
		listed := *item
		listed.Labels = append([]string{}, item.Labels...) // not null either
		if encoded, err = json.Marshal(&listed); err != nil {
			return err
		}
		_, _ = out.Write(inert.AppendJSON(append(out.AvailableBuffer(), separator...), encoded))
		separator = ",\n"
	}
	_, err = out.WriteString("\n]}\n")
	return err
}

// nullField cannot match within a string, where a quote follows a backslash.
var nullField = regexp.MustCompile(`(\w": ?)null`)

// withEmptyLists spares scripts a null where they expect a list. No other field of a result is ever null.
func withEmptyLists(encoded []byte) []byte { return nullField.ReplaceAll(encoded, []byte("${1}[]")) }
