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

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/target"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/transport"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

type repoName struct {
	ID, NameWithOwner            string
	IsArchived, HasIssuesEnabled bool
}

func (r repoName) name() string { return r.NameWithOwner }

func (r repoName) key() tracker.Key { return tracker.Key{ID: r.ID, Repo: r.NameWithOwner} }

type count struct{ TotalCount *int }

func (c *count) known() bool { return orZero(c).TotalCount != nil }

// expected returns the count, or a guess if it is unknown.
func (c *count) expected() int { return *cmp.Or(orZero(c).TotalCount, new(firstPageOfKind)) }

type repoNode struct {
	repoName
	fileReply
	Issues, PullRequests      *count
	LatestIssues, LatestPulls *updates
}

const (
	nameFields = `id nameWithOwner isArchived hasIssuesEnabled `
	// countFields say what a repository holds, so that pages can be cut to fit
	// and a repository with nothing to read costs nothing more.
	countFields = `issues(states:$issueStates) @include(if:$countIssues){totalCount}
		pullRequests(states:$pullStates) @include(if:$countPulls){totalCount}
		latestIssues:issues(states:$issuesIn,first:10,orderBy:$by) @include(if:$dateIssues){nodes{updatedAt}}
		latestPulls:pullRequests(states:$pullsIn,first:10,orderBy:$by) @include(if:$datePulls){nodes{updatedAt}} `
)

// A survey turns targets into repositories to page through, and single items to read whole.
type survey struct {
	*Reader
	query tracker.Query
	sink  tracker.Sink
	since func() time.Time // for query.UpdatedSince, once GitHub has answered
	begun bool             // what was found has been handed over, so warnings go straight to the sink

	found  tracker.Survey
	repos  []*repoNode            // to be listed whole
	scoped map[string]*scopedRepo // by name: those, and the repositories of single items

	listedOwners, listedRepos []string               // the owners whose repositories are all known, and those
	owners                    map[string]listedOwner // the same owners, by their present names

	warnedOfNulls []string // where a search has found a null

	pickedMu sync.Mutex
	picked   map[tracker.Key]pick
}

func (s *survey) run(ctx context.Context) error {
	patterns := map[string][]target.Target{}
	var named []target.Target
	for _, t := range s.query.Scope.Targets {
		switch owner := strings.ToLower(t.Owner); {
		case t.IsPattern():
			patterns[owner] = append(patterns[owner], t)
		case s.query.Scope.Excludes(t.Repo()):
			s.warn("%s is excluded by the policy", t)
		default:
			named = append(named, t)
		}
	}
	readOwner := s.listOwner
	if s.query.UpdatedSince != nil && s.query.Quick {
		readOwner = s.searchOwner
	}
	for _, owner := range slices.Sorted(maps.Keys(patterns)) {
		if err := readOwner(ctx, patterns[owner]); tracker.Fatal(err) {
			return err
		} else if err != nil {
			s.sink.Problem(patterns[owner][0].Owner, err)
		}
	}
	s.checkExcludes()
	for _, targets := range byAccount(s.Reader, named, target.Target.Repo) {
		if err := s.lookUp(ctx, targets); err != nil {
			return err
		}
	}
	slices.SortFunc(s.repos, func(a, b *repoNode) int { return strings.Compare(a.NameWithOwner, b.NameWithOwner) })
	s.repos = slices.CompactFunc(s.repos, func(a, b *repoNode) bool { return a.ID == b.ID })
	if err := s.applyNeeds(ctx); err != nil {
		return err
	}
	switch {
	case s.query.UpdatedSince != nil:
		return s.pickUpdated(ctx)
	case s.wantsLatelyClosed():
		return s.pickClosed(ctx)
	}
	return nil
}

// A pick is an item that is read whole from the start.
type pick struct {
	number   int
	named    bool      // by a target
	spokenAt time.Time // when a person last commented, if that is known
}

func (s *survey) pick(repo, id string, p pick) {
	s.pickedMu.Lock()
	defer s.pickedMu.Unlock()
	if key := (tracker.Key{ID: id, Repo: repo}); !s.picked[key].named {
		s.picked[key] = p
	}
}

