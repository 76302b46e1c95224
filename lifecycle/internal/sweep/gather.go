package sweep

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
)

// A Gathering reads items at two depths: all of them as listed, and whole
// histories only where the listing is not enough. No history is kept.
type Gathering struct {
	Source   Source
	Progress Progress
	Query    Query
	// Policies add their needs to the query, and are ready for use from Begin on.
	Policies  []*Policies
	EveryKind bool // read even a kind of item that the policies ignore

	// Begin is called before any item.
	Begin func(Survey)
	// Take is offered each item once, and again with its whole history if it
	// returns false for a partial one. Calls may overlap.
	Take func(*item.Item) (enough bool)
	// Miss, if set, gets each item that was listed but could not be read whole, without its history.
	Miss func(item.Item, error)

	Warnings []string // those that came after Begin
}

// Run returns every failure as a problem. If one ended the reading, it is the last of them, and the error too.
func (g *Gathering) Run(ctx context.Context) ([]result.Problem, error) {
	if g.Miss == nil {
		g.Miss = func(item.Item, error) {}
	}
	var (
		mu       sync.Mutex
		problems []result.Problem
		seen     = map[string]bool{}
		wanting  = map[Key]item.Item{} // without their histories
	)
	locked := func(do func()) {
		mu.Lock()
		defer mu.Unlock()
		do()
	}
	problem := func(target string, err error) {
		locked(func() { problems = append(problems, result.ProblemOf(target, err)) })
	}
	fatal := g.Source.List(ctx, askFor(g.Query, g.Policies, g.EveryKind), Sink{
		Begin: func(s Survey) {
			for _, p := range g.Policies {
				p.actAs(s.Self)
			}
			g.Begin(s)
			g.Progress.Start("listing", s.Items)
		},
		Item: func(it item.Item) {
			var again bool
			locked(func() { again, seen[it.ID] = seen[it.ID], true })
			if again {
				return
			}
			if isOutline(&it) || !g.Take(&it) {
				it.Events = nil
				locked(func() { wanting[KeyOf(&it)] = it })
			}
			g.Progress.Advance()
		},
		Problem: problem,
		Warn:    func(warning string) { locked(func() { g.Warnings = append(g.Warnings, warning) }) },
	})
	if fatal == nil && len(wanting) > 0 {
		g.Progress.Start("reading histories", len(wanting))
		keys := slices.SortedFunc(maps.Keys(wanting), func(a, b Key) int {
			return cmp.Or(cmp.Compare(a.Repo, b.Repo), wanting[a].Number-wanting[b].Number)
		})
		fatal = g.Source.Read(ctx, keys, func(key Key, it item.Item, err error) {
			var listed item.Item
			locked(func() {
				listed = wanting[key]
				delete(wanting, key)
			})
			if err == nil {
				g.Take(&it)
			} else {
				problem(result.RefTo(&listed).Name(), fmt.Errorf("its history cannot be read: %w", err))
				g.Miss(listed, err)
			}
			g.Progress.Advance()
		})
	}
	for _, listed := range wanting {
		g.Miss(listed, fatal)
	}
	for _, p := range g.Policies {
		problems = append(problems, p.problems...)
	}
	slices.SortStableFunc(problems, func(a, b result.Problem) int { return cmp.Compare(a.Target, b.Target) })
	if fatal != nil {
		problem("", fatal)
	}
	return slices.CompactFunc(problems, result.Problem.Equal), fatal
}
