package read

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"

	"github.com/shurcooL/githubv4"
	"golang.org/x/sync/errgroup"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/transport"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// Read hands over whole histories, many to a request.
func (r *Reader) Read(ctx context.Context, keys []tracker.Key, reserve tracker.Reserve, found tracker.Found) error {
	r = r.keeping(reserve)
	need := r.conn.Usage().Points + r.pointsToReadWhole(len(keys))
	return r.withNeed(r.readBatches(ctx, keys, found), need)
}

func (r *Reader) readBatches(ctx context.Context, keys []tracker.Key, found tracker.Found) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(overlappingReads)
	read := func(batch []tracker.Key) error {
		return r.readWhole(ctx, batch, false, func(key tracker.Key, node *itemNode, err error) {
			it := node.wholeItem()
			if failed := r.checkBranch(ctx, &it); tracker.Fatal(failed) { // the item tells of any other
				err = failed
			}
			found(key, it, err)
		})
	}
	for i, keys := range byFacts(r, keys, repoOfKey) {
		if i == 0 { // The first batch goes alone, so that the others know GitHub's speed.
			first := min(r.historySize.current(), len(keys))
			if err := read(keys[:first]); err != nil {
				return err
			}
			keys = keys[first:]
		}
		for batch := range slices.Chunk(keys, r.historySize.largest) {
			group.Go(func() error { return read(batch) })
		}
	}
	return group.Wait()
}

func repoOfKey(key tracker.Key) string { return key.Repo }

// ReadForWriting reads one whole item, and with it its repository's first labels unless they are known.
func (r *Reader) ReadForWriting(ctx context.Context, key tracker.Key) (it item.Item, err error) {
	forWriting, before := r.labels[key.Repo] == nil, r.conn.Usage().Points
	r = r.keeping(tracker.Reserve{Needed: func() (int, bool) { return 0, false }}) // a history still has only its share
	fatal := r.readWhole(ctx, []tracker.Key{key}, forWriting, func(_ tracker.Key, node *itemNode, failed error) {
		it, err = node.wholeItem(), failed
		if err == nil && r.labels[it.Repo] == nil {
			r.labels[it.Repo] = newLabelSet(node.Repository.ID, node.Repository.Labels)
		}
	})
	if fatal != nil {
		return it, fatal
	}
	if f, ok := errors.AsType[transport.Fault](err); ok && f.NotFound() && len(f.Path) == 0 {
		err = tracker.Classed(tracker.ErrSealed, errors.New("it has been deleted or moved since it was listed"))
	}
	r.noteExtraPoints(key, r.conn.Usage().Points-before-1)
	err = cmp.Or(err, r.checkBranch(ctx, &it))
	return it, err
}

func (n *itemNode) wholeItem() item.Item {
	if n == nil {
		return item.Item{}
	}
	return n.item(n.Repository.NameWithOwner, n.Repository.IsArchived)
}

func historyQuery(keys []tracker.Key, facts policy.Facts, events int, forWriting bool) query {
	q := nodesQuery(keys, histories(facts).onNode(), timelineVariables(events))
	q.Variables["forWriting"] = forWriting
	q.Divisible, q.Fetches = len(keys) > 1, len(keys)*(fetchesOfTail(facts)+fetchesOfWhole)
	return q
}

type nodeTaker = func(tracker.Key, *itemNode, error)

// readWhole hands over a node or an error for each key, unless the run must end.
func (r *Reader) readWhole(ctx context.Context, keys []tracker.Key, forWriting bool, found nodeTaker) error {
	for len(keys) > 0 {
		batch := keys[:min(r.historySize.current(), len(keys))]
		fetched, err := r.fetchWhole(ctx, batch, forWriting)
		if r.historySize.record(len(batch), fetched.Took, err) {
			continue
		}
		nodes, partial := fetched.Data.Nodes, fetched.Faults.Under("nodes")
		keys = keys[len(batch):]
		if err == nil && len(nodes) != len(batch) {
			err = transport.ErrHole
		}
		var undated map[tracker.Key]error
		if err == nil {
			undated, err = r.readClosings(ctx, batch, nodes)
		}
		lacksFields := func(n *itemNode) bool { return n.lacksFields(r.factsOf(batch[0].Repo)) }
		blamed := partial.UnlessExplained(len(partial) > 0 && slices.ContainsFunc(nodes, lacksFields))
		for i, key := range batch {
			var node *itemNode
			failed, rest := cmp.Or(err, undated[key]), &Reader{r.shared, r.reserve, &paging{key: key}}
			if failed == nil {
				node, failed = rest.readRest(ctx, key, nodes[i], blamed.At(i), partial.At(i), timelineVariables(0))
			}
			if failed == nil {
				node, failed = rest.dropHiddenLinks(ctx, key, node)
			}
			if tracker.Fatal(failed) {
				return failed
			}
			r.noteExtraPoints(key, rest.paging.pages)
			found(key, node, failed)
		}
	}
	return nil
}

// fetchWhole asks for fewer events only when it cannot ask for fewer items.
func (r *Reader) fetchWhole(ctx context.Context, keys []tracker.Key, forWriting bool) (answer[byIDs[itemNode]], error) {
	facts := r.factsOf(keys[0].Repo)
	if len(keys) > 1 {
		return ask[byIDs[itemNode]](ctx, r, historyQuery(keys, facts, r.eventSize.current(), forWriting))
	}
	return askSized[byIDs[itemNode]](ctx, r, r.eventSize, func(events int) (query, int) {
		return historyQuery(keys, facts, events, forWriting), events
	})
}

func (n *itemNode) lacksFields(facts policy.Facts) bool {
	return !n.complete(facts) || orZero(n.Repository).NameWithOwner == "" ||
		n.isPull() && !completePage(n.ReviewThreads, nil)
}

