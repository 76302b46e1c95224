package github

import (
	"context"
	"fmt"

	"github.com/shurcooL/githubv4"

	"github.com/lifecycle-reaper/reaper/lifecycle"
)

// Write makes the writes in order. The item must come from the latest Reread.
func (c *Client) Write(ctx context.Context, item lifecycle.Item, writes []lifecycle.Write) (made []lifecycle.Write, err error) {
	here := repoKind{item.Repo, item.Kind}
	for len(writes) > 0 {
		// A failed mutation does not stop the next one in its request. So a notice
		// rides with a label change only where labels are known to be accepted.
		batch := writes[:1]
		if len(writes) > 1 && writes[0].Labels != nil && writes[1].Op == lifecycle.OpComment && c.takesLabels[here] {
			batch = writes[:2]
		}
		writes = writes[len(batch):]
		mutations := make([]mutation, len(batch))
		for i, w := range batch {
			if mutations[i], err = c.mutationFor(ctx, &item, w); err != nil {
				return made, err
			}
		}
		reply, err := c.mutate(ctx, item.Repo, mutations...)
		for i, w := range batch {
			if reply.made(i) {
				made = append(made, w)
			}
		}
		if batch[0].Labels != nil {
			c.takesLabels[here] = reply.made(0)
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

func (c *Client) mutationFor(ctx context.Context, item *lifecycle.Item, w lifecycle.Write) (mutation, error) {
	pull := item.Kind == lifecycle.PullRequest
	named := func(name string, input githubv4.Input) mutation { return mutation{name: name, input: input} }
	switch w.Op {
	case lifecycle.OpAddLabels:
		ids, err := c.labelIDs(ctx, item.Repo, w)
		return named("addLabelsToLabelable", githubv4.AddLabelsToLabelableInput{LabelableID: item.ID, LabelIDs: ids}), err
	case lifecycle.OpRemoveLabels:
		ids, err := c.labelIDs(ctx, item.Repo, w)
		return named("removeLabelsFromLabelable", githubv4.RemoveLabelsFromLabelableInput{LabelableID: item.ID, LabelIDs: ids}), err
	case lifecycle.OpComment:
		return named("addComment", githubv4.AddCommentInput{SubjectID: item.ID, Body: githubv4.String(w.Body)}), nil
	case lifecycle.OpHideComment:
		return named("minimizeComment", githubv4.MinimizeCommentInput{SubjectID: w.CommentID, Classifier: githubv4.ReportedContentClassifiersOutdated}), nil
	case lifecycle.OpClose:
		if pull {
			return named("closePullRequest", githubv4.ClosePullRequestInput{PullRequestID: item.ID}), nil
		}
		reason := githubv4.IssueClosedStateReasonNotPlanned
		if w.Completed {
			reason = githubv4.IssueClosedStateReasonCompleted
		}
		return named("closeIssue", githubv4.CloseIssueInput{IssueID: item.ID, StateReason: &reason}), nil
	case lifecycle.OpReopen:
		if pull {
			return named("reopenPullRequest", githubv4.ReopenPullRequestInput{PullRequestID: item.ID}), nil
		}
		return named("reopenIssue", githubv4.ReopenIssueInput{IssueID: item.ID}), nil
	case lifecycle.OpDeleteBranch:
		ref, err := c.spareBranch(ctx, item)
		return named("deleteRef", githubv4.DeleteRefInput{RefID: ref}), err
	}
	return mutation{}, fmt.Errorf("unknown write %q", w.Op)
}
