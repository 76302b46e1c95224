package memory

import (
	"slices"
	"testing"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/target"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

func TestAListingKeepsToTheKindAndTheTimeOfUpdate(t *testing.T) {
	now := time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	memory := &Tracker{Now: func() time.Time { return now }, Items: []*item.Item{
		{Repo: "acme/app", Number: 1, Kind: item.Issue, UpdatedAt: now.Add(-time.Hour)},
		{Repo: "acme/app", Number: 2, Kind: item.PullRequest, UpdatedAt: now, Closed: true},
		{Repo: "acme/app", Number: 3, Kind: item.PullRequest, UpdatedAt: now.Add(-2 * time.Hour)},
	}}
	lastHour := func(now time.Time) time.Time { return now.Add(-time.Hour) }
	third := target.Scope{Targets: []target.Target{{Owner: "acme", Name: "app", Number: 3}}}
	for name, c := range map[string]struct {
		query tracker.Query
		want  []int
	}{
		"one kind":               {tracker.Query{Kind: item.PullRequest}, []int{3}},
		"updated":                {tracker.Query{UpdatedSince: lastHour}, []int{1, 2}},
		"both":                   {tracker.Query{Kind: item.Issue, UpdatedSince: lastHour}, []int{1}},
		"named, of another kind": {tracker.Query{Scope: third, Kind: item.Issue}, []int{3}},
		"named, but not updated": {tracker.Query{Scope: third, UpdatedSince: lastHour}, nil},
	} {
		var got []int
		err := memory.List(t.Context(), c.query, tracker.Sink{
			Begin: func(tracker.Survey) {},
			Item:  func(it item.Item) { got = append(got, it.Number) },
		})
		if err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v and the error %v, want %v", name, got, err, c.want)
		}
	}
}
