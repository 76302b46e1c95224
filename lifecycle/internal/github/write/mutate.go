package write

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/shurcooL/githubv4"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/transport"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// writeLag gives a write of unknown fate time to show, before its item is read again.
const writeLag = 2 * time.Second

// A mutation is one write in GitHub's terms.
type mutation struct {
	input githubv4.Input
	proof proof
	// branchOf is the pull request whose branch it deletes. Only a read can prove that.
	branchOf *item.Item

	does       string // completes "the token may not …"
	permission string // set if the permissions for issues and pull requests are not the ones that it needs
	refusedAs  error  // the class of a refusal, if it has one of its own
	isComment  bool   // the only write that a locked or full item refuses
}

// name goes by the input, which GitHub names after its mutation: addComment takes an AddCommentInput.
func (m *mutation) name() string {
	name := strings.TrimSuffix(reflect.TypeOf(m.input).Name(), "Input")
	return strings.ToLower(name[:1]) + name[1:]
}

// mutate sends a mutation, and returns nil only if GitHub shows it to be made.
func (wr *Writer) mutate(ctx context.Context, repo string, m *mutation) error {
	sent, err := wr.conn.Mutate(ctx, repo, transport.Mutation{Name: m.name(), Input: m.input, Payload: m.proof.shape})
	if err != nil {
		return err
	}
	if !m.proof.holds(sent.Payload, transport.Alias(0)) {
		if err := wr.settle(ctx, m, sent.Failure(ctx)); err != nil {
			return err
		}
	}
	sent.Succeeded()
	return nil
}

// settle works out what became of a mutation whose answer holds no proof. It returns nil if a read shows it made.
func (wr *Writer) settle(ctx context.Context, m *mutation, failed error) error {
	if refused, ok := errors.AsType[transport.Fault](failed); ok {
		return m.refusal(refused)
	}
	if failed != nil && !errors.Is(failed, tracker.ErrUncertain) {
		return failed
	}
	cause := cmp.Or(failed, fmt.Errorf("GitHub's answer to %s does not show that it was made", m.name()))
	if m.branchOf != nil && wr.reader.BranchIsGone(ctx, m.branchOf) {
		return nil
	}
	wr.conn.Log.Warn("a write may or may not have been made; reading its item again", "cause", cause.Error())
	if err := tracker.Sleep(ctx, writeLag); err != nil {
		return tracker.Classed(tracker.ErrUncertain, fmt.Errorf("%w, and a write may have been made", err))
	}
	if m.branchOf != nil && wr.reader.BranchIsGone(ctx, m.branchOf) {
		return nil
	}
	return tracker.Classed(tracker.ErrUncertain, cause)
}

// refusal sorts GitHub's answer to a write that it did not make.
func (m *mutation) refusal(f transport.Fault) error {
	switch {
	case f.BecameDiscussion():
		return tracker.Classed(tracker.ErrSealed, fmt.Errorf("it has become a discussion, and is skipped (%w)", f))
	case f.Archived(), m.isComment && f.Seals():
		return tracker.Classed(tracker.ErrSealed, f)
	case f.Forbids() && m.permission != "":
		return fmt.Errorf("the token may not %s; give it %q%s (%w)", m.does, m.permission, m.roleAdvice(), f)
	case f.Forbids():
		return tracker.Classed(tracker.ErrForbidden, fmt.Errorf(
			`the token may not %s; give it "issues: write" and "pull-requests: write"%s (%w)`,
			m.does, m.roleAdvice(), f))
	case m.refusedAs != nil && !f.NotFound():
		return tracker.Classed(m.refusedAs, f)
	}
	return f
}

