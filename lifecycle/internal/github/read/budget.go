package read

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

const fetchesAPoint = 100

// fetchesOfTail counts the connections that GitHub charges for in a listed item.
func fetchesOfTail(facts policy.Facts) int {
	fetches := 2 // its labels and its timeline
	for _, optional := range optionalFacts {
		if facts&optional.fact != 0 {
			fetches += optional.fetches
		}
	}
	return fetches
}

// fetchesOfWhole are those that a whole history adds: its edits, its fixes, its repository's labels, and its threads.
const fetchesOfWhole = 13

// keepReserve refuses a query that would spend points that the run's steps need. The caller calls done after it.
func (r *Reader) keepReserve(q query) (done func(), err error) {
	const near = 100 // more than all the requests that may be under way can cost
	done = func() {}
	left, last := r.conn.LastPoints(q.Repo)
	if r.reserve.Needed == nil || !last {
		return done, nil
	}
	kept, _ := r.reserve.Needed()
	if left < kept+near {
		r.oneByOne.Lock()
		done = r.oneByOne.Unlock
		left, _ = r.conn.LastPoints(q.Repo)
		kept, _ = r.reserve.Needed()
	}
	cost := max(1, (q.Fetches+fetchesAPoint/2)/fetchesAPoint) // Only queries for many items cost more than one point.
	if kept > 0 && left < kept+cost {
		done()
		return nil, tracker.Classed(tracker.ErrStop, tracker.ErrReserve)
	}
	return done, nil
}

// An OverBudget is the warning that a listing needs more points than are left.
type OverBudget struct{ items, need, left int }

const morePoints = "sign in as a GitHub App, which gets more, or split the work with --shard"

func (o OverBudget) Error() string {
	return fmt.Sprintf("listing %d items takes about %d points of the API budget, and %d are left this hour; %s",
		o.items, o.need, o.left, morePoints)
}

func (s *survey) pointsToList(items int) int { return items * fetchesOfTail(s.facts) / fetchesAPoint }

// checkBudgets warns before an account's points are spent, rather than after.
func (s *survey) checkBudgets(listing *pager) {
	for _, repos := range byAccount(s.Reader, listing.progress, (*repoProgress).name) {
		items := itemsLeft(repos)
		if left, limited := s.conn.PointsLeft(repos[0].name()); limited && s.pointsToList(items) > left {
			over := OverBudget{items, s.pointsToList(items), left}
			s.found.Warnings = append(s.found.Warnings, over)
			s.conn.Log.Warn(over.Error())
		}
	}
}

// stopWhenPointsLack has the listing leave an account's repositories once its points will not cover the rest of them,
// the items that are picked, and the steps.
func (s *survey) stopWhenPointsLack(items *pager) {
	const oneStep, pickedAPoint = 8, 6
	unlisted := map[string]*atomic.Int64{} // by account
	for _, repos := range byAccount(s.Reader, items.progress, (*repoProgress).name) {
		account := s.conn.AccountOf(repos[0].name())
		unlisted[account] = new(atomic.Int64)
		unlisted[account].Store(int64(itemsLeft(repos)))
	}
	handle := items.handle
	items.handle = func(repo *repoNode, node *itemNode, complete bool) bool {
		unlisted[s.conn.AccountOf(repo.name())].Add(-1)
		return handle(repo, node, complete)
	}
	items.mayGoOn = func(repo string) bool {
		left, last := s.conn.LastPoints(repo)
		need := s.pointsToList(int(unlisted[s.conn.AccountOf(repo)].Load()))
		if !last || need <= 0 {
			return true
		}
		kept, _ := s.query.Reserve.Needed()
		return left >= need+len(s.picked)/pickedAPoint+max(kept, min(oneStep, s.query.Reserve.Most))
	}
}

// A rationedListing makes the most of one account's points, when they will not cover its listing.
type rationedListing struct {
	*survey
	items *pager // of this account's repositories that have items left
}

func (l rationedListing) left() int {
	left, _ := l.conn.LastPoints(l.items.progress[0].name())
	return left
}

// keep has the reads that follow leave that many points, given those that the steps need.
func (l rationedListing) keep(points func(needed int) int) {
	l.Reader = l.keeping(tracker.Reserve{Needed: func() (int, bool) {
		needed, full := l.query.Reserve.Needed()
		return max(points(needed), 1), full
	}})
}

func (l rationedListing) isFull() bool {
	_, full := l.query.Reserve.Needed()
	return full
}

