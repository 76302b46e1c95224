package read

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/shurcooL/githubv4"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/transport"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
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

type hits[N any] struct {
	IssueCount int
	forward[N]
}

type (
	hitsShape  = hits[onItem[searchHit, searchHit]]
	searchPage = hits[searchHit]
)

// A searchQuery serves both as a shape and as a reply.
type searchQuery[P any] struct {
	transport.Metered
	Issues       *P `graphql:"issues:search(type:ISSUE,query:$issues,first:$count,after:$issuesAt)" if:"anyIssues"`
	PullRequests *P `graphql:"pullRequests:search(type:ISSUE,query:$pulls,first:$count,after:$pullsAt)" if:"anyPulls"`
}

func (q searchQuery[P]) Arrived() bool { return q.Issues != nil || q.PullRequests != nil }

// A kindSearch is how far the search for one kind of item has come. Some tokens may not search for both at once.
//
// GitHub's cursors are offsets, which slip when the results change, and end at 1,000. So a search goes in order of
// creation, and each page is a new search from the last time seen. Only items of one second need the cursor.
type kindSearch struct {
	target string // the repository or owner that it looks in
	terms  string
	open   bool
	from   time.Time
	cursor *githubv4.String
	seen   int // since from
}

func (k *kindSearch) text() githubv4.String {
	text := k.terms + " sort:created-asc"
	if !k.from.IsZero() {
		text += " created:>=" + searchTime(k.from)
	}
	return githubv4.String(text)
}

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
	issues := &kindSearch{target: owner, terms: terms + " is:issue", open: s.query.Wants(item.Issue)}
	pulls := &kindSearch{target: owner, terms: terms + " is:pull-request", open: s.query.Wants(item.PullRequest)}
	pageSize := newPageSize(firstPageOfKind, longestPage)
	for issues.open || pulls.open {
		reply, err := askSized[searchQuery[searchPage]](ctx, s.Reader, pageSize, func(size int) (query, int) {
			return query{repo: owner, shape: reflect.TypeFor[searchQuery[hitsShape]](), variables: variables{
				"issues": issues.text(), "issuesAt": issues.cursor, "anyIssues": githubv4.Boolean(issues.open),
				"pulls": pulls.text(), "pullsAt": pulls.cursor, "anyPulls": githubv4.Boolean(pulls.open),
				"count": githubv4.Int(size),
			}}, size
		})
		if err != nil {
			return err
		}
		issuesCapped := s.takeHits(issues, reply.Data.Issues, reply.Faults.Under("issues"), found)
		pullsCapped := s.takeHits(pulls, reply.Data.PullRequests, reply.Faults.Under("pullRequests"), found)
		if capped := cmp.Or(issuesCapped, pullsCapped); capped != nil {
			s.problem(owner, capped)
		}
	}
	return nil
}

// takeHits reports what is wrong with a page, and returns the error of [kindSearch.advance].
func (s *survey) takeHits(k *kindSearch, page *searchPage, about faults, found func(*searchHit)) error {
	if !k.open {
		return nil
	}
	if page == nil || !page.follows(k.cursor) {
		k.open = false
		s.problem(k.target, fmt.Errorf("its search broke off: %w", about.Explain()))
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
	if lost && !slices.Contains(s.lostHits, k.target) {
		s.lostHits = append(s.lostHits, k.target)
		s.warn("%s: the search found an item that GitHub does not show, so it is passed over (%v)",
			k.target, about.Explain())
	}
	return k.advance(page)
}
