package github

import (
	"slices"
	"strings"
	"time"

	"github.com/shurcooL/githubv4"

	"github.com/lifecycle-reaper/reaper/lifecycle"
)

// eventKinds lists the timeline's items that bear on a decision. Each has a fragment in shape.go.
var eventKinds = map[string]struct {
	itemType string
	event    lifecycle.EventType
	pullOnly bool
}{
	"IssueComment":              {"ISSUE_COMMENT", lifecycle.Commented, false},
	"LabeledEvent":              {"LABELED_EVENT", lifecycle.Labeled, false},
	"UnlabeledEvent":            {"UNLABELED_EVENT", lifecycle.Unlabeled, false},
	"MilestonedEvent":           {"MILESTONED_EVENT", lifecycle.Milestoned, false},
	"DemilestonedEvent":         {"DEMILESTONED_EVENT", lifecycle.Demilestoned, false},
	"AssignedEvent":             {"ASSIGNED_EVENT", lifecycle.Assigned, false},
	"UnassignedEvent":           {"UNASSIGNED_EVENT", lifecycle.Unassigned, false},
	"RenamedTitleEvent":         {"RENAMED_TITLE_EVENT", lifecycle.Retitled, false},
	"ClosedEvent":               {"CLOSED_EVENT", lifecycle.WasClosed, false},
	"ReopenedEvent":             {"REOPENED_EVENT", lifecycle.Reopened, false},
	"LockedEvent":               {"LOCKED_EVENT", lifecycle.WasLocked, false},
	"UnlockedEvent":             {"UNLOCKED_EVENT", lifecycle.Unlocked, false},
	"PullRequestReview":         {"PULL_REQUEST_REVIEW", lifecycle.Reviewed, true},
	"PullRequestCommit":         {"PULL_REQUEST_COMMIT", lifecycle.Committed, true},
	"HeadRefForcePushedEvent":   {"HEAD_REF_FORCE_PUSHED_EVENT", lifecycle.ForcePushed, true},
	"ReadyForReviewEvent":       {"READY_FOR_REVIEW_EVENT", lifecycle.MadeReady, true},
	"ConvertToDraftEvent":       {"CONVERT_TO_DRAFT_EVENT", lifecycle.MadeDraft, true},
	"ReviewRequestedEvent":      {"REVIEW_REQUESTED_EVENT", lifecycle.ReviewRequested, true},
	"ReviewRequestRemovedEvent": {"REVIEW_REQUEST_REMOVED_EVENT", lifecycle.ReviewUnrequested, true},
	"MergedEvent":               {"MERGED_EVENT", lifecycle.Merged, true},
}

// timelineVariables asks for the last count events before the cursor.
func timelineVariables(count int, before *githubv4.String) variables {
	var issue []githubv4.IssueTimelineItemsItemType
	var pull []githubv4.PullRequestTimelineItemsItemType
	for _, kind := range eventKinds {
		pull = append(pull, githubv4.PullRequestTimelineItemsItemType(kind.itemType))
		if !kind.pullOnly {
			issue = append(issue, githubv4.IssueTimelineItemsItemType(kind.itemType))
		}
	}
	slices.Sort(issue)
	slices.Sort(pull)
	return variables{"events": githubv4.Int(count), "before": before, "issueEvents": issue, "pullEvents": pull}
}

// An eventNode is any item of a timeline, or a reply in a review thread.
type eventNode struct {
	Typename                                                      string `json:"__typename"`
	Actor, Author, Assignee                                       *actorNode
	ID, AuthorAssociation, State, MinimizedReason, MilestoneTitle string
	Body                                                          *string
	CreatedAt, SubmittedAt, PublishedAt                           time.Time
	Label                                                         *labelNode
	Commit                                                        *struct{ CommittedDate time.Time }
}

// lostLabel stands in for a label event that came back null since its label was
// deleted. Who and when are lost, so it counts as a person's, as late as can be.
const lostLabel = "lost label"

func (n *eventNode) time() time.Time {
	switch {
	case n.Commit != nil:
		return n.Commit.CommittedDate
	case !n.SubmittedAt.IsZero():
		return n.SubmittedAt
	case !n.PublishedAt.IsZero():
		return n.PublishedAt
	}
	return n.CreatedAt
}

