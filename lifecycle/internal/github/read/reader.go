// Package read asks GitHub about repositories and items, in as few requests as it can, and turns the replies
// into items. It sends no mutation.
package read

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/transport"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// overlappingReads is how many requests may be under way at once.
const overlappingReads = 4

// A Reader serves one run. List and Read may be concurrent.
type Reader struct {
	*shared
	reserve tracker.Reserve // what its reads must leave
}

// shared is what all the reads of a run have in common, whatever their reserve.
type shared struct {
	conn      *transport.Conn
	facts     policy.Facts            // set by List
	repoFacts map[string]policy.Facts // those that only some repositories need
	branches  branchChecks
	labels    map[string]*LabelSet // by repository

	repoSize, historySize, eventSize *pageSize

	oneByOne sync.Mutex // for reads near the reserve, so that each knows what the last has left
}

// New returns a reader that has read nothing yet.
func New(conn *transport.Conn) *Reader {
	return &Reader{shared: &shared{
		conn: conn, labels: map[string]*LabelSet{},
		repoSize: newPageSize(50, longestPage), historySize: newPageSize(30, 50),
		eventSize: newPageSize(longestPage, longestPage),
	}}
}

// keeping returns a reader of the same run whose reads leave that reserve.
func (r *Reader) keeping(reserve tracker.Reserve) *Reader { return &Reader{r.shared, reserve} }

// AlsoRead adds facts to every later read.
func (r *Reader) AlsoRead(facts policy.Facts) { r.facts |= facts }

type (
	variables                = transport.Variables
	faults                   = transport.Faults
	answer[D transport.Data] = transport.Answer[D]
)

// A query is a read whose shape still has its `if`, `fact` and `only` tags.
type query struct {
	repo      string // or an owner
	shape     reflect.Type
	variables variables
	divisible bool         // the caller can ask for less
	facts     policy.Facts // to be read of its items
	variant   string       // brings in the fields that have this `only` tag
}

func ask[D transport.Data](ctx context.Context, r *Reader, q query) (answer[D], error) {
	done, err := r.keepReserve(q)
	if err != nil {
		return answer[D]{}, err
	}
	defer done()
	selected := selectionOf(q.shape, q.facts, q.variant)
	used := maps.Clone(q.variables) // GitHub would refuse the others
	maps.DeleteFunc(used, func(name string, _ any) bool { return !slices.Contains(selected.variables, "$"+name) })
	sent := transport.Query{Repo: q.repo, Shape: selected.shape, Variables: used, Divisible: q.divisible}
	return transport.Ask[D](ctx, r.conn, sent)
}

// nodeQuery asks about one node of a repository.
func (r *Reader) nodeQuery(repo, id string, shape reflect.Type) query {
	return query{repo, shape, variables{"id": ID(id)}, false, r.factsOf(repo), ""}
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
	shape   reflect.Type
	facts   policy.Facts
	variant string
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
// One with `only:"name"` is left out of all other variants of the query.
func selectionOf(shape reflect.Type, facts policy.Facts, variant string) selection {
	if shape.Kind() == reflect.Pointer || shape.Kind() == reflect.Slice {
		return selectionOf(shape.Elem(), facts, variant)
	}
	if shape.Kind() != reflect.Struct || reflect.PointerTo(shape).Implements(reflect.TypeFor[json.Unmarshaler]()) {
		return selection{shape: shape}
	}
	if known, ok := selections.Load(selectionKey{shape, facts, variant}); ok {
		return known.(selection)
	}
	var kept []reflect.StructField
	var used []string
	for _, f := range append(reflect.VisibleFields(shape), fragments[shape]...) {
		fact := optionalFacts[f.Tag.Get("fact")].fact
		if f.Anonymous || facts&fact != fact || cmp.Or(f.Tag.Get("only"), variant) != variant {
			continue
		}
		inner, text := selectionOf(f.Type, facts, variant), f.Tag.Get("graphql")
		if condition := f.Tag.Get("if"); condition != "" {
			f.Tag = transport.Field(f.Name, text+" @include(if:$"+condition+")", f.Type).Tag
		}
		kept = append(kept, reflect.StructField{Name: f.Name, Tag: f.Tag, Type: inner.shape})
		used = slices.Concat(used, inner.variables, variableName.FindAllString(string(f.Tag), -1))
	}
	selected := selection{reflect.StructOf(kept), used}
	selections.Store(selectionKey{shape, facts, variant}, selected)
	return selected
}

// GitHub gives up on a request after 10 s, and charges extra points for it.
const (
	quickAnswer = 3 * time.Second // a page may grow to take this long
	slowAnswer  = 5 * time.Second // a page that took longer shrinks

	fastestGrowth = 8  // the most that one answer multiplies a size by
	smallestTimed = 10 // below this, a slow answer is hardly the page's fault

	leastPatience, mostPatience = 2, 64
)

// A pageSize is how many things of one kind a request asks for. It grows only to what
// one answer shows to be quick, so answers that overlap do not add up.
type pageSize struct {
	largest int

	mu        sync.Mutex
	size      int
	patience  int  // quick answers that it takes to grow; 0 until a request has failed
	successes int  // quick answers so far
	grown     bool // since the last failure
}

func newPageSize(first, largest int) *pageSize { return &pageSize{size: first, largest: largest} }

func (p *pageSize) current() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.size
}

// record learns from a request for count things, and reports whether to ask again for fewer.
func (p *pageSize) record(count int, took time.Duration, err error) (again bool) {
	switch {
	case err == nil:
		p.answered(count, took)
	case transport.TooHeavy(err) && count > 1:
		p.failed(count)
		return true
	case transport.TooHeavy(err):
		p.forgetFailures()
	}
	return false
}

func (p *pageSize) answered(count int, took time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	fitting := int(float64(count) * quickAnswer.Seconds() / max(took, time.Millisecond).Seconds())
	if count > 0 && took > slowAnswer {
		p.size = min(p.size, max(fitting, smallestTimed))
	}
	if count == 0 || took >= quickAnswer {
		return
	}
	p.successes++
	growth := fastestGrowth
	if p.patience > leastPatience {
		growth = 2
	}
	if larger := min(fitting, growth*p.size, p.largest); larger > p.size && p.successes >= p.patience {
		p.size, p.successes, p.grown = larger, 0, p.patience > 0
	}
}

// failed halves the size. One that fails again after it has grown back is tried ever more seldom.
func (p *pageSize) failed(count int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if count == 0 {
		return
	}
	if p.grown {
		p.patience *= 4
	}
	p.patience = min(max(p.patience, leastPatience), mostPatience)
	p.size, p.successes, p.grown = min(p.size, max(count/2, 1)), 0, false
}

// forgetFailures is for when one thing that GitHub cannot serve was their cause, and not the size.
func (p *pageSize) forgetFailures() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.patience, p.grown = 0, false
}

// A builder returns a query for size things at most, and how many it asks for.
type builder = func(size int) (query, int)

// askSized asks for less and less while GitHub finds the request too heavy.
func askSized[D transport.Data](ctx context.Context, r *Reader, p *pageSize, build builder) (answer[D], error) {
	for {
		q, count := build(p.current())
		q.divisible = count > 1
		reply, err := ask[D](ctx, r, q)
		if !p.record(count, reply.Took, err) {
			return reply, err
		}
	}
}
