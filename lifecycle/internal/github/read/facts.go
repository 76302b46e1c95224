package read

import (
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// This file holds all that the client knows of the facts that only some policies need. A new one takes
// a field with a `fact` tag, a row in optionalFacts, and its lines in hasFacts and copyFacts.

// optionalFacts gives each `fact` tag its fact.
var optionalFacts = map[string]struct {
	fact    policy.Facts
	field   string // a server whose schema lacks this field lacks the fact
	fetches int    // what it adds to the price of an item
}{
	"assignees":  {policy.FactAssignees, "assignees", 1},
	"milestone":  {policy.FactMilestone, "milestone", 0},
	"type":       {policy.FactType, "issueType", 0},
	"pinned":     {policy.FactPinned, "isPinned", 0},
	"linked-pr":  {policy.FactLinkedPR, "closedByPullRequestsReferences", 1},
	"upvotes":    {policy.FactUpvotes, "reactions", 1},
	"base":       {policy.FactBase, "baseRefName", 0},
	"reviews":    {policy.FactReviews, "oid", 0},
	"auto-merge": {policy.FactAutoMerge, "autoMergeRequest", 0},
}

type commonFacts struct {
	Assignees *list[loginNode]          `graphql:"assignees(first:100)" fact:"assignees"`
	Milestone *struct{ Title string }   `fact:"milestone"`
	Reactions *struct{ TotalCount int } `graphql:"reactions(content:THUMBS_UP)" fact:"upvotes"`
}

type issueFacts struct {
	IsPinned  bool                   `fact:"pinned"`
	IssueType *struct{ Name string } `fact:"type"`
	LinkedPRs *list[linkedPR]        `graphql:"linkedPRs:closedByPullRequestsReferences(first:100)" fact:"linked-pr"`
}

type linkedPR struct{ State string }

type pullFacts struct {
	IsDraft          bool
	HeadRefOid       string
	BaseRefName      string    `fact:"base"`
	AutoMergeRequest *typeName `fact:"auto-merge"`
}

// hasFacts reports whether each wanted fact that cannot be null has come.
func (n *itemNode) hasFacts(wanted policy.Facts) bool {
	return (wanted&policy.FactAssignees == 0 || n.Assignees.whole()) &&
		(wanted&policy.FactUpvotes == 0 || n.Reactions != nil) &&
		(wanted&policy.FactBase == 0 || !n.isPull() || n.BaseRefName != "") &&
		(wanted&policy.FactLinkedPR == 0 || n.isPull() || n.LinkedPRs.whole())
}

func (n *itemNode) copyFacts(it *item.Item) {
	it.Draft, it.Head, it.Pinned = n.IsDraft, n.HeadRefOid, n.IsPinned
	it.Milestone, it.Type = orZero(n.Milestone).Title, orZero(n.IssueType).Name
	it.Upvotes, it.Base = orZero(n.Reactions).TotalCount, n.BaseRefName
	it.AutoMerge = n.AutoMergeRequest != nil
	for _, pr := range orZero(n.LinkedPRs).Nodes {
		it.LinkedPR = it.LinkedPR || pr.State == "OPEN"
	}
	for _, assignee := range orZero(n.Assignees).Nodes {
		it.Assignees = append(it.Assignees, assignee.Login)
	}
}
