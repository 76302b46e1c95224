package write

import (
	"slices"
	"strings"

	"github.com/shurcooL/githubv4"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// An itemWrite is a write with everything that its mutation needs.
type itemWrite struct {
	step.Write
	item *item.Item
	ids  []githubv4.ID // of its labels or assignees

	showsApps bool // the server can list the Apps among the assignees
}

// A proof is the struct that a mutation's answer is read into, and the test that it must then pass.
// A null reads as a zero value, so the test must refuse those.
type proof struct {
	reply any
	holds func() bool
}

// mutations has one entry for each kind of write. GitHub can refuse a write
// and give no error, so each entry says what in the answer proves it made.
var mutations = map[step.Op]func(w itemWrite) mutation{
	step.OpAddLabels: func(w itemWrite) mutation {
		var reply struct {
			Payload struct{ Labelable labelled } `graphql:"addLabelsToLabelable(input:$input)"`
		}
		input := githubv4.AddLabelsToLabelableInput{LabelableID: w.item.ID, LabelIDs: w.ids}
		holds := func() bool { return reply.Payload.Labelable.shows(w.Labels, true) }
		return mutation{does: "change labels", input: input, proof: proof{&reply, holds}}
	},
	step.OpRemoveLabels: func(w itemWrite) mutation {
		var reply struct {
			Payload struct{ Labelable labelled } `graphql:"removeLabelsFromLabelable(input:$input)"`
		}
		input := githubv4.RemoveLabelsFromLabelableInput{LabelableID: w.item.ID, LabelIDs: w.ids}
		holds := func() bool { return reply.Payload.Labelable.shows(w.Labels, false) }
		return mutation{does: "change labels", input: input, proof: proof{&reply, holds}}
	},
	step.OpComment: func(w itemWrite) mutation {
		var reply struct {
			Payload struct{ CommentEdge struct{ Node nodeID } } `graphql:"addComment(input:$input)"`
		}
		input := githubv4.AddCommentInput{SubjectID: w.item.ID, Body: githubv4.String(w.Body)}
		holds := func() bool { return reply.Payload.CommentEdge.Node.ID != "" }
		return mutation{does: "comment", input: input, proof: proof{&reply, holds}, isComment: true}
	},
	step.OpHideComment: func(w itemWrite) mutation {
		var reply struct {
			Payload struct{ MinimizedComment struct{ IsMinimized bool } } `graphql:"minimizeComment(input:$input)"`
		}
		input := githubv4.MinimizeCommentInput{SubjectID: w.CommentID, Classifier: "OUTDATED"}
		holds := func() bool { return reply.Payload.MinimizedComment.IsMinimized }
		return mutation{does: "hide comments", input: input, proof: proof{&reply, holds}}
	},
	step.OpShowComment: func(w itemWrite) mutation {
		var reply struct {
			Payload struct{ UnminimizedComment struct{ IsMinimized *bool } } `graphql:"unminimizeComment(input:$input)"`
		}
		holds := func() bool {
			hidden := reply.Payload.UnminimizedComment.IsMinimized
			return hidden != nil && !*hidden
		}
		input := githubv4.UnminimizeCommentInput{SubjectID: w.CommentID}
		return mutation{does: "show hidden comments", input: input, proof: proof{&reply, holds}}
	},
	step.OpClose: func(w itemWrite) mutation {
		if w.item.Kind == item.PullRequest {
			var reply struct {
				Payload struct{ PullRequest stateNode } `graphql:"closePullRequest(input:$input)"`
			}
			input := githubv4.ClosePullRequestInput{PullRequestID: w.item.ID}
			closed := proof{&reply, reply.Payload.PullRequest.closed}
			return mutation{does: "close pull requests", input: input, proof: closed}
		}
		var reply struct {
			Payload struct{ Issue stateNode } `graphql:"closeIssue(input:$input)"`
		}
		reason := githubv4.IssueClosedStateReasonNotPlanned
		if w.Completed {
			reason = githubv4.IssueClosedStateReasonCompleted
		}
		input := githubv4.CloseIssueInput{IssueID: w.item.ID, StateReason: &reason}
		return mutation{does: "close issues", input: input, proof: proof{&reply, reply.Payload.Issue.closed}}
	},
	step.OpReopen: func(w itemWrite) mutation {
		if w.item.Kind == item.PullRequest {
			var reply struct {
				Payload struct{ PullRequest stateNode } `graphql:"reopenPullRequest(input:$input)"`
			}
			input := githubv4.ReopenPullRequestInput{PullRequestID: w.item.ID}
			return mutation{
				does: "reopen pull requests", input: input, proof: proof{&reply, reply.Payload.PullRequest.open},
				refusedAs: tracker.ErrCannotReopen,
			}
		}
		var reply struct {
			Payload struct{ Issue stateNode } `graphql:"reopenIssue(input:$input)"`
		}
		input := githubv4.ReopenIssueInput{IssueID: w.item.ID}
		return mutation{does: "reopen issues", input: input, proof: proof{&reply, reply.Payload.Issue.open}}
	},
	step.OpAssign:   changeAssignees,
	step.OpUnassign: changeAssignees,
	step.OpLock: func(w itemWrite) mutation {
		var reply struct {
			Payload struct{ LockedRecord lockState } `graphql:"lockLockable(input:$input)"`
		}
		input := githubv4.LockLockableInput{LockableID: w.item.ID}
		if w.LockReason != "" {
			input.LockReason = new(githubv4.LockReason(strings.ToUpper(strings.ReplaceAll(w.LockReason, "-", "_"))))
		}
		holds := func() bool { return reply.Payload.LockedRecord.is(true) }
		return mutation{does: "lock conversations", input: input, proof: proof{&reply, holds}}
	},
	step.OpUnlock: func(w itemWrite) mutation {
		var reply struct {
			Payload struct{ UnlockedRecord lockState } `graphql:"unlockLockable(input:$input)"`
		}
		input := githubv4.UnlockLockableInput{LockableID: w.item.ID}
		holds := func() bool { return reply.Payload.UnlockedRecord.is(false) }
		return mutation{does: "unlock conversations", input: input, proof: proof{&reply, holds}}
	},
	step.OpDeleteBranch: func(w itemWrite) mutation {
		var reply struct {
			Payload struct{ ClientMutationID string } `graphql:"deleteRef(input:$input)"`
		}
		return mutation{
			does: "delete branches", input: githubv4.DeleteRefInput{RefID: w.item.BranchID},
			permission: "contents: write", branchOf: w.item,
			// This payload holds nothing that a refusal would change.
			proof: proof{&reply, func() bool { return false }},
		}
	},
}

type numbered struct {
	ID     string
	Number int
}

type (
	nodeID    struct{ ID string }
	stateNode struct{ State string }
	lockState struct{ Locked *bool }
)

// These take a pointer, since a proof names them before the reply is filled.
func (s *stateNode) open() bool   { return s.State == "OPEN" }
func (s *stateNode) closed() bool { return s.State == "CLOSED" }

func (s lockState) is(locked bool) bool { return s.Locked != nil && *s.Locked == locked }

type labelled struct {
	Labels struct{ Nodes []struct{ ID, Name string } } `graphql:"labels(first:100)"`
}

// shows reports whether all those labels are on the item, or all are off it.
func (l labelled) shows(names []string, on bool) bool {
	found := map[string]bool{}
	for _, label := range l.Labels.Nodes {
		found[strings.ToLower(glob.Normal(label.Name))] = true
	}
	wrong := func(name string) bool { return found[strings.ToLower(glob.Normal(name))] != on }
	return l.Labels.Nodes != nil && !found[""] && !slices.ContainsFunc(names, wrong)
}

func changeAssignees(w itemWrite) mutation {
	if w.showsApps {
		return changeShowing[assignedActors](w)
	}
	return changeShowing[assigned](w)
}

// changeShowing assigns or unassigns, and takes its proof from the list that A asks for.
func changeShowing[A assigned | assignedActors](w itemWrite) mutation {
	if w.Op == step.OpAssign {
		var reply struct {
			Payload struct{ Assignable A } `graphql:"addAssigneesToAssignable(input:$input)"`
		}
		input := githubv4.AddAssigneesToAssignableInput{AssignableID: w.item.ID, AssigneeIDs: w.ids}
		holds := func() bool { return assigned(reply.Payload.Assignable).shows(w.ids, true) }
		return mutation{does: "change assignees", input: input, proof: proof{&reply, holds}}
	}
	var reply struct {
		Payload struct{ Assignable A } `graphql:"removeAssigneesFromAssignable(input:$input)"`
	}
	input := githubv4.RemoveAssigneesFromAssignableInput{AssignableID: w.item.ID, AssigneeIDs: w.ids}
	holds := func() bool { return assigned(reply.Payload.Assignable).shows(w.ids, false) }
	return mutation{does: "change assignees", input: input, proof: proof{&reply, holds}}
}

type (
	// assigned holds only people. An older server has nothing else.
	assigned struct {
		Assignees struct{ Nodes []account } `graphql:"assignees(first:100)"`
	}
	assignedActors struct {
		Assignees struct{ Nodes []account } `graphql:"assignedActors(first:100)"`
	}
	account struct {
		Node nodeID `graphql:"... on Node"`
	}
)

// shows reports whether all those accounts are assigned to the item, or none is.
func (a assigned) shows(ids []githubv4.ID, on bool) bool {
	found := a.Assignees.Nodes
	wrong := func(id githubv4.ID) bool { return slices.Contains(found, account{nodeID{id.(string)}}) != on }
	return found != nil && !slices.Contains(found, account{}) && !slices.ContainsFunc(ids, wrong)
}
