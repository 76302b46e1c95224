// Package read asks GitHub about repositories and items, in as few requests as it can, and turns the replies
// into items. It sends no mutation.
package read

import (
	"context"
	"encoding/json"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"sync"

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

type selectionKey struct {
	shape reflect.Type
	facts policy.Facts
}

var selections sync.Map

// A selection is a shape as it is sent, and the variables that it uses.
type selection struct {
	shape     reflect.Type
	variables []string
}

var variableName = regexp.MustCompile(`\$\w+`)

// selectionOf applies a shape's tags. A field with `if:"name"` is read only if that variable is true. A field with
// `fact:"name"` is left out unless that fact is wanted: an older server refuses a field that it lacks, read or not.
func selectionOf(shape reflect.Type, facts policy.Facts) selection {
	if shape.Kind() == reflect.Pointer || shape.Kind() == reflect.Slice {
		return selectionOf(shape.Elem(), facts)
	}
	if shape.Kind() != reflect.Struct || reflect.PointerTo(shape).Implements(reflect.TypeFor[json.Unmarshaler]()) {
		return selection{shape: shape}
	}
	if known, ok := selections.Load(selectionKey{shape, facts}); ok {
		return known.(selection)
	}
	var kept []reflect.StructField
	var used []string
	for _, f := range append(reflect.VisibleFields(shape), fragments[shape]...) {
		if fact := optionalFacts[f.Tag.Get("fact")].fact; f.Anonymous || facts&fact != fact {
			continue
		}
		inner, text := selectionOf(f.Type, facts), f.Tag.Get("graphql")
		if condition := f.Tag.Get("if"); condition != "" {
			f.Tag = transport.Field(f.Name, text+" @include(if:$"+condition+")", f.Type).Tag
		}
		kept = append(kept, reflect.StructField{Name: f.Name, Tag: f.Tag, Type: inner.shape})
		used = slices.Concat(used, inner.variables, variableName.FindAllString(string(f.Tag), -1))
	}
	selected := selection{reflect.StructOf(kept), used}
	selections.Store(selectionKey{shape, facts}, selected)
	return selected
}
