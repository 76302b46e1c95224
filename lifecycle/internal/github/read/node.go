package read

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unique"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/transport"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// This file says what the reads ask of items, in GraphQL, and what the replies are decoded into.

const (
	moreAfter  = `pageInfo{hasNextPage endCursor}`
	moreBefore = `pageInfo{hasPreviousPage startCursor}`

	textFields    = `author{__typename login} authorAssociation body `
	outlineFields = `__typename id title url number updatedAt `

	replyFields  = `nodes{__typename ` + textFields + `url publishedAt state minimizedReason} ` + moreBefore
	threadFields = `nodes{id comments(last:20){` + replyFields + `}} ` + moreBefore

	// wholeFields come only with a whole history.
	wholeFields = ` userContentEdits(first:20){nodes{editedAt editor{__typename login}}}
		repository{id nameWithOwner isArchived
			labels(first:100) @include(if:$forWriting){nodes{id name} ` + moreAfter + `}}`
	// Each thread costs a fetch, whether or not it exists, so few are asked for at first.
	lastThreads = ` reviewThreads(last:9){` + threadFields + `}`

	earlierThreads = `...on PullRequest{reviewThreads(last:$events,before:$before){` + threadFields + `}}`
	earlierReplies = `...on PullRequestReviewThread{comments(last:$events,before:$before){` + replyFields + `}}`
)

// A selection is the fields to ask of an issue, and those to ask of a pull request.
type selection struct{ issue, pull string }

// onNode selects them of a node that may be either.
func (s selection) onNode() string {
	return `...on Issue{` + s.issue + `} ...on PullRequest{` + s.pull + `}`
}

// onRepo selects them of a page of a repository's items.
func (s selection) onRepo() string {
	return `...on Repository{
		issues(states:$issueStates,orderBy:$by,first:$issues,after:$issuesAt) @include(if:$anyIssues){
			nodes{` + s.issue + `} ` + moreAfter + `}
		pullRequests(states:$pullStates,orderBy:$by,first:$pulls,after:$pullsAt) @include(if:$anyPulls){
			nodes{` + s.pull + `} ` + moreAfter + `}}`
}

// outlines only name each item.
func outlines(policy.Facts) selection { return selection{outlineFields, outlineFields} }

// lastComments are outlines that show who commented last, and when.
func lastComments(policy.Facts) selection {
	const fields = outlineFields + `timelineItems(last:10,itemTypes:[ISSUE_COMMENT]){
		nodes{__typename ...on IssueComment{createdAt author{__typename login}}}}`
	return selection{fields, fields}
}

// timelines are the events before a cursor.
func timelines(facts policy.Facts) selection {
	of := func(kind item.Kind, types string) string {
		return `timelineItems(last:$events,before:$before,itemTypes:` + types + `){
			nodes{__typename ` + eventFields(kind, facts) + `} ` + moreBefore + `}`
	}
	return selection{of(item.Issue, `$issueEvents`), of(item.PullRequest, `$pullEvents`)}
}

// tails are items with their last events.
func tails(facts policy.Facts) selection {
	const common = outlineFields + textFields +
		`createdAt lastEditedAt closed locked editor{__typename login} labels(first:100){nodes{name}} `
	events := timelines(facts)
	return selection{
		common + partsSummary + blockersSummary + factFields("Issue", facts) + events.issue,
		common + `isDraft headRefOid ` + factFields("PullRequest", facts) + events.pull,
	}
}

// histories are the first pages of all that a decision may turn on.
func histories(facts policy.Facts) selection {
	s := tails(facts)
	return selection{s.issue + wholeFields + fixesMerged, s.pull + wholeFields + lastThreads}
}

// closings are enough to tell whether a closed item needs a whole read.
func closings(policy.Facts) selection {
	const events = `__typename ...on IssueComment{body createdAt} ...on ClosedEvent{createdAt}
		...on LockedEvent{` + act + `}`
	return selection{
		outlineFields + `timelineItems(last:30,itemTypes:[ISSUE_COMMENT,CLOSED_EVENT,LOCKED_EVENT]){
			nodes{` + events + `} ` + moreBefore + `}`,
		outlineFields + `isCrossRepository @include(if:$branches) headRef @include(if:$branches){id}
			threads:reviewThreads{totalCount}
			timelineItems(last:30,itemTypes:[ISSUE_COMMENT,PULL_REQUEST_REVIEW,CLOSED_EVENT,LOCKED_EVENT]){
				nodes{` + events + ` ...on PullRequestReview{body submittedAt state}} ` + moreBefore + `}`,
	}
}

// In the types that replies are decoded into, pointers keep a null apart from an empty value.

type typeName struct {
	Typename string `graphql:"__typename" json:"__typename"`
}

type nodeID struct{ ID string }

type accountNode struct {
	actorNode
	ID string
}

type actorNode struct {
	typeName
	Login string
}

func (a *actorNode) actor(association string) item.Actor {
	if a == nil {
		return item.Actor{}
	}
	login, suffixed := strings.CutSuffix(a.Login, "[bot]")
	return item.Actor{
		Login: login, App: suffixed || a.Typename == "Bot",
		Member: association == "OWNER" || association == "MEMBER" || association == "COLLABORATOR",
	}
}

// name gives an App its suffix, since a person may have the same login. It is empty for a deleted account.
func (a *actorNode) name() string {
	if a.Login == "" {
		return ""
	}
	return a.actor("").String()
}

type labelNode struct{ ID, Name string }

type repoLabels struct {
	repoName
	Labels *forward[labelNode]
}

type threadNode struct {
	ID       string
	Comments *backward[eventNode]
}

