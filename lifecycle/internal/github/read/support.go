package read

import (
	"context"
	"reflect"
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

type upvotes struct {
	Reactions *struct{ TotalCount int } `graphql:"reactions(content:THUMBS_UP)"`
}

type issueSupport struct {
	upvotes
	IsPinned bool `fact:"pinned"`
}

type reviewState struct{ State string }

type pullSupportShape struct {
	upvotes
	Reviews backward[struct {
		Review reviewState `graphql:"... on PullRequestReview"`
	}] `graphql:"timelineItems(last:30,itemTypes:[PULL_REQUEST_REVIEW])"`
}

type supportNode struct {
	issueSupport
	TimelineItems *backward[reviewState]
}

func (n *supportNode) support() Support {
	s := Support{Pinned: n.IsPinned, Upvotes: n.Reactions.TotalCount}
	if reviews := n.TimelineItems; reviews != nil {
		s.MayBeApproved = orZero(reviews.PageInfo).HasPreviousPage ||
			slices.ContainsFunc(reviews.Nodes, func(r *reviewState) bool { return r == nil || r.State == "APPROVED" })
	}
	return s
}

// SupportCost returns the points that [Reader.ReadSupport] takes for that many items.
func SupportCost(items int) int { return 2 * (items/longestPage + 1) }

// ReadSupport hands over the support of each item that can be read. An error means that the rest cannot.
func (r *Reader) ReadSupport(ctx context.Context, all []tracker.Key, found func(tracker.Key, Support)) error {
	size, facts := newPageSize(longestPage, longestPage), policy.FactPinned
	shape := reflect.TypeFor[byIDs[onItem[issueSupport, pullSupportShape]]]()
	for _, keys := range byAccount(r, all, repoOfKey) {
		for len(keys) > 0 {
			var ids []ID
			reply, err := askSized[byIDs[supportNode]](ctx, r, size, func(size int) (query, int) {
				ids = nil
				for _, key := range keys[:min(size, len(keys))] {
					ids = append(ids, ID(key.ID))
				}
				return query{repo: keys[0].Repo, shape: shape, variables: variables{"ids": ids}, facts: facts}, len(ids)
			})
			if facts != 0 && transport.LacksField(err, optionalFacts["pinned"].field) {
				facts = 0
				continue
			}
			if tracker.Fatal(err) {
				return err
			}
			for i, node := range reply.Data.Nodes {
				if len(reply.Data.Nodes) == len(ids) && node != nil && node.Reactions != nil {
					found(keys[i], node.support())
				}
			}
			keys = keys[len(ids):]
		}
	}
	return nil
}
