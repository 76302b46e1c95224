package read

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/shurcooL/githubv4"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
)

type accountNode struct{ ID, Login string }

type assignees struct {
	Assignees *list[accountNode] `graphql:"assignees(first:100)"`
}

type accountsShape struct {
	assignees
	Events list[struct {
		Event struct {
			Assignee struct {
				Node  nodeID    `graphql:"... on Node"`
				Actor loginNode `graphql:"... on Actor"`
			}
		} `graphql:"... on UnassignedEvent"`
	}] `graphql:"timelineItems(last:100,itemTypes:[UNASSIGNED_EVENT])"`
}

// accountsQuery finds every account that the reaper assigns or unassigns: an item's assignees, its former ones
// for an undo, and the token's own for the doctor. Unlike a lookup by login, it finds bots too.
type accountsQuery[N any] struct {
	byID[N]
	Viewer accountNode
}

// AssigneeIDs leaves out an account that has been deleted or renamed, and fails if none is left.
func (r *Reader) AssigneeIDs(ctx context.Context, it *item.Item, logins []string) ([]githubv4.ID, error) {
	type node struct {
		assignees
		TimelineItems list[struct{ Assignee *accountNode }]
	}
	q := r.nodeQuery(it.Repo, it.ID, reflect.TypeFor[accountsQuery[onItem[accountsShape, accountsShape]]]())
	reply, err := ask[accountsQuery[node]](ctx, r, q)
	if err != nil {
		return nil, err
	}
	known := append([]*accountNode{&reply.Data.Viewer}, orZero(reply.Data.Node.Assignees).Nodes...)
	for _, event := range reply.Data.Node.TimelineItems.Nodes {
		known = append(known, orZero(event).Assignee)
	}
	var ids []githubv4.ID
	for _, login := range logins {
		i := slices.IndexFunc(known, func(n *accountNode) bool {
			return n != nil && n.ID != "" && strings.EqualFold(n.Login, login)
		})
		switch {
		case i >= 0:
			ids = append(ids, known[i].ID)
		case len(reply.Faults) > 0, !reply.Data.Node.Assignees.whole():
			return nil, reply.Faults.Explain()
		default:
			r.conn.Log.Warn("an assignee's account has been deleted or renamed", "login", login)
		}
	}
	if ids == nil {
		return nil, fmt.Errorf("the account %s has been deleted or renamed", strings.Join(logins, ", "))
	}
	return ids, nil
}
