package read

import (
	"cmp"
	"slices"

	"github.com/shurcooL/githubv4"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/transport"
)

// The types in this file serve both as shapes and as replies. Pointers keep a null apart from an empty value.

// A list is a connection that is read in one go.
type list[N any] struct{ Nodes []*N }

func (l *list[N]) whole() bool { return l != nil && l.Nodes != nil && !slices.Contains(l.Nodes, nil) }

// A forward is a page of a connection that is read from its start.
type forward[N any] struct {
	Nodes    []*N
	PageInfo *struct {
		HasNextPage bool
		EndCursor   *githubv4.String
	}
}

// follows reports whether the page is all there and leads on from the cursor, so that paging ends.
func (p *forward[N]) follows(cursor *githubv4.String) bool {
	return p != nil && p.Nodes != nil && p.PageInfo != nil &&
		(!p.PageInfo.HasNextPage || moved(cursor, p.PageInfo.EndCursor))
}

// A backward is a page of a connection that is read from its end.
type backward[N any] struct {
	Nodes    []*N
	PageInfo *struct {
		HasPreviousPage bool
		StartCursor     *githubv4.String
	}
}

func (p *backward[N]) follows(cursor *githubv4.String) bool {
	return p != nil && p.Nodes != nil && p.PageInfo != nil &&
		(!p.PageInfo.HasPreviousPage || moved(cursor, p.PageInfo.StartCursor))
}

func moved(from, to *githubv4.String) bool { return to != nil && (from == nil || *from != *to) }

// orZero reads a null as an empty value, where that difference no longer matters.
func orZero[T any](value *T) T { return *cmp.Or(value, new(T)) }

// byIDs is a query of several nodes.
type byIDs[N any] struct {
	transport.Metered
	Nodes []*N `graphql:"nodes(ids:$ids)"`
}

func (q byIDs[N]) Arrived() bool { return len(q.Nodes) > 0 }

// byID is a query of one node.
type byID[N any] struct {
	transport.Metered
	Node *N `graphql:"node(id:$id)"`
}

func (q byID[N]) Arrived() bool { return q.Node != nil }

// onRepo selects R of a node that is a repository.
type onRepo[R any] struct {
	Repository R `graphql:"... on Repository"`
}

// onPull selects P of a node that is a pull request.
type onPull[P any] struct {
	Pull P `graphql:"... on PullRequest"`
}

// onItem selects I of a node that is an issue, and P of one that is a pull request.
type onItem[I, P any] struct {
	Issue I `graphql:"... on Issue"`
	onPull[P]
}

// An ID is a node's id; githubv4 takes the GraphQL type's name from this one's.
type ID string
