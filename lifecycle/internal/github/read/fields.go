package read

import (
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// This file says what the big reads ask of items, in GraphQL. The replies are decoded into the types of node.go.

const (
	moreAfter  = `pageInfo{hasNextPage endCursor}`
	moreBefore = `pageInfo{hasPreviousPage startCursor}`

	textFields    = `author{__typename login} authorAssociation body `
	outlineFields = `__typename id title url number updatedAt `

	replyFields  = `nodes{__typename ` + textFields + `publishedAt state minimizedReason} ` + moreBefore
	threadFields = `nodes{id comments(last:20){` + replyFields + `}} ` + moreBefore

	// wholeFields come only with a whole history.
	wholeFields = ` userContentEdits(first:20){nodes{editedAt editor{__typename login}}}
		repository{id nameWithOwner isArchived
			labels(first:100) @include(if:$forWriting){nodes{id name} ` + moreAfter + `}}`
	// Each thread costs a fetch, whether or not it exists, so few are asked for at first.
	lastThreads = ` reviewThreads(last:10){` + threadFields + `}`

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
		common + factFields("Issue", facts) + events.issue,
		common + `isDraft headRefOid ` + factFields("PullRequest", facts) + events.pull,
	}
}

// histories are the first pages of all that a decision may turn on.
func histories(facts policy.Facts) selection {
	s := tails(facts)
	return selection{s.issue + wholeFields, s.pull + wholeFields + lastThreads}
}

// closings are enough to tell whether a closed item needs a whole read.
func closings(policy.Facts) selection {
	const events = `__typename ...on IssueComment{body createdAt} ...on ClosedEvent{createdAt}`
	return selection{
		outlineFields + `timelineItems(last:30,itemTypes:[ISSUE_COMMENT,CLOSED_EVENT]){
			nodes{` + events + `} ` + moreBefore + `}`,
		outlineFields + `isCrossRepository @include(if:$branches) headRef @include(if:$branches){id}
			threads:reviewThreads{totalCount}
			timelineItems(last:30,itemTypes:[ISSUE_COMMENT,PULL_REQUEST_REVIEW,CLOSED_EVENT]){
				nodes{` + events + ` ...on PullRequestReview{body submittedAt state}} ` + moreBefore + `}`,
	}
}
