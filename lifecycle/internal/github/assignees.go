package github

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/shurcooL/githubv4"

	"github.com/lifecycle-reaper/reaper/lifecycle"
)

type accountNode struct{ ID, Login string }

type assignees struct {
	Assignees *list[accountNode] `graphql:"assignees(first:100)"`
}

// shows reports whether all these accounts are assigned, or else whether none is.
func (a assignees) shows(ids []githubv4.ID, on bool) bool {
	has := func(id githubv4.ID) bool {
		return slices.ContainsFunc(a.Assignees.Nodes, func(n *accountNode) bool { return n.ID == id })
	}
	wrong := func(id githubv4.ID) bool { return has(id) != on }
	return a.Assignees.whole() && !has("") && !slices.ContainsFunc(ids, wrong) // a null id reads as ""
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

// assigneeIDs leaves out an account that has been deleted or renamed, and fails if none is left.
func (c *Client) assigneeIDs(ctx context.Context, item *lifecycle.Item, logins []string) ([]githubv4.ID, error) {
	type shape struct {
		Issue accountsShape `graphql:"... on Issue"`
		Pull  accountsShape `graphql:"... on PullRequest"`
	}
	type node struct {
		assignees
		TimelineItems list[struct{ Assignee *accountNode }]
	}
	q := c.nodeQuery(item.Repo, item.ID, reflect.TypeFor[accountsQuery[shape]]())
	reply, partial, err := ask[accountsQuery[node]](ctx, c, q)
	if err != nil {
		return nil, err
	}
	known := append([]*accountNode{&reply.Viewer}, orZero(reply.Node.Assignees).Nodes...)
	for _, event := range reply.Node.TimelineItems.Nodes {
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
		case len(partial) > 0, !reply.Node.Assignees.whole():
			return nil, partial.explain()
		default:
			c.log.Warn("an assignee's account has been deleted or renamed", "login", login)
		}
	}
	if ids == nil {
		return nil, fmt.Errorf("the account %s has been deleted or renamed", strings.Join(logins, ", "))
	}
	return ids, nil
}
