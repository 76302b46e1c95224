package memory

import (
	"slices"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/glob"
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
func (l *Listing) Includes(item *lifecycle.Item) bool {
	targets, needs := l.Scope.Targets, l.Needs[item.Repo]
	if needs.Skip || l.Scope.Excludes(item.Repo) || !target.Cover(targets, item.Repo, item.Number) {
		return false
	}
	named := slices.ContainsFunc(targets, func(t target.Target) bool {
		return t.Number != 0 && t.Covers(item.Repo, item.Number)
	})
	switch {
	case !named && (!l.Wants(item.Kind) || slices.Contains(needs.Ignored, item.Kind)):
		return false
	case l.UpdatedSince != nil:
		return !item.UpdatedAt.Before(l.UpdatedSince(l.now))
	}
	return named || !item.Closed || l.Closed || l.ClosedWithin != 0 && l.now.Sub(item.UpdatedAt) <= l.ClosedWithin ||
		slices.ContainsFunc(needs.Locks, func(search sweep.LockSearch) bool { return l.finds(search, item) })
}

// finds reports whether the search would find a closed item.
func (l *Listing) finds(search sweep.LockSearch, item *lifecycle.Item) bool {
	closedSince := func(e lifecycle.Event) bool {
		return (e.Type == lifecycle.WasClosed || e.Type == lifecycle.Merged) && l.now.Sub(e.At) < search.ClosedFor
	}
	return !item.Locked && !item.Archived && (search.Kind == "" || search.Kind == item.Kind) &&
		(search.Labels == nil || slices.ContainsFunc(search.Labels, item.HasLabel)) &&
		!slices.ContainsFunc(search.Without, item.HasLabel) && !slices.ContainsFunc(item.Events, closedSince)
}
