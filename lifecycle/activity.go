package lifecycle

import (
	"slices"
	"time"
)

// Activity is a kind of event that shows someone still cares.
type Activity string

// The kinds of activity.
const (
	Comments Activity = "comment"
	Reviews  Activity = "review"
	Pushes   Activity = "push"
	Edits    Activity = "edit"
	Triage   Activity = "triage"
)

// activity returns the kind that e would count as, or "" if it never counts.
func (e *Event) activity() Activity {
	switch e.Type {
	case Commented:
		return Comments
	case Reviewed, Approved, Replied:
		return Reviews
	case Committed, ForcePushed:
		return Pushes
	case Retitled, Edited, MadeReady, MadeDraft:
		return Edits
	case Labeled, Unlabeled, Milestoned, Demilestoned, Assigned, Unassigned, ReviewRequested, ReviewUnrequested,
		AutoMergeEnabled, Transferred, FixLinked:
		return Triage
	default:
		return ""
	}
}

// deeds name each event that can start the idle clock, to follow "since".
var deeds = map[EventType]string{
	Opened: "it was opened", Reopened: "it was reopened",
	Commented: "a comment", Reviewed: "a review", Approved: "an approval", Replied: "a reply in a review thread",
	Committed: "a commit", ForcePushed: "a force-push",
	Retitled: "a new title", Edited: "an edit of the description",
	MadeReady: "it was made ready for review", MadeDraft: "it was made a draft",
	Labeled: "a label was added", Unlabeled: "a label was removed",
	Milestoned: "a milestone was set", Demilestoned: "a milestone was removed",
	Assigned: "it was assigned", Unassigned: "it was unassigned",
	ReviewRequested: "a review was requested", ReviewUnrequested: "a review request was withdrawn",
	AutoMergeEnabled: "auto-merge was enabled", Transferred: "it was transferred", FixLinked: "a fix was linked",
}

// deed says what happened and who did it: "a comment by ana".
func (e *Event) deed() string {
	what := deeds[e.Type]
	switch {
	case e.Type == Committed:
		return what
	case e.Type == Labeled && e.Name != "":
		what = `the label "` + e.Name + `" was added`
	case e.Type == Unlabeled && e.Name != "":
		what = `the label "` + e.Name + `" was removed`
	}
	return what + " by " + e.Actor.String()
}

// secondThoughts is how long whoever set a stage may go on working on the item
// without reviving it.
const secondThoughts = time.Hour

// weigh takes in an event that may be activity.
func (r *replay) weigh(e *Event) verdict {
	kind := e.activity()
	switch {
	case kind == "":
		return neverCounts
	case kind != Pushes && r.policy.isBot(e.Actor):
		return byRobot
	}
	r.contestClose(e)
	if !slices.Contains(r.rule.Activity, kind) {
		return kindNotCounted
	}
	switch {
	case !r.stage.marked():
		r.restartClock(e)
		return countsAsActivity
	case !r.revives(e):
		r.restartClock(e)
		return restartsWait
	}
	r.revive(e, CauseActivity)
	return revivesItem
}

func (r *replay) revives(e *Event) bool {
	if set := r.setBy; set != nil && e.Actor.is(set.Actor) && e.At.Sub(set.At) <= secondThoughts {
		return false
	}
	return e.activity() == Pushes || r.rule.ReviveBy == ByAnyone ||
		r.rule.ReviveBy == ByAuthor && e.Actor.is(r.item.Author)
}
