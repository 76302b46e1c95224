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
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/inert"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
)

// writeReport writes one item a line, and never holds more than one in memory.
func writeReport(out *bufio.Writer, r *result.Report) error {
	head := struct {
		result.Report
		Items []*result.Item `json:"items"` // hides the report's own, and comes last
	}{Report: *r, Items: []*result.Item{}}
	head.Targets, head.Errors = orEmpty(r.Targets), orEmpty(r.Errors)

	encoded, err := json.Marshal(head)
	if err != nil {
		return err
	}
	separator := "\n"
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
	_, err = out.WriteString("\n]}\n")
	return err
}

func writeJSON(out *bufio.Writer, of result.Result) error {
	switch r := of.(type) {
	case *result.Report:
		return writeReport(out, r)
	case *result.Backtest:
		b := *r
		b.Targets, b.Closes = orEmpty(b.Targets), orEmpty(b.Closes)
		b.Caveats, b.Errors, b.Compared = orEmpty(b.Caveats), orEmpty(b.Errors), slices.Clone(b.Compared)
		for i, other := range b.Compared {
			b.Compared[i].Closes = orEmpty(other.Closes)
		}
		of = &b
	case *result.Explanation:
		e := *r
		e.Targets, e.Timeline, e.Steps = orEmpty(e.Targets), orEmpty(e.Timeline), orEmpty(e.Steps)
		of = &e
	case *result.Outcomes:
		o := *r
		o.Targets, o.Protests, o.Errors = orEmpty(o.Targets), orEmpty(o.Protests), orEmpty(o.Errors)
		o.Items, o.ByRepo, o.ByWeek = orEmpty(o.Items), orEmpty(o.ByRepo), orEmpty(o.ByWeek)
		of = &o
	}
	encoded, err := json.MarshalIndent(of, "", "  ")
	if err == nil {
		_, err = out.Write(append(inert.AppendJSON(make([]byte, 0, len(encoded)+1), encoded), '\n'))
	}
	return err
}

// orEmpty spares scripts a null where they expect a list.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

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
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Value == "string" {
		if what := unquoted[wrong.Type.Kind()]; what != "" {
			field := wrong.Field[strings.LastIndex(wrong.Field, ".")+1:]
			return fmt.Errorf("the field %q was saved as text, in quotes, but must be %s; "+
				"take the quotes off, or use the file as the reaper wrote it", field, what)
		}
	}
	return fmt.Errorf("the report is damaged: %w; %s", err, withoutReport)
}

var unquoted = map[reflect.Kind]string{reflect.Int: "a number", reflect.Bool: "true or false"}

// A presence records that a key is there, whatever it holds.
type presence bool

func (p *presence) UnmarshalJSON(value []byte) error {
	*p = string(value) != "null"
	return nil
}

// identify says what the data is, unless it is a report of a known version.
func identify(data []byte) error {
	var keys struct {
		Format    string   `json:"format"`
		Version   int      `json:"version"`
		DryRun    presence `json:"dry_run"`
		At        presence `json:"at"`
		Items     presence `json:"items"`
		Regretted presence `json:"regretted"`
		Timeline  presence `json:"timeline"`
		Action    presence `json:"action"`
		Number    presence `json:"number"`
	}
	err := json.Unmarshal(data, &keys)
	switch {
	case keys.Format == "reaper-snapshot":
		return errors.New("a snapshot, not the report of a run; " + howToSave)
	case bool(keys.Regretted):
		return errors.New("a backtest, not the report of a run; " + howToSave)
	case bool(keys.Timeline):
		return errors.New("an explanation, not the report of a run; " + howToSave)
	case keys.Version > result.Version:
		return fmt.Errorf("written by a newer reaper: its format is version %d, and this one reads up to %d",
			keys.Version, result.Version)
	case bool(keys.Action && keys.Number):
		return errors.New("the file is cut off: it starts within a report; " + withoutReport)
	case bool(!keys.DryRun || !keys.At || !keys.Items), err == nil && keys.Version < 1:
		return errOtherJSON
	case err != nil:
		return damaged(err)
	}
	return nil
}
