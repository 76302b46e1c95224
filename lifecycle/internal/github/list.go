package github

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/shurcooL/githubv4"
	"golang.org/x/sync/errgroup"

	"github.com/lifecycle-reaper/reaper/lifecycle"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
)

// tailLength holds the five events of a rotten item and the activity before
// them, with some room for robots' noise.
const tailLength = 10

// List hands over each item with the tail of its timeline.
func (c *Client) List(ctx context.Context, q sweep.Query, sink sweep.Sink) error {
	c.facts = q.Facts
	c.branches.set(q)
	s := &survey{Client: c, query: q, problem: sink.Problem, repos: map[string]*repoNode{}}
	if err := s.run(ctx); err != nil {
		return err
	}
	repos := slices.SortedFunc(maps.Values(s.repos), func(a, b *repoNode) int { return cmp.Compare(a.NameWithOwner, b.NameWithOwner) })
	if q.SpareFacts {
		if err := s.spareFacts(ctx, repos); err != nil {
			return err
		}
	}
	l := &listing{Client: c, query: q, sink: sink, unread: s.items}
	items, recent := l.itemPass(repos), l.recentPass(repos, s.wantsRecent())
	s.found.Items = len(s.items) + itemsLeft(items.repos)
	s.checkBudgets(items)
	if warning := c.clockWarning(); warning != "" {
		s.warn("%s", warning)
	}
	sink.Begin(s.found)

	group, paging := errgroup.WithContext(ctx)
	group.SetLimit(overlappingReads)
	for _, p := range []*pass{items, recent} {
		for _, job := range p.jobs(c) {
			group.Go(func() error { return p.page(paging, c, job) })
		}
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return c.Read(ctx, l.unread, func(key sweep.Key, item lifecycle.Item, err error) {
		if err != nil {
			sink.Problem(key.Repo, fmt.Errorf("an item cannot be read: %w", err))
			return
		}
		sink.Item(item)
	})
}

// spareFacts drops the facts that the server's schema lacks, by trying the query on a node that matches nothing in it.
func (s *survey) spareFacts(ctx context.Context, repos []*repoNode) error {
	keys := slices.Clone(s.items)
	for _, repo := range repos {
		keys = append(keys, sweep.Key{ID: repo.ID, Repo: repo.NameWithOwner})
	}
	for len(keys) > 0 {
		_, _, err := ask[byIDs[itemNode]](ctx, s.Client, s.historyQuery(keys[:1], 1, false))
		if !sweep.Fatal(err) {
			break
		}
		before := s.facts
		for _, optional := range optionalFacts {
			if strings.Contains(err.Error(), "'"+optional.field+"'") {
				s.facts &^= optional.fact
			}
		}
		if s.facts == before {
			return err
		}
	}
	s.found.Lacking = s.query.Facts &^ s.facts
	return nil
}

func states(closedToo bool) variables {
	issue := []githubv4.IssueState{githubv4.IssueStateOpen}
	pull := []githubv4.PullRequestState{githubv4.PullRequestStateOpen}
	if closedToo {
		issue = append(issue, githubv4.IssueStateClosed)
		pull = append(pull, githubv4.PullRequestStateClosed, githubv4.PullRequestStateMerged)
	}
	return variables{"issueStates": issue, "pullStates": pull}
}

type listing struct {
	*Client
	query sweep.Query
	sink  sweep.Sink

	mu     sync.Mutex
	unread []sweep.Key // known only by id so far
}

// itemPass goes in order of creation, which nothing that happens meanwhile can shuffle.
func (l *listing) itemPass(repos []*repoNode) *pass {
	p := &pass{shape: reflect.TypeFor[byIDs[repoPageShape[issueShape, pullShape]]](), problem: l.sink.Problem}
	p.filter, p.details = states(l.query.Closed), timelineVariables(tailLength, nil)
	p.filter["order"] = githubv4.IssueOrder{Field: githubv4.IssueOrderFieldCreatedAt, Direction: githubv4.OrderDirectionAsc}
	for _, repo := range repos {
		p.add(repo, *repo.Issues.TotalCount, *repo.PullRequests.TotalCount)
	}
	p.sound = func(node *itemNode) bool { return node.complete(l.facts) }
	p.take = func(repo *repoNode, node *itemNode, spoilt bool) bool {
		if spoilt {
			item := node.outline(repo.NameWithOwner)
			item.Partial, item.Horizon = true, sweep.Unread
			l.sink.Item(item)
		} else {
			l.sink.Item(node.item(repo.NameWithOwner, repo.IsArchived))
		}
		return true
	}
	return p
}

// recentPass looks for closed items that may hold a /reopen.
func (l *listing) recentPass(repos []*repoNode, wanted bool) *pass {
	const firstPage = 20
	since := l.Now().Add(-l.query.ClosedWithin)
	p := &pass{shape: reflect.TypeFor[byIDs[repoPageShape[issueGlanceShape, pullGlanceShape]]](), problem: l.sink.Problem, filter: variables{
		"issueStates": []githubv4.IssueState{githubv4.IssueStateClosed},
		"pullStates":  []githubv4.PullRequestState{githubv4.PullRequestStateClosed},
		"order":       githubv4.IssueOrder{Field: githubv4.IssueOrderFieldUpdatedAt, Direction: githubv4.OrderDirectionDesc},
	}}
	expect := func(last *lastUpdate) int {
		if !wanted || last.whole() && (len(last.Nodes) == 0 || last.Nodes[0].UpdatedAt.Before(since)) {
			return 0
		}
		return firstPage
	}
	for _, repo := range repos {
		if !repo.IsArchived {
			p.add(repo, expect(repo.ClosedIssues), expect(repo.ClosedPulls))
		}
	}
	p.sound = func(node *itemNode) bool {
		return node.hasLabels() && node.TimelineItems != nil && node.TimelineItems.Nodes != nil && !slices.Contains(node.TimelineItems.Nodes, nil)
	}
	p.take = func(repo *repoNode, node *itemNode, spoilt bool) bool {
		if !node.UpdatedAt.IsZero() && node.UpdatedAt.Before(since) {
			return false
		}
		if spoilt || slices.ContainsFunc(node.TimelineItems.Nodes, func(last *eventNode) bool { return last.Typename != "ClosedEvent" }) {
			l.mu.Lock()
			defer l.mu.Unlock()
			l.unread = append(l.unread, sweep.Key{ID: node.ID, Repo: repo.NameWithOwner})
		}
		return true
	}
	return p
}
