package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/shurcooL/githubv4"

	"github.com/lifecycle-reaper/reaper/lifecycle"
)

const (
	labelColor       = "8c959f"
	labelDescription = "Set by the reaper, which looks after idle issues and pull requests"
)

// A labelSet finds a repository's label ids, which mutations need, by name in
// any letter case. It reads further pages only when a name is not on those so far.
type labelSet struct {
	repoID string
	byName map[string]labelNode // in lower case
	cursor *githubv4.String
	ended  bool
}

func newLabelSet(repoID string, first *forward[labelNode]) *labelSet {
	set := &labelSet{repoID: repoID, byName: map[string]labelNode{}}
	set.addPage(first)
	return set
}

// addPage reports whether the page was sound.
func (s *labelSet) addPage(page *forward[labelNode]) bool {
	if !page.follows(s.cursor) || slices.Contains(page.Nodes, nil) {
		return false
	}
	for _, label := range page.Nodes {
		s.byName[strings.ToLower(label.Name)] = *label
	}
	s.cursor, s.ended = page.PageInfo.EndCursor, !page.PageInfo.HasNextPage
	return true
}

func (s *labelSet) forget() { *s = *newLabelSet(s.repoID, nil) }

func (c *Client) labelIDs(ctx context.Context, repo string, w lifecycle.Write) ([]githubv4.ID, error) {
	var ids []githubv4.ID
	for _, name := range w.Labels {
		id, err := c.findLabel(ctx, repo, name)
		if id == "" && err == nil && w.Op == lifecycle.OpAddLabels {
			id, err = c.createLabel(ctx, repo, name)
		}
		// Someone may have created it since the labels were read. GitHub's words
		// for that are not certain, so any refusal leads to another look.
		if id == "" && (err == nil || errors.As(err, new(fault))) {
			refused := err
			c.labels[repo].forget()
			id, err = c.findLabel(ctx, repo, name)
			err = cmp.Or(err, refused)
		}
		if id == "" {
			return nil, cmp.Or(err, fmt.Errorf("the repository shows no label %q", name))
		}
		ids = append(ids, id)
	}
	return ids, nil
}

// findLabel returns "" if the repository has no such label.
func (c *Client) findLabel(ctx context.Context, repo, name string) (string, error) {
	type shape struct {
		Repository struct {
			Labels forward[labelNode] `graphql:"labels(first:100,after:$after)"`
		} `graphql:"... on Repository"`
	}
	set, key := c.labels[repo], strings.ToLower(name)
	for set.byName[key].ID == "" && !set.ended {
		q := c.nodeQuery(repo, set.repoID, reflect.TypeFor[byID[shape]]())
		q.variables["after"] = set.cursor
		reply, partial, err := ask[byID[struct{ Labels *forward[labelNode] }]](ctx, c, q)
		if err != nil {
			return "", err
		}
		if !set.addPage(reply.Node.Labels) {
			return "", partial.explain()
		}
	}
	return set.byName[key].ID, nil
}

func (c *Client) createLabel(ctx context.Context, repo, name string) (id string, err error) {
	set := c.labels[repo]
	err = c.mutate(ctx, repo, &mutation{
		name: "createLabel", does: "create labels",
		input: githubv4.CreateLabelInput{
			RepositoryID: set.repoID, Name: githubv4.String(name),
			Color: labelColor, Description: githubv4.NewString(labelDescription),
		},
		proof: proofBy(func(p struct{ Label nodeID }) bool {
			id = p.Label.ID
			return id != ""
		}),
	})
	if err != nil {
		set.forget()
		return "", err
	}
	set.byName[strings.ToLower(name)] = labelNode{ID: id, Name: name}
	return id, nil
}
