package report

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// sizeLimit leaves room for the report of some 400,000 items.
const sizeLimit = 256 << 20

const howToSave = `save one with "reaper run --format json > report.json"`

// Read reads a report that was saved as JSON, in UTF-8 or, after a byte order
// mark, in UTF-16. It refuses a file that is cut off, is something else, has a
// newer version or is larger than 256 MiB. Its errors begin with name.
func Read(name string, r io.Reader) (*Report, error) {
	report, err := read(r, sizeLimit)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return report, nil
}

func read(r io.Reader, limit int) (*Report, error) {
	text := transform.NewReader(r, unicode.BOMOverride(transform.Nop))
	data, err := io.ReadAll(io.LimitReader(text, int64(limit)+1))
	if err != nil {
		return nil, err
	}
	if len(data) > limit {
		return nil, fmt.Errorf("larger than %d MiB, the limit for a report", limit>>20)
	}
	if err := identify(data); err != nil {
		return nil, err
	}
	var report Report
	if err := json.Unmarshal(data, &report); err != nil {
		return nil, fmt.Errorf("the report is damaged: %w", err)
	}
	for i, item := range report.Items {
		if item == nil || item.Repo == "" || item.Number <= 0 {
			return nil, fmt.Errorf("the report is damaged: item %d lacks its repository or number", i+1)
		}
	}
	report.Command = cmp.Or(report.Command, Sweep)
	return &report, nil
}

// A presence records that a key is there, whatever it holds.
type presence bool

func (p *presence) UnmarshalJSON(value []byte) error {
	*p = string(value) != "null"
	return nil
}

// identify says what the data is, unless it is one whole report of a known version.
func identify(data []byte) error {
	var keys struct {
		Format    string   `json:"format"`
		Version   int      `json:"version"`
		DryRun    presence `json:"dry_run"`
		At        presence `json:"at"`
		Items     presence `json:"items"`
		Regretted presence `json:"regretted"`
		Timeline  presence `json:"timeline"`
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	err := decoder.Decode(&keys)
	_, malformed := errors.AsType[*json.SyntaxError](err)
	switch {
	case errors.Is(err, io.EOF):
		return errors.New("the file is empty; " + howToSave)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the file is cut off before its end")
	case malformed && bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")):
		return fmt.Errorf("the report is damaged: %w", err)
	case malformed:
		return errors.New("not a JSON report; " + howToSave)
	case keys.Format == "reaper-snapshot":
		return errors.New("a snapshot, not the report of a run; " + howToSave)
	case bool(keys.Regretted):
		return errors.New("a backtest, not the report of a run; " + howToSave)
	case bool(keys.Timeline):
		return errors.New("an explanation, not the report of a run; " + howToSave)
	case keys.Version > Version:
		return fmt.Errorf("written by a newer reaper: its format is version %d, and this one reads up to %d",
			keys.Version, Version)
	case err != nil, keys.Version < 1, bool(!keys.DryRun || !keys.At || !keys.Items):
		return errors.New("some other JSON, not the report of a run; " + howToSave)
	case len(bytes.TrimSpace(data[decoder.InputOffset():])) > 0:
		return errors.New("more follows the report; keep one report in a file, and no logs")
	}
	return nil
}