type editNode struct {
	EditedAt time.Time
	Editor   *actorNode
}

// A textNode is a description, a comment, a review or a reply.
type textNode struct {
	Author            *actorNode
	AuthorAssociation string
	Body              *string
}

func (n *textNode) text() item.Text { return item.ParseText(*n.Body) }

// An itemNode is an issue or a pull request, to whatever depth it was asked for.
type itemNode struct {
	typeName
	textNode
	factNode
	relatedNode
	ID, Title, URL                     string
	Number                             int
	CreatedAt, UpdatedAt, LastEditedAt time.Time
	Closed, Locked                     bool
	Editor                             *actorNode
	Labels                             *list[labelNode]
	TimelineItems                      *backward[eventNode]

	// These come only with [histories].
	UserContentEdits *list[editNode]
	ReviewThreads    *backward[threadNode]
	Repository       *repoLabels

	// These come only with [closings].
	HeadRef           *nodeID
	IsCrossRepository bool
	Threads           count

	hiddenLinks int // left out of the timeline
}

func (n *itemNode) isPull() bool { return n.Typename == "PullRequest" }

// complete reports whether nothing that was asked for is null.
func (n *itemNode) complete(facts policy.Facts) bool {
	unnamed := func(label *labelNode) bool { return label.Name == "" }
	return n != nil && n.ID != "" && n.Body != nil && !n.CreatedAt.IsZero() && !n.UpdatedAt.IsZero() &&
		(n.Typename == "Issue" || n.isPull() && n.HeadRefOid != "") && n.hasFacts(facts) &&
		n.Labels.whole() && !slices.ContainsFunc(n.Labels.Nodes, unnamed) && completePage(n.TimelineItems, nil)
}

// A checkable is a node that can tell whether it lacks something that a decision may turn on.
type checkable[N any] interface {
	*N
	incomplete() bool
}

func completePage[N any, P checkable[N]](page *backward[N], cursor *string) bool {
	return page.follows(cursor) && !slices.ContainsFunc(page.Nodes, func(n *N) bool { return P(n).incomplete() })
}

// outline returns what names the item, with no history.
func (n *itemNode) outline(repo string) item.Item {
	repo = unique.Make(repo).Value()
	it := item.Item{ID: n.ID, Repo: repo, Number: n.Number, Kind: item.Issue, Title: n.Title, URL: n.URL, Partial: true}
	if n.isPull() {
		it.Kind = item.PullRequest
	}
	if n.Labels.whole() {
		for _, label := range n.Labels.Nodes {
			it.Labels = append(it.Labels, glob.Normal(label.Name))
		}
	}
	return it
}

// item converts a complete node.
func (n *itemNode) item(repo string, archived bool) item.Item {
	it := n.outline(repo)
	it.Author, it.Description = n.Author.actor(n.AuthorAssociation), n.text()
	it.CreatedAt, it.UpdatedAt = n.CreatedAt, n.UpdatedAt
	it.Closed, it.Locked, it.Archived = n.Closed, n.Locked, archived
	n.copyFacts(&it)
	it.HiddenLinks = n.hiddenLinks
	it.Events, it.Horizon = n.history()
	for i := range it.Events {
		if e := &it.Events[i]; !e.AsksChanges && !e.OpensThread && !e.Text.Question.Asks(&it) {
			e.URL = "" // nothing will link to it
		}
	}
	it.OpenBlockers, it.ClosedBlockers = n.blockers()
	it.Partial = n.Repository == nil &&
		(!it.Horizon.IsZero() || n.isPull() || !n.LastEditedAt.IsZero() || n.mayHaveWorkElsewhere())
	return it
}

// A list is a connection that is read in one go.
type list[N any] struct{ Nodes []*N }

func (l *list[N]) whole() bool { return l != nil && l.Nodes != nil && !slices.Contains(l.Nodes, nil) }

// A forward is a page of a connection that is read from its start.
type forward[N any] struct {
	Nodes    []*N
	PageInfo *struct {
		HasNextPage bool
		EndCursor   *string
	}
}

// follows reports whether the page is all there and leads on from the cursor, so that paging ends.
func (p *forward[N]) follows(cursor *string) bool {
	return p != nil && p.Nodes != nil && p.PageInfo != nil &&
		(!p.PageInfo.HasNextPage || moved(cursor, p.PageInfo.EndCursor))
}

// A backward is a page of a connection that is read from its end.
type backward[N any] struct {
	Nodes    []*N
	PageInfo *struct {
		HasPreviousPage bool
		StartCursor     *string
	}
}

func (p *backward[N]) follows(cursor *string) bool {
	return p != nil && p.Nodes != nil && p.PageInfo != nil &&
		(!p.PageInfo.HasPreviousPage || moved(cursor, p.PageInfo.StartCursor))
}

func moved(from, to *string) bool { return to != nil && (from == nil || *from != *to) }

// orZero reads a null as an empty value, where that difference no longer matters.
func orZero[T any](value *T) T { return *cmp.Or(value, new(T)) }

// byIDs is a query of several nodes.
type byIDs[N any] struct {
	transport.Metered
	Nodes []*N
}

func (q byIDs[N]) Arrived() bool { return len(q.Nodes) > 0 }

// byID is a query of one node.
type byID[N any] struct {
	transport.Metered
	Node *N `graphql:"node(id:$id)"`
}

func (q byID[N]) Arrived() bool { return q.Node != nil }

// onRepo selects R of a node that is a repository, in a query that githubv4 writes.
type onRepo[R any] struct {
	Repository R `graphql:"... on Repository"`
}

// An ID is a node's id; the type of a variable in GraphQL is named after this one.
type ID string
