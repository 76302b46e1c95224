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

	"github.com/lifecycle-reaper/reaper/lifecycle"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/report"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/target"
)

// A Taking says what a snapshot is to hold.
type Taking struct {
	Scope    target.Scope
	Closed   bool
	Now      func() time.Time
	Progress sweep.Progress
}

// Write streams every item in scope to w, with its whole history and all that
// any policy could ask of it. What could not be read is returned, and recorded
// in the file. If the source ends the reading, the file is left cut off.
func (t Taking) Write(ctx context.Context, w io.Writer, source sweep.Source) ([]report.Problem, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	out := &stream{w: bufio.NewWriter(w), fail: cancel}
	// It holds the closed items that a /reopen could bring back under any policy.
	anyPolicy := lifecycle.Policy{Save: lifecycle.Audience{Anyone: true}}
	now := t.Now()
	since, _ := anyPolicy.ReopensSince(now)
	gathering := sweep.Gathering{
		Source: source, Progress: t.Progress,
		Query: sweep.Query{
			Scope: t.Scope, Facts: ^lifecycle.Facts(0), SpareFacts: true,
			Closed: t.Closed, ClosedWithin: now.Sub(since),
		},
		Begin: func(s sweep.Survey) {
			header := out.encode(Header{
				Format: formatName, Version: formatVersion, At: t.Now().UTC(), Self: s.Self, Targets: t.Scope.Names(),
				Closed: t.Closed, Facts: keysOf(^s.Lacking), Lacks: keysOf(s.Lacking),
			})
			out.write(bytes.TrimSuffix(header, []byte("}")), []byte(`,"items":[`))
		},
		Take: func(item *lifecycle.Item) bool {
			if !item.Partial {
				out.entry(out.encode(store(item)))
			}
			return !item.Partial
		},
	}
	problems, err := gathering.Run(ctx)
	if err == nil {
		out.write([]byte("\n],\"errors\":"), out.encode(append([]report.Problem{}, problems...)), []byte("}\n"))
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
	return report.AppendInert(make([]byte, 0, len(text)), text)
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