func (t *threadNode) incomplete() bool { return t == nil || !completePage(t.Comments, nil) }

// readRest checks a node and reads whatever its first pages left out. Holes in its timeline are marked, and stay.
// events are the variables that chose the kinds of entry.
func (r *Reader) readRest(ctx context.Context, key tracker.Key, node *itemNode,
	own, possible faults, events variables,
) (*itemNode, error) {
	if node != nil && markHoles(node.TimelineItems, possible.Under("timelineItems")) {
		own = own.Outside("timelineItems")
	}
	if own.Err() != nil || node.lacksFields(r.factsOf(key.Repo)) {
		return nil, possible.Explain()
	}
	earlier := nodeQuery(key.Repo, node.ID, timelines(r.factsOf(key.Repo)).onNode())
	maps.Copy(earlier.Variables, events)
	err := readEarlierPages(ctx, r, earlier, node.TimelineItems)
	if err == nil && node.isPull() {
		err = readEarlierPages(ctx, r, nodeQuery(key.Repo, node.ID, earlierThreads), node.ReviewThreads)
	}
	if err != nil {
		return nil, err
	}
	for _, thread := range orZero(node.ReviewThreads).Nodes {
		replies := nodeQuery(key.Repo, thread.ID, earlierReplies)
		if err := readEarlierPages(ctx, r, replies, thread.Comments); err != nil {
			return nil, err
		}
	}
	return node, nil
}

// An earlierPage has the one connection that its query asks for.
type earlierPage[N any] struct{ TimelineItems, ReviewThreads, Comments *backward[N] }

// readEarlierPages puts every earlier page of a connection in front of its last one.
func readEarlierPages[N any, P checkable[N]](ctx context.Context, r *Reader, q query, last *backward[N]) error {
	pages := [][]*N{last.Nodes}
	for last.PageInfo.HasPreviousPage {
		cursor := last.PageInfo.StartCursor
		reply, err := askSized[byID[earlierPage[N]]](ctx, r, r.eventSize, func(size int) (query, int) {
			q.Variables["events"], q.Variables["before"] = size, cursor
			return q, size
		})
		if err != nil {
			return err
		}
		node, about := reply.Data.Node, reply.Faults
		events, _ := any(node.TimelineItems).(*backward[eventNode])
		if markHoles(events, about.Under("node").Under("timelineItems")) {
			about = nil // the query asks for nothing but the timeline
		}
		page := cmp.Or(node.TimelineItems, node.ReviewThreads, node.Comments)
		if about.Err() != nil || !completePage[N, P](page, cursor) {
			return reply.Faults.Explain()
		}
		pages, last.PageInfo = append(pages, page.Nodes), page.PageInfo
	}
	slices.Reverse(pages)
	last.Nodes = slices.Concat(pages...)
	return nil
}

// An entry of a timeline can be null in every read. Those that point into another repository are the likeliest,
// and a decision can do without them. A null has no type, so only a read that leaves those out tells what it was.

// markHoles puts a stand-in for each entry that is missing, and reports whether one was no deleted label's.
func markHoles(page *backward[eventNode], inTimeline faults) (found bool) {
	fillDeletedLabels(page, inTimeline)
	for i, node := range orZero(page).Nodes {
		if node.incomplete() {
			page.Nodes[i], found = &eventNode{Typename: "hole", hole: inTimeline.Under("nodes").At(i).Explain()}, true
		}
	}
	return found
}

func (n *eventNode) isHole() bool { return n.hole != nil }

var (
	fixLinkTypes = []string{"CrossReferencedEvent", "ConnectedEvent"}
	// Most of the newer events point to another item too, and a token may be refused any of them.
	linkTypes = slices.Concat(fixLinkTypes, newerEvents)
)

func (n *eventNode) mayLinkFix() bool { return slices.Contains(fixLinkTypes, n.Typename) }

func (n *eventNode) isLink() bool { return slices.Contains(linkTypes, n.Typename) }

// dropHiddenLinks returns the node without the holes in its timeline, if all of them are links or cross-references.
func (r *Reader) dropHiddenLinks(ctx context.Context, key tracker.Key, node *itemNode) (*itemNode, error) {
	all := node.TimelineItems.Nodes
	first := slices.IndexFunc(all, (*eventNode).isHole)
	if first < 0 {
		return node, nil
	}
	events := variables{
		"issueEvents": eventFilter[githubv4.IssueTimelineItemsItemType](item.Issue, linkTypes...),
		"pullEvents":  eventFilter[githubv4.PullRequestTimelineItemsItemType](item.PullRequest, linkTypes...),
	}
	reply, err := askSized[byIDs[itemNode]](ctx, r, r.eventSize, func(size int) (query, int) {
		q := historyQuery([]tracker.Key{key}, r.factsOf(key.Repo), size, false)
		maps.Copy(q.Variables, events)
		return q, size
	})
	if err != nil {
		return nil, err
	}
	about := reply.Faults.Under("nodes").At(0)
	again, err := r.readRest(ctx, key, reply.Data.Nodes[0], about, about, events)
	if err != nil {
		return nil, err
	}
	// A hole that goes may also have been a comment that was missing only once. The second read then has more.
	known := slices.DeleteFunc(slices.Clone(all), (*eventNode).isHole)
	others := slices.DeleteFunc(slices.Clone(known), (*eventNode).isLink)
	same := func(a, b *eventNode) bool { return reflect.DeepEqual(a, b) }
	if !slices.EqualFunc(others, again.TimelineItems.Nodes, same) {
		return nil, all[first].hole
	}
	node.TimelineItems.Nodes, node.hiddenLinks = known, len(all)-len(known)
	return node, nil
}
