package read

import (
	"context"
	"fmt"
	"reflect"
	"sync/atomic"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
)

// listLocks hands over the closed items that may be due a lock, oldest first, until enough of them are.
// Those that the rules spare do not count, so they hide no others.
func (s *survey) listLocks(ctx context.Context, sink sweep.Sink) error {
	const mostHits = 250 // in one request
	if s.query.Closed || s.query.UpdatedSince != nil {
		return nil
	}
	queue := &lockQueue{
		survey: s, searches: s.lockSearches(), size: newPageSize(2*longestPage, mostHits), seen: map[string]bool{},
	}
	var due atomic.Int64
	take := func(it item.Item) {
		if s.query.LockDue != nil && s.query.LockDue(&it) {
			due.Add(1)
		}
		sink.Item(it)
	}
	tailSize := newPageSize(2*firstPageOfKind, longestPage)
	batch := min(max(s.query.MostLocks, firstPageOfKind), longestPage)
	for !queue.empty() {
		if found := int(due.Load()); found > 0 && found >= s.query.MostLocks {
			sink.Warn(fmt.Sprintf("the search for items to lock stopped at %d that are due, as the limit allows "+
				"no more; later runs go on from there", found))
			break
		}
		before := due.Load()
		keys, err := queue.next(ctx, batch)
		if err == nil {
			keys, err = s.readTails(ctx, keys, tailSize, take)
		}
		if err == nil {
			err = s.readPicked(ctx, keys, take)
		}
		if err != nil {
			return err
		}
		if due.Load() == before {
			batch = longestPage // the rules spare many
		}
	}
	return nil
}

// readTails hands over the candidates that the end of their timeline settles, and returns the others.
func (s *survey) readTails(ctx context.Context, all []sweep.Key, size *pageSize, take func(item.Item)) (
	unsettled []sweep.Key, _ error,
) {
	for _, keys := range byFacts(s.Reader, all, repoOfKey) {
		for len(keys) > 0 {
			var batch []sweep.Key
			reply, err := askSized[byIDs[itemNode]](ctx, s.Reader, size, func(size int) (query, int) {
				batch = keys[:min(size, len(keys))]
				q := s.historyQuery(batch, tailLength, false)
				q.shape = reflect.TypeFor[byIDs[onItem[issueShape, pullShape]]]()
				return q, len(batch)
			})
			if sweep.Fatal(err) {
				return nil, err
			}
			keys = keys[len(batch):]
			for i, key := range batch {
				nodes, about := reply.Data.Nodes, reply.Faults.Under("nodes").At(i)
				if len(nodes) != len(batch) || about.Err() != nil || !nodes[i].complete(s.factsOf(key.Repo)) {
					unsettled = append(unsettled, key)
					continue
				}
				switch it := nodes[i].item(key.Repo, false); {
				case !it.Closed, it.Locked: // the index is stale
				case it.Partial && s.query.LockDue != nil && s.query.LockDue(&it):
					unsettled = append(unsettled, key)
				default:
					take(it)
				}
			}
		}
	}
	return unsettled, nil
}
