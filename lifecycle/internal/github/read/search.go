package read

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/transport"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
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
		keys, q.picked[key] = append(keys, key), pick{number: hit.Number}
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
