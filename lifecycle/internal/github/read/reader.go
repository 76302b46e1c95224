// Package read asks GitHub about repositories and items, in as few requests as it can, and turns the replies
// into items. It sends no mutation.
package read

import (
	"context"
	"maps"
	"sync"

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
	query                    = transport.Query
	variables                = transport.Variables
	faults                   = transport.Faults
	answer[D transport.Data] = transport.Answer[D]
)

func ask[D transport.Data](ctx context.Context, r *Reader, q query) (answer[D], error) {
	done, err := r.keepReserve(q)
	if err != nil {
		return answer[D]{}, err
	}
	defer done()
	return transport.Ask[D](ctx, r.conn, q)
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
