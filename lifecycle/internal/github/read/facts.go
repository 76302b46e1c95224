package read

import (
	"slices"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// This file holds all that the client knows of the facts that only some policies need. A new one takes
// a row in optionalFacts, a field in factNode, and its lines in hasFacts and copyFacts.

// optionalFacts are asked for only if they are wanted: an older server refuses a field that it lacks, read or not.
var optionalFacts = []struct {
	fact    policy.Facts
	field   string // a server whose schema lacks this field lacks the fact
	fetches int    // what it adds to the price of an item
	on      string // the types that it is asked of
	asks    string
}{
	{policy.FactAssignees, "assignees", 1, "Issue PullRequest", anyAssignees + `{nodes{` + assignee + `}}`},
	{policy.FactAssignees, "assignees", 0, "AssignedEvent UnassignedEvent", `assignee{` + assignee + `}`},
	{policy.FactMilestone, "milestone", 0, "Issue PullRequest", `milestone{title}`},
	{policy.FactMilestone, "milestone", 0, "MilestonedEvent DemilestonedEvent", `milestoneTitle`},
	{policy.FactUpvotes, "reactions", 1, "Issue PullRequest", `reactions(content:THUMBS_UP){totalCount}`},
	{policy.FactPinned, "isPinned", 0, "Issue", `isPinned`},
	{policy.FactType, "issueType", 0, "Issue", `issueType{name}`},
	{policy.FactLinkedPR, closers, 1, "Issue", `linkedPRs:` + closers + `(first:100){nodes{state}}`},
	{policy.FactBase, "baseRefName", 0, "PullRequest", `baseRefName`},
	{policy.FactReviews | policy.FactAsks, "oid", 0, "PullRequestReview", `reviewed:commit{oid}`},
	{policy.FactAsks, "url", 0, "IssueComment PullRequestReview", `url`},
	{policy.FactAutoMerge, "autoMergeRequest", 0, "PullRequest", `autoMergeRequest{__typename}`},
}

const (
	closers  = "closedByPullRequestsReferences"
	assignee = `__typename ...on Actor{login}`
)

// factFields returns what to ask of a node of that type for the wanted facts.
func factFields(typeName string, wanted policy.Facts) (fields string) {
	for _, optional := range optionalFacts {
		if wanted&optional.fact != 0 && slices.Contains(strings.Fields(optional.on), typeName) {
			fields += optional.asks + " "
		}
	}
	return fields
}

type factNode struct {
	Assignees               *list[actorNode]
	Milestone               *struct{ Title string }
	Reactions               *struct{ TotalCount int }
	IsPinned, IsDraft       bool
	IssueType               *struct{ Name string }
	LinkedPRs               *list[struct{ State string }]
	HeadRefOid, BaseRefName string
	AutoMergeRequest        *typeName
}

// hasFacts reports whether each wanted fact that cannot be null has come.
func (n *itemNode) hasFacts(wanted policy.Facts) bool {
	return (wanted&policy.FactAssignees == 0 || n.Assignees.whole()) &&
		(wanted&policy.FactUpvotes == 0 || n.Reactions != nil) &&
		(wanted&policy.FactBase == 0 || !n.isPull() || n.BaseRefName != "") &&
		(wanted&policy.FactLinkedPR == 0 || n.isPull() || orZero(n.LinkedPRs).Nodes != nil)
}

func (n *itemNode) copyFacts(it *item.Item) {
	it.Draft, it.Head, it.Pinned = n.IsDraft, n.HeadRefOid, n.IsPinned
	it.Milestone, it.Type = glob.Normal(orZero(n.Milestone).Title), glob.Normal(orZero(n.IssueType).Name)
	it.Upvotes, it.Base = orZero(n.Reactions).TotalCount, glob.Normal(n.BaseRefName)
	it.AutoMerge = n.AutoMergeRequest != nil
	for _, pr := range orZero(n.LinkedPRs).Nodes {
		it.LinkedPR = it.LinkedPR || pr == nil || pr.State == "OPEN" // one that the token cannot see may be open
	}
	for _, account := range orZero(n.Assignees).Nodes {
		it.Assignees = append(it.Assignees, account.name())
	}
}