// roleAdvice is for the writes that the role Triage does not allow.
func (m *mutation) roleAdvice() string {
	if slices.Contains([]string{"createLabel", "lockLockable", "unlockLockable", "deleteRef"}, m.name()) {
		return "; a person's account also needs the role Write"
	}
	return ""
}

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
		input := githubv4.AddLabelsToLabelableInput{LabelableID: w.item.ID, LabelIDs: w.ids}
		return mutation{does: "change labels", input: input, proof: labelsAre(w.Labels, true)}
	},
	step.OpRemoveLabels: func(w itemWrite) mutation {
		input := githubv4.RemoveLabelsFromLabelableInput{LabelableID: w.item.ID, LabelIDs: w.ids}
		return mutation{does: "change labels", input: input, proof: labelsAre(w.Labels, false)}
	},
	step.OpComment: func(w itemWrite) mutation {
		input := githubv4.AddCommentInput{SubjectID: w.item.ID, Body: githubv4.String(w.Body)}
		posted := func(p struct{ CommentEdge struct{ Node nodeID } }) bool { return p.CommentEdge.Node.ID != "" }
		return mutation{does: "comment", input: input, proof: proofBy(posted), isComment: true}
	},
	step.OpHideComment: func(w itemWrite) mutation {
		input := githubv4.MinimizeCommentInput{SubjectID: w.CommentID, Classifier: "OUTDATED"}
		type payload struct{ MinimizedComment struct{ IsMinimized bool } }
		hidden := func(p payload) bool { return p.MinimizedComment.IsMinimized }
		return mutation{does: "hide comments", input: input, proof: proofBy(hidden)}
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
		return mutation{does: "change assignees", input: input, proof: assigneesAre(w.ids, true)}
	},
	step.OpUnassign: func(w itemWrite) mutation {
		input := githubv4.RemoveAssigneesFromAssignableInput{AssignableID: w.item.ID, AssigneeIDs: w.ids}
		return mutation{does: "change assignees", input: input, proof: assigneesAre(w.ids, false)}
	},
	step.OpLock: func(w itemWrite) mutation {
		input := githubv4.LockLockableInput{LockableID: w.item.ID}
		if w.LockReason != "" {
			input.LockReason = new(githubv4.LockReason(strings.ToUpper(strings.ReplaceAll(w.LockReason, "-", "_"))))
		}
		locked := func(p struct{ LockedRecord lockState }) bool { return p.LockedRecord.is(true) }
		return mutation{does: "lock conversations", input: input, proof: proofBy(locked)}
	},
	step.OpUnlock: func(w itemWrite) mutation {
		input := githubv4.UnlockLockableInput{LockableID: w.item.ID}
		unlocked := func(p struct{ UnlockedRecord lockState }) bool { return p.UnlockedRecord.is(false) }
		return mutation{does: "unlock conversations", input: input, proof: proofBy(unlocked)}
	},
	step.OpDeleteBranch: func(w itemWrite) mutation {
		return mutation{
			does: "delete branches", input: githubv4.DeleteRefInput{RefID: w.item.BranchID},
			permission: "contents: write", branchOf: w.item,
			// This payload holds nothing that a refusal would change.
			proof: proofBy(func(struct{ ClientMutationID string }) bool { return false }),
		}
	},
}

// A proof is what to select in a mutation's payload, and the test that the payload must pass.
type proof struct {
	shape reflect.Type
	holds func(reply transport.Aliased, name string) bool
}

// proofBy uses P both as the shape and as the reply. A null reads as a zero value, so shows must refuse those.
func proofBy[P any](shows func(P) bool) proof {
	return proof{reflect.TypeFor[P](), func(reply transport.Aliased, name string) bool {
		payload := transport.Decoded[P](reply, name)
		return payload != nil && shows(*payload)
	}}
}

type nodeID struct{ ID string }

func issueIs(state string) proof {
	return proofBy(func(p struct{ Issue struct{ State string } }) bool { return p.Issue.State == state })
}

func pullIs(state string) proof {
	return proofBy(func(p struct{ PullRequest struct{ State string } }) bool { return p.PullRequest.State == state })
}

type lockState struct{ Locked *bool }

func (s lockState) is(locked bool) bool { return s.Locked != nil && *s.Locked == locked }

func labelsAre(names []string, on bool) proof {
	type item struct {
		Labels struct{ Nodes []struct{ ID, Name string } } `graphql:"labels(first:100)"`
	}
	return proofBy(func(p struct{ Labelable item }) bool {
		found := map[string]bool{}
		for _, label := range p.Labelable.Labels.Nodes {
			found[strings.ToLower(label.Name)] = true
		}
		wrong := func(name string) bool { return found[strings.ToLower(name)] != on }
		return p.Labelable.Labels.Nodes != nil && !found[""] && !slices.ContainsFunc(names, wrong)
	})
}

func assigneesAre(ids []githubv4.ID, on bool) proof {
	type item struct {
		Assignees struct{ Nodes []nodeID } `graphql:"assignees(first:100)"`
	}
	return proofBy(func(p struct{ Assignable item }) bool {
		found := p.Assignable.Assignees.Nodes
		wrong := func(id githubv4.ID) bool { return slices.Contains(found, nodeID{id.(string)}) != on }
		return found != nil && !slices.Contains(found, nodeID{}) && !slices.ContainsFunc(ids, wrong)
	})
}
