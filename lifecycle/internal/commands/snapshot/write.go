package snapshot

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"sync"
	"time"
	"unique"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/inert"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// A snapshot is one JSON object: the header's fields, then "repos" and "items", one
// entry to a line, then "errors". It is a stored format, so these types, and the
// JSON names of an item's fields, change only by gaining fields.

const (
	formatName    = "reaper-snapshot"
	formatVersion = 1
)

// A Header says how a snapshot was taken.
type Header struct {
	Format  string    `json:"format"`
	Version int       `json:"version"`
	At      time.Time `json:"at"`
	Self    string    `json:"account"`
	Targets []string  `json:"targets"`
	Closed  bool      `json:"closed"` // it holds every closed item too
	// Facts names the facts that it holds, by the selector keys that need them.
	Facts []string `json:"facts"`
	Lacks []string `json:"lacking,omitempty"` // those that the server could not give
	// RepoFile is the path of the repositories' own policy files, if it holds them.
	RepoFile string `json:"repo_file,omitempty"`
}

// firstFacts are held by a snapshot that names none, unless it lacks them.
var firstFacts = []string{"assignees", "linked-pr", "milestones", "pinned", "types", "upvotes"}

// A storedRepo has neither text nor error if its file is absent, or was not asked for.
type storedRepo struct {
	Name  string  `json:"repo"`
	Text  *string `json:"text,omitempty"`
	Error string  `json:"error,omitempty"`
}

func (s storedRepo) file() tracker.RepoFile {
	switch {
	case s.Error != "":
		return tracker.RepoFile{Err: errors.New(s.Error)}
	case s.Text != nil:
		return tracker.RepoFile{Exists: true, Text: *s.Text}
	}
	return tracker.RepoFile{}
}

// A storedItem has its author's fields beside its own.
type storedItem struct {
	item.Item
	item.Actor
	Events []storedEvent `json:"events,omitempty"`
}

// Events are most of a snapshot, so their form is short: the time is in Unix seconds.
type storedEvent struct {
	item.Event
	item.Actor
	At   int64 `json:"at"`
	Asks bool  `json:"asks,omitempty"` // its words ask the author something; neither they nor their names are kept
}

func store(i *item.Item) storedItem {
	s := storedItem{Item: *i, Actor: i.Author}
	for _, e := range i.Events {
		s.Events = append(s.Events, storedEvent{e, e.Actor, e.At.Unix(), e.Text.Question.Asks(i)})
	}
	return s
}

func restore(text []byte) (item.Item, error) {
	const lastYear = 9999 // that GitHub can name
	var s storedItem
	if err := json.Unmarshal(text, &s); err != nil {
		return item.Item{}, err
	}
	i := s.Item
	i.Repo, i.Author, i.Events = unique.Make(s.Repo).Value(), s.Actor, make([]item.Event, len(s.Events))
	for n, e := range s.Events {
		i.Events[n] = e.Event
		i.Events[n].At, i.Events[n].Actor = time.Unix(e.At, 0).UTC(), e.Actor
		i.Events[n].Text.Question.OfReader = e.Asks
		if i.Events[n].At.Year() > lastYear {
			return i, fmt.Errorf("an event's time, %d, is not in seconds", e.At)
		}
	}
	i.ID = result.RefTo(&i).Name()
	if i.Repo == "" || i.Number < 1 || i.CreatedAt.IsZero() || i.Kind != item.Issue && i.Kind != item.PullRequest ||
		!slices.IsSortedFunc(i.Events, func(a, b item.Event) int { return a.At.Compare(b.At) }) {
		return i, fmt.Errorf("the item %.80q is not whole", i.ID)
	}
	return i, nil
}

// Write streams every item in the sweep's scope to w, with its whole history and all that any policy could ask of it.
// It keeps roles, and each repository's own file if the sweep's policy names one. What could not be read is
// returned, and recorded in the file. If the source ends the reading, the file is left cut off.
func Write(ctx context.Context, w io.Writer, source tracker.Source, s sweep.Sweep,
	closed bool) ([]result.Problem, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	out := &stream{w: bufio.NewWriter(w), fail: cancel}
	repoFile, roles := s.Policy.RepoFile, sweep.NewRoles(source)
	var repos []storedRepo
	var unread []result.Problem // A file's own entry records it, since it matters only to a policy with a repo-file.
	gathering := sweep.Gathering{
		Source: source, Progress: s.Progress,
		Query: tracker.Query{
			Scope: s.Scope, Facts: ^policy.Facts(0), OptionalFacts: true,
			Closed: closed, ClosedWithin: policy.CommandLife, RepoFile: repoFile,
			ForRepo: func(repo string, file tracker.RepoFile) tracker.RepoNeeds {
				stored := storedRepo{Name: repo}
				if file.Err != nil {
					stored.Error = file.Err.Error()
					unread = append(unread, result.Problem{Target: repo, Message: repoFile + ": " + stored.Error})
				} else if file.Exists {
					stored.Text = &file.Text
				}
				repos = append(repos, stored)
				return tracker.RepoNeeds{}
			},
		},
		Begin: func(survey tracker.Survey) {
			header := out.encode(Header{
				Format: formatName, Version: formatVersion, At: s.Now().UTC(), Self: survey.Self,
				Targets: s.Scope.Names(), Closed: closed, RepoFile: repoFile,
				Facts: tracker.FactKeys(^survey.Lacking), Lacks: tracker.FactKeys(survey.Lacking),
			})
			out.write(bytes.TrimSuffix(header, []byte("}")), []byte(`,"repos":[`))
			for _, repo := range repos {
				out.entry(repo)
			}
			out.write([]byte("\n],\"items\":["))
			out.comma = nil
		},
		Take: func(it *item.Item) bool {
			if !it.Partial {
				// Another policy may list other bots and maintainers, so their roles are wanted too.
				out.entry(store(new(roles.Collect(ctx, *it, step.Candidates(&policy.Policy{}, it)))))
			}
			return !it.Partial
		},
	}
	problems, err := gathering.Run(ctx)
	for _, warning := range roles.Warnings() {
		cmp.Or(s.Log, slog.New(slog.DiscardHandler)).Warn(warning)
	}
	if err == nil {
		out.write([]byte("\n],\"errors\":"), out.encode(append([]result.Problem{}, problems...)), []byte("}\n"))
	}
	return append(problems, unread...), errors.Join(err, out.w.Flush())
}

type stream struct {
	mu    sync.Mutex
	w     *bufio.Writer
	fail  func(error)
	comma []byte // goes before each entry of a list but the first
}

func (s *stream) encode(value any) []byte {
	text, err := json.Marshal(value)
	if err != nil {
		s.fail(err)
	}
	return inert.AppendJSON(make([]byte, 0, len(text)), text)
}

func (s *stream) entry(value any) {
	text := s.encode(value)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.write(s.comma, []byte("\n"), text)
	s.comma = []byte(",")
}

func (s *stream) write(pieces ...[]byte) {
	if _, err := s.w.Write(slices.Concat(pieces...)); err != nil {
		s.fail(err)
	}
}
