package write

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/shurcooL/githubv4"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/transport"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/step"
)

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

func (wr *Writer) createLabel(ctx context.Context, repo, name string) (id string, err error) {
	set := wr.reader.Labels(repo)
	err = wr.mutate(ctx, repo, &mutation{
		name: "createLabel", does: "create labels",
		input: githubv4.CreateLabelInput{
			RepositoryID: set.RepoID, Name: githubv4.String(name),
			Color: labelColor, Description: githubv4.NewString(labelDescription),
		},
		proof: proofBy(func(p struct{ Label nodeID }) bool {
			id = p.Label.ID
			return id != ""
		}),
	})
	if err != nil {
		set.Forget()
		return "", err
	}
	set.Add(id, name)
	return id, nil
}
