package read

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/shurcooL/githubv4"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/target"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/transport"
)

var errNoOwner = errors.New("GitHub has no user or organisation of that name")

type ownerReply[O any] struct {
	transport.Metered
	Viewer          *struct{ Login string }
	RepositoryOwner *O `graphql:"repositoryOwner(login:$login)"`
}

func (q ownerReply[O]) Arrived() bool { return q.Viewer != nil && q.Viewer.Login != "" }

type ownerRepos struct {
	actorNode
	Repositories *forward[repoNode]
}

// ownerFields leave out the repositories of others on which a user only collaborates.
func ownerFields(ofRepo string) string {
	return `viewer{login} repositoryOwner(login:$login){__typename login
		repositories(first:$count,after:$after,ownerAffiliations:[OWNER],orderBy:{field:CREATED_AT,direction:ASC}){
			nodes{` + ofRepo + `} ` + moreAfter + `}}`
}

// fits goes by the name alone, since GitHub answers for an owner's former name with the present one.
func fits(repo string, patterns ...target.Target) bool {
	_, name, _ := strings.Cut(repo, "/")
	return slices.ContainsFunc(patterns, func(t target.Target) bool { return glob.Match(t.Name, name) })
}

// listOwner adds the repositories that fit the patterns, which have one owner.
func (s *survey) listOwner(ctx context.Context, patterns []target.Target) error {
	owner := patterns[0].Owner
	var names, archived, outside []string
	var listed *ownerRepos
	whole, unarchived := true, 0
	for cursor, more := (*string)(nil), true; more; {
		found, about, counted, err := s.ownerPage(ctx, owner, cursor)
		if err != nil {
			return err
		}
		installed, err := s.conn.Installed(ctx, owner)
		if err != nil {
			return err
		}
		listed = found
		page := found.Repositories
		blamed := about.UnlessExplained(slices.Contains(page.Nodes, nil))
		for i, repo := range page.Nodes {
			if repo == nil {
				whole = false
				s.sink.Problem(owner, fmt.Errorf("one of its repositories cannot be read: %w", about.At(i).Explain()))
				continue
			}
			names = append(names, repo.NameWithOwner)
			if !repo.IsArchived {
				unarchived++
			}
			switch {
			case !fits(repo.NameWithOwner, patterns...), !s.query.Scope.Admits(repo.NameWithOwner, repo.ID):
			case repo.IsArchived:
				archived = append(archived, repo.NameWithOwner)
			case !installed(repo.NameWithOwner):
				outside = append(outside, repo.NameWithOwner)
			default:
				s.admit(repo, about.At(i), blamed.At(i), counted)
			}
		}
		cursor, more = page.PageInfo.EndCursor, page.PageInfo.HasNextPage
	}
	for _, t := range patterns {
		if !slices.ContainsFunc(names, func(name string) bool { return fits(name, t) }) {
			s.warn("%s matches no repository that these credentials can see", t)
		}
	}
	if whole {
		s.listedOwners, s.listedRepos = append(s.listedOwners, owner), append(s.listedRepos, names...)
		s.owners[listed.Login] = listedOwner{listed.qualifier(), unarchived}
	}
	s.warnOfSkipped("archived", archived)
	s.warnOfSkipped("the App is not installed there", outside)
	return nil
}

func (s *survey) warnOfSkipped(why string, repos []string) {
	const named = 5
	if len(repos) > named {
		repos = append(repos[:named], fmt.Sprintf("and %d more", len(repos)-named))
	}
	if repos != nil {
		s.warn("skipped as %s: %s", why, strings.Join(repos, ", "))
	}
}

// ownerPage returns the next repositories. It does without their counts and files if GitHub will not give them.
func (s *survey) ownerPage(ctx context.Context, owner string, cursor *string) (
	found *ownerRepos, about faults, counted bool, err error,
) {
	q := textQuery(owner, ownerFields(nameFields+countFields+fileFields), s.repoVariables())
	q.Variables["login"], q.Variables["after"] = owner, cursor
	reply, err := askSized[ownerReply[ownerRepos]](ctx, s.Reader, s.repoSize, func(size int) (query, int) {
		q.Variables["count"] = size
		return q, size
	})
	counted = !s.countsFailed(reply.Faults, err)
	if !counted {
		q.Fields = ownerFields(nameFields)
		reply, err = ask[ownerReply[ownerRepos]](ctx, s.Reader, q)
	}
	found, about = reply.Data.RepositoryOwner, reply.Faults.Under("repositoryOwner").Under("repositories")
	switch {
	case err != nil:
	case found == nil && len(about) == 0:
		err = errNoOwner
	case found == nil || !found.Repositories.follows(cursor):
		err = about.Explain()
	default:
		s.found.Self = reply.Data.Viewer.Login
	}
	return found, about.Under("nodes"), counted, err
}

// checkExcludes warns of each entry of exclude that is about a listed owner and spares nothing.
func (s *survey) checkExcludes() {
	for _, entry := range s.query.Scope.Exclude {
		owner, _, _ := strings.Cut(entry, "/")
		if len(s.listedRepos) == 0 ||
			!slices.ContainsFunc(s.listedOwners, func(listed string) bool { return glob.Match(owner, listed) }) ||
			slices.ContainsFunc(s.listedRepos, func(repo string) bool { return glob.Repo(entry, repo) }) {
			continue
		}
		distance := func(repo string) int {
			return levenshtein.ComputeDistance(strings.ToLower(entry), strings.ToLower(repo))
		}
		nearest := slices.MinFunc(s.listedRepos, func(a, b string) int { return distance(a) - distance(b) })
		s.warn("exclude: %s matches no repository that these credentials can see; the nearest is %s", entry, nearest)
	}
}

// qualifier goes before an owner's name in a search.
func (a *actorNode) qualifier() string {
	if a.Typename == "Organization" {
		return "org:"
	}
	return "user:"
}

// searchOwner picks the updated items of the repositories that fit the patterns, without listing those.
func (s *survey) searchOwner(ctx context.Context, patterns []target.Target) error {
	name := patterns[0].Owner
	q := query{Repo: name, Variables: variables{"login": githubv4.String(name)}}
	reply, err := ask[ownerReply[actorNode]](ctx, s.Reader, q)
	owner := reply.Data.RepositoryOwner
	if err != nil || owner == nil || owner.Login == "" {
		return cmp.Or(err, reply.Faults.Err(), errNoOwner)
	}
	s.found.Self = reply.Data.Viewer.Login
	installed, err := s.conn.Installed(ctx, name)
	if err != nil {
		return err
	}
	terms := owner.qualifier() + owner.Login + " archived:false updated:>=" + searchTime(s.since())
	return s.search(ctx, name, terms, func(hit *searchHit) {
		repo := hit.Repository
		if !hit.UpdatedAt.Before(s.since()) && !repo.IsArchived && fits(repo.NameWithOwner, patterns...) &&
			installed(repo.NameWithOwner) && s.query.Scope.Admits(repo.NameWithOwner, repo.ID) {
			s.addToScope(*repo, fileReply{}, nil)
			s.pick(repo.NameWithOwner, hit.ID, pick{number: hit.Number, spokenAt: hit.UpdatedAt}) // the nearest guess
		}
	})
}
