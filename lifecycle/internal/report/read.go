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
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
)

const (
	// sizeLimit leaves room for the report of some 400,000 items.
	sizeLimit = 256 << 20
	// stepLimit bounds the memory. GitHub would take weeks to accept that many writes.
	stepLimit = 200_000
)

const (
	howToSave     = `save one with "reaper run --format json > report.json"`
	withoutReport = `"reaper undo --since TIME" needs no report`
)

var (
	errOtherJSON = errors.New("some other JSON, not the report of a run; " + howToSave)
	errNoJSON    = errors.New("not a JSON report; " + howToSave +
		`, or enter the "reaper undo --since" command that a run gives in text, Markdown and HTML`)
	errCutOff = errors.New("the file is cut off before its end; " + withoutReport)
)

// ReadAll reads a report that was saved as JSON, or each report in a log, in the file's order. It keeps
// only what an undo needs: the items on which a step was tried, without their words. The text is UTF-8 or,
// after a byte order mark, UTF-16. It refuses a file that has no report, is larger than 256 MiB or has over
// 200,000 steps, and any report that is cut off, is damaged or has a newer version. Its errors begin with name.
func ReadAll(name string, r io.Reader) ([]*result.Report, error) {
	reports, err := (&reading{sizeLimit: sizeLimit, stepsLeft: stepLimit}).all(r)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return reports, nil
}

// A reading goes through a file one item at a time, so that it never holds all of it.
type reading struct {
	*json.Decoder
	sizeLimit, stepsLeft int64
	whole                bool // keep all that the reports say
	hasBegun             bool
}

func (r *reading) all(file io.Reader) (reports []*result.Report, err error) {
	text := &io.LimitedReader{R: transform.NewReader(file, unicode.BOMOverride(transform.Nop)), N: r.sizeLimit + 1}
	lines := &jsonLines{from: bufio.NewReader(text)}
	r.Decoder = json.NewDecoder(lines)
	whyNone, read := errNoJSON, 0
	for {
		report, err := r.next()
		switch {
		case lines.failure != nil:
			return nil, lines.failure
		case text.N == 0:
			return nil, fmt.Errorf("larger than %d MiB, the limit for a report", r.sizeLimit>>20)
		case r.stepsLeft < 0:
			return nil, fmt.Errorf("more than %s steps, the limit for a report; %s", count(stepLimit), withoutReport)
		case err == nil:
			reports, read = r.add(reports, report), read+1
		case errors.Is(err, errOtherJSON): // a line of the log may be JSON too
			whyNone = err
		case errors.Is(err, io.EOF) && !lines.hasText:
			return nil, errors.New("the file is empty; " + howToSave)
		case errors.Is(err, io.EOF) && reports == nil:
			return nil, whyNone
		case errors.Is(err, io.EOF):
			return reports, nil
		case reports != nil:
			return nil, fmt.Errorf("after %s: %w", plural(read, "whole report"), err)
		default:
			return nil, err
		}
	}
}

// add lets a report take the place of a like one before it that has no step, as most in a long log are.
func (r *reading) add(reports []*result.Report, next *result.Report) []*result.Report {
	if r.whole {
		return append(reports, next)
	}
	next.Waits, next.Forecast, next.Errors, next.Warnings = nil, nil, nil, nil
	if n := len(reports) - 1; n >= 0 && reports[n].Items == nil {
		if last := reports[n]; last.Command == next.Command && last.DryRun == next.DryRun &&
			last.Account == next.Account && last.Mode == next.Mode {
			return append(reports[:n], next)
		}
		r.stepsLeft-- // it takes as much memory as a step
	}
	return append(reports, next)
}

// next reads one value. Its keys may come in any order, so only its end tells whether it is a report.
func (r *reading) next() (*result.Report, error) {
	isFirst := !r.hasBegun
	r.hasBegun = true
	switch start, err := r.Token(); {
	case errors.Is(err, io.EOF):
		return nil, err
	case start == json.Delim('['):
		return nil, cmp.Or(r.each(func() error { return r.Decode(new(json.RawMessage)) }), errOtherJSON)
	case start != json.Delim('{') && isFirst:
		return nil, errNoJSON
	case err != nil:
		return nil, unreadable(err)
	case start != json.Delim('{'):
		return nil, errOtherJSON
	}
	var (
		fields  = map[string]json.RawMessage{}
		items   []*result.Item
		badItem error // it matters only in a report
	)
	err := r.each(func() error {
		token, err := r.Token()
		key, _ := token.(string)
		var value json.RawMessage
		switch key = strings.ToLower(key); {
		case err != nil:
		case key == "items":
			value, err = r.items(&items, &badItem)
		default:
			err = r.Decode(&value)
		}
		fields[key] = value
		return err
	})
	if err != nil {
		return nil, err
	}
	head, _ := json.Marshal(fields) // Each value has just been read as JSON.
	if err := identify(head); err != nil {
		return nil, err
	}
	var report result.Report
	if err := cmp.Or(json.Unmarshal(head, &report), badItem); err != nil {
		return nil, damaged(err)
	}
	report.Command, report.Items = cmp.Or(report.Command, result.Sweep), items
	return &report, nil
}

