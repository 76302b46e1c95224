package memory

import (
	"slices"
	"testing"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/target"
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
		query sweep.Query
		want  []int
	}{
		"one kind":               {sweep.Query{Kind: item.PullRequest}, []int{3}},
		"updated":                {sweep.Query{UpdatedSince: lastHour}, []int{1, 2}},
		"both":                   {sweep.Query{Kind: item.Issue, UpdatedSince: lastHour}, []int{1}},
		"named, of another kind": {sweep.Query{Scope: third, Kind: item.Issue}, []int{3}},
		"named, but not updated": {sweep.Query{Scope: third, UpdatedSince: lastHour}, nil},
	} {
		var got []int
		err := memory.List(t.Context(), c.query, sweep.Sink{
			Begin: func(sweep.Survey) {},
			Item:  func(it item.Item) { got = append(got, it.Number) },
		})
		if err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v and the error %v, want %v", name, got, err, c.want)
		}
	}
}
