package read

import "github.com/lifecycle-reaper/reaper/lifecycle"

// This file holds all that the client knows of the facts that only some policies need. A new one takes
// a field with a `fact` tag, a row in optionalFacts, and its lines in hasFacts and copyFacts.

// optionalFacts gives each `fact` tag its fact.
var optionalFacts = map[string]struct {
	fact    lifecycle.Facts
	field   string // a server whose schema lacks this field lacks the fact
	fetches int    // what it adds to the price of an item
}{
	"assignees": {lifecycle.FactAssignees, "assignees", 1},
	"milestone": {lifecycle.FactMilestone, "milestone", 0},
	"type":      {lifecycle.FactType, "issueType", 0},
	"pinned":    {lifecycle.FactPinned, "isPinned", 0},
	"linked-pr": {lifecycle.FactLinkedPR, "closedByPullRequestsReferences", 1},
	"upvotes":   {lifecycle.FactUpvotes, "reactions", 1},
	"base":      {lifecycle.FactBase, "baseRefName", 0},
	"reviews":   {lifecycle.FactReviews, "oid", 0},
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
	IsDraft     bool
	HeadRefOid  string
	BaseRefName string `fact:"base"`
}

// hasFacts reports whether each wanted fact that cannot be null has come.
func (n *itemNode) hasFacts(wanted lifecycle.Facts) bool {
	return (wanted&lifecycle.FactAssignees == 0 || n.Assignees.whole()) &&
		(wanted&lifecycle.FactUpvotes == 0 || n.Reactions != nil) &&
		(wanted&lifecycle.FactBase == 0 || !n.isPull() || n.BaseRefName != "") &&
		(wanted&lifecycle.FactLinkedPR == 0 || n.isPull() || n.LinkedPRs.whole())
}

func (n *itemNode) copyFacts(item *lifecycle.Item) {
	item.Draft, item.Head, item.Pinned = n.IsDraft, n.HeadRefOid, n.IsPinned
	item.Milestone, item.Type = orZero(n.Milestone).Title, orZero(n.IssueType).Name
	item.Upvotes, item.Base = orZero(n.Reactions).TotalCount, n.BaseRefName
	for _, pr := range orZero(n.LinkedPRs).Nodes {
		item.LinkedPR = item.LinkedPR || pr.State == "OPEN"
	}
	for _, assignee := range orZero(n.Assignees).Nodes {
		item.Assignees = append(item.Assignees, assignee.Login)
	}
}
