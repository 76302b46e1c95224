package write

import (
	"context"
	"strings"

	"github.com/shurcooL/githubv4"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/read"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
)

// An itemWrite is a write with everything that its mutation needs.
type itemWrite struct {
	step.Write
	item *item.Item
	ids  []githubv4.ID // of its labels or assignees
}

// mutations has one entry for each kind of write. GitHub can refuse a write
// and give no error, so each entry says what in the answer proves it made.
var mutations = map[step.Op]func(w itemWrite) mutation{
	step.OpAddLabels: func(w itemWrite) mutation {
		return mutation{
			name: "addLabelsToLabelable", does: "change labels",
			input: githubv4.AddLabelsToLabelableInput{LabelableID: w.item.ID, LabelIDs: w.ids},
			proof: labelsAre(w.Labels, true),
		}
	},
	step.OpRemoveLabels: func(w itemWrite) mutation {
		return mutation{
			name: "removeLabelsFromLabelable", does: "change labels",
			input: githubv4.RemoveLabelsFromLabelableInput{LabelableID: w.item.ID, LabelIDs: w.ids},
			proof: labelsAre(w.Labels, false),
		}
	},
	step.OpComment: func(w itemWrite) mutation {
		type payload struct{ CommentEdge struct{ Node nodeID } }
		return mutation{
			name: "addComment", does: "comment", isComment: true,
			input: githubv4.AddCommentInput{SubjectID: w.item.ID, Body: githubv4.String(w.Body)},
			proof: proofBy(func(p payload) bool { return p.CommentEdge.Node.ID != "" }),
		}
	},
	step.OpHideComment: func(w itemWrite) mutation {
		type payload struct{ MinimizedComment struct{ IsMinimized bool } }
		return mutation{
			name: "minimizeComment", does: "hide comments",
			input: githubv4.MinimizeCommentInput{
				SubjectID: w.CommentID, Classifier: githubv4.ReportedContentClassifiersOutdated,
			},
			proof: proofBy(func(p payload) bool { return p.MinimizedComment.IsMinimized }),
		}
	},
	step.OpClose: func(w itemWrite) mutation {
		if w.item.Kind == item.PullRequest {
			return mutation{
				name: "closePullRequest", does: "close pull requests",
				input: githubv4.ClosePullRequestInput{PullRequestID: w.item.ID},
				proof: pullIs("CLOSED"),
			}
		}
		reason := githubv4.IssueClosedStateReasonNotPlanned
		if w.Completed {
			reason = githubv4.IssueClosedStateReasonCompleted
		}
		return mutation{
			name: "closeIssue", does: "close issues",
			input: githubv4.CloseIssueInput{IssueID: w.item.ID, StateReason: &reason},
			proof: issueIs("CLOSED"),
		}
	},
	step.OpReopen: func(w itemWrite) mutation {
		if w.item.Kind == item.PullRequest {
			return mutation{
				name: "reopenPullRequest", does: "reopen pull requests", refusedAs: sweep.ErrCannotReopen,
				input: githubv4.ReopenPullRequestInput{PullRequestID: w.item.ID},
				proof: pullIs("OPEN"),
			}
		}
		return mutation{
			name: "reopenIssue", does: "reopen issues",
			input: githubv4.ReopenIssueInput{IssueID: w.item.ID},
			proof: issueIs("OPEN"),
		}
	},
	step.OpAssign: func(w itemWrite) mutation {
		return mutation{
			name: "addAssigneesToAssignable", does: "change assignees",
			input: githubv4.AddAssigneesToAssignableInput{AssignableID: w.item.ID, AssigneeIDs: w.ids},
			proof: assigneesAre(w.ids, true),
		}
	},
	step.OpUnassign: func(w itemWrite) mutation {
		return mutation{
			name: "removeAssigneesFromAssignable", does: "change assignees",
			input: githubv4.RemoveAssigneesFromAssignableInput{AssignableID: w.item.ID, AssigneeIDs: w.ids},
			proof: assigneesAre(w.ids, false),
		}
	},
	step.OpLock: func(w itemWrite) mutation {
		input := githubv4.LockLockableInput{LockableID: w.item.ID}
		if w.LockReason != "" {
			input.LockReason = new(githubv4.LockReason(strings.ToUpper(strings.ReplaceAll(w.LockReason, "-", "_"))))
		}
		return mutation{
			name: "lockLockable", does: "lock conversations", input: input,
			proof: proofBy(func(p struct{ LockedRecord lockState }) bool { return p.LockedRecord.is(true) }),
		}
	},
	step.OpUnlock: func(w itemWrite) mutation {
		return mutation{
			name: "unlockLockable", does: "unlock conversations",
			input: githubv4.UnlockLockableInput{LockableID: w.item.ID},
			proof: proofBy(func(p struct{ UnlockedRecord lockState }) bool { return p.UnlockedRecord.is(false) }),
		}
	},
	step.OpDeleteBranch: func(w itemWrite) mutation {
		return mutation{
			name: "deleteRef", does: "delete branches", permission: "contents: write",
			input: githubv4.DeleteRefInput{RefID: w.item.BranchID},
			// This payload holds nothing that a refusal would change.
			proof:    proofBy(func(struct{ ClientMutationID string }) bool { return false }),
			readBack: func(ctx context.Context, r *read.Reader) bool { return r.BranchIsGone(ctx, w.item) },
		}
	},
}
