// Package memory is a tracker that holds its items in memory, where a sweep can list them and write to them.
package memory

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/target"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// A Tracker is a [tracker.Tracker] over a few items, whose histories are always
// whole. It is not safe for concurrent use.
type Tracker struct {
	Self  item.Actor
	Now   func() time.Time
	Items []*item.Item      // each with an ID of its own
	Files map[string]string // each repository's own policy file, whatever its path
	// Triagers are the logins whose role is Triage or above in every repository, besides the members.
	Triagers []string
}

// List hands over a copy of each item that the query names.
func (m *Tracker) List(ctx context.Context, q tracker.Query, sink tracker.Sink) error {
	l := NewListing(q, m.Now())
	for _, it := range m.Items {
		text, exists := m.Files[it.Repo]
		l.AddRepo(it.Repo, tracker.RepoFile{Exists: exists, Text: text})
	}
	sink.Begin(tracker.Survey{Self: m.Self.String(), Items: len(m.Items)})
	for _, it := range m.Items {
		if l.Includes(it) {
			sink.Item(copyOf(it))
		}
	}
	return tracker.Stopped(ctx)
}

func copyOf(it *item.Item) item.Item {
	c := *it
	c.Events = slices.Clone(c.Events)
	return c
}

// Read hands over a copy of each item.
func (m *Tracker) Read(ctx context.Context, keys []tracker.Key, _ tracker.Reserve, found tracker.Found) error {
	for _, key := range keys {
		it, err := m.Reread(ctx, key, 0)
		found(key, it, err)
	}
	return tracker.Stopped(ctx)
}

// Afford allows any step, since memory costs no points.
func (*Tracker) Afford(context.Context, tracker.Key, []step.Write, int) error { return nil }

// Reread returns a copy of the item as it is now.
func (m *Tracker) Reread(ctx context.Context, key tracker.Key, _ int) (item.Item, error) {
	it, err := m.find(key.ID)
	if err != nil {
		return item.Item{}, err
	}
	return copyOf(it), tracker.Stopped(ctx)
}

// Write makes the writes as Self.
func (m *Tracker) Write(_ context.Context, read item.Item, writes []step.Write) ([]step.Write, error) {
	it, err := m.find(read.ID)
	if err != nil {
		return nil, err
	}
	for _, w := range writes {
		Perform(it, w, m.Self, m.Now())
	}
	return writes, nil
}

// Role takes a member for one who may triage.
func (m *Tracker) Role(_ context.Context, _, login string) (item.Role, error) {
	byMember := func(e item.Event) bool { return e.Actor.Member && e.Actor.Login == login }
	showsMember := func(it *item.Item) bool {
		return byMember(item.Event{Actor: it.Author}) || slices.ContainsFunc(it.Events, byMember)
	}
	if glob.Listed(m.Triagers, login) || slices.ContainsFunc(m.Items, showsMember) {
		return item.Triager, nil
	}
	return item.Reader, nil
}

// Usage is nothing.
func (*Tracker) Usage() result.Usage { return result.Usage{} }

func (m *Tracker) find(id string) (*item.Item, error) {
	i := slices.IndexFunc(m.Items, func(it *item.Item) bool { return it.ID == id })
	if i < 0 {
		return nil, errors.New("there is no such item")
	}
	return m.Items[i], nil
}

// Perform makes one of the reaper's writes on an item in memory.
func Perform(it *item.Item, w step.Write, self item.Actor, at time.Time) {
	apply := func(what item.EventType, names ...string) {
		for _, name := range names {
			it.Apply(item.Event{Type: what, At: at, Actor: self, Name: name})
		}
	}
	if isSoAlready(it, w.Op) {
		return
	}
	switch w.Op {
	case step.OpAddLabels, step.OpRemoveLabels:
		for _, label := range w.Labels {
			if adds := w.Op == step.OpAddLabels; adds && !it.HasLabel(label) {
				apply(item.Labeled, label)
			} else if !adds && it.HasLabel(label) {
				apply(item.Unlabeled, label)
			}
		}
	case step.OpComment:
		text, id := item.ParseText(w.Body), "comment-"+strconv.Itoa(len(it.Events))
		it.Apply(item.Event{Type: item.Commented, At: at, Actor: self, Text: text, ID: id})
	case step.OpClose:
		apply(item.WasClosed, "")
		if it.BranchKept == "" {
			it.BranchID = "branch"
		}
	case step.OpReopen:
		apply(item.Reopened, "")
	case step.OpAssign:
		apply(item.Assigned, w.Assignees...)
	case step.OpUnassign:
		apply(item.Unassigned, w.Assignees...)
	case step.OpLock:
		apply(item.WasLocked, w.LockReason)
	case step.OpUnlock:
		apply(item.Unlocked, "")
	case step.OpHideComment, step.OpShowComment:
		if i := slices.IndexFunc(it.Events, func(e item.Event) bool { return e.ID == w.CommentID }); i >= 0 {
			it.Events[i].Hidden = w.Op == step.OpHideComment
		}
	case step.OpDeleteBranch:
		it.BranchID, it.BranchKept = "", tracker.BranchGone
	}
}

// isSoAlready spots the write of a run that another has overtaken. It leaves no event.
func isSoAlready(it *item.Item, op step.Op) bool {
	return op == step.OpClose && it.Closed || op == step.OpReopen && !it.Closed || op == step.OpLock && it.Locked
}

// A Listing applies a query as GitHub's listing does. With no targets, it wants every repository.
type Listing struct {
	tracker.Query
	now   time.Time
	Needs map[string]tracker.RepoNeeds // by repository
}

// NewListing begins a listing at the given time.
func NewListing(q tracker.Query, now time.Time) *Listing {
	return &Listing{q, now, map[string]tracker.RepoNeeds{}}
}

// AddRepo asks what a repository needs, if it is in scope and has not been asked about.
func (l *Listing) AddRepo(repo string, file tracker.RepoFile) {
	covers := func(t target.Target) bool { return glob.Match(t.Repo(), repo) }
	if _, asked := l.Needs[repo]; asked || l.ForRepo == nil || l.Scope.Excludes(repo) ||
		len(l.Scope.Targets) > 0 && !slices.ContainsFunc(l.Scope.Targets, covers) {
		return
	}
	if l.RepoFile == "" {
		file = tracker.RepoFile{}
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
		slices.ContainsFunc(needs.Locks, func(search policy.LockSearch) bool { return l.finds(search, it) })
}

// finds reports whether the search would find a closed item.
func (l *Listing) finds(search policy.LockSearch, it *item.Item) bool {
	closedSince := func(e item.Event) bool {
		return (e.Type == item.WasClosed || e.Type == item.Merged) && l.now.Sub(e.At) < search.ClosedFor
	}
	return !it.Locked && !it.Archived && (search.Kind == "" || search.Kind == it.Kind) &&
		(search.Labels == nil || slices.ContainsFunc(search.Labels, it.HasLabel)) &&
		!slices.ContainsFunc(search.Without, it.HasLabel) && !slices.ContainsFunc(it.Events, closedSince)
}
