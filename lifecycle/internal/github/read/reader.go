// Package read asks GitHub about repositories and items, in as few requests as it can, and turns the replies
// into items. It sends no mutation.
package read

import (
	"context"
	"maps"
	"reflect"
	"slices"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/transport"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policy"
)

// overlappingReads is how many requests may be under way at once.
const overlappingReads = 4

// A Reader serves one run. List and Read may be concurrent.
type Reader struct {
	conn      *transport.Conn
	facts     policy.Facts            // set by List
	repoFacts map[string]policy.Facts // those that only some repositories need
	branches  branchChecks
	labels    map[string]*LabelSet // by repository

	repoSize, historySize, eventSize *pageSize
}

// New returns a reader that has read nothing yet.
func New(conn *transport.Conn) *Reader {
	return &Reader{
		conn: conn, labels: map[string]*LabelSet{},
		repoSize: newPageSize(50, longestPage), historySize: newPageSize(30, 50),
		eventSize: newPageSize(longestPage, longestPage),
	}
}

// AlsoRead adds facts to every later read.
func (r *Reader) AlsoRead(facts policy.Facts) { r.facts |= facts }

type (
	variables                = transport.Variables
	faults                   = transport.Faults
	answer[D transport.Data] = transport.Answer[D]
)

// A query is a read whose shape still has its `if` and `fact` tags.
type query struct {
	repo      string // or an owner
	shape     reflect.Type
	variables variables
	divisible bool         // the caller can ask for less
	facts     policy.Facts // to be read of its items
}

func ask[D transport.Data](ctx context.Context, r *Reader, q query) (answer[D], error) {
	selected := selectionOf(q.shape, q.facts)
	used := maps.Clone(q.variables) // GitHub would refuse the others
	maps.DeleteFunc(used, func(name string, _ any) bool { return !slices.Contains(selected.variables, "$"+name) })
	sent := transport.Query{Repo: q.repo, Shape: selected.shape, Variables: used, Divisible: q.divisible}
	return transport.Ask[D](ctx, r.conn, sent)
}

// nodeQuery asks about one node of a repository.
func (r *Reader) nodeQuery(repo, id string, shape reflect.Type) query {
	return query{repo, shape, variables{"id": ID(id)}, false, r.factsOf(repo)}
}

// byAccount splits things into those that can share a request, in their order.
func byAccount[T any](r *Reader, things []T, repo func(T) string) [][]T {
	return groupBy(things, func(thing T) string { return r.conn.AccountOf(repo(thing)) })
}

func groupBy[T any, K comparable](things []T, keyOf func(T) K) (groups [][]T) {
	index := map[K]int{}
	for _, thing := range things {
		key := keyOf(thing)
		if _, known := index[key]; !known {
			index[key], groups = len(groups), append(groups, nil)
		}
		groups[index[key]] = append(groups[index[key]], thing)
	}
	return groups
}
