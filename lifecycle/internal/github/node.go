package github

import (
	"slices"
	"strings"
	"time"
	"unique"

	"github.com/lifecycle-reaper/reaper/lifecycle"
)

type actorNode struct {
	Typename string `json:"__typename"`
	Login    string
}

func (a *actorNode) actor(association string) lifecycle.Actor {
	if a == nil {
		return lifecycle.Actor{}
	}
	login, suffixed := strings.CutSuffix(a.Login, "[bot]")
	return lifecycle.Actor{
		Login: login, App: suffixed || a.Typename == "Bot",
		Member: association == "OWNER" || association == "MEMBER" || association == "COLLABORATOR",
	}
}

type labelNode struct{ ID, Name string }

type threadNode struct {
	ID       string
	Comments *backward[eventNode]
}

type editNode struct {
	EditedAt time.Time
	Editor   *actorNode
}

// An itemNode is an issue or a pull request, to whatever depth it was asked for.
type itemNode struct {
	Typename                          string `json:"__typename"`
	ID, Title, URL, HeadRefOid        string
	Number                            int
	CreatedAt, UpdatedAt              time.Time
	Closed, Locked, IsDraft, IsPinned bool

	Author, Editor    *actorNode
	AuthorAssociation string
	Body              *string
	LastEditedAt      time.Time

	Labels    *list[labelNode]
	Assignees *list[actorNode]
	Milestone *struct{ Title string }
	IssueType *struct{ Name string }
	Reactions *struct{ TotalCount int }
	LinkedPRs *list[struct{ State string }] `json:"closedByPullRequestsReferences"`

	TimelineItems *backward[eventNode]

	// These come only with a closed shape.
	HeadRef           *struct{ ID string }
	IsCrossRepository bool

	// The rest comes only with a whole history.
	ReviewThreads    *backward[threadNode]
	UserContentEdits *list[editNode]
	Repository       *struct {
		ID, NameWithOwner string
		IsArchived        bool
		Labels            *forward[labelNode]
	}
}

func (n *itemNode) isPull() bool { return n.Typename == "PullRequest" }

// complete reports whether nothing that was asked for is null.
func (n *itemNode) complete(facts lifecycle.Facts) bool {
	return n != nil && n.ID != "" && n.Body != nil && !n.CreatedAt.IsZero() && !n.UpdatedAt.IsZero() && n.hasLabels() &&
		(n.Typename == "Issue" || n.isPull() && n.HeadRefOid != "") &&
		n.TimelineItems.follows(nil) && !slices.ContainsFunc(n.TimelineItems.Nodes, (*eventNode).incomplete) &&
		(facts&lifecycle.FactAssignees == 0 || n.Assignees.whole()) &&
		(facts&lifecycle.FactUpvotes == 0 || n.Reactions != nil) &&
		(facts&lifecycle.FactLinkedPR == 0 || n.isPull() || n.LinkedPRs.whole())
}

func (n *itemNode) hasLabels() bool {
	return n.Labels.whole() && !slices.ContainsFunc(n.Labels.Nodes, func(label *labelNode) bool { return label.Name == "" })
}

// outline returns what names the item, with no history.
func (n *itemNode) outline(repo string) lifecycle.Item {
	item := lifecycle.Item{ID: n.ID, Repo: unique.Make(repo).Value(), Number: n.Number, Kind: lifecycle.Issue, Title: n.Title, URL: n.URL}
	if n.isPull() {
		item.Kind = lifecycle.PullRequest
	}
	if n.Labels.whole() {
		for _, label := range n.Labels.Nodes {
			item.Labels = append(item.Labels, label.Name)
		}
	}
	return item
}

// item converts a complete node.
func (n *itemNode) item(repo string, archived bool) lifecycle.Item {
	item := n.outline(repo)
	item.Author, item.Description = n.Author.actor(n.AuthorAssociation), lifecycle.ParseText(*n.Body)
	item.CreatedAt, item.UpdatedAt, item.Head = n.CreatedAt, n.UpdatedAt, n.HeadRefOid
	item.Closed, item.Locked, item.Archived, item.Draft, item.Pinned = n.Closed, n.Locked, archived, n.IsDraft, n.IsPinned
	if n.Assignees != nil {
		for _, assignee := range n.Assignees.Nodes {
			item.Assignees = append(item.Assignees, assignee.Login)
		}
	}
	if n.Milestone != nil {
		item.Milestone = n.Milestone.Title
	}
	if n.IssueType != nil {
		item.Type = n.IssueType.Name
	}
	if n.Reactions != nil {
		item.Upvotes = n.Reactions.TotalCount
	}
	if n.LinkedPRs != nil {
		item.LinkedPR = slices.ContainsFunc(n.LinkedPRs.Nodes, func(pr *struct{ State string }) bool { return pr.State == "OPEN" })
	}
	item.Events, item.Horizon = n.history()
	item.Partial = n.Repository == nil && (!item.Horizon.IsZero() || n.isPull() || !n.LastEditedAt.IsZero())
	return item
}
