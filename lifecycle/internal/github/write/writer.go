// Package write turns writes into GitHub's mutations, and counts one as made only where GitHub shows it.
package write

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/shurcooL/githubv4"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/read"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/transport"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// A Writer makes the writes of one run, one request at a time.
type Writer struct {
	Conn   *transport.Conn
	Reader *read.Reader // looks up ids
}

// Afford counts a point for each request, and one for a page that the step's own events may add.
// Until the item's repository has been read for writing, it takes its labels to exist.
func (wr *Writer) Afford(ctx context.Context, key tracker.Key, writes []step.Write, rereads int) error {
	reading := rereads * wr.Reader.PointsToRead(key)
	points := reading + len(writes) + 1
	for _, w := range writes {
		if w.Assignees != nil || w.Op == step.OpDeleteBranch {
			points++ // a look at the accounts, or at the branch
		}
		for _, name := range w.Labels {
			if wr.Reader.Labels(key.Repo) == nil {
				break
			}
			if id, err := wr.Reader.FindLabel(ctx, key.Repo, name); err != nil {
				return err
			} else if id == "" {
				points++
			}
		}
	}
	switch left, last := wr.Conn.LastPoints(key.Repo); {
	case last && left < points:
		return errTooFewPoints
	case last && reading-rereads > left/2: // The other steps keep at least half.
		return read.ErrTooLong
	}
	return nil
}

var errTooFewPoints = tracker.Classed(tracker.ErrReserve, tracker.Classed(transport.RateLimited, errors.New(
	"the hour's points do not cover every step, so some are left for the next run; to wait, pass --max-wait 1h")))

// Reread waits for the writes' turn first, so that no wait comes between the read and them.
func (wr *Writer) Reread(ctx context.Context, key tracker.Key, writes int) (item.Item, error) {
	if err := wr.Conn.AwaitWrites(ctx, writes); err != nil {
		return item.Item{}, err
	}
	return wr.Reader.ReadForWriting(ctx, key)
}

// Write makes the writes in order. The item must come from the latest Reread.
// Each has a request of its own, since a failed mutation may not stop the next one in its request.
func (wr *Writer) Write(ctx context.Context, it item.Item, writes []step.Write) ([]step.Write, error) {
	for i, w := range writes {
		m, err := wr.mutationFor(ctx, &it, w)
		if err != nil {
			return writes[:i], err
		}
		if err := wr.mutate(ctx, it.Repo, m); err != nil {
			if w.Labels != nil {
				wr.Reader.Labels(it.Repo).Forget() // one may have been deleted meanwhile
			}
			return writes[:i], err
		}
	}
	return writes, nil
}

func (wr *Writer) mutationFor(ctx context.Context, it *item.Item, w step.Write) (*mutation, error) {
	build, known := mutations[w.Op]
	if !known {
		return nil, fmt.Errorf("unknown write %q", w.Op)
	}
	if w.Op == step.OpDeleteBranch && it.BranchID == "" {
		return nil, errors.New("its branch was not found safe to delete")
	}
	ids, err := wr.labelIDs(ctx, it.Repo, w)
	if w.Assignees != nil {
		ids, err = wr.Reader.AssigneeIDs(ctx, it, w.Assignees)
	}
	if err != nil {
		return nil, err
	}
	return new(build(itemWrite{w, it, ids, wr.Reader.ShowsAssignedApps(it.Repo)})), nil
}

// OpenIssue opens an issue in a repository that has been inspected, and returns it without its history.
// From now on, whole reads include the assignees.
func (wr *Writer) OpenIssue(ctx context.Context, repo, title, body string) (item.Item, error) {
	var reply struct {
		Payload struct{ Issue numbered } `graphql:"createIssue(input:$input)"`
	}
	wr.Reader.AlsoRead(policy.FactAssignees)
	issue := item.Item{Repo: repo, Kind: item.Issue}
	create := &mutation{
		does: "open issues",
		input: githubv4.CreateIssueInput{
			RepositoryID: wr.Reader.Labels(repo).RepoID,
			Title:        githubv4.String(title), Body: new(githubv4.String(body)),
		},
		proof: proof{&reply, func() bool { return reply.Payload.Issue.ID != "" }},
	}
	// No read comes before this write, so a wait outdates nothing.
	err := tracker.ErrWaited
	for tries := 0; tries < transport.MostWaits && errors.Is(err, tracker.ErrWaited); tries++ {
		if err := wr.Conn.AwaitWrites(ctx, 1); err != nil {
			return issue, err
		}
		err = wr.mutate(ctx, repo, create)
	}
	issue.ID, issue.Number = reply.Payload.Issue.ID, reply.Payload.Issue.Number
	return issue, err
}

