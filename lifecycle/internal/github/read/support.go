package read

import (
	"context"
	"slices"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/transport"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// Support is what shows that people want an item, as far as that can be read without its history.
type Support struct {
	Pinned  bool
	Upvotes int
	// MayBeApproved is set for a pull request whose history may hold an approval that still stands.
	MayBeApproved bool
}

const lastReviews = `timelineItems(last:30,itemTypes:[PULL_REQUEST_REVIEW]){
	nodes{...on PullRequestReview{state}} ` + moreBefore + `}`

func (n *itemNode) support() Support {
	s := Support{Pinned: n.IsPinned, Upvotes: n.Reactions.TotalCount}
	if reviews := n.TimelineItems; reviews != nil {
		s.MayBeApproved = orZero(reviews.PageInfo).HasPreviousPage ||
			slices.ContainsFunc(reviews.Nodes, func(r *eventNode) bool { return r == nil || r.State == "APPROVED" })
	}
	return s
}

// SupportCost returns the points that [Reader.ReadSupport] takes for that many items.
func SupportCost(items int) int { return 2 * (items/longestPage + 1) }

// ReadSupport hands over the support of each item that can be read. An error means that the rest cannot.
func (r *Reader) ReadSupport(ctx context.Context, all []tracker.Key, found func(tracker.Key, Support)) error {
	size, facts := newPageSize(longestPage, longestPage), policy.FactUpvotes|policy.FactPinned
	build := func(keys []tracker.Key) query {
		fields := selection{factFields("Issue", facts), factFields("PullRequest", facts) + lastReviews}
		return nodesQuery(keys, fields.onNode(), nil)
	}
	take := func(key tracker.Key, node *itemNode, _ faults, _ error) {
		if node != nil && node.Reactions != nil {
			found(key, node.support())
		}
	}
	for groups := byAccount(r, all, repoOfKey); len(groups) > 0; {
		switch err := askEach(ctx, r, size, groups[0], build, take); {
		case facts&policy.FactPinned != 0 && transport.LacksField(err, "isPinned"):
			facts = policy.FactUpvotes // and ask again
		case err != nil:
			return err
		default:
			groups = groups[1:]
		}
	}
	return nil
}
