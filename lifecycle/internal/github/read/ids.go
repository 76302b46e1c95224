package read

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/shurcooL/githubv4"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/transport"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// A LabelSet finds a repository's label ids, which mutations need, by name in
// any letter case. It reads further pages only when a name is not on those so far.
type LabelSet struct {
	RepoID string
	byName map[string]labelNode // in lower case
	cursor *string
	ended  bool
}

func newLabelSet(repoID string, first *forward[labelNode]) *LabelSet {
	set := &LabelSet{RepoID: repoID, byName: map[string]labelNode{}}
	set.addPage(first)
	return set
}

// addPage reports whether the page was sound.
func (s *LabelSet) addPage(page *forward[labelNode]) bool {
	if !page.follows(s.cursor) || slices.Contains(page.Nodes, nil) {
		return false
	}
	for _, label := range page.Nodes {
		s.Add(label.ID, label.Name)
	}
	s.cursor, s.ended = page.PageInfo.EndCursor, !page.PageInfo.HasNextPage
	return true
}

// Add notes a label.
func (s *LabelSet) Add(id, name string) {
	name = glob.Normal(name)
	s.byName[strings.ToLower(name)] = labelNode{id, name}
}

// Forget makes the next lookup read the labels again.
func (s *LabelSet) Forget() { *s = *newLabelSet(s.RepoID, nil) }

// Labels returns those of a repository that has been inspected, or read for writing.
func (r *Reader) Labels(repo string) *LabelSet { return r.labels[repo] }

// FindLabel returns a label's id, or "" if the repository has no such label.
func (r *Reader) FindLabel(ctx context.Context, repo, name string) (string, error) {
	type labels struct {
		Labels *forward[labelNode] `graphql:"labels(first:100,after:$after)"`
	}
	set, key := r.labels[repo], strings.ToLower(glob.Normal(name))
	for set.byName[key].ID == "" && !set.ended {
		q := query{Repo: repo, Variables: variables{"id": ID(set.RepoID), "after": (*githubv4.String)(set.cursor)}}
		reply, err := ask[byID[onRepo[labels]]](ctx, r, q)
		if err != nil || !set.addPage(reply.Data.Node.Repository.Labels) {
			return "", cmp.Or(err, reply.Faults.Explain())
		}
	}
	return set.byName[key].ID, nil
}

// A Repo is what the doctor needs to know of a repository beyond its items.
type Repo struct {
	Name     string // as GitHub spells it
	Archived bool
	Labels   []string
	Role     Role
	// NoCommits is GitHub's refusal to show the commits, if they were asked for.
	NoCommits error
}

// A Role is what an account may do in a repository. An App has none.
type Role string

// The roles that are lower than Write.
const (
	RoleRead   Role = "READ"   // may only comment
	RoleTriage Role = "TRIAGE" // may also label, assign, close and reopen
)

type inspection struct {
	transport.Metered
	Repository *struct {
		ID, NameWithOwner string
		ViewerPermission  Role
		IsArchived        bool
		Labels            *forward[labelNode] `graphql:"labels(first:100)"`
		Object            *nodeID             `graphql:"object(expression:$head) @include(if:$commits)"`
	} `graphql:"repository(owner:$owner,name:$name)"`
}

func (q inspection) Arrived() bool { return q.Repository != nil }

// Inspect reads a repository's labels, and what the token may do there.
func (r *Reader) Inspect(ctx context.Context, name string, commits bool) (Repo, error) {
	owner, bare, _ := strings.Cut(name, "/")
	reply, err := ask[inspection](ctx, r, query{Repo: name, Variables: variables{
		"owner": githubv4.String(owner), "name": githubv4.String(bare),
		"head": githubv4.String("HEAD"), "commits": githubv4.Boolean(commits),
	}})
	if err != nil {
		return Repo{}, err
	}
	node := reply.Data.Repository
	repo := Repo{Name: node.NameWithOwner, Archived: node.IsArchived, Role: node.ViewerPermission}
	if slices.ContainsFunc(reply.Faults, func(f transport.Fault) bool { return f.IsAt("object") && f.Forbids() }) {
		repo.NoCommits = tracker.DeniedCommits
	}
	r.labels[repo.Name] = newLabelSet(node.ID, node.Labels)
	_, err = r.FindLabel(ctx, repo.Name, "") // no label has that name, so this reads every page
	for _, label := range r.labels[repo.Name].byName {
		repo.Labels = append(repo.Labels, label.Name)
	}
	return repo, err
}

// accountFields find every account that the reaper assigns or unassigns: an item's assignees, and its former ones
// for an undo. Unlike a lookup by login, they find bots too.
const accountFields = anyAssignees + `{nodes{...on Node{id} ` + assignee + `}}
	timelineItems(last:100,itemTypes:[UNASSIGNED_EVENT]){
		nodes{...on UnassignedEvent{assignee{...on Node{id} ` + assignee + `}}}}`

type accountsReply struct {
	byID[struct {
		Assignees     *list[accountNode]
		TimelineItems list[struct{ Assignee *accountNode }]
	}]
	Viewer accountNode
}

// AssigneeIDs leaves out an account that has been deleted or renamed, and fails if none is left.
func (r *Reader) AssigneeIDs(ctx context.Context, it *item.Item, logins []string) ([]githubv4.ID, error) {
	q := nodeQuery(it.Repo, it.ID, selection{accountFields, accountFields}.onNode())
	q.Fields += ` viewer{id login}` // the doctor assigns the token's own account
	reply, err := ask[accountsReply](ctx, r, q)
	if err != nil {
		return nil, err
	}
	known := append([]*accountNode{&reply.Data.Viewer}, orZero(reply.Data.Node.Assignees).Nodes...)
	for _, event := range reply.Data.Node.TimelineItems.Nodes {
		known = append(known, orZero(event).Assignee)
	}
	var ids []githubv4.ID
	for _, login := range logins {
		i := slices.IndexFunc(known, func(n *accountNode) bool {
			return n != nil && n.ID != "" && strings.EqualFold(n.name(), login)
		})
		switch {
		case i >= 0:
			ids = append(ids, known[i].ID)
		case len(reply.Faults) > 0, !reply.Data.Node.Assignees.whole():
			return nil, reply.Faults.Explain()
		default:
			r.conn.Log.Warn("an assignee's account has been deleted or renamed", "login", login)
		}
	}
	if ids == nil {
		return nil, fmt.Errorf("the account %s has been deleted or renamed", strings.Join(logins, ", "))
	}
	return ids, nil
}