// run reads what changed lately, where people may be waiting, and then lists as far as the points go.
// It reports what it did not reach.
func (l rationedListing) run(ctx context.Context, picked []tracker.Key) error {
	defer func() { l.Reader = l.keeping(l.query.Reserve) }()
	start := l.left()
	// People get at most a third of the points, so that the backlog moves too, and at least a tenth.
	l.keep(func(needed int) int { return max(start*2/3, min(needed, start*9/10)) })
	recent := l.readRecent(ctx, picked)
	if recent != nil && !errors.Is(recent, tracker.ErrReserve) {
		return recent
	}
	// Steps may turn up on the very last page, so some points are kept for them from the start.
	kept := min(l.query.Reserve.Most, start/2)
	l.keep(func(needed int) int { return max(needed, kept) })
	halfway := (l.left() + kept) / 2
	l.items.mayGoOn = func(string) bool { return l.left()-l.pointsToList(longestPage) >= halfway }
	err := l.items.run(ctx)
	sampled := err == nil && !l.isFull() && itemsLeft(l.items.progress) > 0
	if sampled {
		if err = l.listLocks(ctx); err == nil {
			err = l.sample(ctx)
		}
	}
	if l.items.mayGoOn = nil; err == nil {
		err = l.items.run(ctx)
	}
	if err != nil && !errors.Is(err, tracker.ErrReserve) {
		return err
	}
	if itemsLeft(l.items.progress) > 0 || recent != nil {
		l.sink.Problem("", l.unreached(recent == nil, sampled))
	}
	return nil
}

// readRecent reads the picked items, and lists the open ones that changed in the last 7 days, latest first.
func (l rationedListing) readRecent(ctx context.Context, picked []tracker.Key) error {
	if err := l.readPicked(ctx, picked, l.sink.Item); err != nil {
		return err
	}
	since := l.conn.Now().Add(-policy.CommandLife)
	p := l.tailPager(latestFirst)
	handle := p.handle
	p.handle = func(repo *repoNode, node *itemNode, complete bool) bool {
		return (node.UpdatedAt.IsZero() || !node.UpdatedAt.Before(since)) && handle(repo, node, complete)
	}
	guess := func(k kindProgress) int { return min(k.left, k.left/8+3) } // about one in ten changes in a week
	for _, r := range l.items.progress {
		p.add(r.repoNode, guess(r.issues), guess(r.pulls))
	}
	err := p.run(ctx)
	if err == nil && itemsLeft(p.progress) > 0 {
		return tracker.ErrReserve
	}
	return err
}

// sample looks for steps from a random place on, until they fill the limit. Nothing records where the last run
// stopped, so otherwise the oldest items, once they are marked or if they are spared, would hide all later ones.
func (l rationedListing) sample(ctx context.Context) error {
	now := l.conn.Now()
	random := randomAt(now)
	size, hits := newPageSize(longestPage, longestPage), newPageSize(2*longestPage, 2*longestPage)
	settles := func(it item.Item) bool { l.sink.Item(it); return true }
	for _, i := range random.Perm(len(l.items.progress)) {
		repo := l.items.progress[i]
		queue := &searchQueue{survey: l.survey, sought: "open items", size: hits, seen: map[string]bool{}}
		for word, kind := range map[string]kindProgress{"issue": repo.issues, "pull-request": repo.pulls} {
			from := kind.reached.CreatedAt
			if kind.left > longestPage {
				from = randomTime(random, from, now)
			}
			terms := "repo:" + repo.name() + " is:open is:" + word
			queue.searches = append(queue.searches,
				&kindSearch{target: repo.name(), terms: terms, open: kind.left > 0, from: from})
		}
		for !queue.ended() && !l.isFull() {
			if err := queue.readNext(ctx, longestPage, size, settles, l.sink.Item); err != nil {
				return err
			}
		}
	}
	return nil
}

func randomAt(now time.Time) *rand.Rand {
	return rand.New(rand.NewPCG(uint64(now.UnixNano()), 0)) //nolint:gosec // It need not be hard to guess.
}

func randomTime(random *rand.Rand, from, until time.Time) time.Time {
	from = cmp.Or(from, firstDay)
	return from.Add(time.Duration(random.Float64() * float64(until.Sub(from))))
}

// firstDay is before any item on GitHub.
var firstDay = time.Date(2008, 1, 1, 0, 0, 0, 0, time.UTC)

func (l rationedListing) unreached(readRecent, sampled bool) error {
	const named = 5
	var parts []string
	for _, r := range l.items.progress {
		for i, kind := range []kindProgress{r.issues, r.pulls} {
			part := "the " + []string{"issues", "pull requests"}[i] + " of " + r.name()
			if kind.pages > 0 {
				part += fmt.Sprint(" after #", kind.reached.Number)
			}
			if kind.left > 0 {
				parts = append(parts, part)
			}
		}
	}
	if len(parts) > named {
		parts = append(parts[:named], fmt.Sprintf("and %d more such parts", len(parts)-named))
	}
	read := "those that changed in the last 7 days"
	if !readRecent {
		read = "only some of " + read + ", and of the items closed lately"
	}
	if sampled {
		read += ", and looked through some others"
	}
	return tracker.Classed(tracker.ErrReserve, fmt.Errorf(
		"the hour's points do not cover the listing, which did not reach about %d items (%s); of these it read %s. "+
			"To reach all, pass --max-wait 1h, %s", itemsLeft(l.items.progress), strings.Join(parts, ", "), read,
		morePoints))
}
