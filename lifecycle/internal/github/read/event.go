package read

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/shurcooL/githubv4"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

const (
	act          = `actor{__typename login} createdAt `
	reviewFields = textFields + `submittedAt state minimizedReason authorCanPushToRepository`
)

// eventKinds lists the timeline's items that bear on a decision, with what is asked of each.
var eventKinds = map[string]struct {
	event  item.EventType
	only   item.Kind // empty for both kinds
	fields string    // in GraphQL
}{
	"IssueComment":              {item.Commented, "", textFields + `id createdAt minimizedReason`},
	"LabeledEvent":              {item.Labeled, "", act + `label{name}`},
	"UnlabeledEvent":            {item.Unlabeled, "", act + `label{name}`},
	"MilestonedEvent":           {item.Milestoned, "", act},
	"DemilestonedEvent":         {item.Demilestoned, "", act},
	"AssignedEvent":             {item.Assigned, "", act},
	"UnassignedEvent":           {item.Unassigned, "", act},
	"RenamedTitleEvent":         {item.Retitled, "", act},
	"ClosedEvent":               {item.WasClosed, "", act},
	"ReopenedEvent":             {item.Reopened, "", act},
	"LockedEvent":               {item.WasLocked, "", act + `lockReason`},
	"UnlockedEvent":             {item.Unlocked, "", act},
	"TransferredEvent":          {item.Transferred, "", act},
	"CrossReferencedEvent":      {item.FixLinked, "", act + `willCloseTarget`},
	"ConnectedEvent":            {item.FixLinked, item.Issue, act},
	"PullRequestReview":         {item.Reviewed, item.PullRequest, reviewFields},
	"PullRequestCommit":         {item.Committed, item.PullRequest, `commit{committedDate authoredDate}`},
	"HeadRefForcePushedEvent":   {item.ForcePushed, item.PullRequest, act + `beforeCommit{oid} afterCommit{oid}`},
	"ReadyForReviewEvent":       {item.MadeReady, item.PullRequest, act},
	"ConvertToDraftEvent":       {item.MadeDraft, item.PullRequest, act},
	"ReviewRequestedEvent":      {item.ReviewRequested, item.PullRequest, act},
	"ReviewRequestRemovedEvent": {item.ReviewUnrequested, item.PullRequest, act},
	"MergedEvent":               {item.Merged, item.PullRequest, act},
	"AutoMergeEnabledEvent":     {item.AutoMergeEnabled, item.PullRequest, act},
	"AutoSquashEnabledEvent":    {item.AutoMergeEnabled, item.PullRequest, act},
	"AutoRebaseEnabledEvent":    {item.AutoMergeEnabled, item.PullRequest, act},
	"AddedToMergeQueueEvent":    {item.Queued, item.PullRequest, act},
	"MarkedAsDuplicateEvent":    {item.MarkedDuplicate, "", act},
	"SubIssueAddedEvent":        {item.Related, item.Issue, act},
	"SubIssueRemovedEvent":      {item.Related, item.Issue, act},
	"ParentIssueAddedEvent":     {item.Related, item.Issue, act},
	"ParentIssueRemovedEvent":   {item.Related, item.Issue, act},
	"BlockedByAddedEvent":       {item.Related, item.Issue, act},
	"BlockedByRemovedEvent":     {item.Related, item.Issue, act},
	"BlockingAddedEvent":        {item.Related, item.Issue, act},
	"BlockingRemovedEvent":      {item.Related, item.Issue, act},
	"IssueTypeAddedEvent":       {item.Retyped, item.Issue, act},
	"IssueTypeChangedEvent":     {item.Retyped, item.Issue, act},
	"IssueTypeRemovedEvent":     {item.Retyped, item.Issue, act},
}

var (
	eventNames = slices.Sorted(maps.Keys(eventKinds))
	wordStart  = regexp.MustCompile(`\B[A-Z]`)

	// newerEvents are those that a server may lack.
	newerEvents = slices.DeleteFunc(slices.Clone(eventNames), func(name string) bool {
		newer := []item.EventType{item.Queued, item.MarkedDuplicate, item.Related, item.Retyped}
		return !slices.Contains(newer, eventKinds[name].event)
	})

	issueEvents = eventFilter[githubv4.IssueTimelineItemsItemType](item.Issue)
	pullEvents  = eventFilter[githubv4.PullRequestTimelineItemsItemType](item.PullRequest)
)

