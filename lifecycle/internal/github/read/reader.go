// Package read asks GitHub about repositories and items, in as few requests as it can, and turns the replies
// into items. It sends no mutation.
package read

import (
	"context"
	"maps"
	"sync"
	"sync/atomic"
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
	paging  *paging         // nil unless it reads the rest of one item's history
}

// shared is what all the reads of a run have in common, whatever their reserve.
type shared struct {
	conn      *transport.Conn
	facts     policy.Facts            // set by List
	repoFacts map[string]policy.Facts // those that only some repositories need
	labels    map[string]*LabelSet    // by repository
	gaps      sync.Map                // a set of [gap]

	checksBranches bool // of the pull requests closed within that time
	closedWithin   time.Duration
	branchVariant  atomic.Int32 // the first of branchVariants that the server may know

	repoSize, historySize, eventSize *pageSize

	oneByOne sync.Mutex // for reads near the reserve, so that each knows what the last has left

	extraPoints sync.Map     // by [tracker.Key]: what its last whole read cost beyond one point, if anything
	tooLong     atomic.Int32 // the histories that have been given up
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
func (r *Reader) keeping(reserve tracker.Reserve) *Reader {
	return &Reader{shared: r.shared, reserve: reserve}
}

// AlsoRead adds facts to every later read.
func (r *Reader) AlsoRead(facts policy.Facts) { r.facts |= facts }

type (
	query                    = transport.Query
	variables                = transport.Variables
	faults                   = transport.Faults
	answer[D transport.Data] = transport.Answer[D]
)

func ask[D transport.Data](ctx context.Context, r *Reader, q query) (answer[D], error) {
	if err := r.countPage(); err != nil {
		return answer[D]{}, err
	}
	done, err := r.keepReserve(q)
	if err != nil {
		return answer[D]{}, err
	}
	defer done()
	return askAroundGaps[D](ctx, r, q)
}

// textQuery asks for fields that are given in GraphQL. repo, or an owner, picks the account.
func textQuery(repo, fields string, vars variables) query {
	return query{Repo: repo, Fields: fields, Variables: vars}
}

// nodeQuery asks for those fields of one node.
func nodeQuery(repo, id, fields string) query {
	return textQuery(repo, `node(id:$id){`+fields+`}`, variables{"id": ID(id)})
}

// nodesQuery asks for those fields of each key's node.
func nodesQuery(keys []tracker.Key, fields string, more variables) query {
	var ids []ID
	for _, key := range keys {
		ids = append(ids, ID(key.ID))
	}
	vars := variables{"ids": ids}
	maps.Copy(vars, more)
	return textQuery(keys[0].Repo, `nodes(ids:$ids){`+fields+`}`, vars)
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

// GitHub gives up on a request after 10 s, and charges extra points for it.
const (
	quickAnswer = 3 * time.Second // a page may grow to take this long
	slowAnswer  = 5 * time.Second // a page that took longer shrinks

	fastestGrowth = 8  // the most that one answer multiplies a size by
	smallestTimed = 10 // below this, a slow answer is hardly the page's fault

	fewestToGrow, mostToGrow = 2, 64
)

// A pageSize is how many things of one kind a request asks for. It grows only to what
// one answer shows to be quick, so answers that overlap do not add up.
type pageSize struct {
	largest int

	mu            sync.Mutex
	size          int
	answersToGrow int  // quick answers that it takes to grow; 0 until a request has failed
	successes     int  // quick answers so far
	grown         bool // since the last failure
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
	if p.answersToGrow > fewestToGrow {
		growth = 2
	}
	if larger := min(fitting, growth*p.size, p.largest); larger > p.size && p.successes >= p.answersToGrow {
		p.size, p.successes, p.grown = larger, 0, p.answersToGrow > 0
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
		p.answersToGrow *= 4
	}
	p.answersToGrow = min(max(p.answersToGrow, fewestToGrow), mostToGrow)
	p.size, p.successes, p.grown = min(p.size, max(count/2, 1)), 0, false
}

// forgetFailures is for when one thing that GitHub cannot serve was their cause, and not the size.
func (p *pageSize) forgetFailures() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.answersToGrow, p.grown = 0, false
}

// A builder returns a query for size things at most, and how many it asks for.
type builder = func(size int) (query, int)

// askSized asks for less and less while GitHub finds the request too heavy.
func askSized[D transport.Data](ctx context.Context, r *Reader, p *pageSize, build builder) (answer[D], error) {
	for {
		q, count := build(p.current())
		q.Divisible = count > 1
		reply, err := ask[D](ctx, r, q)
		if !p.record(count, reply.Took, err) {
			return reply, err
		}
	}
}

// askEach asks about the node of each key, as many to a request as the size allows. The keys share an account.
// take gets a nil node for one that did not come. An error means that the rest cannot be read.
func askEach[N any](ctx context.Context, r *Reader, p *pageSize, keys []tracker.Key,
	build func([]tracker.Key) query, take func(key tracker.Key, node *N, about faults, err error),
) error {
	for len(keys) > 0 {
		var batch []tracker.Key
		reply, err := askSized[byIDs[N]](ctx, r, p, func(size int) (query, int) {
			batch = keys[:min(size, len(keys))]
			return build(batch), len(batch)
		})
		if tracker.Fatal(err) {
			return err
		}
		nodes := reply.Data.Nodes
		if len(nodes) != len(batch) {
			nodes = make([]*N, len(batch))
		}
		for i, key := range batch {
			take(key, nodes[i], reply.Faults.Under("nodes").At(i), err)
		}
		keys = keys[len(batch):]
	}
	return nil
}
