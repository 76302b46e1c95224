package report

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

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

// sizeLimit leaves room for the report of some 400,000 items.
const sizeLimit = 256 << 20

const (
	howToSave     = `save one with "reaper run --format json > report.json"`
	withoutReport = `"reaper undo --since TIME" needs no report`
)

var errOtherJSON = errors.New("some other JSON, not the report of a run; " + howToSave)

// ReadAll reads a report that was saved as JSON, or each report in a log, in the
// file's order. The text is UTF-8 or, after a byte order mark, UTF-16. It refuses a
// file that has no report or is larger than 256 MiB, and any report that is cut
// off, is damaged or has a newer version. Its errors begin with name.
func ReadAll(name string, r io.Reader) ([]*result.Report, error) {
	reports, err := read(r, sizeLimit)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return reports, nil
}

func read(r io.Reader, limit int) ([]*result.Report, error) {
	text := transform.NewReader(r, unicode.BOMOverride(transform.Nop))
	data, err := io.ReadAll(io.LimitReader(text, int64(limit)+1))
	switch {
	case err != nil:
		return nil, err
	case len(data) > limit:
		return nil, fmt.Errorf("larger than %d MiB, the limit for a report", limit>>20)
	case len(bytes.TrimSpace(data)) == 0:
		return nil, errors.New("the file is empty; " + howToSave)
	case !json.Valid(data):
		data = withoutLogLines(data)
	}
	var reports []*result.Report
	whyNone := errors.New("not a JSON report; " + howToSave +
		`, or enter the "reaper undo --since" command that a run gives in text, Markdown and HTML`)
	for decoder := json.NewDecoder(bytes.NewReader(data)); ; {
		report, err := readNext(decoder)
		switch {
		case err == nil:
			reports = append(reports, report)
		case errors.Is(err, errOtherJSON): // a line of the log may be JSON too
			whyNone = err
		case errors.Is(err, io.EOF) && reports == nil:
			return nil, whyNone
		case errors.Is(err, io.EOF):
			return reports, nil
		case reports != nil:
			return nil, fmt.Errorf("after %s: %w", plural(len(reports), "whole report"), err)
		default:
			return nil, err
		}
	}
}

// jsonLine matches how a report's lines start, as the reaper writes them and as tools indent them.
var jsonLine = regexp.MustCompile(`^\s*(\{\s*("|$)|["\]}]|\[\s*$)`)

// withoutLogLines also drops those within a report, since a container's log mixes both streams line by line.
func withoutLogLines(data []byte) (kept []byte) {
	for line := range bytes.Lines(data) {
		if jsonLine.Match(line) {
			kept = append(kept, line...)
		}
	}
	if !bytes.HasPrefix(bytes.TrimSpace(kept), []byte("{")) {
		return nil
	}
	return kept
}

func readNext(decoder *json.Decoder) (*result.Report, error) {
	var data json.RawMessage
	switch err := decoder.Decode(&data); {
	case errors.Is(err, io.EOF):
		return nil, err
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errors.New("the file is cut off before its end; " + withoutReport)
	case err != nil:
		return nil, damaged(err)
	}
	if err := identify(data); err != nil {
		return nil, err
	}
	var report result.Report
	if err := json.Unmarshal(data, &report); err != nil {
		return nil, damaged(err)
	}
	for i, item := range report.Items {
		if item == nil || item.Repo == "" || item.Number <= 0 {
			return nil, damaged(fmt.Errorf("item %d lacks its repository or number", i+1))
		}
	}
	report.Command = cmp.Or(report.Command, result.Sweep)
	return &report, nil
}

func damaged(err error) error {
	unquoted := map[reflect.Kind]string{reflect.Int: "a number", reflect.Bool: "true or false"}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Value == "string" {
		if what := unquoted[wrong.Type.Kind()]; what != "" {
			field := wrong.Field[strings.LastIndex(wrong.Field, ".")+1:]
			return fmt.Errorf("the field %q was saved as text, in quotes, but must be %s; "+
				"take the quotes off, or use the file as the reaper wrote it", field, what)
		}
	}
	return fmt.Errorf("the report is damaged: %w; %s", err, withoutReport)
}

// identify says what the data is, unless it is a report of a known version.
func identify(data []byte) error {
	var keys struct {
		Format    string           `json:"format"`
		Version   int              `json:"version"`
		DryRun    *json.RawMessage `json:"dry_run"`
		At        *json.RawMessage `json:"at"`
		Items     *json.RawMessage `json:"items"`
		Regretted *json.RawMessage `json:"regretted"`
		Timeline  *json.RawMessage `json:"timeline"`
		Action    *json.RawMessage `json:"action"`
		Number    *json.RawMessage `json:"number"`
	}
	err := json.Unmarshal(data, &keys)
	switch {
	case keys.Format == "reaper-snapshot":
		return errors.New("a snapshot, not the report of a run; " + howToSave)
	case keys.Regretted != nil:
		return errors.New("a backtest, not the report of a run; " + howToSave)
	case keys.Timeline != nil:
		return errors.New("an explanation, not the report of a run; " + howToSave)
	case keys.Version > result.Version:
		return fmt.Errorf("written by a newer reaper: its format is version %d, and this one reads up to %d",
			keys.Version, result.Version)
	case keys.Action != nil && keys.Number != nil:
		return errors.New("the file is cut off: it starts within a report; " + withoutReport)
	case keys.DryRun == nil, keys.At == nil, keys.Items == nil, err == nil && keys.Version < 1:
		return errOtherJSON
	case err != nil:
		return damaged(err)
	}
	return nil
}
