package snapshot

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/target"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker/memory"
)

var errLacksLocks = errors.New("this snapshot lacks the items that are due a lock; take it with --closed")

// List hands over the items that the query names; with no targets, all of them.
func (f *File) List(ctx context.Context, q tracker.Query, sink tracker.Sink) error {
	if err := f.suits(q); err != nil {
		return tracker.Classed(tracker.ErrSetup, fmt.Errorf("%s: %w", f.name, err))
	}
	read := f.readRest
	if f.repos == nil && q.ForRepo != nil {
		read = f.readAhead(ctx)
	}
	l := memory.NewListing(q, f.At)
	for _, repo := range f.repos {
		l.AddRepo(repo.Name, repo.file())
	}
	survey := tracker.Survey{Self: f.Self}
	for _, needs := range l.Needs {
		if len(needs.Locks) > 0 && !needs.Skip && !f.Closed {
			survey.Warnings = []error{errLacksLocks}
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
	problems, err := read(ctx, func(it item.Item) {
		mu.Lock()
		absent = slices.DeleteFunc(absent, func(t target.Target) bool { return t.Covers(it.Repo, it.Number) })
		mu.Unlock()
		switch _, known := l.Needs[it.Repo]; {
		case !l.Includes(&it):
		case !known && q.ForRepo != nil:
			sink.Problem(it.Repo, errors.New("the snapshot's list of repositories lacks it; take it again"))
		default:
			sink.Item(it)
		}
	})
	if err != nil {
		return err
	}
	for _, p := range problems {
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

// suits returns why the snapshot cannot answer the query, or nil.
func (f *File) suits(q tracker.Query) error {
	if lacking, why := f.lacking(q.Facts); lacking != 0 {
		return fmt.Errorf("the policy uses %s, and %s", strings.Join(tracker.FactKeys(lacking), " and "), why)
	}
	if q.RepoFile != "" && q.RepoFile != f.RepoFile {
		return fmt.Errorf("the policy's repo-file is %q, and this snapshot does not hold those files; "+
			"take it again with this policy", q.RepoFile)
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

// readAhead learns the repositories of a snapshot that is too old to list them. It has to keep all its items.
func (f *File) readAhead(ctx context.Context) func(context.Context, func(item.Item)) ([]result.Problem, error) {
	var mu sync.Mutex
	var items []item.Item
	problems, err := f.readRest(ctx, func(it item.Item) {
		mu.Lock()
		defer mu.Unlock()
		items = append(items, it)
		f.repos = append(f.repos, storedRepo{Name: it.Repo}) // the listing passes over repeats
	})
	return func(_ context.Context, found func(item.Item)) ([]result.Problem, error) {
		for _, it := range items {
			found(it)
		}
		return problems, err
	}
}
