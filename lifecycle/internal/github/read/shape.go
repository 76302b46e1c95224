package read

import "reflect"

// The shapes in this file only describe queries: githubv4 writes a query's text from them.

// A leaf is a field of any scalar type.
type leaf = string

type actShape struct {
	Actor     actorNode
	CreatedAt leaf
}

type labelActShape struct {
	actShape
	Label labelName
}

type milestoneActShape struct {
	actShape
	MilestoneTitle leaf `fact:"milestone"`
}

type assignActShape struct {
	actShape
	Assignee struct {
		Actor loginNode `graphql:"... on Actor"`
	} `fact:"assignees"`
}

type issueEventShape struct {
	Typename leaf `graphql:"__typename"`
	Comment  struct {
		textNode
		ID, CreatedAt, MinimizedReason leaf
	} `graphql:"... on IssueComment"`
	Labeled      labelActShape     `graphql:"... on LabeledEvent"`
	Unlabeled    labelActShape     `graphql:"... on UnlabeledEvent"`
	Milestoned   milestoneActShape `graphql:"... on MilestonedEvent"`
	Demilestoned milestoneActShape `graphql:"... on DemilestonedEvent"`
	Assigned     assignActShape    `graphql:"... on AssignedEvent"`
	Unassigned   assignActShape    `graphql:"... on UnassignedEvent"`
	Retitled     actShape          `graphql:"... on RenamedTitleEvent"`
	Closed       actShape          `graphql:"... on ClosedEvent"`
	Reopened     actShape          `graphql:"... on ReopenedEvent"`
	Locked       actShape          `graphql:"... on LockedEvent"`
	Unlocked     actShape          `graphql:"... on UnlockedEvent"`
	Transferred  actShape          `graphql:"... on TransferredEvent"`
	Connected    actShape          `graphql:"... on ConnectedEvent"`
	Referenced   struct {
		actShape
		WillCloseTarget leaf
	} `graphql:"... on CrossReferencedEvent"`
}

type pullEventShape struct {
	issueEventShape
	Review struct {
		textNode
		SubmittedAt, State leaf
		Reviewed           commitID `graphql:"reviewed:commit" fact:"reviews"`
	} `graphql:"... on PullRequestReview"`
	Commit struct {
		Commit struct{ CommittedDate leaf }
	} `graphql:"... on PullRequestCommit"`
	ForcePushed       actShape `graphql:"... on HeadRefForcePushedEvent"`
	MadeReady         actShape `graphql:"... on ReadyForReviewEvent"`
	MadeDraft         actShape `graphql:"... on ConvertToDraftEvent"`
	ReviewRequested   actShape `graphql:"... on ReviewRequestedEvent"`
	ReviewUnrequested actShape `graphql:"... on ReviewRequestRemovedEvent"`
	Merged            actShape `graphql:"... on MergedEvent"`
	AutoMerge         actShape `graphql:"... on AutoMergeEnabledEvent"`
	AutoSquash        actShape `graphql:"... on AutoSquashEnabledEvent"`
	AutoRebase        actShape `graphql:"... on AutoRebaseEnabledEvent"`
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
}

type pullShape struct {
	itemFields
	pullFacts
	pullTimelineShape
}

// The closed shapes are enough to tell whether a closed item needs a whole read.

type closedIssueEventShape struct {
	Typename leaf                           `graphql:"__typename"`
	Comment  struct{ Body, CreatedAt leaf } `graphql:"... on IssueComment"`
	Closed   struct{ CreatedAt leaf }       `graphql:"... on ClosedEvent"`
}

type closedIssueShape struct {
	outlineNode
	Events backward[closedIssueEventShape] `graphql:"timelineItems(last:30,itemTypes:[ISSUE_COMMENT,CLOSED_EVENT])"`
}

type closedPullShape struct {
	outlineNode
	Foreign leaf              `graphql:"isCrossRepository" if:"branches"`
	HeadRef struct{ ID leaf } `graphql:"headRef" if:"branches"`
	Events  backward[struct {
		closedIssueEventShape
		Review struct{ Body, SubmittedAt, State leaf } `graphql:"... on PullRequestReview"`
	}] `graphql:"timelineItems(last:30,itemTypes:[ISSUE_COMMENT,PULL_REQUEST_REVIEW,CLOSED_EVENT])"`
}

type replyShape struct {
	Typename leaf `graphql:"__typename"`
	textNode
	PublishedAt, State, MinimizedReason leaf
}

type threadShape struct {
	ID       leaf
	Comments backward[replyShape] `graphql:"comments(last:20)"`
}

type wholeIssueShape struct {
	issueShape
	wholeFields
}

type wholePullShape struct {
	pullShape
	wholeFields
	// Each thread costs a fetch, whether or not it exists, so few are asked for at first.
	ReviewThreads backward[threadShape] `graphql:"reviewThreads(last:10)"`
}

var (
	histories      = reflect.TypeFor[byIDs[onItem[wholeIssueShape, wholePullShape]]]()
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
