package read

import (
	"cmp"
	"context"
	"slices"

	"github.com/shurcooL/githubv4"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/transport"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// branchVariants go from the newest server to the oldest. Enterprise Server had
// rulesets before it could say which of them apply to a branch.
var branchVariants = []string{
	branchFields(`rules(first:100){nodes{type} `+moreAfter+`}`, ``),
	branchFields(``, `rulesets(includeParents:true){totalCount}`),
	branchFields(``, ``),
}

func branchFields(ofBranch, ofRepo string) string {
	return `...on PullRequest{isCrossRepository
		timelineItems(last:1,itemTypes:[CLOSED_EVENT,HEAD_REF_DELETED_EVENT,HEAD_REF_RESTORED_EVENT]){nodes{__typename}}
		headRef{id name target{oid} refUpdateRule{allowsDeletions} branchProtectionRule{allowsDeletions}
			associatedPullRequests(states:OPEN,first:2){nodes{id}} ` + ofBranch + `}
		repository{id defaultBranchRef{name} ` + ofRepo + `}}`
}

// A branchNode is a pull request, with all that tells whether its branch must be kept.
type branchNode struct {
	IsCrossRepository bool
	TimelineItems     *list[typeName]
	HeadRef           *struct {
		ID, Name                            string
		Target                              commitID
		RefUpdateRule, BranchProtectionRule *struct{}
		AssociatedPullRequests              *list[nodeID]
		Rules                               *forward[rule]
	}
	Repository struct {
		ID               string
		DefaultBranchRef struct{ Name string }
		Rulesets         *struct{ TotalCount int }
	}
}

type rule struct{ Type string }

// protects is false of a rule about names, which covers every branch and protects none.
func (r *rule) protects() bool {
	return r.Type != "BRANCH_NAME_PATTERN" && r.Type != "TAG_NAME_PATTERN"
}

// checkBranch sets BranchID or BranchKept, if the listing asked about this item's
// branch. A check that fails keeps the branch, and returns a [tracker.BranchUnchecked] unless it ends the run.
func (r *Reader) checkBranch(ctx context.Context, it *item.Item) error {
	merged := slices.ContainsFunc(it.Events, func(e item.Event) bool { return e.Type == item.Merged })
	if !r.checksBranches || it.Kind != item.PullRequest || !it.Closed || merged ||
		r.conn.Now().Sub(it.UpdatedAt) > r.closedWithin {
		return nil
	}
	id, kept, err := r.deletableBranch(ctx, it)
	switch {
	case tracker.Fatal(err):
		return err
	case err != nil:
		unchecked := tracker.BranchUnchecked{Err: err}
		it.BranchKept = unchecked.Error()
		return unchecked
	}
	it.BranchID, it.BranchKept = id, kept
	return nil
}

// deletableBranch returns the id of a closed pull request's branch, or else why it must be kept.
func (r *Reader) deletableBranch(ctx context.Context, it *item.Item) (id, kept string, err error) {
	pull, partial, err := r.readBranch(ctx, it)
	if err != nil {
		return "", "", err
	}
	// Only administrators may see branchProtectionRule; refUpdateRule tells the others.
	partial = slices.DeleteFunc(partial, func(f transport.Fault) bool { return f.IsAt("branchProtectionRule") })
	switch {
	case pull.IsCrossRepository:
		return "", "it is in another repository", nil
	case len(partial) > 0:
		return "", "", partial.Explain()
	case pull.HeadRef == nil:
		return "", tracker.BranchGone, nil
	case !pull.complete(r.branchVariant.Load() == 0):
		return "", "", transport.ErrHole
	}
	if kept := pull.whyKept(it); kept != "" {
		return "", kept, nil
	}
	isBase, err := r.isBase(ctx, it.Repo, pull.Repository.ID, pull.HeadRef.Name)
	if isBase {
		return "", "it is the base of another open pull request", nil
	}
	return pull.HeadRef.ID, "", err
}

func (r *Reader) readBranch(ctx context.Context, it *item.Item) (*branchNode, faults, error) {
	for {
		index := r.branchVariant.Load()
		reply, err := ask[byID[branchNode]](ctx, r, nodeQuery(it.Repo, it.ID, branchVariants[index]))
		lacksRules := transport.LacksField(err, "rules") || transport.LacksField(err, "rulesets")
		if !lacksRules || int(index) == len(branchVariants)-1 {
			return reply.Data.Node, reply.Faults, err
		}
		r.branchVariant.CompareAndSwap(index, index+1)
	}
}

// complete reports whether nothing is null that tells whether the branch must be kept.
func (n *branchNode) complete(withRules bool) bool {
	ref := n.HeadRef
	return ref.ID != "" && ref.Name != "" && ref.Target.OID != "" && ref.AssociatedPullRequests.whole() &&
		n.TimelineItems.whole() && n.Repository.DefaultBranchRef.Name != "" &&
		(!withRules || ref.Rules.follows(nil) && !slices.Contains(ref.Rules.Nodes, nil))
}

func (n *branchNode) whyKept(it *item.Item) string {
	ref, lastEvent := n.HeadRef, n.TimelineItems.Nodes
	switch {
	case ref.Name == n.Repository.DefaultBranchRef.Name:
		return "it is the default branch"
	case ref.RefUpdateRule != nil, ref.BranchProtectionRule != nil, // Rules beyond the first page count as protection.
		ref.Rules != nil && (ref.Rules.PageInfo.HasNextPage || slices.ContainsFunc(ref.Rules.Nodes, (*rule).protects)):
		return "it is protected"
	case n.Repository.Rulesets != nil && n.Repository.Rulesets.TotalCount > 0:
		return "a ruleset may protect it, and this server cannot tell"
	case slices.ContainsFunc(ref.AssociatedPullRequests.Nodes, func(other *nodeID) bool { return other.ID != it.ID }):
		return "it is the head of another open pull request"
	case ref.Target.OID != it.Head:
		return "it has commits that the pull request lacks"
	case len(lastEvent) > 0 && lastEvent[0].Typename != "ClosedEvent":
		return "it was restored after the close"
	}
	return ""
}

// isBase reports whether an open pull request would merge into the branch.
func (r *Reader) isBase(ctx context.Context, repo, repoID, branch string) (bool, error) {
	type based struct {
		PullRequests *list[nodeID] `graphql:"pullRequests(states:OPEN,baseRefName:$branch,first:1)"`
	}
	q := query{Repo: repo, Variables: variables{"id": ID(repoID), "branch": githubv4.String(branch)}}
	reply, err := ask[byID[onRepo[based]]](ctx, r, q)
	if err != nil || len(reply.Faults) > 0 || !reply.Data.Node.Repository.PullRequests.whole() {
		return false, cmp.Or(err, reply.Faults.Explain())
	}
	return len(reply.Data.Node.Repository.PullRequests.Nodes) > 0, nil
}

// BranchIsGone reports whether a read shows that the pull request has no branch.
func (r *Reader) BranchIsGone(ctx context.Context, it *item.Item) bool {
	type node struct {
		Pull struct {
			ID      string
			HeadRef *nodeID
		} `graphql:"... on PullRequest"`
	}
	reply, err := ask[byID[node]](ctx, r, query{Repo: it.Repo, Variables: variables{"id": ID(it.ID)}})
	pull := orZero(reply.Data.Node).Pull
	return err == nil && len(reply.Faults) == 0 && pull.ID == it.ID && pull.HeadRef == nil
}
