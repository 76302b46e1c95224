package read

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"time"
	"unicode"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// listLocks hands over the closed items that may be due a lock, oldest first, until enough of them are.
// Those that the rules spare do not count, so they hide no others.
func (s *survey) listLocks(ctx context.Context) error {
	const mostHits = 250 // in one request
	if s.query.Closed || s.query.UpdatedSince != nil {
		return nil
	}
	queue := &searchQueue{
		survey: s, sought: "items to lock", searches: s.lockSearches(),
		size: newPageSize(2*longestPage, mostHits), seen: map[string]bool{},
	}
	found, err := s.findLocks(ctx, queue)
	if err == nil && !queue.ended() {
		s.sink.Warn(fmt.Sprintf("the search for items to lock stopped at %d that are due, as the limit allows "+
			"no more; later runs go on from there", found))
		s.pauseLocks(queue.fromAnywhere(), queue)
	}
	return err
}

// pauseLocks offers the rest of the queues, in their order, for when some items turn out to take no lock.
func (s *survey) pauseLocks(queues ...*searchQueue) {
	if queues = slices.DeleteFunc(queues, (*searchQueue).ended); len(queues) == 0 || s.sink.Paused == nil {
		return
	}
	s.sink.Paused(func(ctx context.Context, skip map[string]bool) error {
		for repo := range skip {
			s.scoped[repo].needs.Skip = true
		}
		q := queues[0]
		q.hits = slices.DeleteFunc(q.hits, func(hit *searchHit) bool { return skip[hit.Repository.NameWithOwner] })
		q.searches = slices.DeleteFunc(q.searches, func(k *kindSearch) bool { return skip[k.target] })
		_, err := s.findLocks(ctx, q)
		if err == nil {
			s.pauseLocks(queues...)
		}
		return err
	})
}

// fromAnywhere returns the same searches from a random later time on. Nothing records which items refused a lock,
// so otherwise more of them than one run can try would hide all later ones.
func (q *searchQueue) fromAnywhere() *searchQueue {
	later := &searchQueue{survey: q.survey, sought: q.sought, size: q.size, seen: q.seen}
	for _, k := range q.searches {
		from := randomTime(randomAt(q.conn.Now()), k.from, q.conn.Now())
		later.searches = append(later.searches, &kindSearch{target: k.target, terms: k.terms, open: k.open, from: from})
	}
	return later
}

// findLocks reads on in the queue until enough items are due a lock, and returns how many are.
func (s *survey) findLocks(ctx context.Context, queue *searchQueue) (int, error) {
	var due atomic.Int64
	take := func(it item.Item) {
		if s.query.LockDue != nil && s.query.LockDue(&it) {
			due.Add(1)
		}
		s.sink.Item(it)
	}
	takeTail := func(it item.Item) (settled bool) {
		switch {
		case !it.Closed, it.Locked: // the index is stale
		case it.Partial && s.query.LockDue != nil && s.query.LockDue(&it):
			return false
		default:
			take(it)
		}
		return true
	}
	tailSize := newPageSize(2*firstPageOfKind, longestPage)
	batch := min(max(s.query.MostLocks, firstPageOfKind), longestPage)
	for !queue.ended() && int(due.Load()) < max(s.query.MostLocks, 1) {
		before := due.Load()
		if err := queue.readNext(ctx, batch, tailSize, takeTail, take); err != nil {
			return 0, err
		}
		if due.Load() == before {
			batch = longestPage // the rules spare many
		}
	}
	return int(due.Load()), nil
}

const (
	mostSearchedLabels = 10   // in one LockSearch
	mostSearchesOfRepo = 20   // beyond this, a few wider searches cost less
	mostSearchedRepos  = 4000 // GitHub searches no more of an owner's
	fewestHits         = 10   // asked of each search that shares a request
)

// A listedOwner is one whose repositories are all known.
type listedOwner struct {
	qualifier  string // "org:" or "user:"
	unarchived int
}

// lockSearches searches a whole owner only where all its repositories ask the same. Otherwise
// the results would fill with items that are never locked, and every run would pay for them.
func (s *survey) lockSearches() (searches []*kindSearch) {
	type question struct{ owner, terms string }
	askers, now := map[question][]string{}, s.conn.Now()
	for _, repo := range s.repos {
		owner, _, _ := strings.Cut(repo.NameWithOwner, "/")
		if !repo.IsArchived {
			for _, terms := range s.lockTerms(s.scoped[repo.NameWithOwner].needs.Locks, now) {
				askers[question{owner, terms}] = append(askers[question{owner, terms}], repo.NameWithOwner)
			}
		}
	}
	inOrder := func(a, b question) int { return cmp.Or(cmp.Compare(a.owner, b.owner), cmp.Compare(a.terms, b.terms)) }
	for _, q := range slices.SortedFunc(maps.Keys(askers), inOrder) {
		qualifier, targets := "repo:", askers[q]
		if owner := s.owners[q.owner]; len(targets) == owner.unarchived && len(targets) <= mostSearchedRepos {
			qualifier, targets = owner.qualifier, []string{q.owner}
		}
		for _, target := range targets {
			terms := qualifier + target + " " + q.terms
			searches = append(searches, &kindSearch{target: target, terms: terms, open: true})
		}
	}
	return searches
}

// lockTerms puts a repository's searches into GitHub's words. What it cannot say safely, it leaves to the rules.
func (s *survey) lockTerms(locks []policy.LockSearch, now time.Time) (all []string) {
	kinds := map[item.Kind]string{item.Issue: "issue", item.PullRequest: "pull-request"}
	for _, lock := range locks {
		for kind, word := range kinds {
			if !s.query.Wants(kind) || cmp.Or(lock.Kind, kind) != kind {
				continue
			}
			terms := "is:" + word + " is:closed is:unlocked archived:false closed:<=" +
				searchTime(now.Add(-lock.ClosedFor))
			without := slices.DeleteFunc(slices.Clone(lock.Without), unsearchable)
			for _, label := range without[:min(len(without), mostSearchedLabels)] {
				terms += ` -label:"` + label + `"`
			}
			if lock.Labels == nil || len(lock.Labels) > mostSearchedLabels ||
				slices.ContainsFunc(lock.Labels, unsearchable) {
				all = append(all, terms)
				continue
			}
			for _, label := range lock.Labels {
				all = append(all, terms+` label:"`+label+`"`)
			}
		}
	}
	slices.Sort(all)
	all = slices.Compact(all)
	if len(all) > mostSearchesOfRepo {
		byWait := func(a, b policy.LockSearch) int { return cmp.Compare(a.ClosedFor, b.ClosedFor) }
		return s.lockTerms([]policy.LockSearch{{ClosedFor: slices.MinFunc(locks, byWait).ClosedFor}}, now)
	}
	return all
}

// unsearchable reports whether a search might take the label, in quotes, for anything else.
func unsearchable(label string) bool {
	const longest = 200 // bytes; no label on GitHub has more
	return label == "" || len(label) > longest || strings.ContainsAny(label, `"\,*`) ||
		strings.ContainsFunc(label, func(r rune) bool { return !unicode.IsPrint(r) })
}