func (n *eventNode) pending() bool { return n.State == "PENDING" }

// incomplete reports whether the node lacks something that a decision may turn on.
func (n *eventNode) incomplete() bool {
	if n == nil || n.Typename == "" {
		return true
	}
	hasText := n.Typename == "PullRequestReviewComment" || n.Typename == "IssueComment" || n.Typename == "PullRequestReview"
	_, known := eventKinds[n.Typename]
	return (known || hasText) && !n.pending() && (n.time().IsZero() || hasText && n.Body == nil)
}

// fillDeletedLabels fills the holes that the faults put down to a deleted label, and to nothing else.
func fillDeletedLabels(page *backward[eventNode], inTimeline faults) {
	if page == nil || len(inTimeline) == 0 {
		return
	}
	for i, node := range page.Nodes {
		if about := inTimeline.under("nodes").at(i); node == nil && len(about) > 0 && about.err() == nil {
			page.Nodes[i] = &eventNode{Typename: lostLabel}
		}
	}
}

func (n *eventNode) event(kind lifecycle.EventType) lifecycle.Event {
	e := lifecycle.Event{Type: kind, At: n.time(), Actor: n.Actor.actor(""), Name: n.MilestoneTitle}
	switch {
	case n.Label != nil:
		e.Name = n.Label.Name
	case n.Assignee != nil:
		e.Name = n.Assignee.Login
	case n.Body != nil:
		e.Actor, e.Text = n.Author.actor(n.AuthorAssociation), lifecycle.ParseText(*n.Body)
		e.Hidden = n.MinimizedReason != ""
		e.Spam = strings.EqualFold(n.MinimizedReason, "spam") || strings.EqualFold(n.MinimizedReason, "abuse")
		if !e.Text.IsZero() {
			e.ID = n.ID
		}
	}
	if n.State == "APPROVED" {
		e.Type = lifecycle.Approved
	}
	return e
}

// history merges the timeline, review threads and edits in order of time, and
// returns the time from which the timeline is whole; zero if all of it is.
func (n *itemNode) history() (events []lifecycle.Event, horizon time.Time) {
	nodes := n.TimelineItems.Nodes
	events = make([]lifecycle.Event, 0, len(nodes))
	// A commit's date says nothing of its place in the timeline, so only other events bound it.
	oldest := n.UpdatedAt
	for _, node := range slices.Backward(nodes) {
		kind, known := eventKinds[node.Typename]
		switch {
		case node.Typename == lostLabel:
			events = append(events, lifecycle.Event{Type: lifecycle.Labeled, At: oldest})
		case known && !node.pending():
			events = append(events, node.event(kind.event))
			if kind.event != lifecycle.Committed {
				oldest = node.time()
			}
		}
	}
	slices.Reverse(events)
	if n.TimelineItems.PageInfo.HasPreviousPage {
		horizon = oldest
	}
	events = append(append(events, n.replies()...), n.edits()...)
	slices.SortStableFunc(events, func(a, b lifecycle.Event) int { return a.At.Compare(b.At) })
	return events, horizon
}

func (n *itemNode) replies() (events []lifecycle.Event) {
	if n.ReviewThreads == nil {
		return nil
	}
	for _, thread := range n.ReviewThreads.Nodes {
		for _, reply := range thread.Comments.Nodes {
			if !reply.pending() {
				events = append(events, reply.event(lifecycle.Replied))
			}
		}
	}
	return events
}

// edits includes earlier ones where they were read, since a robot's edit may hide a person's.
func (n *itemNode) edits() (events []lifecycle.Event) {
	if n.LastEditedAt.IsZero() {
		return nil
	}
	if n.UserContentEdits != nil {
		for _, edit := range n.UserContentEdits.Nodes {
			if edit != nil && edit.EditedAt.After(n.CreatedAt) && edit.EditedAt.Before(n.LastEditedAt) {
				events = append(events, lifecycle.Event{Type: lifecycle.Edited, At: edit.EditedAt, Actor: edit.Editor.actor("")})
			}
		}
	}
	return append(events, lifecycle.Event{Type: lifecycle.Edited, At: n.LastEditedAt, Actor: n.Editor.actor("")})
}
