package github

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/shurcooL/githubv4"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/target"
)

type repoName struct {
	ID, NameWithOwner string
	IsArchived        bool
}

type count struct{ TotalCount *int }

func (c *count) known() bool { return c != nil && c.TotalCount != nil }

type lastUpdate = list[struct{ UpdatedAt time.Time }]

// A repoNode counts what a repository holds, so that pages can be cut to fit
// and an empty repository costs nothing more.
type repoNode struct {
	repoName
	HasIssuesEnabled bool
	Issues           *count      `graphql:"issues(states:$issueStates)"`
	PullRequests     *count      `graphql:"pullRequests(states:$pullStates)"`
	ClosedIssues     *lastUpdate `graphql:"closedIssues:issues(states:CLOSED,first:1,orderBy:{field:UPDATED_AT,direction:DESC}) @include(if:$lately)"`
	ClosedPulls      *lastUpdate `graphql:"closedPulls:pullRequests(states:CLOSED,first:1,orderBy:{field:UPDATED_AT,direction:DESC}) @include(if:$lately)"`
}

type viewer struct{ Login string }

// A survey turns targets into repositories and single items.
type survey struct {
	*Client
	query   sweep.Query
	problem func(target string, err error)

	found sweep.Survey
	repos map[string]*repoNode // by id
	items []sweep.Key
}

func (s *survey) run(ctx context.Context) error {
	patterns := map[string][]target.Target{}
	var named []target.Target
	for _, t := range s.query.Scope.Targets {
		switch owner := strings.ToLower(t.Owner); {
		case t.IsPattern():
			patterns[owner] = append(patterns[owner], t)
		case s.query.Scope.Excludes(t.Repo()):
			s.warn("%s is excluded by the policy", t)
		default:
			named = append(named, t)
		}
	}
	for _, owner := range slices.Sorted(maps.Keys(patterns)) {
		if err := s.reportOrStop(patterns[owner][0].Owner, s.listOwner(ctx, patterns[owner])); err != nil {
			return err
		}
	}
	for _, targets := range byAccount(s.signIn, named, target.Target.Repo) {
		if err := s.lookUp(ctx, targets); err != nil {
			return err
		}
	}
	return nil
}

// reportOrStop reports a failure that concerns one target, and returns one that ends the run.
func (s *survey) reportOrStop(target string, err error) error {
	if err != nil && !sweep.Fatal(err) {
		s.problem(target, err)
		return nil
	}
	return err
}

func (s *survey) warn(format string, args ...any) {
	s.found.Warnings = append(s.found.Warnings, fmt.Sprintf(format, args...))
}

func (s *survey) counting() variables {
	vars := states(s.query.Closed)
	vars["lately"] = githubv4.Boolean(s.wantsRecent())
	return vars
}

func (s *survey) wantsRecent() bool { return !s.query.Closed && s.query.ClosedWithin != 0 }

func (s *survey) admit(repo *repoNode, about faults) {
	switch {
	case !s.query.Scope.Admits(repo.NameWithOwner, repo.ID):
	case about.err() != nil || !repo.Issues.known() || !repo.PullRequests.known():
		s.problem(repo.NameWithOwner, about.explain())
	default:
		s.repos[repo.ID] = repo
	}
}

// byAccount splits things into those that can share a request, in their order.
func byAccount[T any](s *signIn, things []T, repo func(T) string) [][]T {
	var groups [][]T
	index := map[account]int{}
	for _, thing := range things {
		a := s.accountOf(repo(thing))
		if _, known := index[a]; !known {
			index[a], groups = len(groups), append(groups, nil)
		}
		groups[index[a]] = append(groups[index[a]], thing)
	}
	return groups
}
