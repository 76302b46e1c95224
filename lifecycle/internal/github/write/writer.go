// Package write turns writes into GitHub's mutations, and counts one as made only where GitHub shows it.
package write

import (
	"cmp"
	"context"
	"errors"
	"fmt"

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
	conn   *transport.Conn
	reader *read.Reader
}

// New returns a writer that looks up ids with the reader.
func New(conn *transport.Conn, reader *read.Reader) *Writer {
	return &Writer{conn, reader}
}

// Reread waits for the writes' turn first, so that no wait comes between the read and them.
func (wr *Writer) Reread(ctx context.Context, key tracker.Key, writes int) (item.Item, error) {
	if err := wr.conn.AwaitWrites(ctx, writes); err != nil {
		return item.Item{}, err
	}
	return wr.reader.ReadForWriting(ctx, key)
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
				wr.reader.Labels(it.Repo).Forget() // one may have been deleted meanwhile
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
		ids, err = wr.reader.AssigneeIDs(ctx, it, w.Assignees)
	}
	if err != nil {
		return nil, err
	}
	return new(build(itemWrite{w, it, ids})), nil
}

// OpenIssue opens an issue in a repository that has been inspected, and returns it without its history.
// From now on, whole reads include the assignees.
func (wr *Writer) OpenIssue(ctx context.Context, repo, title, body string) (item.Item, error) {
	type opened struct {
		ID     string
		Number int
	}
	var reply struct {
		Payload struct{ Issue opened } `graphql:"createIssue(input:$input)"`
	}
	wr.reader.AlsoRead(policy.FactAssignees)
	issue := item.Item{Repo: repo, Kind: item.Issue}
	create := &mutation{
		does: "open issues",
		input: githubv4.CreateIssueInput{
			RepositoryID: wr.reader.Labels(repo).RepoID,
			Title:        githubv4.String(title), Body: new(githubv4.String(body)),
		},
		proof: proof{&reply, func() bool { return reply.Payload.Issue.ID != "" }},
	}
	// No read comes before this write, so a wait outdates nothing.
	err := tracker.ErrWaited
	for tries := 0; tries < transport.MostWaits && errors.Is(err, tracker.ErrWaited); tries++ {
		if err := wr.conn.AwaitWrites(ctx, 1); err != nil {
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
		id, err := wr.reader.FindLabel(ctx, repo, name)
		if id == "" && err == nil && w.Op == step.OpAddLabels {
			id, err = wr.createLabel(ctx, repo, name)
		}
		// Someone may have created it since the labels were read. GitHub's words
		// for that are not certain, so any refusal leads to another look.
		if id == "" && (err == nil || errors.As(err, new(transport.Fault))) {
			refused := err
			wr.reader.Labels(repo).Forget()
			id, err = wr.reader.FindLabel(ctx, repo, name)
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
	set := wr.reader.Labels(repo)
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
