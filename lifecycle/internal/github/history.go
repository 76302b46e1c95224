package github

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"

	"github.com/shurcooL/githubv4"
	"golang.org/x/sync/errgroup"

	"github.com/lifecycle-reaper/reaper/lifecycle"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
)

// Read hands over whole histories, many to a request.
func (c *Client) Read(ctx context.Context, keys []sweep.Key, found func(sweep.Key, lifecycle.Item, error)) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(overlappingReads)
	read := func(batch []sweep.Key) error {
		return c.readWhole(ctx, batch, false, func(key sweep.Key, node *itemNode, err error) {
			item := node.wholeItem()
			err = cmp.Or(err, c.checkBranch(ctx, &item))
			found(key, item, err)
		})
	}
	for i, keys := range byFacts(c, keys, repoOfKey) {
		if i == 0 { // The first batch goes alone, so that the others know GitHub's speed.
			first := min(c.historySize.current(), len(keys))
			if err := read(keys[:first]); err != nil {
				return err
			}
			keys = keys[first:]
		}
		for batch := range slices.Chunk(keys, c.historySize.largest) {
			group.Go(func() error { return read(batch) })
		}
	}
	return group.Wait()
}

func repoOfKey(key sweep.Key) string { return key.Repo }

// Reread waits for the writes' turn first, so that no wait comes between the read and them.
func (c *Client) Reread(ctx context.Context, key sweep.Key, writes int) (item lifecycle.Item, err error) {
	if err := c.pace.awaitWrites(ctx, writes); err != nil {
		return item, err
	}
	c.waitsAtRead = c.pace.waits.Load()
	forWriting := c.labels[key.Repo] == nil
	fatal := c.readWhole(ctx, []sweep.Key{key}, forWriting, func(_ sweep.Key, node *itemNode, failed error) {
		item, err = node.wholeItem(), failed
		if err == nil && c.labels[item.Repo] == nil {
			c.labels[item.Repo] = newLabelSet(node.Repository.ID, node.Repository.Labels)
		}
	})
	if fatal != nil {
		return item, fatal
	}
	if f, ok := errors.AsType[fault](err); ok && f.Type == "NOT_FOUND" && len(f.Path) == 0 {
		err = sweep.Classed(sweep.ErrSealed, errors.New("it has been deleted or moved since it was listed"))
	}
	err = cmp.Or(err, c.checkBranch(ctx, &item))
	return item, err
}

func (n *itemNode) wholeItem() lifecycle.Item {
	if n == nil {
		return lifecycle.Item{}
	}
	return n.item(n.Repository.NameWithOwner, n.Repository.IsArchived)
}

func (c *Client) historyQuery(keys []sweep.Key, events int, forWriting bool) query {
	var ids []ID
	for _, key := range keys {
		ids = append(ids, ID(key.ID))
	}
	vars := timelineVariables(events, nil)
	vars["ids"], vars["forWriting"] = ids, githubv4.Boolean(forWriting)
	repo := keys[0].Repo
	return query{c.signIn.accountOf(repo), reflect.TypeFor[byIDs[historyShape]](), vars, len(keys) > 1, c.factsOf(repo)}
}

type nodeTaker = func(sweep.Key, *itemNode, error)

// readWhole hands over a node or an error for each key, unless the run must end.
func (c *Client) readWhole(ctx context.Context, keys []sweep.Key, forWriting bool, found nodeTaker) error {
	for len(keys) > 0 {
		batch := keys[:min(c.historySize.current(), len(keys))]
		fetched, err := c.fetchWhole(ctx, batch, forWriting)
		if c.historySize.record(len(batch), fetched.took, err) {
			continue
		}
		nodes, partial := fetched.data.Nodes, fetched.faults.under("nodes")
		keys = keys[len(batch):]
		if err == nil && len(nodes) != len(batch) {
			err = errHole
		}
		lacksFields := func(n *itemNode) bool { return n.lacksFields(c.factsOf(batch[0].Repo)) }
		blamed := partial.unlessExplained(len(partial) > 0 && slices.ContainsFunc(nodes, lacksFields))
		for i, key := range batch {
			var node *itemNode
			failed := err
			if err == nil {
				node, failed = c.readRest(ctx, key, nodes[i], blamed.at(i), partial.at(i))
			}
			if sweep.Fatal(failed) {
				return failed
			}
			found(key, node, failed)
		}
	}
	return nil
}

// fetchWhole asks for fewer events only when it cannot ask for fewer items.
func (c *Client) fetchWhole(ctx context.Context, keys []sweep.Key, forWriting bool) (answer[byIDs[itemNode]], error) {
	if len(keys) > 1 {
		return askTimed[byIDs[itemNode]](ctx, c, c.historyQuery(keys, c.eventSize.current(), forWriting))
	}
	return askSized[byIDs[itemNode]](ctx, c, c.eventSize, func(events int) (query, int) {
		return c.historyQuery(keys, events, forWriting), events
	})
}

func (n *itemNode) lacksFields(facts lifecycle.Facts) bool {
	return !n.complete(facts) || orZero(n.Repository).NameWithOwner == "" ||
		n.isPull() && !completePage(n.ReviewThreads, nil)
}

func (t *threadNode) incomplete() bool { return t == nil || !completePage(t.Comments, nil) }

// readRest checks a node and reads whatever its first pages left out.
func (c *Client) readRest(ctx context.Context, key sweep.Key, node *itemNode, own, possible faults) (*itemNode, error) {
	if node != nil {
		fillDeletedLabels(node.TimelineItems, possible.under("timelineItems"))
	}
	if own.err() != nil || node.lacksFields(c.factsOf(key.Repo)) {
		return nil, possible.explain()
	}
	if err := readBack(ctx, c, c.nodeQuery(key.Repo, node.ID, earlierEvents), node.TimelineItems); err != nil {
		return nil, err
	}
	if !node.isPull() {
		return node, nil
	}
	if err := readBack(ctx, c, c.nodeQuery(key.Repo, node.ID, earlierThreads), node.ReviewThreads); err != nil {
		return nil, err
	}
	for _, thread := range node.ReviewThreads.Nodes {
		if err := readBack(ctx, c, c.nodeQuery(key.Repo, thread.ID, earlierReplies), thread.Comments); err != nil {
			return nil, err
		}
	}
	return node, nil
}

// An earlierPage has the one connection that its query asks for.
type earlierPage[N any] struct{ TimelineItems, ReviewThreads, Comments *backward[N] }

// readBack puts every earlier page of a connection in front of its last one.
func readBack[N any, P checkable[N]](ctx context.Context, c *Client, q query, last *backward[N]) error {
	pages := [][]*N{last.Nodes}
	for last.PageInfo.HasPreviousPage {
		cursor := last.PageInfo.StartCursor
		reply, err := askSized[byID[earlierPage[N]]](ctx, c, c.eventSize, func(size int) (query, int) {
			maps.Copy(q.variables, timelineVariables(size, cursor))
			return q, size
		})
		if err != nil {
			return err
		}
		node := reply.data.Node
		if events, ok := any(node.TimelineItems).(*backward[eventNode]); ok {
			fillDeletedLabels(events, reply.faults.under("node").under("timelineItems"))
		}
		page := cmp.Or(node.TimelineItems, node.ReviewThreads, node.Comments)
		if reply.faults.err() != nil || !completePage[N, P](page, cursor) {
			return reply.faults.explain()
		}
		pages, last.PageInfo = append(pages, page.Nodes), page.PageInfo
	}
	slices.Reverse(pages)
	last.Nodes = slices.Concat(pages...)
	return nil
}
