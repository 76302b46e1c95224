package read

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/shurcooL/githubv4"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/history"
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
	r.checksBranches, r.closedWithin = q.Branches, q.ClosedWithin
	s := &survey{
		Reader: r.keeping(q.Reserve), query: q, sink: sink, picked: map[tracker.Key]pick{},
		scoped: map[string]*scopedRepo{}, owners: map[string]listedOwner{},
		since: sync.OnceValue(func() time.Time { return q.UpdatedSince(r.conn.Now()) }),
	}
	if err := s.run(ctx); err != nil {
		return err
	}
	items := s.tailPager(oldestFirst) // Nothing that happens meanwhile can shuffle that order.
	if q.UpdatedSince == nil {
		for _, repo := range s.repos {
			items.add(repo, repo.Issues.expected(), repo.PullRequests.expected())
		}
	}
	if q.OpenedSince != nil {
		if err := s.keepOpenedSince(ctx, items, q.OpenedSince(r.conn.Now().Truncate(time.Second))); err != nil {
			return err
		}
	}
	if q.Quick {
		s.rationAnswers()
	}
	picked := slices.SortedFunc(maps.Keys(s.picked), func(a, b tracker.Key) int {
		return cmp.Or(cmp.Compare(a.Repo, b.Repo), cmp.Compare(s.picked[a].number, s.picked[b].number))
	})
	s.found.Items = len(picked) + itemsLeft(items.progress)
	s.checkBudgets(items)
	if drift := r.conn.CheckClock(); drift != nil {
		s.found.Warnings = append(s.found.Warnings, drift)
	}
	sink.Begin(s.found)
	s.begun = true

	whole := len(picked) // A listing never shows all of a pull request.
	for _, repo := range items.progress {
		whole += repo.pulls.left
	}
	need := r.conn.Usage().Points + s.pointsToList(itemsLeft(items.progress)) + s.pointsToReadWhole(whole)
	err := s.listWithin(ctx, items, picked)
	if errors.Is(err, tracker.ErrReserve) {
		s.sink.Problem("", fmt.Errorf("not all the items that were closed or updated lately, named, or due a lock "+
			"were read: %w", tracker.ErrReserve))
		return nil
	}
	return s.withNeed(err, need)
}

// listWithin keeps to the reserve, if the query has one.
func (s *survey) listWithin(ctx context.Context, items *pager, picked []tracker.Key) error {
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
		if err := (rationedListing{s, items}).run(ctx, own); err != nil {
			return err
		}
		if itemsLeft(repos) > 0 {
			s.repos = slices.DeleteFunc(s.repos, func(r *repoNode) bool { return isOwn(tracker.Key{Repo: r.name()}) })
		}
	}
	if err := s.readPicked(ctx, picked, s.sink.Item); err != nil {
		return err
	}
	return s.listLocks(ctx)
}

