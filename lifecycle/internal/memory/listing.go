package memory

import (
	"slices"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/target"
)

// A Listing applies a query as GitHub's listing does. With no targets, it wants every repository.
type Listing struct {
	sweep.Query
	now   time.Time
	Needs map[string]sweep.RepoNeeds // by repository
}

// NewListing begins a listing at the given time.
func NewListing(q sweep.Query, now time.Time) *Listing {
	return &Listing{q, now, map[string]sweep.RepoNeeds{}}
}

func (l *Listing) inScope(repo string) bool {
	covers := func(t target.Target) bool { return glob.Match(t.Repo(), repo) }
	return !l.Scope.Excludes(repo) && (len(l.Scope.Targets) == 0 || slices.ContainsFunc(l.Scope.Targets, covers))
}

// AddRepo asks what a repository needs, if it is in scope and has not been asked about.
func (l *Listing) AddRepo(repo string, file sweep.RepoFile) {
	if _, asked := l.Needs[repo]; asked || l.ForRepo == nil || !l.inScope(repo) {
		return
	}
	if l.RepoFile == "" {
		file = sweep.RepoFile{}
	}
	l.Needs[repo] = l.ForRepo(repo, file)
}

// Includes reports whether the query asks for the item.
func (l *Listing) Includes(it *item.Item) bool {
	targets, needs := l.Scope.Targets, l.Needs[it.Repo]
	if needs.Skip || l.Scope.Excludes(it.Repo) || !target.Cover(targets, it.Repo, it.Number) {
		return false
	}
	named := slices.ContainsFunc(targets, func(t target.Target) bool {
		return t.Number != 0 && t.Covers(it.Repo, it.Number)
	})
	switch {
	case !named && (!l.Wants(it.Kind) || slices.Contains(needs.Ignored, it.Kind)):
		return false
	case l.UpdatedSince != nil:
		return !it.UpdatedAt.Before(l.UpdatedSince(l.now))
	}
	return named || !it.Closed || l.Closed || l.ClosedWithin != 0 && l.now.Sub(it.UpdatedAt) <= l.ClosedWithin ||
		slices.ContainsFunc(needs.Locks, func(search sweep.LockSearch) bool { return l.finds(search, it) })
}

// finds reports whether the search would find a closed item.
func (l *Listing) finds(search sweep.LockSearch, it *item.Item) bool {
	closedSince := func(e item.Event) bool {
		return (e.Type == item.WasClosed || e.Type == item.Merged) && l.now.Sub(e.At) < search.ClosedFor
	}
	return !it.Locked && !it.Archived && (search.Kind == "" || search.Kind == it.Kind) &&
		(search.Labels == nil || slices.ContainsFunc(search.Labels, it.HasLabel)) &&
		!slices.ContainsFunc(search.Without, it.HasLabel) && !slices.ContainsFunc(it.Events, closedSince)
}
