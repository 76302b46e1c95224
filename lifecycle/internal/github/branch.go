package github

import (
	"context"
	"errors"
	"reflect"
	"slices"

	"github.com/shurcooL/githubv4"

	"github.com/lifecycle-reaper/reaper/lifecycle"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
)

type pullIDs = list[struct{ ID string }]

type branchNode struct {
	IsCrossRepository bool
	HeadRef           *struct {
		ID, Name                            string
		RefUpdateRule, BranchProtectionRule *struct{ AllowsDeletions bool }
		AssociatedPullRequests              *pullIDs `graphql:"associatedPullRequests(states:OPEN,first:2)"`
	}
	Repository *struct {
		ID               string
		DefaultBranchRef *struct{ Name string }
	}
}

type basedOnNode struct {
	PullRequests *pullIDs `graphql:"pullRequests(states:OPEN,baseRefName:$branch,first:1)"`
}

func kept(why string) error {
	return sweep.Classed(sweep.ErrBranchKept, errors.New("its branch is kept: "+why))
}

// spareBranch returns the id of a closed pull request's branch, if nothing else can need it.
func (c *Client) spareBranch(ctx context.Context, item *lifecycle.Item) (string, error) {
	type shape struct {
		Pull branchNode `graphql:"... on PullRequest"`
	}
	account := c.signIn.accountOf(item.Repo)
	reply, partial, err := ask[byID[branchNode]](ctx, c, query{account: account, shape: reflect.TypeFor[byID[shape]](), variables: variables{"id": ID(item.ID)}})
	if err != nil {
		return "", err
	}
	// Only administrators may see branchProtectionRule; refUpdateRule tells the others.
	partial = slices.DeleteFunc(partial, func(f fault) bool { return f.isAt("branchProtectionRule") })
	pull, ref := reply.Node, reply.Node.HeadRef
	switch {
	case pull.IsCrossRepository:
		return "", kept("it is in another repository")
	case len(partial) > 0, pull.Repository == nil, pull.Repository.DefaultBranchRef == nil, ref != nil && !ref.AssociatedPullRequests.whole():
		return "", partial.explain()
	case ref == nil:
		return "", sweep.ErrBranchGone
	case ref.Name == pull.Repository.DefaultBranchRef.Name:
		return "", kept("it is the default branch")
	case ref.RefUpdateRule != nil, ref.BranchProtectionRule != nil:
		return "", kept("it is protected")
	case slices.ContainsFunc(ref.AssociatedPullRequests.Nodes, func(other *struct{ ID string }) bool { return other.ID != item.ID }):
		return "", kept("it is the head of another open pull request")
	}
	return ref.ID, c.checkNotBase(ctx, account, pull.Repository.ID, ref.Name)
}

func (c *Client) checkNotBase(ctx context.Context, a account, repoID, branch string) error {
	type shape struct {
		Repository basedOnNode `graphql:"... on Repository"`
	}
	reply, partial, err := ask[byID[basedOnNode]](ctx, c, query{
		account: a, shape: reflect.TypeFor[byID[shape]](), variables: variables{"id": ID(repoID), "branch": githubv4.String(branch)},
	})
	switch {
	case err != nil:
		return err
	case len(partial) > 0, !reply.Node.PullRequests.whole():
		return partial.explain()
	case len(reply.Node.PullRequests.Nodes) > 0:
		return kept("it is the base of another open pull request")
	}
	return nil
}

// branchIsGone reports whether a read shows that the pull request has no branch.
func (c *Client) branchIsGone(ctx context.Context, item *lifecycle.Item) bool {
	type pull struct {
		ID      string
		HeadRef *nodeID
	}
	type shape struct {
		Pull pull `graphql:"... on PullRequest"`
	}
	reply, partial, err := ask[byID[pull]](ctx, c, query{
		account: c.signIn.accountOf(item.Repo), shape: reflect.TypeFor[byID[shape]](),
		variables: variables{"id": ID(item.ID)},
	})
	return err == nil && len(partial) == 0 && reply.Node.ID == item.ID && reply.Node.HeadRef == nil
}