const (
	labelColor       = "8c959f"
	labelDescription = "Set by the reaper, which looks after idle issues and pull requests"
)

func (wr *Writer) labelIDs(ctx context.Context, repo string, w step.Write) ([]githubv4.ID, error) {
	var ids []githubv4.ID
	for _, name := range w.Labels {
		id, err := wr.Reader.FindLabel(ctx, repo, name)
		if id == "" && err == nil && w.Op == step.OpAddLabels {
			id, err = wr.createLabel(ctx, repo, name)
		}
		// Someone may have created it since the labels were read. GitHub's words
		// for that are not certain, so any refusal leads to another look.
		if id == "" && (err == nil || errors.As(err, new(transport.Fault))) {
			refused := err
			wr.Reader.Labels(repo).Forget()
			id, err = wr.Reader.FindLabel(ctx, repo, name)
			err = cmp.Or(err, refused)
		}
		if id == "" {
			return nil, cmp.Or(err, fmt.Errorf("the repository shows no label %q", name))
		}
		ids = append(ids, id)
	}
	return ids, nil
}

func (wr *Writer) createLabel(ctx context.Context, repo, name string) (string, error) {
	var reply struct {
		Payload struct{ Label nodeID } `graphql:"createLabel(input:$input)"`
	}
	set := wr.Reader.Labels(repo)
	err := wr.mutate(ctx, repo, &mutation{
		does: "create labels",
		input: githubv4.CreateLabelInput{
			RepositoryID: set.RepoID, Name: githubv4.String(name),
			Color: labelColor, Description: githubv4.NewString(labelDescription),
		},
		proof: proof{&reply, func() bool { return reply.Payload.Label.ID != "" }},
	})
	if err != nil {
		set.Forget()
		return "", err
	}
	set.Add(reply.Payload.Label.ID, name)
	return reply.Payload.Label.ID, nil
}

// writeLag gives a write of unknown fate time to show, before its item is read again.
const writeLag = 2 * time.Second

// A mutation is one write in GitHub's terms.
type mutation struct {
	input githubv4.Input
	proof
	// branchOf is the pull request whose branch it deletes. Only a read can prove that.
	branchOf *item.Item

	does       string // completes "the token may not …"
	permission string // set if the permissions for issues and pull requests are not the ones that it needs
	refusedAs  error  // the class of a refusal, if it has one of its own
	isComment  bool   // the only write that a locked or full item refuses
}

// mutate sends a mutation, and fails unless GitHub shows it to be made.
func (wr *Writer) mutate(ctx context.Context, repo string, m *mutation) error {
	err := wr.Conn.Mutate(ctx, repo, m.input, m.reply, m.holds)
	if refused, ok := errors.AsType[transport.Fault](err); ok {
		return m.refusal(refused)
	}
	if errors.Is(err, tracker.ErrUncertain) {
		err = wr.resolveUnproven(ctx, m, err)
	}
	if err == nil {
		wr.Conn.WriteMade()
	}
	return err
}

// resolveUnproven gives a mutation of unknown fate time to show. It returns nil if a read shows it made.
func (wr *Writer) resolveUnproven(ctx context.Context, m *mutation, cause error) error {
	if m.branchOf != nil && wr.Reader.BranchIsGone(ctx, m.branchOf) {
		return nil
	}
	wr.Conn.Log.Warn("a write may or may not have been made; reading its item again", "cause", cause.Error())
	if err := tracker.Sleep(ctx, writeLag); err != nil {
		return tracker.Classed(tracker.ErrUncertain, fmt.Errorf("%w, and a write may have been made", err))
	}
	if m.branchOf != nil && wr.Reader.BranchIsGone(ctx, m.branchOf) {
		return nil
	}
	return cause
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
	switch transport.NameOf(m.input) {
	case "createLabel", "lockLockable", "unlockLockable", "deleteRef":
		return "; a person's account also needs the role Write"
	}
	return ""
}
