package write

import (
	"slices"
	"strings"

	"github.com/shurcooL/githubv4"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// An itemWrite is a write with everything that its mutation needs.
type itemWrite struct {
	step.Write
	item *item.Item
	ids  []githubv4.ID // of its labels or assignees
}

// A proof is what to ask of a mutation's payload, and the test that it must then pass.
// A null reads as a zero value, so the test must refuse those.
type proof struct {
	fields string
	holds  func(payload) bool
}

// mutations has one entry for each kind of write. GitHub can refuse a write
// and give no error, so each entry says what in the answer proves it made.
var mutations = map[step.Op]func(w itemWrite) mutation{
	step.OpAddLabels: func(w itemWrite) mutation {
		input := githubv4.AddLabelsToLabelableInput{LabelableID: w.item.ID, LabelIDs: w.ids}
		return mutation{does: "change labels", input: input, proof: labelled(w.Labels, true)}
	},
	step.OpRemoveLabels: func(w itemWrite) mutation {
		input := githubv4.RemoveLabelsFromLabelableInput{LabelableID: w.item.ID, LabelIDs: w.ids}
		return mutation{does: "change labels", input: input, proof: labelled(w.Labels, false)}
	},
	step.OpComment: func(w itemWrite) mutation {
		input := githubv4.AddCommentInput{SubjectID: w.item.ID, Body: githubv4.String(w.Body)}
		posted := proof{`commentEdge{node{id}}`, func(p payload) bool { return p.CommentEdge.Node.ID != "" }}
		return mutation{does: "comment", input: input, proof: posted, isComment: true}
	},
	step.OpHideComment: func(w itemWrite) mutation {
		input := githubv4.MinimizeCommentInput{SubjectID: w.CommentID, Classifier: "OUTDATED"}
		hidden := proof{`minimizedComment{isMinimized}`, func(p payload) bool { return p.MinimizedComment.IsMinimized }}
		return mutation{does: "hide comments", input: input, proof: hidden}
	},
	step.OpClose: func(w itemWrite) mutation {
		if w.item.Kind == item.PullRequest {
			input := githubv4.ClosePullRequestInput{PullRequestID: w.item.ID}
			return mutation{does: "close pull requests", input: input, proof: pullIs("CLOSED")}
		}
		reason := githubv4.IssueClosedStateReasonNotPlanned
		if w.Completed {
			reason = githubv4.IssueClosedStateReasonCompleted
		}
		input := githubv4.CloseIssueInput{IssueID: w.item.ID, StateReason: &reason}
		return mutation{does: "close issues", input: input, proof: issueIs("CLOSED")}
	},
	step.OpReopen: func(w itemWrite) mutation {
		if w.item.Kind == item.PullRequest {
			return mutation{
				does: "reopen pull requests", input: githubv4.ReopenPullRequestInput{PullRequestID: w.item.ID},
				proof: pullIs("OPEN"), refusedAs: tracker.ErrCannotReopen,
			}
		}
		input := githubv4.ReopenIssueInput{IssueID: w.item.ID}
		return mutation{does: "reopen issues", input: input, proof: issueIs("OPEN")}
	},
	step.OpAssign: func(w itemWrite) mutation {
		input := githubv4.AddAssigneesToAssignableInput{AssignableID: w.item.ID, AssigneeIDs: w.ids}
		return mutation{does: "change assignees", input: input, proof: assigned(w.ids, true)}
	},
	step.OpUnassign: func(w itemWrite) mutation {
		input := githubv4.RemoveAssigneesFromAssignableInput{AssignableID: w.item.ID, AssigneeIDs: w.ids}
		return mutation{does: "change assignees", input: input, proof: assigned(w.ids, false)}
	},
	step.OpLock: func(w itemWrite) mutation {
		input := githubv4.LockLockableInput{LockableID: w.item.ID}
		if w.LockReason != "" {
			input.LockReason = new(githubv4.LockReason(strings.ToUpper(strings.ReplaceAll(w.LockReason, "-", "_"))))
		}
		locked := proof{`lockedRecord{locked}`, func(p payload) bool { return p.LockedRecord.is(true) }}
		return mutation{does: "lock conversations", input: input, proof: locked}
	},
	step.OpUnlock: func(w itemWrite) mutation {
		input := githubv4.UnlockLockableInput{LockableID: w.item.ID}
		unlocked := proof{`unlockedRecord{locked}`, func(p payload) bool { return p.UnlockedRecord.is(false) }}
		return mutation{does: "unlock conversations", input: input, proof: unlocked}
	},
	step.OpDeleteBranch: func(w itemWrite) mutation {
		return mutation{
			does: "delete branches", input: githubv4.DeleteRefInput{RefID: w.item.BranchID},
			permission: "contents: write", branchOf: w.item,
			// This payload holds nothing that a refusal would change.
			proof: proof{`clientMutationId`, func(payload) bool { return false }},
		}
	},
}

// A payload is the answer to any mutation. Only the fields that its proof asks for are set.
type payload struct {
	Label              node
	Issue, PullRequest node
	CommentEdge        struct{ Node node }
	MinimizedComment   struct{ IsMinimized bool }
	Labelable          struct{ Labels nodes }
	Assignable         struct{ Assignees nodes }

	LockedRecord, UnlockedRecord node
}

type nodes struct{ Nodes []node }

type node struct {
	ID, Name, State string
	Number          int
	Locked          *bool
}

func (n node) is(locked bool) bool { return n.Locked != nil && *n.Locked == locked }

func issueIs(state string) proof {
	return proof{`issue{state}`, func(p payload) bool { return p.Issue.State == state }}
}

func pullIs(state string) proof {
	return proof{`pullRequest{state}`, func(p payload) bool { return p.PullRequest.State == state }}
}

// labelled proves that all those labels are on the item, or all are off it.
func labelled(names []string, on bool) proof {
	return proof{`labelable{labels(first:100){nodes{id,name}}}`, func(p payload) bool {
		labels, found := p.Labelable.Labels.Nodes, map[string]bool{}
		for _, label := range labels {
			found[strings.ToLower(label.Name)] = true
		}
		wrong := func(name string) bool { return found[strings.ToLower(name)] != on }
		return labels != nil && !found[""] && !slices.ContainsFunc(names, wrong)
	}}
}

// assigned proves that all those accounts are assigned to the item, or none is.
func assigned(ids []githubv4.ID, on bool) proof {
	return proof{`assignable{assignees(first:100){nodes{id}}}`, func(p payload) bool {
		found := p.Assignable.Assignees.Nodes
		wrong := func(id githubv4.ID) bool { return slices.Contains(found, node{ID: id.(string)}) != on }
		return found != nil && !slices.Contains(found, node{}) && !slices.ContainsFunc(ids, wrong)
	}}
}
