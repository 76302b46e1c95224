package lifecycle

import "github.com/lifecycle-reaper/reaper/lifecycle/internal/item"

// What is read from a tracker.
type (
	Item      = item.Item      // an issue or a pull request as it stands, with its history
	Details   = item.Details   // further facts of an item, which only some selectors use
	Kind      = item.Kind      // issue or pull request
	Actor     = item.Actor     // an account; the zero Actor is a deleted one
	Event     = item.Event     // one entry in an item's history
	EventType = item.EventType // what happened in an event
	Activity  = item.Activity  // a kind of event that shows someone still cares
	Text      = item.Text      // what a comment says to the reaper: its commands and its marker
	Stage     = item.Stage     // where an item stands in its lifecycle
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
