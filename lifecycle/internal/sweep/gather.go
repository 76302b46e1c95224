package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// A Gathering reads items at two depths: all of them as listed, and whole
// histories only where the listing is not enough. No history is kept.
type Gathering struct {
	Source   tracker.Source
	Progress Progress
	Query    tracker.Query
	// Policies add their needs to the query, and are ready for use from Begin on.
	Policies  []*Policies
	EveryKind bool // read even a kind of item that the policies ignore

	// Begin is called before any item.
	Begin func(tracker.Survey)
	// Take is offered each item once, and again with its whole history if it
	// returns false for a partial one. Calls may overlap.
	Take func(*item.Item) (enough bool)
	// Miss, if set, gets each item that was listed but could not be read whole, without its history.
	Miss func(item.Item, error)

	Warnings []string // those that came after Begin

	lock      sync.Mutex
	problems  []result.Problem
	unread    map[tracker.Key]item.Item // listed, and still in need of their whole histories
	moreLocks tracker.MoreLocks         // nil unless the search for locks has more
}

// Run returns every failure as a problem. If one ended the reading, it is the last of them, and the error too.
func (g *Gathering) Run(ctx context.Context) ([]result.Problem, error) {
	if g.Miss == nil {
		g.Miss = func(item.Item, error) {}
	}
	fatal := g.list(ctx)
	if fatal == nil {
		fatal = g.read(ctx, g.wanted(), tracker.Reserve{})
	}
	for _, listed := range g.unread {
		g.Miss(listed, fatal)
	}
	return g.conclude(fatal), fatal
}

func (g *Gathering) locked(do func()) {
	g.lock.Lock()
	defer g.lock.Unlock()
	do()
}

func (g *Gathering) problem(target string, err error) {
	g.locked(func() { g.problems = append(g.problems, result.ProblemOf(target, err)) })
}

func (g *Gathering) list(ctx context.Context) error {
	seen := map[string]bool{}
	g.unread = map[tracker.Key]item.Item{}
	return g.Source.List(ctx, askFor(g.Query, g.Policies, g.EveryKind), tracker.Sink{
		Begin: func(s tracker.Survey) {
			for _, p := range g.Policies {
				p.actAs(s.Self)
			}
			g.Begin(s)
			g.Progress.Start("listing", s.Items)
		},
		Item: func(it item.Item) {
			var again bool
			g.locked(func() { again, seen[it.ID] = seen[it.ID], true })
			if again {
				return
			}
			g.offer(it)
			g.Progress.Advance()
		},
		Problem: g.problem,
		Paused:  func(more tracker.MoreLocks) { g.moreLocks = more },
		Warn:    func(warning string) { g.locked(func() { g.Warnings = append(g.Warnings, warning) }) },
	})
}

// offer notes the item as unread, unless Take finds it enough.
func (g *Gathering) offer(it item.Item) {
	// A partial item with no dates is an outline: the listing brought only its name.
	if it.Partial && it.CreatedAt.IsZero() || !g.Take(&it) {
		it.Events = nil
		g.locked(func() { g.unread[tracker.KeyOf(&it)] = it })
	}
}

// wanted returns the items that the listing was not enough for, and that have not been read since.
func (g *Gathering) wanted() []tracker.Key {
	return slices.SortedFunc(maps.Keys(g.unread), func(a, b tracker.Key) int {
		return cmp.Or(cmp.Compare(a.Repo, b.Repo), g.unread[a].Number-g.unread[b].Number)
	})
}

func (g *Gathering) read(ctx context.Context, keys []tracker.Key, reserve tracker.Reserve) error {
	if len(keys) == 0 {
		return nil
	}
	g.Progress.Start("reading histories", len(keys))
	return g.Source.Read(ctx, keys, reserve, func(key tracker.Key, it item.Item, err error) {
		if errors.Is(err, tracker.ErrReserve) {
			return
		}
		var listed item.Item
		g.locked(func() {
			listed = g.unread[key]
			delete(g.unread, key)
		})
		if err == nil {
			g.Take(&it)
		} else {
			g.problem(result.RefTo(&listed).Name(), fmt.Errorf("its history cannot be read: %w", err))
			g.Miss(listed, err)
		}
		g.Progress.Advance()
	})
}

// conclude hands over the problems so far, in order.
func (g *Gathering) conclude(fatal error) []result.Problem {
	problems := g.problems
	g.problems = nil
	for _, p := range g.Policies {
		problems = append(problems, p.problems...)
	}
	slices.SortStableFunc(problems, func(a, b result.Problem) int { return cmp.Compare(a.Target, b.Target) })
	if fatal != nil {
		problems = append(problems, result.ProblemOf("", fatal))
	}
	return slices.CompactFunc(problems, result.Problem.Equal)
}

// Progress is told how far a long task has come. It must be safe for concurrent use.
type Progress interface {
	Start(task string, total int)
	Advance()
}

// Silent is the Progress that tells nobody.
type Silent struct{}

// Start does nothing.
func (Silent) Start(string, int) {}

// Advance does nothing.
func (Silent) Advance() {}
