package sweep_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// A carelessSource lists its items whatever their repository's policy asks, and can read none whole.
type carelessSource struct {
	file  *tracker.RepoFile // nil if it never comes to the file
	items []item.Item
}

func (s carelessSource) List(_ context.Context, q tracker.Query, sink tracker.Sink) error {
	if s.file != nil {
		q.ForRepo("acme/app", *s.file)
	}
	sink.Begin(tracker.Survey{Self: "reaper"})
	for _, it := range s.items {
		sink.Item(it)
	}
	return nil
}

func (carelessSource) Read(_ context.Context, keys []tracker.Key, _ tracker.Reserve, found tracker.Found) error {
	for _, key := range keys {
		found(key, item.Item{}, errors.New("it is not served"))
	}
	return nil
}

func (carelessSource) Usage() result.Usage { return result.Usage{} }

func (carelessSource) Role(context.Context, string, string) (item.Role, error) {
	return item.Reader, nil
}

func TestWhatIsPlannedForItemsThatAreIdleFor100Days(t *testing.T) {
	now := time.Date(2030, 6, 1, 0, 0, 0, 0, time.UTC)
	one := item.Item{ID: "1", Repo: "acme/app", Number: 1, Kind: item.Issue, CreatedAt: now.Add(-100 * day)}
	two, unread := one, one
	two.ID, two.Number = "2", 2
	unread.Partial, unread.CreatedAt = true, time.Time{}
	file := func(text string) *tracker.RepoFile { return &tracker.RepoFile{Exists: true, Text: text} }
	only, absent := []item.Item{one}, &tracker.RepoFile{}
	for name, c := range map[string]struct {
		source carelessSource
		want   string
	}{
		"no file":       {carelessSource{absent, only}, "[stale planned], 0 errors"},
		"a longer wait": {carelessSource{file("stale: 200d"), only}, "[none none], 0 errors"},
		"a wrong file":  {carelessSource{file("stael: 200d"), only}, "[none none], 1 errors"},
		"an unreadable file": {
			carelessSource{&tracker.RepoFile{Err: os.ErrClosed}, only}, "[none none], 1 errors",
		},
		"a file that was not read": {carelessSource{nil, only}, "[none none], 1 errors"},
		"an item listed twice":     {carelessSource{absent, append(only, one)}, "[stale planned], 0 errors"},
		"an item with no history":  {carelessSource{absent, []item.Item{unread}}, "[none failed], 1 errors"},
		"more than the limit": {
			carelessSource{absent, append(only, two)}, "[stale planned stale deferred], 0 errors",
		},
	} {
		policy := parsePolicy(t, "{repo-file: own.yaml, limit: 1}")
		r := sweep.Sweep{Policy: policy, Now: func() time.Time { return now }}.Plan(t.Context(), c.source).Report
		var steps []string
		for _, it := range r.Items {
			steps = append(steps, string(it.Action), string(it.Status))
		}
		if got := fmt.Sprintf("%v, %d errors", steps, len(r.Errors)); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
