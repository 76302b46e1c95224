package snapshot

import (
	"slices"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/target"
)

// A listing applies a query as GitHub's listing does. With no targets, it wants every repository.
type listing struct {
	sweep.Query
	now   time.Time
	needs map[string]sweep.RepoNeeds // by repository
}

func newListing(q sweep.Query, now time.Time) *listing {
	return &listing{q, now, map[string]sweep.RepoNeeds{}}
}

func (l *listing) inScope(repo string) bool {
	covers := func(t target.Target) bool { return glob.Match(t.Repo(), repo) }
	return !l.Scope.Excludes(repo) && (len(l.Scope.Targets) == 0 || slices.ContainsFunc(l.Scope.Targets, covers))
}

// addRepo asks what a repository needs, if it is in scope and has not been asked about.
func (l *listing) addRepo(repo string, file sweep.RepoFile) {
	if _, asked := l.needs[repo]; asked || l.ForRepo == nil || !l.inScope(repo) {
		return
	}
	if l.RepoFile == "" {
		file = sweep.RepoFile{}
	}
	l.needs[repo] = l.ForRepo(repo, file)
}

func (l *listing) wants(item *lifecycle.Item) bool {
	targets, needs := l.Scope.Targets, l.needs[item.Repo]
	covers := func(t target.Target) bool { return t.Covers(item.Repo, item.Number) }
	if needs.Skip || l.Scope.Excludes(item.Repo) || len(targets) > 0 && !slices.ContainsFunc(targets, covers) {
		return false
	}
	named := slices.ContainsFunc(targets, func(t target.Target) bool { return t.Number != 0 && covers(t) })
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
func (l *listing) finds(search sweep.LockSearch, item *lifecycle.Item) bool {
	closedSince := func(e lifecycle.Event) bool {
		return (e.Type == lifecycle.WasClosed || e.Type == lifecycle.Merged) && l.now.Sub(e.At) < search.ClosedFor
	}
	return !item.Locked && !item.Archived && (search.Kind == "" || search.Kind == item.Kind) &&
		(search.Labels == nil || slices.ContainsFunc(search.Labels, item.HasLabel)) &&
		!slices.ContainsFunc(search.Without, item.HasLabel) && !slices.ContainsFunc(item.Events, closedSince)
}
