package sweep

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/lifecycle-reaper/reaper/lifecycle"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/report"
)

// A Gathering reads items at two depths: all of them as listed, and whole
// histories only where the listing is not enough. No history is kept.
type Gathering struct {
	Source   Source
	Progress Progress
	Query    Query

	// Begin is called before any item.
	Begin func(Survey)
	// Take is offered each item once, and again with its whole history if it
	// returns false for a partial one. Calls may overlap.
	Take func(*lifecycle.Item) (enough bool)
	// Miss, if set, gets the name and labels of each item that was listed but could not be read whole.
	Miss func(lifecycle.Item, error)
}

// Run returns the failures that it went on from, and the one that ended it, if any.
func (g *Gathering) Run(ctx context.Context) ([]report.Problem, error) {
	var (
		mu       sync.Mutex
		problems []report.Problem
		seen     = map[string]bool{}
		wanting  = map[Key]outline{}
	)
	locked := func(do func()) {
		mu.Lock()
		defer mu.Unlock()
		do()
	}
	fatal := g.Source.List(ctx, g.Query, Sink{
		Begin: func(s Survey) {
			g.Begin(s)
			g.Progress.Start("listing", s.Items)
		},
		Item: func(item lifecycle.Item) {
			var again bool
			if locked(func() { again, seen[item.ID] = seen[item.ID], true }); again {
				return
			}
			if item.Horizon.Equal(Unread) || !g.Take(&item) {
				locked(func() { wanting[KeyOf(&item)] = outline{report.RefTo(&item), item.Labels} })
			}
			g.Progress.Advance()
		},
		Problem: func(target string, err error) {
			locked(func() { problems = append(problems, report.Problem{Target: target, Message: err.Error()}) })
		},
	})
	miss := func(o outline, err error) {
		if g.Miss != nil {
			g.Miss(lifecycle.Item{Repo: o.Repo, Number: o.Number, Kind: o.Kind, Title: o.Title, URL: o.URL, Labels: o.labels}, err)
		}
	}
	if fatal == nil && len(wanting) > 0 {
		g.Progress.Start("reading histories", len(wanting))
		fatal = g.Source.Read(ctx, inOrder(wanting), func(key Key, item lifecycle.Item, err error) {
			var listed outline
			locked(func() {
				listed = wanting[key]
				if delete(wanting, key); err != nil {
					problems = append(problems, report.Problem{Target: listed.Name(), Message: "its history cannot be read: " + err.Error()})
				}
			})
			if err != nil {
				miss(listed, err)
			} else {
				g.Take(&item)
			}
			g.Progress.Advance()
		})
	}
	for _, listed := range wanting {
		miss(listed, fatal)
	}
	slices.SortStableFunc(problems, func(a, b report.Problem) int { return cmp.Compare(a.Target, b.Target) })
	return slices.Compact(problems), fatal
}

// An outline is all that is kept of an item while it waits for its history.
type outline struct {
	report.Ref
	labels []string
}

func inOrder(wanting map[Key]outline) []Key {
	keys := make([]Key, 0, len(wanting))
	for key := range wanting {
		keys = append(keys, key)
	}
	slices.SortFunc(keys, func(a, b Key) int { return byName(wanting[a].Ref, wanting[b].Ref) })
	return keys
}

func byName(a, b report.Ref) int {
	return cmp.Or(cmp.Compare(a.Repo, b.Repo), cmp.Compare(a.Number, b.Number))
}