func (s *survey) warn(format string, args ...any) {
	if s.begun {
		s.sink.Warn(fmt.Sprintf(format, args...))
		return
	}
	s.found.Warnings = append(s.found.Warnings, fmt.Errorf(format, args...))
}

// repoVariables are those of countFields and fileFields.
func (s *survey) repoVariables() variables {
	counted, dated, dates := s.listedStates(), closedStates, s.wantsLatelyClosed()
	if s.query.UpdatedSince != nil {
		dated, dates = allStates, true
	}
	return variables{
		"issueStates": counted.issues, "countIssues": s.counts(item.Issue),
		"pullStates": counted.pulls, "countPulls": s.counts(item.PullRequest),
		"issuesIn": dated.issues, "dateIssues": dates && s.query.Wants(item.Issue),
		"pullsIn": dated.pulls, "datePulls": dates && s.query.Wants(item.PullRequest),
		"by": latestFirst, "file": "HEAD:" + s.query.RepoFile, "readFile": s.query.RepoFile != "",
	}
}

func (s *survey) counts(kind item.Kind) bool {
	return s.query.UpdatedSince == nil && s.query.Wants(kind)
}

func (s *survey) wantsLatelyClosed() bool { return !s.query.Closed && s.query.ClosedWithin != 0 }

// countsFailed reports whether to ask again without the counts. A refused count hides its whole repository,
// whose own layer may ignore that kind of item.
func (s *survey) countsFailed(about faults, err error) bool {
	counts := []string{"issues", "pullRequests", "latestIssues", "latestPulls"}
	refusesCount := func(f transport.Fault) bool { return f.Forbids() && slices.ContainsFunc(counts, f.IsAt) }
	return transport.TooHeavy(err) || s.query.ForRepo != nil && slices.ContainsFunc(about, refusesCount)
}

// admit adds a repository, unless it is out of scope or lacks counts that were asked for.
// about holds every fault that may concern it. blamed leaves out those that a hole elsewhere in the reply explains.
func (s *survey) admit(repo *repoNode, about, blamed faults, counted bool) {
	blamed = withoutFileFaults(blamed)
	lacksCount := s.counts(item.Issue) && !repo.Issues.known() ||
		s.counts(item.PullRequest) && !repo.PullRequests.known()
	switch {
	case !s.query.Scope.Admits(repo.NameWithOwner, repo.ID):
	case blamed.Err() != nil || counted && lacksCount:
		s.sink.Problem(repo.NameWithOwner, blamed.Explain())
	default:
		s.addToScope(repo.repoName, repo.fileReply, about)
		s.repos, repo.File = append(s.repos, repo), nil
	}
}

var errOutsideInstallation = tracker.Classed(transport.BadSignIn,
	errors.New("the App is not installed on this repository; add it to the installation"))

// lookUp finds named repositories and items of one account, many to a request.
func (s *survey) lookUp(ctx context.Context, targets []target.Target) error {
	for len(targets) > 0 {
		var batch []target.Target
		found, err := askSized[transport.Aliased](ctx, s.Reader, s.repoSize, func(size int) (query, int) {
			batch = targets[:min(size, len(targets))]
			return s.lookUpQuery(batch, countFields, fileFields), len(batch)
		})
		counted := !s.countsFailed(found.Faults, err)
		if !counted {
			found, err = ask[transport.Aliased](ctx, s.Reader, s.lookUpQuery(batch, "", ""))
		}
		reply, partial := found.Data, found.Faults
		targets = targets[len(batch):]
		if self := transport.Decoded[accountNode](reply, "viewer"); err == nil && self != nil && self.Login != "" {
			s.found.Self = self.Login
		} else if err == nil {
			err = partial.Under("viewer").Explain()
		}
		var installed func(string) bool
		if err == nil {
			installed, err = s.conn.Installed(ctx, batch[0].Owner)
		}
		nodes := make([]*namedNode, len(batch))
		for i := range batch {
			nodes[i] = transport.Decoded[namedNode](reply, transport.Alias(i))
		}
		blamed := partial.UnlessExplained(slices.Contains(nodes, nil))
		for i, t := range batch {
			switch {
			case tracker.Fatal(err):
				return err
			case err != nil:
				s.sink.Problem(t.String(), err)
			case nodes[i] == nil:
				s.sink.Problem(t.String(), partial.Under(transport.Alias(i)).Explain())
			case !installed(nodes[i].NameWithOwner) && s.query.Scope.Admits(nodes[i].NameWithOwner, nodes[i].ID):
				s.sink.Problem(t.String(), errOutsideInstallation)
			default:
				s.addNamed(t, nodes[i], partial.Under(transport.Alias(i)), blamed.Under(transport.Alias(i)), counted)
			}
		}
	}
	return nil
}

