package github

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/shurcooL/githubv4"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/target"
)

type ownerQuery struct {
	metered
	Viewer          *viewer
	RepositoryOwner *struct {
		Repositories *forward[repoNode] `graphql:"repositories(first:$count,after:$after,ownerAffiliations:[OWNER],orderBy:{field:CREATED_AT,direction:ASC})"`
	} `graphql:"repositoryOwner(login:$login)"`
}

func (q ownerQuery) arrived() bool { return q.Viewer != nil && q.Viewer.Login != "" }

func (s *survey) listOwner(ctx context.Context, patterns []target.Target) error {
	owner := patterns[0].Owner
	var archived []string
	matched := map[target.Target]bool{}
	for cursor, more := (*githubv4.String)(nil), true; more; {
		page, partial, err := s.ownerPage(ctx, owner, cursor)
		if err != nil {
			return err
		}
		blamed := partial.unlessExplained(slices.Contains(page.Nodes, nil))
		for i, repo := range page.Nodes {
			if repo == nil {
				s.problem(owner, fmt.Errorf("one of its repositories cannot be read: %w", partial.at(i).explain()))
				continue
			}
			wanted := false
			for _, t := range patterns {
				// By name alone: GitHub answers for an owner's former name with the present one.
				if _, name, _ := strings.Cut(repo.NameWithOwner, "/"); glob.Match(t.Name, name) {
					wanted, matched[t] = true, true
				}
			}
			if wanted && !repo.IsArchived {
				s.admit(repo, blamed.at(i))
			} else if wanted && s.query.Scope.Admits(repo.NameWithOwner, repo.ID) {
				archived = append(archived, repo.NameWithOwner)
			}
		}
		cursor, more = page.PageInfo.EndCursor, page.PageInfo.HasNextPage
	}
	for _, t := range patterns {
		if !matched[t] {
			s.warn("%s matches no repository that these credentials can see", t)
		}
	}
	const named = 5
	if len(archived) > named {
		archived = append(archived[:named], fmt.Sprintf("and %d more", len(archived)-named))
	}
	if archived != nil {
		s.warn("skipped as archived: %s", strings.Join(archived, ", "))
	}
	return nil
}

func (s *survey) ownerPage(ctx context.Context, owner string, cursor *githubv4.String) (*forward[repoNode], faults, error) {
	var reply ownerQuery
	var partial faults
	err := s.repoPage.turn(func(size int) (_ int, err error) {
		vars := s.counting()
		vars["login"], vars["count"], vars["after"] = githubv4.String(owner), githubv4.Int(size), cursor
		reply, partial, err = ask[ownerQuery](ctx, s.Client, query{s.signIn.accountOf(owner), reflect.TypeFor[ownerQuery](), vars, size > 1})
		return size, err
	})
	partial = partial.under("repositoryOwner").under("repositories")
	switch {
	case err != nil:
		return nil, nil, err
	case reply.RepositoryOwner == nil && len(partial) == 0:
		return nil, nil, errors.New("GitHub has no user or organisation of that name")
	case reply.RepositoryOwner == nil || !reply.RepositoryOwner.Repositories.follows(cursor):
		return nil, nil, partial.explain()
	}
	s.found.Self = reply.Viewer.Login
	return reply.RepositoryOwner.Repositories, partial.under("nodes"), nil
}
