package github

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/shurcooL/githubv4"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
)

const longestPage = 100

type repoPageShape[I, P any] struct {
	Repository struct {
		Issues       forward[I] `graphql:"issues(states:$issueStates,orderBy:$order,first:$issues,after:$issuesAfter) @include(if:$withIssues)"`
		PullRequests forward[P] `graphql:"pullRequests(states:$pullStates,orderBy:$order,first:$pulls,after:$pullsAfter) @include(if:$withPulls)"`
	} `graphql:"... on Repository"`
}

type repoPage struct{ Issues, PullRequests *forward[itemNode] }

// A pass pages through the issues and pull requests of many repositories in few
// requests. A page costs points for its size, not for what comes back, so
// repositories share a request only with others of about their size.
type pass struct {
	shape   reflect.Type
	filter  variables // which items, in which order
	details variables // those that only the items' fields use
	repos   []*place

	sound   func(*itemNode) bool
	take    func(repo *repoNode, node *itemNode, spoilt bool) (goOn bool)
	problem func(target string, err error)
}

// A place is how far a repository has been read.
type place struct {
	repo          *repoNode
	issues, pulls stream
}

type stream struct {
	left   int // expected; 0 once it has ended
	cursor *githubv4.String
}

func (p *place) name() string { return p.repo.NameWithOwner }

func (p *place) left() int { return p.issues.left + p.pulls.left }

func (p *place) begun() bool { return p.issues.cursor != nil || p.pulls.cursor != nil }

func (p *pass) add(repo *repoNode, issues, pulls int) {
	if !repo.HasIssuesEnabled {
		issues = 0
	}
	if issues+pulls > 0 {
		p.repos = append(p.repos, &place{repo, stream{left: issues}, stream{left: pulls}})
	}
}

func itemsLeft(places []*place) (items int) {
	for _, place := range places {
		items += place.left()
	}
	return items
}

// jobs splits the repositories into shares that can be read side by side, largest first.
func (p *pass) jobs(c *Client) (jobs [][]*place) {
	slices.SortStableFunc(p.repos, func(a, b *place) int { return cmp.Compare(b.left(), a.left()) })
	for _, places := range byAccount(c.signIn, p.repos, (*place).name) {
		for len(places) > 0 {
			n := fit(places, c.itemPage.most).repos
			jobs, places = append(jobs, places[:n]), places[n:]
		}
	}
	return jobs
}

// A cut is one request's share of the work.
type cut struct{ repos, issues, pulls int }

func (c cut) items() int { return c.repos * (c.issues + c.pulls) }

// fit returns the most of the leading places that one request for size items can serve.
func fit(places []*place, size int) cut {
	first := places[0]
	best := cut{1, min(first.issues.left, longestPage, size), 0}
	best.pulls = min(first.pulls.left, longestPage, size-best.issues)
	if first.begun() || best.items() < first.left() {
		return best
	}
	for _, next := range places[1:] {
		wider := cut{best.repos + 1, max(best.issues, next.issues.left), max(best.pulls, next.pulls.left)}
		if next.begun() || wider.items() > size || max(wider.repos, wider.issues, wider.pulls) > longestPage {
			break
		}
		best = wider
	}
	return best
}

// page reads its places to their ends.
func (p *pass) page(ctx context.Context, c *Client, places []*place) error {
	for len(places) > 0 {
		share, reply, partial, err := p.next(ctx, c, places)
		if sweep.Fatal(err) {
			return err
		}
		if err == nil && len(reply.Nodes) != share.repos {
			err = errHole
		}
		partial = partial.under("nodes")
		showsHole := len(partial) > 0 && slices.ContainsFunc(reply.Nodes, p.showsHole)
		for i, place := range places[:share.repos] {
			err := err
			if err == nil {
				err = p.advance(place, share, reply.Nodes[i], partial.at(i), showsHole)
			}
			if err != nil {
				p.problem(place.repo.NameWithOwner, fmt.Errorf("its listing broke off: %w", err))
				place.issues.left, place.pulls.left = 0, 0
			}
		}
		places = slices.DeleteFunc(places, func(place *place) bool { return place.left() == 0 })
	}
	return nil
}

// next reads as much of the places as one request can.
func (p *pass) next(ctx context.Context, c *Client, places []*place) (share cut, reply byIDs[repoPage], partial faults, err error) {
	err = c.itemPage.turn(func(size int) (int, error) {
		share = fit(places, size)
		q := p.query(c, p.shape, places, share)
		maps.Copy(q.variables, p.details)
		reply, partial, err = ask[byIDs[repoPage]](ctx, c, q)
		return share.items(), err
	})
	if remedyOf(err) == askForLess && !sweep.Fatal(err) {
		// GitHub cannot serve even this one item. Step over it by name, or it would hide all later ones from every run.
		outlines := reflect.TypeFor[byIDs[repoPageShape[outlineShape, outlineShape]]]()
		reply, partial, err = ask[byIDs[repoPage]](ctx, c, p.query(c, outlines, places, share))
	}
	return share, reply, partial, err
}

func (p *pass) query(c *Client, shape reflect.Type, places []*place, share cut) query {
	vars := maps.Clone(p.filter)
	var ids []ID
	for _, place := range places[:share.repos] {
		ids = append(ids, ID(place.repo.ID))
	}
	first := places[0]
	vars["ids"], vars["issuesAfter"], vars["pullsAfter"] = ids, first.issues.cursor, first.pulls.cursor
	vars["issues"], vars["withIssues"] = githubv4.Int(max(share.issues, 1)), githubv4.Boolean(share.issues > 0)
	vars["pulls"], vars["withPulls"] = githubv4.Int(max(share.pulls, 1)), githubv4.Boolean(share.pulls > 0)
	return query{c.signIn.accountOf(first.repo.NameWithOwner), shape, vars, share.items() > 1}
}

func (p *pass) showsHole(page *repoPage) bool {
	holed := func(items *forward[itemNode]) bool {
		return items != nil && slices.ContainsFunc(items.Nodes, func(n *itemNode) bool { return n == nil || !p.sound(n) })
	}
	return page == nil || holed(page.Issues) || holed(page.PullRequests)
}

func (p *pass) advance(place *place, share cut, page *repoPage, about faults, showsHole bool) error {
	if page == nil {
		return about.explain()
	}
	var err error
	if share.issues > 0 && place.issues.left > 0 {
		err = p.takeAll(place.repo, &place.issues, page.Issues, about.under("issues"), showsHole)
	}
	if err == nil && share.pulls > 0 && place.pulls.left > 0 {
		err = p.takeAll(place.repo, &place.pulls, page.PullRequests, about.under("pullRequests"), showsHole)
	}
	return err
}

func (p *pass) takeAll(repo *repoNode, s *stream, page *forward[itemNode], about faults, showsHole bool) error {
	if !page.follows(s.cursor) {
		return about.explain()
	}
	about = about.under("nodes")
	more := page.PageInfo.HasNextPage
	for i, node := range page.Nodes {
		if node == nil || node.ID == "" {
			p.problem(repo.NameWithOwner, fmt.Errorf("an item cannot be read: %w", about.at(i).explain()))
			continue
		}
		fillDeletedLabels(node.TimelineItems, about.at(i).under("timelineItems"))
		if !p.take(repo, node, about.at(i).unlessExplained(showsHole).err() != nil || !p.sound(node)) {
			more = false
			break
		}
	}
	switch s.cursor, s.left = page.PageInfo.EndCursor, s.left-len(page.Nodes); {
	case !more:
		s.left = 0
	case s.left <= 0:
		s.left = longestPage // more than was counted
	}
	return nil
}
