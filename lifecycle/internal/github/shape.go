package github

// The structs in this file only describe queries: githubv4 writes a query's
// text from them. Replies are decoded into the flat types of node.go.

type leaf = string

type actorShape struct {
	Typename leaf `graphql:"__typename"`
	Login    leaf
}

type actShape struct {
	Actor     actorShape
	CreatedAt leaf
}

type labelActShape struct {
	actShape
	Label struct{ Name leaf }
}

type milestoneActShape struct {
	actShape
	MilestoneTitle leaf `fact:"milestone"`
}

type assignActShape struct {
	actShape
	Assignee struct {
		Actor struct{ Login leaf } `graphql:"... on Actor"`
	} `fact:"assignees"`
}

type textShape struct {
	Author            actorShape
	AuthorAssociation leaf
	Body              leaf
}

type issueEventShape struct {
	Typename leaf `graphql:"__typename"`
	Comment  struct {
		textShape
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
		textShape
		SubmittedAt, State leaf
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
	TimelineItems backward[issueEventShape] `graphql:"timelineItems(last:$events,before:$before,itemTypes:$issueEvents)"`
}

type pullTimelineShape struct {
	TimelineItems backward[pullEventShape] `graphql:"timelineItems(last:$events,before:$before,itemTypes:$pullEvents)"`
}

type labelsShape struct {
	Labels list[struct{ Name leaf }] `graphql:"labels(first:100)"`
}

// outlineShape only names an item.
type outlineShape struct {
	Typename                          leaf `graphql:"__typename"`
	ID, Number, Title, URL, UpdatedAt leaf
}

type itemShape struct {
	outlineShape
	CreatedAt, Closed, Locked, LastEditedAt leaf
	textShape
	labelsShape
	Editor    actorShape
	Assignees list[struct{ Login leaf }] `graphql:"assignees(first:100)" fact:"assignees"`
	Milestone struct{ Title leaf }       `fact:"milestone"`
	Reactions struct{ TotalCount leaf }  `graphql:"reactions(content:THUMBS_UP)" fact:"upvotes"`
}

type issueShape struct {
	itemShape
	issueTimelineShape
	IsPinned  leaf                       `fact:"pinned"`
	IssueType struct{ Name leaf }        `fact:"type"`
	LinkedPRs list[struct{ State leaf }] `graphql:"closedByPullRequestsReferences(first:100)" fact:"linked-pr"`
}

type pullShape struct {
	itemShape
	pullTimelineShape
	IsDraft, HeadRefOid leaf
}

// The closed shapes are enough to tell whether a closed item needs a whole read.

type closedIssueEventShape struct {
	Typename leaf                           `graphql:"__typename"`
	Comment  struct{ Body, CreatedAt leaf } `graphql:"... on IssueComment"`
	Closed   struct{ CreatedAt leaf }       `graphql:"... on ClosedEvent"`
}

type closedIssueShape struct {
	ID, Number, UpdatedAt leaf
	Events                backward[closedIssueEventShape] `graphql:"timelineItems(last:30,itemTypes:[ISSUE_COMMENT,CLOSED_EVENT])"`
}

type closedPullShape struct {
	ID, Number, UpdatedAt leaf

	Foreign leaf              `graphql:"isCrossRepository" if:"branches"`
	HeadRef struct{ ID leaf } `graphql:"headRef" if:"branches"`
	Events  backward[struct {
		closedIssueEventShape
		Review struct{ Body, SubmittedAt, State leaf } `graphql:"... on PullRequestReview"`
	}] `graphql:"timelineItems(last:30,itemTypes:[ISSUE_COMMENT,PULL_REQUEST_REVIEW,CLOSED_EVENT])"`
}

// wholeShape is what only the second, deeper read asks for.
type wholeShape struct {
	Repository struct {
		ID, NameWithOwner, IsArchived leaf
		Labels                        forward[labelNode] `graphql:"labels(first:100)" if:"forWriting"`
	}
	Edits list[struct {
		EditedAt leaf
		Editor   actorShape
	}] `graphql:"userContentEdits(first:20)"`
}

type replyShape struct {
	Typename leaf `graphql:"__typename"`
	textShape
	PublishedAt, State, MinimizedReason leaf
}

type threadShape struct {
	ID       leaf
	Comments backward[replyShape] `graphql:"comments(last:20)"`
}

type historyShape struct {
	Issue struct {
		issueShape
		wholeShape
	} `graphql:"... on Issue"`
	Pull struct {
		pullShape
		wholeShape
		// Each thread costs a fetch, whether or not it exists, so few are asked for at first.
		ReviewThreads backward[threadShape] `graphql:"reviewThreads(last:10)"`
	} `graphql:"... on PullRequest"`
}

type earlierEventsShape struct {
	Issue issueTimelineShape `graphql:"... on Issue"`
	Pull  pullTimelineShape  `graphql:"... on PullRequest"`
}

type earlierThreadsShape struct {
	Pull struct {
		ReviewThreads backward[threadShape] `graphql:"reviewThreads(last:$count,before:$before)"`
	} `graphql:"... on PullRequest"`
}

type earlierRepliesShape struct {
	Thread struct {
		Comments backward[replyShape] `graphql:"comments(last:$count,before:$before)"`
	} `graphql:"... on PullRequestReviewThread"`
}
