package github

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/shurcooL/githubv4"

	"github.com/lifecycle-reaper/reaper/lifecycle"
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
	metered
	Repository *struct {
		ID, NameWithOwner, ViewerPermission string
		IsArchived                          bool
		Labels                              *forward[labelNode] `graphql:"labels(first:100)"`

		Object *nodeID `graphql:"object(expression:$head) @include(if:$commits)"`
	} `graphql:"repository(owner:$owner,name:$name)"`
}

func (q inspection) arrived() bool { return q.Repository != nil }

// Inspect reads a repository's labels, and what the token may do there.
func (c *Client) Inspect(ctx context.Context, name string, commits bool) (Repo, error) {
	owner, bare, _ := strings.Cut(name, "/")
	reply, partial, err := ask[inspection](ctx, c, query{
		account: c.signIn.accountOf(name), shape: reflect.TypeFor[inspection](),
		variables: variables{
			"owner": githubv4.String(owner), "name": githubv4.String(bare),
			"head": githubv4.String("HEAD"), "commits": githubv4.Boolean(commits),
		},
	})
	if err != nil {
		return Repo{}, err
	}
	node := reply.Repository
	repo := Repo{Name: node.NameWithOwner, Archived: node.IsArchived, ReadOnly: node.ViewerPermission == "READ"}
	if slices.ContainsFunc(partial, func(f fault) bool { return f.isAt("object") && f.forbids() }) {
		repo.NoCommits = errors.New(readContents)
	}
	c.labels[repo.Name] = newLabelSet(node.ID, node.Labels)
	_, err = c.findLabel(ctx, repo.Name, "") // no label has that name, so this reads every page
	for _, label := range c.labels[repo.Name].byName {
		repo.Labels = append(repo.Labels, label.Name)
	}
	return repo, err
}

// OpenIssue opens an issue in a repository that has been inspected, and returns it without its history.
// From now on, whole reads include the assignees.
func (c *Client) OpenIssue(ctx context.Context, repo, title, body string) (lifecycle.Item, error) {
	type payload struct {
		Issue struct {
			ID     string
			Number int
		}
	}
	c.facts |= lifecycle.FactAssignees
	issue := lifecycle.Item{Repo: repo, Kind: lifecycle.Issue}
	create := &mutation{
		name: "createIssue", does: "open issues",
		input: githubv4.CreateIssueInput{
			RepositoryID: c.labels[repo].repoID, Title: githubv4.String(title), Body: new(githubv4.String(body)),
		},
		proof: proofBy(func(p payload) bool {
			issue.ID, issue.Number = p.Issue.ID, p.Issue.Number
			return issue.ID != ""
		}),
	}
	// No read comes before this write, so a wait outdates nothing.
	err := sweep.ErrWaited
	for tries := 0; tries < mostWaits && errors.Is(err, sweep.ErrWaited); tries++ {
		if err := c.pace.awaitWrites(ctx, 1); err != nil {
			return issue, err
		}
		c.waitsAtRead = c.pace.waits.Load()
		err = c.mutate(ctx, repo, create)
	}
	return issue, err
}
