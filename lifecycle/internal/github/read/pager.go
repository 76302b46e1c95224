package read

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/transport"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// firstPageOfKind makes a first request of 50 items at most.
const firstPageOfKind = 25

type repoPage struct{ Issues, PullRequests *forward[itemNode] }

// A pager reads the issues and pull requests of many repositories in few
// requests. A page costs points for its size, not for what comes back, so
// repositories share a request only with others of about their size.
type pager struct {
	*survey
	fields    func(policy.Facts) selection
	variables variables // which items, in which order, and what of each
	progress  []*repoProgress

	complete func(*itemNode, policy.Facts) bool
	handle   func(repo *repoNode, node *itemNode, complete bool) (goOn bool)
	// mayGoOn, unless it is nil, is asked before each page. What it stops can be read by a later run of the pager.
	mayGoOn func(repo string) bool

	// Pull requests can take GitHub far longer than issues, so each kind has its own size.
	issueSize, pullSize *pageSize
}

// add adds a repository, less the kinds of item that are not wanted or are turned off.
func (p *pager) add(repo *repoNode, issues, pulls int) {
	ignored := orZero(p.scoped[repo.name()].needs).Ignored
	if !p.query.Wants(item.Issue) || slices.Contains(ignored, item.Issue) || !repo.HasIssuesEnabled {
		issues = 0
	}
	if !p.query.Wants(item.PullRequest) || slices.Contains(ignored, item.PullRequest) {
		pulls = 0
	}
	if issues+pulls > 0 {
		added := &repoProgress{repoNode: repo, issues: kindProgress{left: issues}, pulls: kindProgress{left: pulls}}
		p.progress = append(p.progress, added)
	}
}

// run reads every repository to its end. The first request goes alone, so that the others know GitHub's speed.
func (p *pager) run(ctx context.Context) (err error) {
	if p.issueSize == nil {
		p.issueSize, p.pullSize = newPageSize(firstPageOfKind, mostItems), newPageSize(firstPageOfKind, mostItems)
	}
	slices.SortStableFunc(p.progress, func(a, b *repoProgress) int { return cmp.Compare(b.left(), a.left()) })
	var jobs [][]*repoProgress // groups that can be read side by side, largest first
	for _, repos := range byFacts(p.Reader, p.progress, (*repoProgress).name) {
		for repos = slices.DeleteFunc(repos, (*repoProgress).ended); len(repos) > 0; {
			n := nextShare(repos, mostItems, mostItems).repos
			jobs, repos = append(jobs, repos[:n]), repos[n:]
		}
	}
	if len(jobs) == 0 {
		return nil
	}
	if jobs[0], err = p.readPage(ctx, jobs[0]); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(overlappingReads)
	for _, repos := range jobs {
		group.Go(func() (err error) {
			for err == nil && len(repos) > 0 {
				repos, err = p.readPage(ctx, repos)
			}
			return err
		})
	}
	return group.Wait()
}

// readPage reads one page, and returns the repositories that have more.
func (p *pager) readPage(ctx context.Context, repos []*repoProgress) ([]*repoProgress, error) {
	if p.mayGoOn != nil && !p.mayGoOn(repos[0].name()) {
		return nil, nil
	}
	asked, reply, err := p.fetch(ctx, repos)
	if errors.Is(err, tracker.ErrReserve) {
		return nil, nil // another account may have points yet
	}
	if tracker.Fatal(err) {
		return nil, err
	}
	pages, about := reply.Data.Nodes, reply.Faults.Under("nodes")
	if err == nil && len(pages) != asked.repos {
		err = transport.ErrHole
	}
	showsHole := len(about) > 0 && p.showsHole(pages, p.factsOf(repos[0].name()))
	for i, r := range repos[:asked.repos] {
		page, failed := &repoPage{}, err
		if err == nil {
			page = cmp.Or(pages[i], page)
		}
		advance := func(kind *kindProgress, items *forward[itemNode], field string) {
			own := about.At(i).Under(field)
			if items.follows(kind.cursor) {
				p.advance(r.repoNode, kind, items, own.Under("nodes"), showsHole)
				return
			}
			// One kind's error can null the other's page too, so it explains both.
			failed = cmp.Or(failed, own.Err(), about.At(i).Explain())
			p.sink.Problem(r.name(), fmt.Errorf("its listing broke off: %w", failed))
			kind.left = 0
		}
		if asked.issues > 0 && r.issues.left > 0 {
			advance(&r.issues, page.Issues, "issues")
		}
		if asked.pulls > 0 && r.pulls.left > 0 {
			advance(&r.pulls, page.PullRequests, "pullRequests")
		}
	}
	return slices.DeleteFunc(repos, (*repoProgress).ended), nil
}