func (s *survey) readPicked(ctx context.Context, keys []tracker.Key, take func(item.Item)) error {
	return s.readBatches(ctx, keys, func(key tracker.Key, it item.Item, err error) {
		switch {
		case err != nil:
			name := fmt.Sprint(key.Repo, "#", s.picked[key].number)
			s.sink.Problem(name, fmt.Errorf("its history cannot be read: %w", err))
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

// The orders in which items are listed.
var (
	oldestFirst = githubv4.IssueOrder{Field: "CREATED_AT", Direction: "ASC"}
	newestFirst = githubv4.IssueOrder{Field: "CREATED_AT", Direction: "DESC"}
	latestFirst = githubv4.IssueOrder{Field: "UPDATED_AT", Direction: "DESC"}
)

func (st states) inOrder(by githubv4.IssueOrder) variables {
	return variables{"issueStates": st.issues, "pullStates": st.pulls, "by": by}
}

// listedStates are those of the items that are listed whatever their time of update.
func (s *survey) listedStates() states {
	if s.query.Closed {
		return allStates
	}
	return openStates
}

func (s *survey) tailPager(by githubv4.IssueOrder) *pager {
	p := &pager{survey: s, fields: tails, complete: (*itemNode).complete}
	p.variables = s.listedStates().inOrder(by)
	maps.Copy(p.variables, timelineVariables(tailLength))
	p.handle = func(repo *repoNode, node *itemNode, complete bool) bool {
		if complete {
			s.sink.Item(node.item(repo.NameWithOwner, repo.IsArchived))
		} else {
			s.sink.Item(node.outline(repo.NameWithOwner))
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
		variables: s.listedStates().inOrder(newestFirst),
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
	items.progress, items.variables["by"] = nil, newestFirst
	items.handle = func(repo *repoNode, node *itemNode, complete bool) bool {
		return !isOlder(node) && handle(repo, node, complete) && node.ID != newer[kindIn{repo, node.isPull()}].oldest
	}
	for _, r := range counting.progress {
		items.add(r.repoNode, newer[kindIn{r.repoNode, false}].count, newer[kindIn{r.repoNode, true}].count)
	}
	return nil
}

// The items that were updated or closed lately are picked by reading each repository latest first.

// updates holds the times of a repository's latest updates to one kind of item, newest first.
type updates struct {
	list[struct{ UpdatedAt time.Time }]
}

// expected returns how many items to ask for, to get those updated since then and the one that ends them.
func (l *updates) expected(since time.Time) int {
	const sampled = 10 // as in countFields
	if l == nil || !l.whole() {
		return firstPageOfKind
	}
	count := 0
	for _, node := range l.Nodes {
		if node.UpdatedAt.IsZero() || !node.UpdatedAt.Before(since) {
			count++
		}
	}
	switch count {
	case 0:
		return 0
	case sampled:
		return firstPageOfKind
	}
	return count + 1
}

// latestPager reads from the latest update back to since, and picks the items that are wanted or incomplete.
func (s *survey) latestPager(in states, since time.Time, wanted func(*itemNode) bool) *pager {
	return &pager{
		survey: s, fields: outlines,
		variables: in.inOrder(latestFirst),
		complete:  func(node *itemNode, _ policy.Facts) bool { return !node.UpdatedAt.IsZero() },
		handle: func(repo *repoNode, node *itemNode, complete bool) bool {
			if !node.UpdatedAt.IsZero() && node.UpdatedAt.Before(since) {
				return false
			}
			if !complete || wanted(node) {
				s.pick(repo.NameWithOwner, node.ID, pick{number: node.Number, spokenAt: node.lastSpoken()})
			}
			return true
		},
	}
}

// pickUpdated picks every item that was updated since the query's time.
func (s *survey) pickUpdated(ctx context.Context) error {
	start := s.conn.Now().Truncate(time.Second)
	p := s.updatedPager(s.since())
	for _, repo := range s.repos {
		p.add(repo, repo.LatestIssues.expected(s.since()), repo.LatestPulls.expected(s.since()))
	}
	if err := p.run(ctx); err != nil {
		return err
	}
	// An item that is updated between two pages moves to the front, where the reading has already been.
	again := s.updatedPager(start)
	for _, r := range p.progress {
		again.add(r.repoNode, r.issues.reread(), r.pulls.reread())
	}
	return again.run(ctx)
}

func (s *survey) updatedPager(since time.Time) *pager {
	p := s.latestPager(allStates, since, func(*itemNode) bool { return true })
	if s.query.Quick {
		p.fields = lastComments
	}
	return p
}

// lastSpoken returns when a person last commented, as far as [lastComments] show.
func (n *itemNode) lastSpoken() (at time.Time) {
	for _, comment := range orZero(n.TimelineItems).Nodes {
		if comment != nil && !comment.Author.actor("").App {
			at = when.Later(at, comment.CreatedAt)
		}
	}
	return at
}

// reread returns how many items to ask for in a second look at the front.
func (k kindProgress) reread() int {
	if k.pages < 2 {
		return 0
	}
	return smallestTimed
}

// pickClosed picks the items closed lately that may hold a /reopen, a branch to delete, or a lock to take back.
func (s *survey) pickClosed(ctx context.Context) error {
	since := s.conn.Now().Add(-s.query.ClosedWithin)
	p := s.latestPager(closedStates, since, func(node *itemNode) bool {
		return node.mayAskToReopen(since) || node.lockedBy(s.found.Self, since) ||
			node.HeadRef != nil && !node.IsCrossRepository
	})
	p.fields = closings
	p.variables["branches"] = s.query.Branches
	p.complete = func(node *itemNode, _ policy.Facts) bool { return completePage(node.TimelineItems, nil) }
	for _, repo := range s.repos {
		if repo.IsArchived {
			continue
		}
		pulls := repo.LatestPulls.expected(since)
		if len(s.scoped[repo.name()].needs.Locks) > 0 { // Merged ones are locked too, and the survey did not date them.
			p.variables["pullStates"], pulls = []githubv4.PullRequestState{"CLOSED", "MERGED"}, pulls+1
		}
		p.add(repo, repo.LatestIssues.expected(since), pulls)
	}
	return p.run(ctx)
}

// lockedBy reports whether the account has locked the item since then.
func (n *itemNode) lockedBy(login string, since time.Time) bool {
	return slices.ContainsFunc(n.TimelineItems.Nodes, func(e *eventNode) bool {
		return e.Typename == "LockedEvent" && !e.time().Before(since) &&
			strings.EqualFold(e.Actor.actor("").Login, strings.TrimSuffix(login, item.AppSuffix))
	})
}

// mayAskToReopen goes by a closed item's last comments, reviews and closes. It takes a closing
// notice, and someone's words after the close or in the 5 minutes before it. No timeline
// shows a reply in a review thread, so any thread may hold such words.
func (n *itemNode) mayAskToReopen(since time.Time) bool {
	var closedAt time.Time
	for _, node := range n.TimelineItems.Nodes {
		if node.Typename == "ClosedEvent" && node.time().After(closedAt) {
			closedAt = node.time()
		}
	}
	threads := n.Threads.TotalCount
	noticed, answered := n.TimelineItems.PageInfo.HasPreviousPage, n.isPull() && (threads == nil || *threads > 0)
	for _, node := range n.TimelineItems.Nodes {
		if node.Body == nil {
			continue
		}
		said, at := node.text(), node.time()
		// Prow's robots leave no marker: their closing notice is a /close.
		marked := said.Marker != nil && said.Marker.Step == item.Close
		isNotice := !at.After(closedAt) && (marked || slices.ContainsFunc(said.Commands, item.Command.Closes))
		isAnswer := !isNotice || said.LooseReopen || slices.Contains(said.Commands, item.CmdReopen)
		noticed = noticed || isNotice
		answered = answered || isAnswer && when.Later(closedAt, since).Sub(at) <= history.CrossingTime
	}
	return noticed && answered
}