type namedNode struct {
	repoNode
	IssueOrPullRequest *struct{ ID string }
}

// lookUpQuery asks for the name of each target's repository, its file, and its counts unless an item is named.
func (s *survey) lookUpQuery(targets []target.Target, counts, file string) query {
	q := textQuery(targets[0].Repo(), `viewer{login}`, s.repoVariables())
	for i, t := range targets {
		fields := counts + file
		if t.Number != 0 {
			fields = file + fmt.Sprintf(" issueOrPullRequest(number:%d){...on Node{id}}", t.Number)
		}
		name := transport.Alias(i)
		q.Variables[name+"owner"], q.Variables[name+"name"] = t.Owner, t.Name
		q.Fields += fmt.Sprintf(" %s:repository(owner:$%[1]sowner,name:$%[1]sname){%s}", name, nameFields+fields)
	}
	return q
}

func (s *survey) addNamed(t target.Target, node *namedNode, about, blamed faults, counted bool) {
	if !strings.EqualFold(node.NameWithOwner, t.Repo()) {
		s.warn("%s has been renamed to %s", t.Repo(), node.NameWithOwner)
	}
	switch {
	case t.Number == 0:
		s.admit(&node.repoNode, about, blamed, counted)
	case node.IssueOrPullRequest == nil:
		s.sink.Problem(t.String(), withoutFileFaults(blamed).Explain())
	case s.query.Scope.Admits(node.NameWithOwner, node.ID):
		s.addToScope(node.repoName, node.fileReply, about)
		s.pick(node.NameWithOwner, node.IssueOrPullRequest.ID, pick{number: t.Number, named: true})
	}
}

// Support is what shows that people want an item, as far as that can be read without its history.
type Support struct {
	Pinned  bool
	Upvotes int
	// MayBeApproved is set for a pull request whose history may hold an approval that still stands.
	MayBeApproved bool
}

const lastReviews = `timelineItems(last:30,itemTypes:[PULL_REQUEST_REVIEW]){
	nodes{...on PullRequestReview{state}} ` + moreBefore + `}`

func (n *itemNode) support() Support {
	s := Support{Pinned: n.IsPinned, Upvotes: n.Reactions.TotalCount}
	if reviews := n.TimelineItems; reviews != nil {
		s.MayBeApproved = orZero(reviews.PageInfo).HasPreviousPage ||
			slices.ContainsFunc(reviews.Nodes, func(r *eventNode) bool { return r == nil || r.State == "APPROVED" })
	}
	return s
}

// SupportCost returns the points that [Reader.ReadSupport] takes for that many items.
func SupportCost(items int) int { return 2 * (items/longestPage + 1) }

// ReadSupport hands over the support of each item that can be read. An error means that the rest cannot.
func (r *Reader) ReadSupport(ctx context.Context, all []tracker.Key, found func(tracker.Key, Support)) error {
	size, facts := newPageSize(longestPage, longestPage), policy.FactUpvotes|policy.FactPinned
	build := func(keys []tracker.Key) query {
		fields := selection{factFields("Issue", facts), factFields("PullRequest", facts) + lastReviews}
		return nodesQuery(keys, fields.onNode(), nil)
	}
	take := func(key tracker.Key, node *itemNode, _ faults, _ error) {
		if node != nil && node.Reactions != nil {
			found(key, node.support())
		}
	}
	for groups := byAccount(r, all, repoOfKey); len(groups) > 0; {
		switch err := askEach(ctx, r, size, groups[0], build, take); {
		case facts&policy.FactPinned != 0 && transport.LacksField(err, "isPinned"):
			facts = policy.FactUpvotes // and ask again
		case err != nil:
			return err
		default:
			groups = groups[1:]
		}
	}
	return nil
}