// fetch asks for as much of the repositories as one request can hold.
func (p *pager) fetch(ctx context.Context, repos []*repoProgress) (share, answer[byIDs[repoPage]], error) {
	for {
		asked := nextShare(repos, p.issueSize.current(), p.pullSize.current())
		reply, err := ask[byIDs[repoPage]](ctx, p.Reader, p.pageQuery(p.fields, repos, asked))
		switch {
		case !transport.TooHeavy(err):
			var issues, pulls int
			for _, page := range reply.Data.Nodes {
				issues += len(orZero(orZero(page).Issues).Nodes)
				pulls += len(orZero(orZero(page).PullRequests).Nodes)
			}
			p.issueSize.answered(issues, reply.Took)
			p.pullSize.answered(pulls, reply.Took)
			return asked, reply, err
		case asked.items() == 1:
			// GitHub cannot serve even this one item. Read only its name, or it would hide all later ones.
			p.issueSize.forgetFailures()
			p.pullSize.forgetFailures()
			names := p.pageQuery(outlines, repos, asked)
			reply, err = ask[byIDs[repoPage]](ctx, p.Reader, names)
			return asked, reply, err
		case asked.repos == 1 && asked.issues > 0 && asked.pulls > 0:
			repos[0].kindsApart = true
		}
		p.issueSize.failed(asked.repos * asked.issues)
		p.pullSize.failed(asked.repos * asked.pulls)
	}
}

func (p *pager) pageQuery(fields func(policy.Facts) selection, repos []*repoProgress, asked share) query {
	var keys []tracker.Key
	for _, r := range repos[:asked.repos] {
		keys = append(keys, r.key())
	}
	first, facts := repos[0], p.factsOf(repos[0].name())
	q := nodesQuery(keys, fields(facts).onRepo(), p.variables)
	vars := q.Variables
	vars["issuesAt"], vars["pullsAt"] = first.issues.cursor, first.pulls.cursor
	vars["issues"], vars["anyIssues"] = max(asked.issues, 1), asked.issues > 0
	vars["pulls"], vars["anyPulls"] = max(asked.pulls, 1), asked.pulls > 0
	q.Divisible = asked.items() > 1
	q.Fetches = asked.repos * (max(asked.issues, 1) + max(asked.pulls, 1)) * fetchesOfTail(facts)
	return q
}

func (p *pager) showsHole(pages []*repoPage, facts policy.Facts) bool {
	incomplete := func(n *itemNode) bool { return n == nil || !p.complete(n, facts) }
	return slices.ContainsFunc(pages, func(page *repoPage) bool {
		return page == nil ||
			slices.ContainsFunc(slices.Concat(orZero(page.Issues).Nodes, orZero(page.PullRequests).Nodes), incomplete)
	})
}

// advance handles a page's items, and moves on past them.
func (p *pager) advance(repo *repoNode, kind *kindProgress, page *forward[itemNode], about faults, showsHole bool) {
	more := page.PageInfo.HasNextPage
	for i, node := range page.Nodes {
		if node == nil || node.ID == "" {
			p.sink.Problem(repo.NameWithOwner, fmt.Errorf("an item cannot be read: %w", about.At(i).Explain()))
			continue
		}
		kind.reached.Number, kind.reached.CreatedAt = node.Number, node.CreatedAt
		fillDeletedLabels(node.TimelineItems, about.At(i).Under("timelineItems"))
		sound := about.At(i).UnlessExplained(showsHole).Err() == nil
		if !p.handle(repo, node, sound && p.complete(node, p.factsOf(repo.NameWithOwner))) {
			more = false
			break
		}
	}
	kind.pages++
	kind.cursor, kind.left = page.PageInfo.EndCursor, kind.left-len(page.Nodes)
	switch {
	case !more:
		kind.left = 0
	case kind.left <= 0:
		kind.left = longestPage // there are more than were counted
	}
}

const (
	longestPage = 100 // of any connection, and of a list of ids
	mostItems   = 200 // in one request
)

// A repoProgress is how far a repository has been read.
type repoProgress struct {
	*repoNode
	issues, pulls kindProgress
	kindsApart    bool // a request for both kinds has failed, and either may be the cause
}

type kindProgress struct {
	left    int // expected; 0 once it has ended
	cursor  *string
	pages   int      // read so far
	reached struct { // the last item so far
		Number    int
		CreatedAt time.Time
	}
}

func (r *repoProgress) left() int { return r.issues.left + r.pulls.left }

func (r *repoProgress) ended() bool { return r.left() == 0 }

// alone reports whether the repository cannot share a request, which has one cursor for each kind.
func (r *repoProgress) alone() bool {
	return r.issues.cursor != nil || r.pulls.cursor != nil || r.kindsApart
}

func itemsLeft(repos []*repoProgress) (items int) {
	for _, repo := range repos {
		items += repo.left()
	}
	return items
}

// A share is what one request asks for: that many issues and pull requests of each of that many repositories.
type share struct{ repos, issues, pulls int }

func (s share) items() int { return s.repos * (s.issues + s.pulls) }

// nextShare takes in as many of the leading repositories as one request can serve.
func nextShare(repos []*repoProgress, mostIssues, mostPulls int) share {
	first := repos[0]
	best := share{1, min(first.issues.left, longestPage, mostIssues), min(first.pulls.left, longestPage, mostPulls)}
	if first.kindsApart && best.pulls > 0 {
		best.issues = 0
	}
	if first.alone() || best.items() < first.left() {
		return best
	}
	for _, next := range repos[1:] {
		wider := share{best.repos + 1, max(best.issues, next.issues.left), max(best.pulls, next.pulls.left)}
		if next.alone() || wider.items() > mostItems || max(wider.repos, wider.issues, wider.pulls) > longestPage ||
			wider.repos*wider.issues > mostIssues || wider.repos*wider.pulls > mostPulls {
			break
		}
		best = wider
	}
	return best
}
