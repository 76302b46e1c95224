package read

import (
	"context"
	"reflect"
	"slices"
	"strings"

	"github.com/shurcooL/githubv4"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/transport"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
)

// A Repo is what the doctor needs to know of a repository beyond its items.
type Repo struct {
	Name     string // as GitHub spells it
	Archived bool
	Labels   []string
	// ReadOnly is set if the account's role allows no labelling or closing. An App has no role.
	ReadOnly bool
	// NoCommits is GitHub's refusal to show the commits, if they were asked for.
	NoCommits error
}

type inspection struct {
	transport.Metered
	Repository *struct {
		ID, NameWithOwner, ViewerPermission string
		IsArchived                          bool
		Labels                              *forward[labelNode] `graphql:"labels(first:100)"`

		Object *nodeID `graphql:"object(expression:$head) @include(if:$commits)"`
	} `graphql:"repository(owner:$owner,name:$name)"`
}

func (q inspection) Arrived() bool { return q.Repository != nil }

// Inspect reads a repository's labels, and what the token may do there.
func (r *Reader) Inspect(ctx context.Context, name string, commits bool) (Repo, error) {
	owner, bare, _ := strings.Cut(name, "/")
	reply, err := ask[inspection](ctx, r, query{
		repo: name, shape: reflect.TypeFor[inspection](),
		variables: variables{
			"owner": githubv4.String(owner), "name": githubv4.String(bare),
			"head": githubv4.String("HEAD"), "commits": githubv4.Boolean(commits),
		},
	})
	if err != nil {
		return Repo{}, err
	}
	node := reply.Data.Repository
	repo := Repo{Name: node.NameWithOwner, Archived: node.IsArchived, ReadOnly: node.ViewerPermission == "READ"}
	if slices.ContainsFunc(reply.Faults, func(f transport.Fault) bool { return f.IsAt("object") && f.Forbids() }) {
		repo.NoCommits = sweep.DeniedCommits
	}
	r.labels[repo.Name] = newLabelSet(node.ID, node.Labels)
	_, err = r.FindLabel(ctx, repo.Name, "") // no label has that name, so this reads every page
	for _, label := range r.labels[repo.Name].byName {
		repo.Labels = append(repo.Labels, label.Name)
	}
	return repo, err
}
