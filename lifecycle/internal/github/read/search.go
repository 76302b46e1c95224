package read

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"time"
	"unicode"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/transport"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// mostResults is where GitHub ends any search.
const mostResults = 1000

// A searchHit is an item as it really is. The index may have found it for what it once was.
type searchHit struct {
	ID                   string
	Number               int
	CreatedAt, UpdatedAt time.Time
	Repository           *repoName
}

type searchPage struct {
	IssueCount int
	forward[searchHit]
}

// bothKinds is the reply to one search for issues and one for pull requests.
type bothKinds struct {
	transport.Metered
	Issues, PullRequests *searchPage
}

func (b bothKinds) Arrived() bool { return b.Issues != nil || b.PullRequests != nil }

// searchQuery asks for the next count hits of each search.
func searchQuery(searches []*kindSearch, count int) query {
	const hit = `id number createdAt updatedAt repository{` + nameFields + `}`
	page := `issueCount nodes{` + selection{hit, hit}.onNode() + `} ` + moreAfter
	q := textQuery(searches[0].target, "", variables{"count": count})
	for i, k := range searches {
		name := cmp.Or(k.alias, transport.Alias(i))
		terms := k.terms + " sort:created-asc"
		if !k.from.IsZero() {
			terms += " created:>=" + searchTime(k.from)
		}
		q.Variables[name+"terms"], q.Variables[name+"at"] = terms, k.cursor
		q.Fields += fmt.Sprintf(" %s:search(type:ISSUE,query:$%[1]sterms,first:$count,after:$%[1]sat){%s}", name, page)
	}
	return q
}

// A kindSearch is how far the search for one kind of item has come. Some tokens may not search for both at once.
//
// GitHub's cursors are offsets, which slip when the results change, and end at 1,000. So a search goes in order of
// creation, and each page is a new search from the last time seen. Only items of one second need the cursor.
type kindSearch struct {
	target string // the repository or owner that it looks in
	terms  string
	alias  string // its name in a reply; if empty, that of its number in the request
	open   bool
	from   time.Time
	cursor *string
	seen   int // since from
}

func (k *kindSearch) ended() bool { return !k.open }

func searchTime(t time.Time) string { return t.UTC().Format(time.RFC3339) }

var errSearchCapped = errors.New("GitHub's search stops at 1,000 results, so some items may have been missed; " +
	"a full sweep finds them")

// advance moves on past a page, and returns an error if it has to leave results out.
func (k *kindSearch) advance(page *searchPage) error {
	var last time.Time
	for _, hit := range page.Nodes {
		if hit != nil && hit.CreatedAt.After(last) {
			last = hit.CreatedAt
		}
	}
	k.seen += len(page.Nodes)
	switch {
	case !page.PageInfo.HasNextPage && page.IssueCount <= max(k.seen, mostResults):
		k.open = false
	case last.After(k.from):
		k.from, k.cursor, k.seen = last, nil, 0
	case page.PageInfo.HasNextPage:
		k.cursor = page.PageInfo.EndCursor
	default:
		k.open = last.Equal(k.from) && !last.IsZero()
		k.from, k.cursor, k.seen = last.Add(time.Second), nil, 0
		return errSearchCapped
	}
	return nil
}

// search hands over the wanted kinds of item that GitHub's index finds for the terms, some more than once.
// The terms must hold exactly one "org:", "user:" or "repo:", since GitHub may take two as either AND or OR.
func (s *survey) search(ctx context.Context, owner, terms string, found func(*searchHit)) error {
	issues := &kindSearch{target: owner, alias: "issues", terms: terms + " is:issue"}
	pulls := &kindSearch{target: owner, alias: "pullRequests", terms: terms + " is:pull-request"}
	issues.open, pulls.open = s.query.Wants(item.Issue), s.query.Wants(item.PullRequest)
	pageSize := newPageSize(firstPageOfKind, longestPage)
	for issues.open || pulls.open {
		asked := slices.DeleteFunc([]*kindSearch{issues, pulls}, (*kindSearch).ended)
		reply, err := askSized[bothKinds](ctx, s.Reader, pageSize, func(size int) (query, int) {
			return searchQuery(asked, size), size
		})
		if err != nil {
			return err
		}
		issuesCapped := s.takeHits(issues, reply.Data.Issues, reply.Faults.Under(issues.alias), found)
		pullsCapped := s.takeHits(pulls, reply.Data.PullRequests, reply.Faults.Under(pulls.alias), found)
		if capped := cmp.Or(issuesCapped, pullsCapped); capped != nil {
			s.sink.Problem(owner, capped)
		}
	}
	return nil
}