// itemType returns an event's name in a filter, as in ISSUE_COMMENT.
func itemType(name string) string { return strings.ToUpper(wordStart.ReplaceAllString(name, "_$0")) }

// eventFilter returns the types of event to read of one kind of item, without some.
func eventFilter[T ~string](kind item.Kind, without ...string) (filter []T) {
	for _, name := range eventNames {
		if cmp.Or(eventKinds[name].only, kind) == kind && !slices.Contains(without, name) {
			filter = append(filter, T(itemType(name)))
		}
	}
	return filter
}

// eventFields returns what to ask of those events.
func eventFields(kind item.Kind, facts policy.Facts) string {
	var fragments []string
	for _, name := range eventNames {
		if cmp.Or(eventKinds[name].only, kind) == kind {
			fragments = append(fragments, eventFragment(name, facts))
		}
	}
	return strings.Join(fragments, " ")
}

func eventFragment(name string, facts policy.Facts) string {
	return `...on ` + name + `{` + eventKinds[name].fields + ` ` + factFields(name, facts) + `}`
}

// timelineVariables asks for the last count events.
func timelineVariables(count int) variables {
	return variables{"events": count, "before": (*string)(nil), "issueEvents": issueEvents, "pullEvents": pullEvents}
}

// An eventNode is any item of a timeline, or a reply in a review thread.
type eventNode struct {
	textNode
	Typename                                   string `json:"__typename"`
	Actor, Assignee                            *actorNode
	ID, State, MinimizedReason, MilestoneTitle string
	LockReason, URL                            string
	CreatedAt, SubmittedAt, PublishedAt        time.Time
	WillCloseTarget                            *bool
	Label                                      *labelNode
	Commit                                     *struct{ CommittedDate, AuthoredDate time.Time }
	AuthorCanPushToRepository                  bool
	Reviewed, BeforeCommit, AfterCommit        commitID // empty if GitHub no longer has that commit

	hole error // why the entry is missing, if this node only stands in for it
}

type commitID struct{ OID string }

// lostLabel stands in for a label event that came back null because its label was deleted.
// Its actor and time are unknown, so it counts as a person's act, at the latest time that it could have.
const lostLabel = "lost label"

func (n *eventNode) time() time.Time {
	if n.Commit != nil {
		return n.Commit.CommittedDate
	}
	return cmp.Or(n.SubmittedAt, n.PublishedAt, n.CreatedAt)
}

func (n *eventNode) pending() bool { return n.State == "PENDING" }

// incomplete reports whether the node lacks something that a decision may turn on.
func (n *eventNode) incomplete() bool {
	if n == nil || n.Typename == "" {
		return true
	}
	hasText := slices.Contains([]string{"IssueComment", "PullRequestReview", "PullRequestReviewComment"}, n.Typename)
	_, known := eventKinds[n.Typename]
	return (known || hasText) && !n.pending() && (n.time().IsZero() || hasText && n.Body == nil)
}

// fillDeletedLabels fills the holes that the faults put down to a deleted label, and to nothing else.
func fillDeletedLabels(page *backward[eventNode], inTimeline faults) {
	if page == nil || len(inTimeline) == 0 {
		return
	}
	for i, node := range page.Nodes {
		if about := inTimeline.Under("nodes").At(i); node == nil && len(about) > 0 && about.Err() == nil {
			page.Nodes[i] = &eventNode{Typename: lostLabel}
		}
	}
}

