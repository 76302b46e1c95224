package read

import "reflect"

// The shapes in this file only describe queries: githubv4 writes a query's text from them.

// A leaf is a field of any scalar type.
type leaf = string

type typeName struct {
	Typename leaf `graphql:"__typename" json:"__typename"`
}

// eventFields are all that is asked of a timeline's items. Each of the eventKinds takes some.
type eventFields struct {
	textNode
	ID, CreatedAt, SubmittedAt, State, MinimizedReason, WillCloseTarget, LockReason leaf

	Actor          actorNode
	Label          labelName
	Commit         struct{ CommittedDate leaf }
	MilestoneTitle leaf     `fact:"milestone"`
	Reviewed       commitID `graphql:"reviewed:commit" fact:"reviews"`
	Assignee       struct {
		Actor loginNode `graphql:"... on Actor"`
	} `fact:"assignees"`
}

type (
	issueEventShape typeName
	pullEventShape  typeName
)

// fragments are the fields that [selectionOf] adds to a shape.
var fragments = map[reflect.Type][]reflect.StructField{
	reflect.TypeFor[issueEventShape](): issueEventFields, reflect.TypeFor[pullEventShape](): pullEventFields,
}

type issueTimelineShape struct {
	Events backward[issueEventShape] `graphql:"timelineItems(last:$events,before:$before,itemTypes:$issueEvents)"`
}

type pullTimelineShape struct {
	Events backward[pullEventShape] `graphql:"timelineItems(last:$events,before:$before,itemTypes:$pullEvents)"`
}

type issueShape struct {
	itemFields
	issueFacts
	issueTimelineShape
	wholeFields
}

type pullShape struct {
	itemFields
	pullFacts
	pullTimelineShape
	wholeFields
	// Each thread costs a fetch, whether or not it exists, so few are asked for at first.
	ReviewThreads backward[threadShape] `graphql:"reviewThreads(last:10)" only:"whole"`
}

// The closed shapes are enough to tell whether a closed item needs a whole read.

type closedIssueEventShape struct {
	typeName
	Comment struct{ Body, CreatedAt leaf } `graphql:"... on IssueComment"`
	Closed  struct{ CreatedAt leaf }       `graphql:"... on ClosedEvent"`
}

type closedIssueShape struct {
	outlineNode
	Events backward[closedIssueEventShape] `graphql:"timelineItems(last:30,itemTypes:[ISSUE_COMMENT,CLOSED_EVENT])"`
}

type closedPullShape struct {
	outlineNode
	Foreign leaf                      `graphql:"isCrossRepository" if:"branches"`
	HeadRef struct{ ID leaf }         `graphql:"headRef" if:"branches"`
	Threads struct{ TotalCount leaf } `graphql:"threads:reviewThreads"`
	Events  backward[struct {
		closedIssueEventShape
		Review struct{ Body, SubmittedAt, State leaf } `graphql:"... on PullRequestReview"`
	}] `graphql:"timelineItems(last:30,itemTypes:[ISSUE_COMMENT,PULL_REQUEST_REVIEW,CLOSED_EVENT])"`
}

type replyShape struct {
	typeName
	textNode
	PublishedAt, State, MinimizedReason leaf
}

type threadShape struct {
	ID       leaf
	Comments backward[replyShape] `graphql:"comments(last:20)"`
}

var (
	itemsByID      = reflect.TypeFor[byIDs[onItem[issueShape, pullShape]]]()
	earlierEvents  = reflect.TypeFor[byID[onItem[issueTimelineShape, pullTimelineShape]]]()
	earlierThreads = reflect.TypeFor[byID[onPull[earlierThreadsShape]]]()
	earlierReplies = reflect.TypeFor[byID[earlierRepliesShape]]()
)

type earlierThreadsShape struct {
	ReviewThreads backward[threadShape] `graphql:"reviewThreads(last:$events,before:$before)"`
}

type earlierRepliesShape struct {
	Thread struct {
		Comments backward[replyShape] `graphql:"comments(last:$events,before:$before)"`
	} `graphql:"... on PullRequestReviewThread"`
}
