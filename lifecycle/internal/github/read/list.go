package read

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/shurcooL/githubv4"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
)

// tailLength holds the five events of a rotten item and the activity before
// them, with some room for robots' noise.
const tailLength = 10

// List hands over the items of whole repositories with the tails of their timelines.
// Those that it picks one by one (named, closed lately, or updated lately) come with whole histories.
func (r *Reader) List(ctx context.Context, q sweep.Query, sink sweep.Sink) error {
	r.facts, r.repoFacts = q.Facts, map[string]policy.Facts{}
	r.branches.wanted, r.branches.within = q.Branches, q.ClosedWithin
	s := &survey{
		Reader: r, query: q, problem: sink.Problem, picked: map[sweep.Key]int{},
		scoped: map[string]*scopedRepo{}, owners: map[string]listedOwner{},
		since: sync.OnceValue(func() time.Time { return q.UpdatedSince(r.conn.Now()) }),
	}
	if err := s.run(ctx); err != nil {
		return err
	}
	items := s.itemPager(sink)
	picked := slices.SortedFunc(maps.Keys(s.picked), func(a, b sweep.Key) int {
		return cmp.Or(cmp.Compare(a.Repo, b.Repo), cmp.Compare(s.picked[a], s.picked[b]))
	})
	s.found.Items = len(picked) + itemsLeft(items.progress)
	s.checkBudgets(items)
	if drift := r.conn.CheckClock(); drift != nil {
		s.found.Warnings = append(s.found.Warnings, drift)
	}
	sink.Begin(s.found)

	if err := items.run(ctx); err != nil {
		return err
	}
	if err := s.readPicked(ctx, picked, sink.Item); err != nil {
		return err
	}
	return s.listLocks(ctx, sink)
}

func (s *survey) readPicked(ctx context.Context, keys []sweep.Key, take func(item.Item)) error {
	return s.Read(ctx, keys, func(key sweep.Key, it item.Item, err error) {
		switch {
		case err != nil:
			s.problem(fmt.Sprint(key.Repo, "#", s.picked[key]), fmt.Errorf("its history cannot be read: %w", err))
		case s.query.UpdatedSince == nil || !it.UpdatedAt.Before(s.since()):
			take(it)
		}
	})
}

// states are the states of the items to list, of each kind.
type states struct {
	issues []githubv4.IssueState
	pulls  []githubv4.PullRequestState
}

var (
	openStates   = states{[]githubv4.IssueState{"OPEN"}, []githubv4.PullRequestState{"OPEN"}}
	closedStates = states{[]githubv4.IssueState{"CLOSED"}, []githubv4.PullRequestState{"CLOSED"}}
	allStates    = states{
		[]githubv4.IssueState{"OPEN", "CLOSED"}, []githubv4.PullRequestState{"OPEN", "CLOSED", "MERGED"},
	}
)

func (st states) inOrder(by githubv4.IssueOrderField, direction githubv4.OrderDirection) variables {
	order := githubv4.IssueOrder{Field: by, Direction: direction}
	return variables{"issueStates": st.issues, "pullStates": st.pulls, "by": order}
}

// listedStates are those of the items that are listed whatever their time of update.
func (s *survey) listedStates() states {
	if s.query.Closed {
		return allStates
	}
	return openStates
}

// itemPager goes in order of creation, which nothing that happens meanwhile can shuffle.
func (s *survey) itemPager(sink sweep.Sink) *pager {
	p := &pager{survey: s, shape: pageShape[issueShape, pullShape](), complete: (*itemNode).complete}
	p.variables = s.listedStates().inOrder(githubv4.IssueOrderFieldCreatedAt, githubv4.OrderDirectionAsc)
	maps.Copy(p.variables, timelineVariables(tailLength, nil))
	if s.query.UpdatedSince == nil {
		for _, repo := range s.repos {
			p.add(repo, repo.Issues.expected(), repo.PullRequests.expected())
		}
	}
	p.handle = func(repo *repoNode, node *itemNode, complete bool) bool {
		if complete {
			sink.Item(node.item(repo.NameWithOwner, repo.IsArchived))
		} else {
			sink.Item(node.outline(repo.NameWithOwner))
		}
		return true
	}
	return p
}

// An OverBudget is the warning that a listing needs more points than are left.
type OverBudget struct{ items, need, left int }

func (o OverBudget) Error() string {
	return fmt.Sprintf("listing %d items takes about %d points of the API budget, and %d are left this hour; "+
		"sign in as a GitHub App, which gets more, or split the work with --shard", o.items, o.need, o.left)
}

// checkBudgets warns before an account's points are spent, rather than after.
func (s *survey) checkBudgets(listing *pager) {
	const fetchesAPoint = 100
	fetches := 2 // an item's labels and its timeline
	for _, optional := range optionalFacts {
		if s.facts&optional.fact != 0 {
			fetches += optional.fetches
		}
	}
	for _, repos := range byAccount(s.Reader, listing.progress, (*repoProgress).name) {
		items := itemsLeft(repos)
		need := items * fetches / fetchesAPoint
		if left, limited := s.conn.PointsLeft(repos[0].name()); limited && need > left {
			over := OverBudget{items, need, left}
			s.found.Warnings = append(s.found.Warnings, over)
			s.conn.Log.Warn(over.Error())
		}
	}
}
