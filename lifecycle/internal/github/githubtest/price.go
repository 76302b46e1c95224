package githubtest

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/vektah/gqlparser/v2/ast"
)

const mostNodes = 500_000

// connections lists the fields that cost a fetch, each with the arguments that
// the server heeds besides those of paging. One that it ignored would falsify a test.
var connections = map[string][]string{
	"repositories":                   {"ownerAffiliations", "orderBy"},
	"issues":                         {"states", "orderBy"},
	"pullRequests":                   {"states", "orderBy", "baseRefName"},
	"associatedPullRequests":         {"states"},
	"search":                         {"type", "query"},
	"timelineItems":                  {"itemTypes"},
	"reactions":                      {"content"},
	"labels":                         nil,
	"assignees":                      nil,
	"closedByPullRequestsReferences": {"includeClosedPrs"},
	"assignedActors":                 nil,
	"subIssues":                      nil,
	"blockedBy":                      nil,
	"userContentEdits":               nil,
	"reviewThreads":                  nil,
	"comments":                       nil,
	"rules":                          nil,
	"rulesets":                       {"includeParents"},
}

var pagingArguments = []string{"first", "last", "after", "before"}

// An outline is what can be told of a request without running it.
type outline struct {
	named, asked   map[string]bool // fields: all of them, and those not skipped
	fetches, nodes int
}

func (o outline) points() int { return max(1, (o.fetches+50)/100) }

// measure counts one fetch for each connection of each parent, supposing full
// pages. A skipped field has no parents. Every fragment counts, whichever applies.
func (r *Request) measure(set ast.SelectionSet, parents int) error {
	for _, selection := range set {
		_, inner, directives := r.fragment(selection)
		f, isField := selection.(*ast.Field)
		if isField {
			inner, directives = f.SelectionSet, f.Directives
		}
		count := parents
		if !r.includes(directives) {
			count = 0
		}
		var err error
		if isField {
			count, err = r.measureField(f, count)
		}
		if err == nil {
			err = r.measure(inner, count)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *Request) measureField(f *ast.Field, parents int) (children int, err error) {
	o, args := &r.outline, r.arguments(f.Arguments)
	o.named[f.Name], o.asked[f.Name] = true, o.asked[f.Name] || parents > 0
	if ids := len(args.list("ids")); ids > longestPage {
		return 0, fmt.Errorf("%d ids, where GitHub takes %d", ids, longestPage)
	} else if ids > 0 {
		return parents * ids, nil
	}
	heeded, isConnection := connections[f.Name]
	if !isConnection || f.SelectionSet == nil { // blockedBy is also a count
		return parents, nil
	}
	for name := range args {
		if !slices.Contains(heeded, name) && !slices.Contains(pagingArguments, name) {
			return 0, fmt.Errorf("argument %s of %s", name, f.Name)
		}
	}
	size := args.number("first") + args.number("last")
	if paged := args["first"] != nil || args["last"] != nil; paged && (size < 1 || size > longestPage) {
		return 0, fmt.Errorf("a page of %d %s", size, f.Name)
	}
	o.fetches += parents
	o.nodes += parents * size
	return parents * size, nil
}

// A budget is one account's points for the hour. A nil budget is no limit.
type budget struct {
	limit, used int
	resets      time.Time
}

// SetBudget starts a new hour with that many points for each account; 0 is no limit.
func (s *Server) SetBudget(points int) {
	defer s.lock()()
	s.hourly = points
	clear(s.budgets)
}

func (s *Server) budgetOf(installation *owner) *budget {
	if b := s.budgets[installation]; s.hourly > 0 && (b == nil || !time.Now().Before(b.resets)) {
		s.budgets[installation] = &budget{limit: s.hourly, resets: stamp(time.Now().Add(time.Hour))}
	}
	return s.budgets[installation]
}

func (b *budget) left() int { return max(0, b.limit-b.used) }

func (b *budget) stamp(r Reply) Reply {
	if b == nil {
		return r
	}
	return r.With("X-Ratelimit-Resource", "graphql").
		With("X-Ratelimit-Limit", strconv.Itoa(b.limit)).
		With("X-Ratelimit-Used", strconv.Itoa(b.used)).
		With("X-Ratelimit-Remaining", strconv.Itoa(b.left())).
		With("X-Ratelimit-Reset", strconv.FormatInt(b.resets.Unix(), 10))
}
