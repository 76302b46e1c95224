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
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/target"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker/memory"
)

// largestEntry bounds each field of the header, each repository and each item. The file as a whole has no limit.
const largestEntry = 16 << 20

// A File is a snapshot being read. It is a [tracker.Source] that can be listed once.
type File struct {
	Header
	name      string
	repos     []storedRepo
	problems  []result.Problem  // nil until they have been read
	streaming bool              // the reading stands in the list of items
	held      []json.RawMessage // the items, unless they are streamed
	entry     *io.LimitedReader
	decoder   *json.Decoder
}

// Open reads as far as the first item. If a tool has put the keys in another order, it reads and holds all items.
func Open(name string, r io.Reader) (*File, error) {
	text := transform.NewReader(r, unicode.BOMOverride(transform.Nop))
	f := &File{name: name, entry: &io.LimitedReader{R: text, N: largestEntry}}
	f.decoder = json.NewDecoder(f.entry)
	err := f.expect(json.Delim('{'))
	if err == nil {
		err = f.readFields()
	}
	switch {
	case f.Format != formatName:
		return nil, f.unfit("this is not a snapshot; make one with `reaper snapshot`")
	case f.Version > formatVersion:
		return nil, f.unfit("this snapshot has version %d, and this reaper reads up to %d; use a newer reaper",
			f.Version, formatVersion)
	case err == nil && (f.Version < 1 || f.At.IsZero()):
		err = errors.New("its version or time is missing")
	}
	if err != nil {
		return nil, f.refusal(err)
	}
	return f, nil
}

// readFields reads to the end of the file, or to the first item if all that must be known of the items came before.
func (f *File) readFields() (err error) {
	header := map[json.Token]any{
		"format": &f.Format, "version": &f.Version, "at": &f.At, "account": &f.Self,
		"targets": &f.Targets, "closed": &f.Closed, "facts": &f.Facts, "lacking": &f.Lacks,
		"repo_file": &f.RepoFile,
	}
	for err == nil && f.decoder.More() {
		f.entry.N = largestEntry
		var key json.Token
		switch key, err = f.decoder.Token(); {
		case err != nil:
		case f.streaming && (header[key] != nil || key == "repos" || key == "items"):
			err = fmt.Errorf(`%q must come before "items"`, key)
		case key == "items" && f.Format != "" && f.Version != 0 && f.repos != nil && f.problems == nil:
			f.streaming = true
			return f.expect(json.Delim('['))
		case key == "items":
			err = f.holdItems()
		case key == "repos":
			err = f.readRepos()
		case key == "errors":
			err = f.decoder.Decode(&f.problems)
		default:
			err = f.decoder.Decode(cmp.Or[any](header[key], new(json.RawMessage))) // An unknown field is passed over.
		}
	}
	switch err = cmp.Or(err, f.expect(json.Delim('}'))); {
	case err != nil:
		return err
	case f.decoder.More():
		return errors.New("more follows its end")
	case f.problems == nil || f.held == nil && !f.streaming:
		return errors.New(`its "items" or "errors" are missing`)
	}
	return nil
}

func (f *File) holdItems() error {
	f.held = []json.RawMessage{}
	err := f.expect(json.Delim('['))
	for err == nil && f.decoder.More() {
		var batch []json.RawMessage
		batch, err = f.readBatch()
		f.held = append(f.held, batch...)
	}
	return cmp.Or(err, f.expect(json.Delim(']')))
}

func (f *File) readRepos() error {
	f.repos = []storedRepo{}
	err := f.expect(json.Delim('['))
	for err == nil && f.decoder.More() {
		f.entry.N = largestEntry
		var repo storedRepo
		err = f.decoder.Decode(&repo)
		f.repos = append(f.repos, repo)
	}
	return cmp.Or(err, f.expect(json.Delim(']')))
}

func (f *File) expect(tokens ...json.Token) error {
	for _, want := range tokens {
		if got, err := f.decoder.Token(); got != want {
			return cmp.Or(err, fmt.Errorf("%v is missing", want))
		}
	}
	return nil
}

func (f *File) refusal(err error) error {
	switch {
	case f.entry.N == 0:
		return f.unfit("an entry of the snapshot is over 16 MiB, the most that is read")
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return f.unfit("the snapshot is cut off; take it again")
	}
	return f.unfit("the snapshot is damaged; take it again (%w)", err)
}

// unfit says why the file cannot be used.
func (f *File) unfit(format string, args ...any) error {
	return tracker.Classed(tracker.ErrSetup, fmt.Errorf("%s: %w", f.name, fmt.Errorf(format, args...)))
}

