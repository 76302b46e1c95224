package read

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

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

var linkTypes = []string{"CrossReferencedEvent", "ConnectedEvent"}

func (n *eventNode) isLink() bool { return slices.Contains(linkTypes, n.Typename) }

func withoutLinks[T ~string](filter []T) []T {
	return slices.DeleteFunc(slices.Clone(filter), func(entry T) bool {
		return slices.ContainsFunc(linkTypes, func(name string) bool { return string(entry) == filterName(name) })
	})
}

// filterName spells a type of entry as a timeline's filter does: ISSUE_COMMENT.
func filterName(name string) string { return strings.ToUpper(wordStart.ReplaceAllString(name, "_$0")) }

// stepOverLinks returns the node without the holes in its timeline, if all of them are links or cross-references.
func (r *Reader) stepOverLinks(ctx context.Context, key tracker.Key, node *itemNode) (*itemNode, error) {
	all := node.TimelineItems.Nodes
	first := slices.IndexFunc(all, (*eventNode).isHole)
	if first < 0 {
		return node, nil
	}
	again, err := r.readWithoutLinks(ctx, key)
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

func (r *Reader) readWithoutLinks(ctx context.Context, key tracker.Key) (*itemNode, error) {
	events := variables{"issueEvents": withoutLinks(issueEvents), "pullEvents": withoutLinks(pullEvents)}
	reply, err := askSized[byIDs[itemNode]](ctx, r, r.eventSize, func(size int) (query, int) {
		q := historyQuery([]tracker.Key{key}, r.factsOf(key.Repo), size, false)
		maps.Copy(q.Variables, events)
		return q, size
	})
	if err != nil {
		return nil, err
	}
	about := reply.Faults.Under("nodes").At(0)
	return r.readRest(ctx, key, reply.Data.Nodes[0], about, about, events)
}
