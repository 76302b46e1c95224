// Package snapshot writes items and their histories to a file, and reads them back as a source.
package snapshot

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// largestEntry bounds the header, each repository and each item. The file as a whole is streamed, and has no limit.
const largestEntry = 16 << 20

// A File is a snapshot being read. It is a [tracker.Source] that can be listed once.
type File struct {
	Header
	name    string
	repos   []storedRepo // nil if the snapshot is too old to list them
	entry   *io.LimitedReader
	decoder *json.Decoder
}

var errForeign = errors.New("this is not a snapshot; make one with `reaper snapshot`")

// Open reads as far as the first item.
func Open(name string, r io.Reader) (*File, error) {
	text := transform.NewReader(r, unicode.BOMOverride(transform.Nop))
	f := &File{name: name, entry: &io.LimitedReader{R: text, N: largestEntry}}
	f.decoder = json.NewDecoder(f.entry)
	err := f.readHeader()
	switch {
	case f.Format != formatName:
		return nil, fmt.Errorf("%s: %w", name, errForeign)
	case f.Version > formatVersion:
		return nil, fmt.Errorf("%s: this snapshot has version %d, and this reaper reads up to %d; use a newer reaper",
			name, f.Version, formatVersion)
	case err == nil && (f.Version < 1 || f.At.IsZero()):
		err = errors.New("its version or time is missing")
	}
	if err != nil {
		return nil, f.refusal(err)
	}
	return f, nil
}

func (f *File) readHeader() error {
	if err := f.expect(json.Delim('{')); err != nil {
		return err
	}
	fields := map[json.Token]any{
		"format": &f.Format, "version": &f.Version, "at": &f.At, "account": &f.Self,
		"targets": &f.Targets, "closed": &f.Closed, "facts": &f.Facts, "lacking": &f.Lacks,
		"repo_file": &f.RepoFile,
	}
	for {
		key, err := f.decoder.Token()
		if err != nil {
			return err
		}
		if key == "items" {
			return f.expect(json.Delim('['))
		}
		switch into, known := fields[key]; {
		case key == "repos":
			err = f.readRepos()
		case known:
			err = f.decoder.Decode(into)
		default:
			err = f.decoder.Decode(new(json.RawMessage))
		}
		if err != nil {
			return err
		}
	}
}

func (f *File) readRepos() error {
	if err := f.expect(json.Delim('[')); err != nil {
		return err
	}
	f.repos = []storedRepo{}
	for f.decoder.More() {
		f.entry.N = largestEntry
		var repo storedRepo
		if err := f.decoder.Decode(&repo); err != nil {
			return err
		}
		f.repos = append(f.repos, repo)
	}
	return f.expect(json.Delim(']'))
}

func (f *File) expect(tokens ...json.Token) error {
	for _, want := range tokens {
		if got, err := f.decoder.Token(); err != nil {
			return err
		} else if got != want {
			return fmt.Errorf("%v is missing", want)
		}
	}
	return nil
}

func (f *File) refusal(err error) error {
	switch {
	case f.entry.N == 0:
		err = errors.New("an entry of the snapshot is over 16 MiB, the most that is read")
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		err = errors.New("the snapshot is cut off; take it again")
	default:
		err = fmt.Errorf("the snapshot is damaged; take it again (%w)", err)
	}
	return tracker.Classed(tracker.ErrSetup, fmt.Errorf("%s: %w", f.name, err))
}

// readRest hands over items from several goroutines, since decoding them is most of the work.
func (f *File) readRest(ctx context.Context, found func(item.Item)) (problems []result.Problem, err error) {
	decoding, intact := errgroup.WithContext(ctx)
	decoding.SetLimit(runtime.GOMAXPROCS(0))
	for err == nil && intact.Err() == nil && f.decoder.More() {
		var batch []json.RawMessage
		batch, err = f.readBatch()
		decoding.Go(func() error {
			for _, text := range batch {
				it, err := decodeItem(text)
				if err != nil {
					return err
				}
				found(it)
			}
			return nil
		})
	}
	if err = cmp.Or(decoding.Wait(), err); err != nil {
		return nil, f.refusal(err)
	}
	if err := tracker.Stopped(ctx); err != nil {
		return nil, err
	}
	if err = f.expect(json.Delim(']'), "errors"); err == nil {
		err = f.decoder.Decode(&problems)
	}
	if err == nil {
		err = f.expect(json.Delim('}'))
	}
	if err == nil && f.decoder.More() {
		err = errors.New("more follows its end")
	}
	if err != nil {
		return nil, f.refusal(err)
	}
	return problems, nil
}

func (f *File) readBatch() (batch []json.RawMessage, err error) {
	const batchBytes = 64 << 10
	for size := 0; size < batchBytes && f.decoder.More(); size += len(batch[len(batch)-1]) {
		f.entry.N = largestEntry
		var text json.RawMessage
		if err := f.decoder.Decode(&text); err != nil {
			return nil, err
		}
		batch = append(batch, text)
	}
	return batch, nil
}

func decodeItem(text []byte) (item.Item, error) {
	var stored storedItem
	if err := json.Unmarshal(text, &stored); err != nil {
		return item.Item{}, err
	}
	it := stored.item()
	it.ID = result.RefTo(&it).Name()
	if it.Repo == "" || it.Number < 1 || it.CreatedAt.IsZero() ||
		it.Kind != item.Issue && it.Kind != item.PullRequest ||
		!slices.IsSortedFunc(it.Events, func(a, b item.Event) int { return a.At.Compare(b.At) }) {
		return it, fmt.Errorf("the item %.80q is not whole", it.ID)
	}
	return it, nil
}

// Read is never needed, since a snapshot's histories are whole.
func (*File) Read(context.Context, []tracker.Key, tracker.Reserve, tracker.Found) error {
	return errors.ErrUnsupported
}

// Usage is nothing.
func (*File) Usage() result.Usage { return result.Usage{} }
