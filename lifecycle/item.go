package lifecycle

import "github.com/lifecycle-reaper/reaper/lifecycle/internal/item"

type (
	// Item is an issue or a pull request as it stands, with its history.
	Item = item.Item
	// Details are further facts of an item, which only some selectors use.
	Details = item.Details
	// Kind tells an issue from a pull request.
	Kind = item.Kind
	// Actor is an account; the zero Actor is a deleted one.
	Actor = item.Actor
	// Event is one entry in an item's history.
	Event = item.Event
	// EventType says what happened in an event.
	EventType = item.EventType
	// Activity is a kind of event that shows someone still cares.
	Activity = item.Activity
	// Text is what a comment says to the reaper: its commands and its marker.
	Text = item.Text
	// Stage is where an item stands in its lifecycle.
	Stage = item.Stage
)

// ParseText reads Markdown. What stands in a quote, in code or in an HTML comment says nothing.
func ParseText(markdown string) Text { return item.ParseText(markdown) }

// The kinds of item.
const (
	Issue       = item.Issue
	PullRequest = item.PullRequest
)

// The stages.
const (
	Fresh  = item.Fresh
	Stale  = item.Stale
	Rotten = item.Rotten
	Frozen = item.Frozen
	Closed = item.Closed
)

// The kinds of activity.
const (
	Comments = item.Comments
	Reviews  = item.Reviews
	Pushes   = item.Pushes
	Edits    = item.Edits
	Triage   = item.Triage
)

// The types of event.
const (
	Commented         = item.Commented
	Reviewed          = item.Reviewed
	Approved          = item.Approved
	Replied           = item.Replied
	Committed         = item.Committed
	ForcePushed       = item.ForcePushed
	Retitled          = item.Retitled
	Edited            = item.Edited
	MadeReady         = item.MadeReady
	MadeDraft         = item.MadeDraft
	Labeled           = item.Labeled
	Unlabeled         = item.Unlabeled
	Milestoned        = item.Milestoned
	Demilestoned      = item.Demilestoned
	Assigned          = item.Assigned
	Unassigned        = item.Unassigned
	ReviewRequested   = item.ReviewRequested
	ReviewUnrequested = item.ReviewUnrequested
	AutoMergeEnabled  = item.AutoMergeEnabled
	Transferred       = item.Transferred
	FixLinked         = item.FixLinked
	Opened            = item.Opened
	WasClosed         = item.WasClosed
	Reopened          = item.Reopened
	Merged            = item.Merged
	WasLocked         = item.WasLocked
	Unlocked          = item.Unlocked
)