// readItems hands over items from several goroutines, since decoding them is most of the work.
func (f *File) readItems(ctx context.Context, found func(item.Item)) (err error) {
	const heldABatch = 100
	decoding, intact := errgroup.WithContext(ctx)
	decoding.SetLimit(runtime.GOMAXPROCS(0))
	decode := func(batch []json.RawMessage) {
		decoding.Go(func() error {
			for _, text := range batch {
				it, err := restore(text)
				if err != nil || intact.Err() != nil {
					return err
				}
				found(it)
			}
			return nil
		})
	}
	for batch := range slices.Chunk(f.held, heldABatch) {
		decode(batch)
	}
	for f.streaming && err == nil && intact.Err() == nil && f.decoder.More() {
		var batch []json.RawMessage
		batch, err = f.readBatch()
		decode(batch)
	}
	if err = cmp.Or(decoding.Wait(), err); err == nil && f.streaming && ctx.Err() == nil {
		err = cmp.Or(f.expect(json.Delim(']')), f.readFields())
	}
	if err != nil {
		return f.refusal(err)
	}
	return tracker.Stopped(ctx)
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

// Read is never needed, since a snapshot's histories are whole.
func (*File) Read(context.Context, []tracker.Key, tracker.Reserve, tracker.Found) error {
	return errors.ErrUnsupported
}

// Role tells none, since those that the snapshot holds come with its items.
func (f *File) Role(context.Context, string, string) (item.Role, error) {
	return "", tracker.Classed(tracker.ErrNoRoles, errors.New("the snapshot lacks some roles"))
}

// Usage is nothing.
func (*File) Usage() result.Usage { return result.Usage{} }

// List hands over the items that the query names; with no targets, all of them.
func (f *File) List(ctx context.Context, q tracker.Query, sink tracker.Sink) error {
	if lacking, why := f.lacking(q.Facts); lacking != 0 {
		return f.unfit("the policy uses %s, and %s", strings.Join(tracker.FactKeys(lacking), " and "), why)
	}
	if q.RepoFile != "" && q.RepoFile != f.RepoFile {
		return f.unfit("the policy's repo-file is %q, and this snapshot does not hold those files; "+
			"take it again with this policy", q.RepoFile)
	}
	if f.repos == nil { // The snapshot is too old to list them.
		for _, text := range f.held {
			var repo storedRepo
			_ = json.Unmarshal(text, &repo) // a damaged item is refused below
			f.repos = append(f.repos, repo) // the listing passes over repeats
		}
	}
	l := memory.NewListing(q, f.At)
	for _, repo := range f.repos {
		l.AddRepo(repo.Name, repo.file())
	}
	survey := tracker.Survey{Self: f.Self}
	for _, needs := range l.Needs {
		if len(needs.Locks) > 0 && !needs.Skip && !f.Closed {
			const lacksLocks = "this snapshot lacks the items that are due a lock; take it with --closed"
			survey.Warnings = []error{errors.New(lacksLocks)}
		}
	}
	sink.Begin(survey)
	for repo, needs := range l.Needs {
		if lacking, why := f.lacking(needs.Facts); lacking != 0 && !needs.Skip {
			l.Needs[repo] = tracker.RepoNeeds{Skip: true}
			sink.Problem(repo, tracker.LacksFacts(lacking, why))
		}
	}
	var mu sync.Mutex
	absent := slices.Clone(q.Scope.Targets)
	err := f.readItems(ctx, func(it item.Item) {
		mu.Lock()
		absent = slices.DeleteFunc(absent, func(t target.Target) bool { return t.Covers(it.Repo, it.Number) })
		mu.Unlock()
		switch _, known := l.Needs[it.Repo]; {
		case !l.Includes(&it):
		case !known && q.ForRepo != nil:
			sink.Problem(it.Repo, errors.New("the snapshot's list of repositories lacks it; take it again"))
		default:
			sink.Item(withNormalNames(it))
		}
	})
	if err != nil {
		return err
	}
	for _, p := range f.problems {
		sink.Problem(p.Target, errors.New("missing from the snapshot: "+p.Message))
	}
	for _, t := range absent {
		// A target that was taken whole is merely empty.
		tookAll := slices.ContainsFunc(f.Targets, func(taken string) bool { return glob.Repo(taken, t.Repo()) })
		if t.Number != 0 || !tookAll {
			sink.Problem(t.String(), errors.New("the snapshot does not hold it"))
		}
	}
	return nil
}

// lacking returns those of the facts that the snapshot does not hold, and why.
func (f *File) lacking(facts policy.Facts) (lacking policy.Facts, why string) {
	why = "this snapshot does not hold that; take it again"
	for _, key := range policy.SelectorKeys() {
		held := slices.Contains(f.Facts, key.Name) ||
			f.Facts == nil && slices.Contains(firstFacts, key.Name) && !slices.Contains(f.Lacks, key.Name)
		if facts&key.Needs != 0 && !held {
			lacking |= key.Needs
			if slices.Contains(f.Lacks, key.Name) {
				why = "the server that this snapshot came from does not have that"
			}
		}
	}
	return lacking, why
}

// withNormalNames mends an item of an earlier release's snapshot, which holds names as GitHub spelled them.
func withNormalNames(it item.Item) item.Item {
	it.Milestone, it.Type, it.Base = glob.Normal(it.Milestone), glob.Normal(it.Type), glob.Normal(it.Base)
	for i, label := range it.Labels {
		it.Labels[i] = glob.Normal(label)
	}
	for i := range it.Events {
		it.Events[i].Name = glob.Normal(it.Events[i].Name)
	}
	return it
}
