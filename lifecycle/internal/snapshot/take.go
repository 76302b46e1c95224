package snapshot

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/inert"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/target"
)

// A Taking says what a snapshot is to hold.
type Taking struct {
	Scope    target.Scope
	Closed   bool
	RepoFile string // unless it is empty, the path of a file to keep of each repository
	Now      func() time.Time
	Progress sweep.Progress
}

// Write streams every item in scope to w, with its whole history and all that
// any policy could ask of it. What could not be read is returned, and recorded
// in the file. If the source ends the reading, the file is left cut off.
func (t Taking) Write(ctx context.Context, w io.Writer, source sweep.Source) ([]result.Problem, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	out := &stream{w: bufio.NewWriter(w), fail: cancel}
	// It holds the closed items that a /reopen could bring back under any policy.
	anyPolicy := policy.Policy{Save: policy.Audience{Anyone: true}}
	now := t.Now()
	since, _ := anyPolicy.ReopensSince(now)
	var repos []storedRepo
	gathering := sweep.Gathering{
		Source: source, Progress: t.Progress,
		Query: sweep.Query{
			Scope: t.Scope, Facts: ^policy.Facts(0), OptionalFacts: true,
			Closed: t.Closed, ClosedWithin: now.Sub(since), RepoFile: t.RepoFile,
			ForRepo: func(repo string, file sweep.RepoFile) sweep.RepoNeeds {
				repos = append(repos, storeRepo(repo, file))
				return sweep.RepoNeeds{}
			},
		},
		Begin: func(s sweep.Survey) {
			header := out.encode(Header{
				Format: formatName, Version: formatVersion, At: t.Now().UTC(), Self: s.Self, Targets: t.Scope.Names(),
				Closed: t.Closed, RepoFile: t.RepoFile,
				Facts: sweep.FactKeys(^s.Lacking), Lacks: sweep.FactKeys(s.Lacking),
			})
			out.write(bytes.TrimSuffix(header, []byte("}")), []byte(`,"repos":[`))
			for _, repo := range repos {
				out.entry(out.encode(repo))
			}
			out.write([]byte("\n],\"items\":["))
			out.entries = 0
		},
		Take: func(it *item.Item) bool {
			if !it.Partial {
				out.entry(out.encode(store(it)))
			}
			return !it.Partial
		},
	}
	problems, err := gathering.Run(ctx)
	if err == nil {
		out.write([]byte("\n],\"errors\":"), out.encode(append([]result.Problem{}, problems...)), []byte("}\n"))
	}
	for _, repo := range repos {
		if repo.Error != "" { // Its own entry records it, since it matters only to a policy with a repo-file.
			problems = append(problems, result.Problem{Target: repo.Name, Message: t.RepoFile + ": " + repo.Error})
		}
	}
	return problems, errors.Join(err, out.w.Flush())
}

type stream struct {
	mu      sync.Mutex
	w       *bufio.Writer
	fail    func(error)
	entries int
}

func (s *stream) encode(value any) []byte {
	text, err := json.Marshal(value)
	if err != nil {
		s.fail(err)
	}
	return inert.AppendJSON(make([]byte, 0, len(text)), text)
}

func (s *stream) entry(text []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.entries++; s.entries > 1 {
		s.write([]byte(","))
	}
	s.write([]byte("\n"), text)
}

func (s *stream) write(pieces ...[]byte) {
	for _, piece := range pieces {
		if _, err := s.w.Write(piece); err != nil {
			s.fail(err)
		}
	}
}