func (n *eventNode) event(kind item.EventType) item.Event {
	e := item.Event{Type: kind, At: n.time(), Actor: n.Actor.actor(""), Name: glob.Normal(n.MilestoneTitle)}
	e.Before, e.After = n.BeforeCommit.OID, n.AfterCommit.OID
	switch {
	case n.Commit != nil && n.Commit.AuthoredDate.Before(e.At):
		e.Written = n.Commit.AuthoredDate
	case n.Label != nil:
		e.Name = glob.Normal(n.Label.Name)
	case n.LockReason != "":
		e.Name = strings.ToLower(strings.ReplaceAll(n.LockReason, "_", "-"))
	case n.Assignee != nil:
		e.Name = n.Assignee.name()
	case n.Body != nil:
		e.Actor, e.Text, e.URL = n.Author.actor(n.AuthorAssociation), n.text(), n.URL
		if n.AuthorCanPushToRepository && !e.Actor.App { // One who cannot push may still triage.
			e.Actor.Role = item.Triager
		}
		e.Hidden = n.MinimizedReason != ""
		e.Spam = strings.EqualFold(n.MinimizedReason, "spam") || strings.EqualFold(n.MinimizedReason, "abuse")
		if !e.Text.IsZero() {
			e.ID = n.ID
		}
	}
	if n.State == "APPROVED" {
		e.Type = item.Approved
	}
	e.AsksChanges = n.State == "CHANGES_REQUESTED"
	return e
}

// history merges the timeline, review threads, edits and work elsewhere in order of time, and
// returns the time from which the timeline is whole; zero if all of it is.
func (n *itemNode) history() (events []item.Event, horizon time.Time) {
	nodes := n.TimelineItems.Nodes
	events = make([]item.Event, 0, len(nodes))
	// A commit's date says nothing of its place in the timeline, so only other events bound it.
	oldest := n.UpdatedAt
	lastPush, commitFollows := n.lastPush(), false
	for _, node := range slices.Backward(nodes) {
		kind, known := eventKinds[node.Typename]
		switch {
		case node.Typename == lostLabel:
			events = append(events, item.Event{Type: item.Labeled, At: oldest})
		case node.WillCloseTarget != nil && !*node.WillCloseTarget: // a cross-reference that only mentions the item
			oldest = node.time()
		case known && !node.pending():
			e := node.event(kind.event)
			overtaken := commitFollows || node.Reviewed.OID != "" && node.Reviewed.OID != n.HeadRefOid
			e.Outdated = overtaken && node.Body != nil && !lastPush.After(e.At)
			events, commitFollows = append(events, e), commitFollows || kind.event == item.Committed
			if kind.event != item.Committed {
				oldest = node.time()
			}
		}
	}
	slices.Reverse(events)
	if n.TimelineItems.PageInfo.HasPreviousPage {
		horizon = oldest
	}
	for _, thread := range orZero(n.ReviewThreads).Nodes {
		for i, reply := range thread.Comments.Nodes {
			if !reply.pending() {
				e := reply.event(item.Replied)
				e.OpensThread = i == 0 // a thread is always read to its start
				events = append(events, e)
			}
		}
	}
	events = append(append(events, n.edits()...), n.workElsewhere()...)
	slices.SortStableFunc(events, func(a, b item.Event) int { return a.At.Compare(b.At) })
	return events, horizon
}

// lastPush returns the latest date of a push. A commit that is dated after the item's last update has a wrong date.
func (n *itemNode) lastPush() (last time.Time) {
	for _, node := range n.TimelineItems.Nodes {
		isPush := node.Commit != nil || node.Typename == "HeadRefForcePushedEvent"
		if isPush && node.time().After(last) && !node.time().After(n.UpdatedAt) {
			last = node.time()
		}
	}
	return last
}

// edits includes earlier ones where they were read, since a robot's edit may hide a person's.
func (n *itemNode) edits() (events []item.Event) {
	if n.LastEditedAt.IsZero() {
		return nil
	}
	for _, edit := range orZero(n.UserContentEdits).Nodes {
		if edit != nil && edit.EditedAt.After(n.CreatedAt) && edit.EditedAt.Before(n.LastEditedAt) {
			events = append(events, edit.event())
		}
	}
	return append(events, editNode{n.LastEditedAt, n.Editor}.event())
}

func (n editNode) event() item.Event {
	return item.Event{Type: item.Edited, At: n.EditedAt, Actor: n.Editor.actor("")}
}
