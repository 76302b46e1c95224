package github

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/shurcooL/githubv4"

	"github.com/lifecycle-reaper/reaper/lifecycle"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
)

// An itemWrite is a write with everything that its mutation needs.
type itemWrite struct {
	lifecycle.Write
	item *lifecycle.Item
	ids  []githubv4.ID // of its labels or assignees
}

// mutations has one entry for each kind of write. GitHub can refuse a write
// and give no error, so each entry says what in the answer proves it made.
var mutations = map[lifecycle.Op]func(w itemWrite) mutation{
	lifecycle.OpAddLabels: func(w itemWrite) mutation {
		return mutation{
			name: "addLabelsToLabelable", does: "change labels",
			input: githubv4.AddLabelsToLabelableInput{LabelableID: w.item.ID, LabelIDs: w.ids},
			proof: proofBy(func(p labelsPayload) bool { return p.shows(w.Labels, true) }),
		}
	},
	lifecycle.OpRemoveLabels: func(w itemWrite) mutation {
		return mutation{
			name: "removeLabelsFromLabelable", does: "change labels",
			input: githubv4.RemoveLabelsFromLabelableInput{LabelableID: w.item.ID, LabelIDs: w.ids},
			proof: proofBy(func(p labelsPayload) bool { return p.shows(w.Labels, false) }),
		}
	},
	lifecycle.OpComment: func(w itemWrite) mutation {
		type payload struct{ CommentEdge struct{ Node nodeID } }
		return mutation{
			name: "addComment", does: "comment", isComment: true,
			input: githubv4.AddCommentInput{SubjectID: w.item.ID, Body: githubv4.String(w.Body)},
			proof: proofBy(func(p payload) bool { return p.CommentEdge.Node.ID != "" }),
		}
	},
	lifecycle.OpHideComment: func(w itemWrite) mutation {
		type payload struct{ MinimizedComment struct{ IsMinimized bool } }
		return mutation{
			name: "minimizeComment", does: "hide comments",
			input: githubv4.MinimizeCommentInput{
				SubjectID: w.CommentID, Classifier: githubv4.ReportedContentClassifiersOutdated,
			},
			proof: proofBy(func(p payload) bool { return p.MinimizedComment.IsMinimized }),
		}
	},
	lifecycle.OpClose: func(w itemWrite) mutation {
		if w.item.Kind == lifecycle.PullRequest {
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
	lifecycle.OpReopen: func(w itemWrite) mutation {
		if w.item.Kind == lifecycle.PullRequest {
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
	lifecycle.OpAssign: func(w itemWrite) mutation {
		return mutation{
			name: "addAssigneesToAssignable", does: "change assignees",
			input: githubv4.AddAssigneesToAssignableInput{AssignableID: w.item.ID, AssigneeIDs: w.ids},
			proof: proofBy(func(p struct{ Assignable assignees }) bool { return p.Assignable.shows(w.ids, true) }),
		}
	},
	lifecycle.OpUnassign: func(w itemWrite) mutation {
		return mutation{
			name: "removeAssigneesFromAssignable", does: "change assignees",
			input: githubv4.RemoveAssigneesFromAssignableInput{AssignableID: w.item.ID, AssigneeIDs: w.ids},
			proof: proofBy(func(p struct{ Assignable assignees }) bool { return p.Assignable.shows(w.ids, false) }),
		}
	},
	lifecycle.OpLock: func(w itemWrite) mutation {
		input := githubv4.LockLockableInput{LockableID: w.item.ID}
		if w.LockReason != "" {
			input.LockReason = new(githubv4.LockReason(strings.ToUpper(strings.ReplaceAll(w.LockReason, "-", "_"))))
		}
		return mutation{
			name: "lockLockable", does: "lock conversations", input: input,
			proof: proofBy(func(p struct{ LockedRecord lockState }) bool { return p.LockedRecord.is(true) }),
		}
	},
	lifecycle.OpUnlock: func(w itemWrite) mutation {
		return mutation{
			name: "unlockLockable", does: "unlock conversations",
			input: githubv4.UnlockLockableInput{LockableID: w.item.ID},
			proof: proofBy(func(p struct{ UnlockedRecord lockState }) bool { return p.UnlockedRecord.is(false) }),
		}
	},
	lifecycle.OpDeleteBranch: func(w itemWrite) mutation {
		return mutation{
			name: "deleteRef", does: "delete branches", permission: "contents: write",
			input: githubv4.DeleteRefInput{RefID: w.item.BranchID},
			// This payload holds nothing that a refusal would change.
			proof:    proofBy(func(struct{ ClientMutationID leaf }) bool { return false }),
			readBack: func(ctx context.Context, c *Client) bool { return c.branchIsGone(ctx, w.item) },
		}
	},
}

type nodeID struct{ ID string }

type itemState struct{ State string }

func issueIs(state string) proof {
	return proofBy(func(p struct{ Issue itemState }) bool { return p.Issue.State == state })
}

func pullIs(state string) proof {
	return proofBy(func(p struct{ PullRequest itemState }) bool { return p.PullRequest.State == state })
}

type lockState struct{ Locked *bool }

func (s lockState) is(locked bool) bool { return s.Locked != nil && *s.Locked == locked }

type labelsPayload struct {
	Labelable struct {
		Labels *list[labelNode] `graphql:"labels(first:100)"`
	}
}

// shows reports whether all these labels are on the item, or else whether all are off it.
func (p labelsPayload) shows(names []string, on bool) bool {
	labels := p.Labelable.Labels
	carries := func(name string) bool {
		return slices.ContainsFunc(labels.Nodes, func(l *labelNode) bool { return strings.EqualFold(l.Name, name) })
	}
	wrong := func(name string) bool { return carries(name) != on }
	return labels.whole() && !carries("") && !slices.ContainsFunc(names, wrong) // a null name reads as ""
}

// Write makes the writes in order. The item must come from the latest Reread.
func (c *Client) Write(ctx context.Context, item lifecycle.Item, writes []lifecycle.Write) ([]lifecycle.Write, error) {
	var made []lifecycle.Write
	here := repoKind{item.Repo, item.Kind}
	for len(writes) > 0 {
		// A failed mutation does not stop the next one in its request. So a notice
		// shares a request with a label change only where labels are known to be accepted.
		batch := writes[:1]
		if len(writes) > 1 && writes[0].Labels != nil && writes[1].Op == lifecycle.OpComment && c.takesLabels[here] {
			batch = writes[:2]
		}
		writes = writes[len(batch):]
		request, err := c.mutationsFor(ctx, &item, batch)
		if err != nil {
			return made, err
		}
		err = c.mutate(ctx, item.Repo, request...)
		for i, w := range batch {
			if request[i].made {
				made = append(made, w)
			}
		}
		if batch[0].Labels != nil {
			c.takesLabels[here] = request[0].made
			if err != nil {
				c.labels[item.Repo].forget() // one may have been deleted meanwhile
			}
		}
		if err != nil {
			return made, err
		}
	}
	return made, nil
}

func (c *Client) mutationsFor(ctx context.Context, item *lifecycle.Item, batch []lifecycle.Write) ([]*mutation, error) {
	var request []*mutation
	for _, w := range batch {
		build, known := mutations[w.Op]
		if !known {
			return nil, fmt.Errorf("unknown write %q", w.Op)
		}
		if w.Op == lifecycle.OpDeleteBranch && item.BranchID == "" {
			return nil, errors.New("its branch was not found safe to delete")
		}
		ids, err := c.labelIDs(ctx, item.Repo, w)
		if w.Assignees != nil {
			ids, err = c.assigneeIDs(ctx, item, w.Assignees)
		}
		if err != nil {
			return nil, err
		}
		request = append(request, new(build(itemWrite{w, item, ids})))
	}
	return request, nil
}
