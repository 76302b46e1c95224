package read

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/shurcooL/githubv4"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// tailLength holds the five events of a rotten item and the activity before
// them, with some room for robots' noise.
const tailLength = 10

// List hands over the items of whole repositories with the tails of their timelines.
// Those that it picks one by one (named, closed lately, or updated lately) come with whole histories.
func (r *Reader) List(ctx context.Context, q tracker.Query, sink tracker.Sink) error {
	r.facts, r.repoFacts = q.Facts, map[string]policy.Facts{}
	r.branches.wanted, r.branches.within = q.Branches, q.ClosedWithin
	s := &survey{
		Reader: r.keeping(q.Reserve), query: q, problem: sink.Problem, picked: map[tracker.Key]int{},
		scoped: map[string]*scopedRepo{}, owners: map[string]listedOwner{},
		since: sync.OnceValue(func() time.Time { return q.UpdatedSince(r.conn.Now()) }),
	}
	if err := s.run(ctx); err != nil {
		return err
	}
	items := s.itemPager(sink.Item)
	if q.OpenedSince != nil {
		if err := s.keepOpenedSince(ctx, items, q.OpenedSince(r.conn.Now().Truncate(time.Second))); err != nil {
			return err
		}
	}
	picked := slices.SortedFunc(maps.Keys(s.picked), func(a, b tracker.Key) int {
		return cmp.Or(cmp.Compare(a.Repo, b.Repo), cmp.Compare(s.picked[a], s.picked[b]))
	})
	s.found.Items = len(picked) + itemsLeft(items.progress)
	s.checkBudgets(items)
	if drift := r.conn.CheckClock(); drift != nil {
		s.found.Warnings = append(s.found.Warnings, drift)
	}
	sink.Begin(s.found)

	err := s.listWithin(ctx, items, picked, sink)
	if errors.Is(err, tracker.ErrReserve) {
		s.problem("", fmt.Errorf("not all the items that were closed or updated lately, named, or due a lock "+
			"were read: %w", tracker.ErrReserve))
		return nil
	}
	return err
}

// listWithin keeps to the reserve, if the query has one.
func (s *survey) listWithin(ctx context.Context, items *pager, picked []tracker.Key, sink tracker.Sink) error {
	if s.reserve.Needed != nil {
		s.stopWhenPointsLack(items)
	}
	if err := items.run(ctx); err != nil {
		return err
	}
	unfinished := slices.DeleteFunc(slices.Clone(items.progress), (*repoProgress).ended)
	for _, repos := range byAccount(s.Reader, unfinished, (*repoProgress).name) {
		account := s.conn.AccountOf(repos[0].name())
		isOwn := func(key tracker.Key) bool { return s.conn.AccountOf(key.Repo) == account }
		own := slices.DeleteFunc(slices.Clone(picked), func(key tracker.Key) bool { return !isOwn(key) })
		picked, items.progress = slices.DeleteFunc(picked, isOwn), repos
		if err := (rationedListing{s, items, sink}).run(ctx, own); err != nil {
			return err
		}
		if itemsLeft(repos) > 0 {
			s.repos = slices.DeleteFunc(s.repos, func(r *repoNode) bool { return isOwn(tracker.Key{Repo: r.name()}) })
		}
	}
	if err := s.readPicked(ctx, picked, sink.Item); err != nil {
		return err
	}
	return s.listLocks(ctx, sink)
}

func (s *survey) readPicked(ctx context.Context, keys []tracker.Key, take func(item.Item)) error {
	return s.Read(ctx, keys, s.reserve, func(key tracker.Key, it item.Item, err error) {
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
func (s *survey) itemPager(take func(item.Item)) *pager {
	p := s.tailPager(githubv4.IssueOrderFieldCreatedAt, githubv4.OrderDirectionAsc, take)
	if s.query.UpdatedSince == nil {
		for _, repo := range s.repos {
			p.add(repo, repo.Issues.expected(), repo.PullRequests.expected())
		}
	}
	return p
}

func (s *survey) tailPager(by githubv4.IssueOrderField, way githubv4.OrderDirection, take func(item.Item)) *pager {
	p := &pager{survey: s, fields: tails, complete: (*itemNode).complete}
	p.variables = s.listedStates().inOrder(by, way)
	maps.Copy(p.variables, timelineVariables(tailLength, nil))
	p.handle = func(repo *repoNode, node *itemNode, complete bool) bool {
		if complete {
			take(node.item(repo.NameWithOwner, repo.IsArchived))
		} else {
			take(node.outline(repo.NameWithOwner))
		}
		return true
	}
	return p
}

// keepOpenedSince turns the listing into one of the items opened since then, latest first.
// It counts them first, which costs little, so that its pages need not reach into the older ones.
func (s *survey) keepOpenedSince(ctx context.Context, items *pager, since time.Time) error {
	const dated = `__typename id createdAt`
	type tally struct {
		count  int
		oldest string // its ID
	}
	isOlder := func(node *itemNode) bool { return !node.CreatedAt.IsZero() && node.CreatedAt.Before(since) }
	type kindIn struct {
		repo   *repoNode
		isPull bool
	}
	newer := map[kindIn]*tally{}
	counting := &pager{
		survey: s, progress: items.progress,
		fields:    func(policy.Facts) selection { return selection{dated, dated} },
		variables: s.listedStates().inOrder(githubv4.IssueOrderFieldCreatedAt, githubv4.OrderDirectionDesc),
		complete:  func(node *itemNode, _ policy.Facts) bool { return !node.CreatedAt.IsZero() },
		handle: func(repo *repoNode, node *itemNode, _ bool) bool {
			if t := newer[kindIn{repo, node.isPull()}]; !isOlder(node) {
				t.count, t.oldest = t.count+1, node.ID
			}
			return !isOlder(node)
		},
	}
	for _, r := range counting.progress {
		newer[kindIn{r.repoNode, false}], newer[kindIn{r.repoNode, true}] = &tally{}, &tally{}
	}
	if err := counting.run(ctx); err != nil {
		return err
	}
	handle := items.handle
	items.progress, items.variables["by"] = nil, counting.variables["by"]
	items.handle = func(repo *repoNode, node *itemNode, complete bool) bool {
		return !isOlder(node) && handle(repo, node, complete) && node.ID != newer[kindIn{repo, node.isPull()}].oldest
	}
	for _, r := range counting.progress {
		items.add(r.repoNode, newer[kindIn{r.repoNode, false}].count, newer[kindIn{r.repoNode, true}].count)
	}
	return nil
}
