package read

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/transport"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
)

// A scopedRepo is a repository of which some or all items are to be listed.
type scopedRepo struct {
	repoName
	needs *sweep.RepoNeeds // nil until its file has been read
}

func (r *scopedRepo) name() string { return r.NameWithOwner }

func (s *survey) scopedRepos() []*scopedRepo {
	byName := func(a, b *scopedRepo) int { return strings.Compare(a.name(), b.name()) }
	return slices.SortedFunc(maps.Values(s.scoped), byName)
}

// addToScope asks what the repository needs at once if it can, so that no file has to be kept.
func (s *survey) addToScope(name repoName, file fileReply, about faults) {
	if s.scoped[name.NameWithOwner] == nil {
		s.scoped[name.NameWithOwner] = &scopedRepo{repoName: name}
	}
	switch repo := s.scoped[name.NameWithOwner]; {
	case repo.needs != nil:
	case s.query.RepoFile == "":
		s.askNeeds(repo, sweep.RepoFile{})
	case file.File != nil:
		s.askNeeds(repo, file.repoFile(about))
	}
}

func (s *survey) askNeeds(repo *scopedRepo, file sweep.RepoFile) {
	repo.needs = &sweep.RepoNeeds{}
	if s.query.ForRepo != nil {
		*repo.needs = s.query.ForRepo(repo.name(), file)
	}
}

// wantsOf reports whether a repository's items of that kind are to be listed.
func (s *survey) wantsOf(repo *repoNode, kind item.Kind) bool {
	return s.query.Wants(kind) && !slices.Contains(orZero(s.scoped[repo.NameWithOwner].needs).Ignored, kind)
}

// applyNeeds sets each repository's facts, and drops the repositories that are skipped or ask for too much.
func (s *survey) applyNeeds(ctx context.Context) error {
	if err := s.readMissingFiles(ctx); err != nil {
		return err
	}
	repos := s.scopedRepos()
	var optional policy.Facts
	for _, repo := range repos {
		if !repo.needs.Skip {
			optional |= repo.needs.Facts &^ s.query.Facts
		}
	}
	if s.query.OptionalFacts {
		optional |= s.query.Facts
	}
	lacking, err := s.lackingFacts(ctx, repos, optional)
	if err != nil {
		return err
	}
	s.facts, s.found.Lacking = s.query.Facts&^lacking, s.query.Facts&lacking
	for _, repo := range repos {
		own := repo.needs.Facts &^ s.query.Facts
		s.repoFacts[repo.name()] = own
		if own&lacking != 0 && !repo.needs.Skip {
			repo.needs.Skip = true
			tooOld := sweep.LacksFacts(own&lacking, "this server is too old for that")
			s.problem(repo.name(), sweep.Classed(transport.TooOld, tooOld))
		}
	}
	s.repos = slices.DeleteFunc(s.repos, func(r *repoNode) bool { return s.scoped[r.NameWithOwner].needs.Skip })
	maps.DeleteFunc(s.picked, func(key sweep.Key, _ int) bool { return s.scoped[key.Repo].needs.Skip })
	return nil
}

// lackingFacts returns the optional facts that the server's schema lacks. Any node will do to try the query on.
func (s *survey) lackingFacts(ctx context.Context, repos []*scopedRepo, optional policy.Facts) (
	lacking policy.Facts, _ error,
) {
	for len(repos) > 0 && optional&^lacking != 0 {
		q := s.historyQuery([]sweep.Key{{ID: repos[0].ID, Repo: repos[0].name()}}, 1, false)
		q.facts = (q.facts | optional) &^ lacking
		_, err := ask[byIDs[itemNode]](ctx, s.Reader, q)
		if !sweep.Fatal(err) {
			break
		}
		before := lacking
		for _, known := range optionalFacts {
			if transport.LacksField(err, known.field) {
				lacking |= known.fact & optional
			}
		}
		if lacking == before {
			return 0, err
		}
	}
	return lacking, nil
}

// factsOf returns what to read of a repository's items.
func (r *Reader) factsOf(repo string) policy.Facts { return r.facts | r.repoFacts[repo] }

// byFacts is byAccount for reads of items. A fact that one repository asks for must not make another's read fail.
func byFacts[T any](r *Reader, things []T, repo func(T) string) (groups [][]T) {
	for _, ofAccount := range byAccount(r, things, repo) {
		groups = append(groups, groupBy(ofAccount, func(thing T) policy.Facts { return r.factsOf(repo(thing)) })...)
	}
	return groups
}
