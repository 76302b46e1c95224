package read

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// A relatedNode is what an issue shows of work elsewhere: its sub-issues, its blockers and its fixes.
type relatedNode struct {
	SubIssuesSummary         struct{ Total, Completed int }
	IssueDependenciesSummary struct{ BlockedBy, TotalBlockedBy int }
	Fixes                    list[struct{ MergedAt time.Time }] // only with [histories]

	closings []time.Time // of its sub-issues and blockers, once all are closed
	unseen   int         // those of them whose closing the token cannot see
}

// blockers counts the sub-issues and blockers. One whose closing has no date is open, so that no wait is cut short.
func (n *relatedNode) blockers() (open, closed int) {
	parts, others := n.SubIssuesSummary, n.IssueDependenciesSummary
	open = parts.Total - parts.Completed + others.BlockedBy + n.unseen
	return open, parts.Total + others.TotalBlockedBy - open
}

func (n *relatedNode) isUnblocked() bool {
	open, closed := n.blockers()
	return open == 0 && closed > 0
}

// mayHaveWorkElsewhere reports whether a whole read could find events that no timeline shows.
func (n *itemNode) mayHaveWorkElsewhere() bool {
	return n.isUnblocked() || !n.Closed && slices.ContainsFunc(n.TimelineItems.Nodes, (*eventNode).mayLinkFix)
}

// workElsewhere returns those events. None is earlier than the issue.
func (n *itemNode) workElsewhere() (events []item.Event) {
	for _, fix := range n.Fixes.Nodes {
		if fix != nil && fix.MergedAt.After(n.CreatedAt) {
			events = append(events, item.Event{Type: item.FixMerged, At: fix.MergedAt})
		}
	}
	if n.closings != nil && n.isUnblocked() {
		last := slices.MaxFunc(n.closings, time.Time.Compare)
		events = append(events, item.Event{Type: item.Unblocked, At: when.Later(last, n.CreatedAt)})
	}
	return events
}

type closingsNode struct {
	SubIssues, BlockedBy list[struct{ ClosedAt time.Time }]
}

// readClosings finds when the sub-issues and blockers were closed, for those of the issues that have no open one.
// It returns why that failed for some, and an error if the run must end.
func (r *Reader) readClosings(ctx context.Context, keys []tracker.Key, nodes []*itemNode) (
	map[tracker.Key]error, error,
) {
	var wanted []tracker.Key
	issues, failed := map[tracker.Key]*itemNode{}, map[tracker.Key]error{}
	for i, node := range nodes {
		if node != nil && node.isUnblocked() {
			wanted, issues[keys[i]] = append(wanted, keys[i]), node
		}
	}
	build := func(keys []tracker.Key) query {
		return nodesQuery(keys, `...on Issue{id `+partsClosed+blockersClosed+`}`, nil)
	}
	take := func(key tracker.Key, found *closingsNode, about faults, err error) {
		if found == nil || about.Err() != nil {
			failed[key] = cmp.Or(err, about.Explain())
			return
		}
		issue := issues[key]
		for _, other := range slices.Concat(found.SubIssues.Nodes, found.BlockedBy.Nodes) {
			if other != nil && !other.ClosedAt.IsZero() {
				issue.closings = append(issue.closings, other.ClosedAt)
			}
		}
		_, closed := issue.blockers()
		issue.unseen = max(closed-len(issue.closings), 0)
	}
	err := askEach(ctx, r, newPageSize(longestPage, longestPage), wanted, build, take)
	return failed, err
}