// takeHits reports what is wrong with a page, and returns the error of [kindSearch.advance].
func (s *survey) takeHits(k *kindSearch, page *searchPage, about faults, found func(*searchHit)) error {
	if k.ended() {
		return nil
	}
	if page == nil || !page.follows(k.cursor) {
		k.open = false
		s.sink.Problem(k.target, fmt.Errorf("its search broke off: %w", about.Explain()))
		return nil
	}
	lost := about.Err() != nil
	for _, hit := range page.Nodes {
		if hit == nil || hit.ID == "" || hit.UpdatedAt.IsZero() || hit.Repository == nil {
			lost = true
			continue
		}
		found(hit)
	}
	if lost && !slices.Contains(s.warnedOfNulls, k.target) {
		s.warnedOfNulls = append(s.warnedOfNulls, k.target)
		s.warn("%s: the search found an item that GitHub does not show, so it is passed over (%v)",
			k.target, about.Explain())
	}
	return k.advance(page)
}

// A searchQueue merges the results of many searches, oldest first. It reads no further in any than it must.
type searchQueue struct {
	*survey
	sought   string
	searches []*kindSearch
	size     *pageSize // hits in one request
	hits     []*searchHit
	seen     map[string]bool
}

func (q *searchQueue) ended() bool {
	return len(q.hits) == 0 && !slices.ContainsFunc(q.searches, func(k *kindSearch) bool { return k.open })
}

// readNext offers the next candidates with the ends of their timelines, and reads whole those that stay unsettled.
func (q *searchQueue) readNext(ctx context.Context, count int, size *pageSize,
	settles func(item.Item) bool, take func(item.Item),
) error {
	all, err := q.next(ctx, count)
	if err != nil {
		return err
	}
	var unsettled []tracker.Key
	build := func(keys []tracker.Key) query {
		facts := q.factsOf(keys[0].Repo)
		tail := nodesQuery(keys, tails(facts).onNode(), timelineVariables(tailLength))
		tail.Fetches = len(keys) * fetchesOfTail(facts)
		return tail
	}
	offer := func(key tracker.Key, node *itemNode, about faults, _ error) {
		if about.Err() != nil || !node.complete(q.factsOf(key.Repo)) || !settles(node.item(key.Repo, false)) {
			unsettled = append(unsettled, key)
		}
	}
	for _, keys := range byFacts(q.Reader, all, repoOfKey) {
		if err := askEach(ctx, q.Reader, size, keys, build, offer); err != nil {
			return err
		}
	}
	return q.readPicked(ctx, unsettled, take)
}

// next returns the oldest candidates that are left, that many at most.
func (q *searchQueue) next(ctx context.Context, count int) ([]tracker.Key, error) {
	for {
		slices.SortStableFunc(q.hits, func(a, b *searchHit) int { return a.CreatedAt.Compare(b.CreatedAt) })
		behind := slices.DeleteFunc(slices.Clone(q.searches), func(k *kindSearch) bool {
			return !k.open || len(q.hits) >= count && !k.from.Before(q.hits[count-1].CreatedAt)
		})
		if len(behind) == 0 {
			break
		}
		ofAccount := byAccount(q.Reader, behind, func(k *kindSearch) string { return k.target })[0]
		if err := q.readPages(ctx, ofAccount); err != nil {
			return nil, err
		}
	}
	var keys []tracker.Key
	for _, hit := range q.hits[:min(count, len(q.hits))] {
		key := tracker.Key{ID: hit.ID, Repo: hit.Repository.NameWithOwner}
		keys, q.picked[key] = append(keys, key), hit.Number
	}
	q.hits = q.hits[len(keys):]
	return keys, nil
}

// readPages reads the next page of as many of the searches as one request can hold.
func (q *searchQueue) readPages(ctx context.Context, searches []*kindSearch) error {
	var asked []*kindSearch
	reply, err := askSized[transport.Aliased](ctx, q.Reader, q.size, func(size int) (query, int) {
		asked = searches[:min(len(searches), max(size/fewestHits, 1))]
		each := min(size/len(asked), longestPage)
		return searchQuery(asked, each), each * len(asked)
	})
	if tracker.Fatal(err) {
		return err
	}
	for i, k := range asked {
		if err != nil {
			k.open = false
			q.sink.Problem(k.target, fmt.Errorf("its search for %s broke off: %w", q.sought, err))
			continue
		}
		page := transport.Decoded[searchPage](reply.Data, transport.Alias(i))
		// Results beyond the cap come into reach as the others are locked, so that is no failure.
		_ = q.takeHits(k, page, reply.Faults.Under(transport.Alias(i)), q.add)
	}
	return nil
}

// add leaves out a repository that has come into the owner since it was listed.
func (q *searchQueue) add(hit *searchHit) {
	repo := q.scoped[hit.Repository.NameWithOwner]
	if !q.seen[hit.ID] && repo != nil && !repo.needs.Skip && !hit.Repository.IsArchived {
		q.seen[hit.ID], q.hits = true, append(q.hits, hit)
	}
}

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
	for !queue.ended() {
		if found := int(due.Load()); found > 0 && found >= s.query.MostLocks {
			s.sink.Warn(fmt.Sprintf("the search for items to lock stopped at %d that are due, as the limit allows "+
				"no more; later runs go on from there", found))
			break
		}
		before := due.Load()
		if err := queue.readNext(ctx, batch, tailSize, takeTail, take); err != nil {
			return err
		}
		if due.Load() == before {
			batch = longestPage // the rules spare many
		}
	}
	return nil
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