// An item with any other status or action would be passed over in silence.
var (
	statuses = []result.Status{
		"", result.NoStatus, result.Planned, result.Done, result.Asked, result.Deferred, result.Changed, result.Failed,
	}
	actions = append([]item.Action{"", item.None, item.Restore}, result.Actions...)
)

// items reads the value of that key, and returns what stands in for it: an empty list, if it is a list.
func (r *reading) items(kept *[]*result.Item, bad *error) (json.RawMessage, error) {
	switch start, err := r.Token(); {
	case err != nil:
		return nil, err
	case start == json.Delim('{'):
		return []byte("{}"), r.each(func() error {
			_, err := r.Token()
			return cmp.Or(err, r.Decode(new(json.RawMessage)))
		})
	case start != json.Delim('['):
		return json.Marshal(start)
	}
	n := 0
	return []byte("[]"), r.each(func() error {
		var data json.RawMessage
		if err := r.Decode(&data); err != nil || *bad != nil || r.stepsLeft < 0 {
			return err
		}
		it := new(result.Item)
		n++
		switch *bad = json.Unmarshal(data, it); {
		case *bad != nil:
		case it.Repo == "" || it.Number <= 0:
			*bad = fmt.Errorf("item %d lacks its repository or number", n)
		case !slices.Contains(statuses, it.Status):
			*bad = fmt.Errorf("item %d has the unknown status %q", n, it.Status)
		case !slices.Contains(actions, it.Action):
			*bad = fmt.Errorf("item %d has the unknown action %q", n, it.Action)
		case r.whole:
			*kept = append(*kept, it)
		case it.Action != item.None && it.Status.WasTried():
			it.Title, it.URL, it.Reason, it.Notes, it.Error = "", "", "", nil, ""
			*kept, r.stepsLeft = append(*kept, it), r.stepsLeft-1
		}
		return nil
	})
}

// each calls read for every member of the list or the object that has just begun, and then reads its end.
func (r *reading) each(read func() error) (err error) {
	for err == nil && r.More() {
		err = read()
	}
	if err == nil {
		_, err = r.Token()
	}
	return unreadable(err)
}

// unreadable says what a decoder's error means within a value. It leaves any other error as it is.
func unreadable(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errCutOff
	}
	if _, isBare := err.(*json.SyntaxError); isBare { //nolint:errorlint // a wrapped one is explained already
		return damaged(err)
	}
	return err
}

// jsonLine matches how a report's lines start, as the reaper writes them and as tools indent them.
var jsonLine = regexp.MustCompile(`^([{[\s]*(["\]}]|$)|[,:]|(\d+|true|false|null)\s*([,\]}]|$))`)

// jsonLines drops a log's other lines, also within a report, since a container's log mixes both streams line by line.
type jsonLines struct {
	from    *bufio.Reader
	rest    []byte // of the piece that was read last
	inLine  bool   // that piece did not end its line
	keeps   bool   // that line
	hasText bool
	failure error
}

func (l *jsonLines) Read(into []byte) (int, error) {
	for len(l.rest) == 0 {
		piece, err := l.from.ReadSlice('\n')
		isFull := errors.Is(err, bufio.ErrBufferFull)
		if err != nil && !isFull && !errors.Is(err, io.EOF) {
			l.failure = err
		}
		if len(piece) == 0 {
			return 0, err
		}
		if start := bytes.TrimSpace(piece); !l.inLine {
			l.keeps, l.hasText = jsonLine.Match(start[:min(len(start), 64)]), l.hasText || len(start) > 0
		}
		if l.inLine = isFull; l.keeps {
			l.rest = piece
		}
	}
	n := copy(into, l.rest)
	l.rest = l.rest[n:]
	return n, nil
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
	if wrong, ok := errors.AsType[*time.ParseError](err); ok {
		return fmt.Errorf("the time %q must be written like 2030-01-31T03:00:00Z", wrong.Value)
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
