package history

import (
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/when"
)

// eventWords name each event that can start the idle clock. They follow "since".
var eventWords = map[item.EventType]string{
	item.Opened: "it was opened", item.Reopened: "it was reopened",
	item.Commented: "a comment", item.Reviewed: "a review", item.Approved: "an approval", item.Replied: "a reply in a review thread",
	item.Committed: "a commit", item.ForcePushed: "a force-push",
	item.Retitled: "a new title", item.Edited: "an edit of the description",
	item.MadeReady: "it was made ready for review", item.MadeDraft: "it was made a draft",
	item.Labeled: "a label was added", item.Unlabeled: "a label was removed",
	item.Milestoned: "a milestone was set", item.Demilestoned: "a milestone was removed",
	item.Assigned: "it was assigned", item.Unassigned: "it was unassigned",
	item.ReviewRequested: "a review was requested", item.ReviewUnrequested: "a review request was withdrawn",
	item.AutoMergeEnabled: "auto-merge was enabled", item.Transferred: "it was transferred",
	item.FixLinked: "a fix was linked",
}

// Describe says what happened and who did it: "a comment by ana".
func (a *Act) Describe() string {
	what := eventWords[a.Type]
	switch {
	case a.Type == item.Committed:
		return what
	case a.Type == item.Labeled && a.Name != "":
		what = `the label "` + a.Name + `" was added`
	case a.Type == item.Unlabeled && a.Name != "":
		what = `the label "` + a.Name + `" was removed`
	}
	return what + " by " + a.Actor.String()
}

// Dated says what happened, who did it and when.
func (a *Act) Dated() string { return a.Describe() + " on " + when.Date(a.At) }

// Saying quotes a command of the act's: "/close from ana on 2030-01-31".
func (a *Act) Saying(c item.Command) string {
	return string(c) + " from " + a.Actor.String() + " on " + when.Date(a.At)
}
