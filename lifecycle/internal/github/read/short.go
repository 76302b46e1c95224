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

	"github.com/shurcooL/githubv4"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// stopWhenShort has the listing leave an account's repositories once its points will not cover the rest of them,
// the items that are picked, and the steps.
func (s *survey) stopWhenShort(items *pager) {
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

// A shortListing makes the most of one account's points, when they will not cover its listing.
type shortListing struct {
	*survey
	items *pager // of this account's repositories that have items left
	sink  tracker.Sink
}

func (l shortListing) left() int {
	left, _ := l.conn.LastPoints(l.items.progress[0].name())
	return left
}

// keep has the reads that follow leave that many points, given those that the steps need.
func (l shortListing) keep(points func(needed int) int) {
	l.Reader = l.keeping(tracker.Reserve{Needed: func() (int, bool) {
		needed, full := l.query.Reserve.Needed()
		return max(points(needed), 1), full
	}})
}

func (l shortListing) isFull() bool {
	_, full := l.query.Reserve.Needed()
	return full
}

// run reads what changed lately, where people may be waiting, and then lists as far as the points go.
// It reports what it did not reach.
func (l shortListing) run(ctx context.Context, picked []tracker.Key) error {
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
		if err = l.listLocks(ctx, l.sink); err == nil {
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
		l.problem("", l.unreached(recent == nil, sampled))
	}
	return nil
}

// readRecent reads the picked items, and lists the open ones that changed in the last 7 days, latest first.
func (l shortListing) readRecent(ctx context.Context, picked []tracker.Key) error {
	if err := l.readPicked(ctx, picked, l.sink.Item); err != nil {
		return err
	}
	since := l.conn.Now().Add(-policy.CommandLife)
	p := l.tailPager(githubv4.IssueOrderFieldUpdatedAt, githubv4.OrderDirectionDesc, l.sink.Item)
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
func (l shortListing) sample(ctx context.Context) error {
	now := l.conn.Now()
	random := rand.New(rand.NewPCG(uint64(now.UnixNano()), 0)) //nolint:gosec // It need not be hard to guess.
	size, hits := newPageSize(longestPage, longestPage), newPageSize(2*longestPage, 2*longestPage)
	l.warnLate = l.sink.Warn
	for _, i := range random.Perm(len(l.items.progress)) {
		repo := l.items.progress[i]
		queue := &searchQueue{survey: l.survey, sought: "open items", size: hits, seen: map[string]bool{}}
		for word, kind := range map[string]kindProgress{"issue": repo.issues, "pull-request": repo.pulls} {
			from := kind.reached.CreatedAt
			if kind.left > longestPage {
				from = cmp.Or(from, firstDay)
				from = from.Add(time.Duration(random.Float64() * float64(now.Sub(from))))
			}
			terms := "repo:" + repo.name() + " is:open is:" + word
			queue.searches = append(queue.searches,
				&kindSearch{target: repo.name(), terms: terms, open: kind.left > 0, from: from})
		}
		for !queue.ended() && !l.isFull() {
			keys, err := queue.next(ctx, longestPage)
			if err == nil {
				keys, err = l.readTails(ctx, keys, size, func(it item.Item) bool { l.sink.Item(it); return true })
			}
			if err == nil {
				err = l.readPicked(ctx, keys, l.sink.Item)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// firstDay is before any item on GitHub.
var firstDay = time.Date(2008, 1, 1, 0, 0, 0, 0, time.UTC)

func (l shortListing) unreached(readRecent, sampled bool) error {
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
