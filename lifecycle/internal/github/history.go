package github

import (
	"cmp"
	"context"
	"errors"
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
	for i, keys := range byAccount(c.signIn, keys, func(k sweep.Key) string { return k.Repo }) {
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

// Reread waits for the writes' turn first, so that no wait comes between the read and them.
func (c *Client) Reread(ctx context.Context, key sweep.Key, writes int) (item lifecycle.Item, err error) {
	if err := c.pace.awaitWrites(ctx, writes); err != nil {
		return item, err
	}
	c.waitsAtRead = c.pace.waits.Load()
	fatal := c.readWhole(ctx, []sweep.Key{key}, c.labels[key.Repo] == nil, func(_ sweep.Key, node *itemNode, failed error) {
		if item, err = node.wholeItem(), failed; err == nil && c.labels[item.Repo] == nil {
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
	return query{c.signIn.accountOf(keys[0].Repo), reflect.TypeFor[byIDs[historyShape]](), vars, len(keys) > 1}
}

// readWhole hands over a node or an error for each key, unless the run must end.
func (c *Client) readWhole(ctx context.Context, keys []sweep.Key, forWriting bool, found func(sweep.Key, *itemNode, error)) error {
	for len(keys) > 0 {
		batch := keys[:min(c.historySize.current(), len(keys))]
		fetched, err := c.fetchHistories(ctx, batch, forWriting)
		if c.historySize.record(len(batch), fetched.took, err) {
			continue
		}
		reply, partial := fetched.data, fetched.faults
		keys = keys[len(batch):]
		if err == nil && len(reply.Nodes) != len(batch) {
			err = errHole
		}
		partial = partial.under("nodes")
		blamed := partial.unlessExplained(len(partial) > 0 && slices.ContainsFunc(reply.Nodes, func(n *itemNode) bool { return !c.hasWholeFields(n) }))
		for i, key := range batch {
			var node *itemNode
			failed := err
			if err == nil {
				node, failed = c.readRest(ctx, key, reply.Nodes[i], blamed.at(i), partial.at(i))
			}
			if sweep.Fatal(failed) {
				return failed
			}
			found(key, node, failed)
		}
	}
	return nil
}

// fetchHistories asks for fewer events only when it cannot ask for fewer items.
func (c *Client) fetchHistories(ctx context.Context, keys []sweep.Key, forWriting bool) (answer[byIDs[itemNode]], error) {
	if len(keys) > 1 {
		return askTimed[byIDs[itemNode]](ctx, c, c.historyQuery(keys, c.eventSize.current(), forWriting))
	}
	return askSized[byIDs[itemNode]](ctx, c, c.eventSize, func(events int) (query, int) {
		return c.historyQuery(keys, events, forWriting), events
	})
}

func (c *Client) hasWholeFields(n *itemNode) bool {
	return n.complete(c.facts) && n.Repository != nil && n.Repository.NameWithOwner != "" &&
		(!n.isPull() || n.ReviewThreads.follows(nil) && !slices.ContainsFunc(n.ReviewThreads.Nodes, (*threadNode).incomplete))
}

func (t *threadNode) incomplete() bool {
	return t == nil || !t.Comments.follows(nil) || slices.ContainsFunc(t.Comments.Nodes, (*eventNode).incomplete)
}

// readRest checks a node and reads whatever its first pages left out.
func (c *Client) readRest(ctx context.Context, key sweep.Key, node *itemNode, own, possible faults) (*itemNode, error) {
	if node != nil {
		fillDeletedLabels(node.TimelineItems, possible.under("timelineItems"))
	}
	if own.err() != nil || !c.hasWholeFields(node) {
		return nil, possible.explain()
	}
	account := c.signIn.accountOf(key.Repo)
	if err := earlierEvents.readBack(ctx, c, account, node.ID, node.TimelineItems); err != nil {
		return nil, err
	}
	if !node.isPull() {
		return node, nil
	}
	if err := earlierThreads.readBack(ctx, c, account, node.ID, node.ReviewThreads); err != nil {
		return nil, err
	}
	for _, thread := range node.ReviewThreads.Nodes {
		if err := earlierReplies.readBack(ctx, c, account, thread.ID, thread.Comments); err != nil {
			return nil, err
		}
	}
	return node, nil
}

type earlierPage struct {
	TimelineItems, Comments *backward[eventNode]
	ReviewThreads           *backward[threadNode]
}

// An earlier says how to read the pages of a connection that come before its last.
type earlier[N any] struct {
	shape      reflect.Type
	variables  func(count int, before *githubv4.String) variables
	pick       func(*earlierPage, faults) *backward[N]
	incomplete func(*N) bool
}

func countBefore(count int, before *githubv4.String) variables {
	return variables{"count": githubv4.Int(count), "before": before}
}

var (
	earlierEvents = earlier[eventNode]{
		reflect.TypeFor[byID[earlierEventsShape]](), timelineVariables,
		func(p *earlierPage, about faults) *backward[eventNode] {
			fillDeletedLabels(p.TimelineItems, about.under("timelineItems"))
			return p.TimelineItems
		},
		(*eventNode).incomplete,
	}
	earlierThreads = earlier[threadNode]{
		reflect.TypeFor[byID[earlierThreadsShape]](), countBefore,
		func(p *earlierPage, _ faults) *backward[threadNode] { return p.ReviewThreads }, (*threadNode).incomplete,
	}
	earlierReplies = earlier[eventNode]{
		reflect.TypeFor[byID[earlierRepliesShape]](), countBefore,
		func(p *earlierPage, _ faults) *backward[eventNode] { return p.Comments }, (*eventNode).incomplete,
	}
)

// readBack puts every earlier page in front of the last one.
func (e earlier[N]) readBack(ctx context.Context, c *Client, a account, id string, last *backward[N]) error {
	pages := [][]*N{last.Nodes}
	for last.PageInfo.HasPreviousPage {
		cursor := last.PageInfo.StartCursor
		reply, err := askSized[byID[earlierPage]](ctx, c, c.eventSize, func(size int) (query, int) {
			vars := e.variables(size, cursor)
			vars["id"] = ID(id)
			return query{account: a, shape: e.shape, variables: vars}, size
		})
		if err != nil {
			return err
		}
		partial := reply.faults
		page := e.pick(reply.data.Node, partial.under("node"))
		if partial.err() != nil || !page.follows(cursor) || slices.ContainsFunc(page.Nodes, e.incomplete) {
			return partial.explain()
		}
		pages, last.PageInfo = append(pages, page.Nodes), page.PageInfo
	}
	slices.Reverse(pages)
	last.Nodes = slices.Concat(pages...)
	return nil
}
