package github

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle"
	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/githubtest"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/target"
)

const lockWait = 100 * 24 * time.Hour

func locking(searches ...sweep.LockSearch) func(string) sweep.RepoNeeds {
	return func(string) sweep.RepoNeeds { return sweep.RepoNeeds{Locks: searches} }
}

var lockAll = locking(
	sweep.LockSearch{Kind: lifecycle.Issue, ClosedFor: lockWait},
	sweep.LockSearch{Kind: lifecycle.PullRequest, ClosedFor: lockWait},
)

// longClosed opens an item that many days ago, and closes it 200 days ago.
func longClosed(open func(gh.Actor, time.Time) *gh.Item, days float64) *gh.Item {
	return open(ana, ago(days)).Close(maya, ago(200))
}

// scopesSearched returns the first term of each search so far.
func (s *scene) scopesSearched() (scopes []string) {
	for _, r := range s.asking("search") {
		for name, value := range r.Variables {
			if strings.HasSuffix(name, "terms") {
				scopes = append(scopes, strings.Fields(fmt.Sprint(value))[0])
			}
		}
	}
	slices.Sort(scopes)
	return slices.Compact(scopes)
}

func TestAListingAddsTheItemsThatMayBeDueALock(t *testing.T) {
	inFakeTime(t, func(s *scene) {
		longClosed(s.app.Issue, 300)
		s.app.Pull(ana, ago(300)).Merge(maya, ago(200))
		s.app.Issue(ana, ago(300)).Close(maya, ago(99))
		longClosed(s.app.Issue, 300).Lock(maya, ago(1)).IndexAsLockable()
		longClosed(s.app.Issue, 300).Reopen(maya, ago(1)).IndexAsLockable()
		same(s, "the items", s.listLayered(sweep.Query{}, lockAll).items,
			[]string{"acme/app#1", "acme/app#2", "acme/app#5"})
		same(s, "the pull requests", s.listLayered(sweep.Query{Kind: lifecycle.PullRequest}, lockAll).items,
			[]string{"acme/app#2"})

		s.hub.ResetUsage()
		s.listLayered(sweep.Query{Closed: true}, lockAll)
		s.listLayered(sweep.Query{UpdatedSince: daysBack(2)}, lockAll)
		s.target("acme/app#3")
		s.listLayered(sweep.Query{}, lockAll)
		same(s, "the searches of other listings", s.scopesSearched(), nil)
	})
}

func TestAnOwnerIsSearchedOnlyIfAllItsRepositoriesAskTheSame(t *testing.T) {
	type scope struct {
		arrange       func(*scene)
		skipped       string
		scopes, items []string
	}
	both, app := []string{"acme/app#1", "acme/web#1"}, []string{"acme/app#1"}
	eachInFakeTime(t, map[string]scope{
		"an organisation": {func(*scene) {}, "", []string{"org:acme"}, both},
		"a user":          {func(s *scene) { s.hub.Person("acme") }, "", []string{"user:acme"}, both},
		"named": {
			func(s *scene) { s.target("acme/app", "acme/web", "acme/old") }, "",
			[]string{"repo:acme/app", "repo:acme/web"}, both,
		},
		"one excluded": {func(s *scene) { s.scope.Exclude = []string{"acme/web"} }, "", []string{"repo:acme/app"}, app},
		"one skipped":  {func(*scene) {}, "acme/web", []string{"repo:acme/app"}, app},
	}, func(s *scene, c scope) {
		for _, name := range []string{"acme/app", "acme/web", "acme/old"} {
			longClosed(s.hub.Repo(name).Issue, 300)
		}
		s.hub.Repo("acme/old").Archive()
		s.target("acme")
		c.arrange(s)
		got := s.listLayered(sweep.Query{}, func(repo string) sweep.RepoNeeds {
			return sweep.RepoNeeds{Skip: repo == c.skipped, Locks: lockAll(repo).Locks}
		})
		same(s, "the items and problems", append(got.items, got.problems...), c.items)
		same(s, "the scopes", s.scopesSearched(), c.scopes)
		same(s, "the requests that search", len(s.asking("search")), 1)
	})
}

func TestEachCandidateForALockIsInOneShard(t *testing.T) {
	inFakeTime(t, func(s *scene) {
		for n := range 40 {
			longClosed(s.hub.Repo(fmt.Sprint("acme/r", n)).Issue, 300)
		}
		s.target("acme")
		var all []string
		for index := range uint64(2) {
			s.scope.Shard = target.Shard{Index: index, Count: 2}
			all = append(all, s.listLayered(sweep.Query{}, lockAll).items...)
		}
		slices.Sort(all)
		same(s, "the items, and the distinct ones", []int{len(all), len(slices.Compact(all))}, []int{40, 40})
	})
}

func TestALabelNeverChangesWhatASearchMeans(t *testing.T) {
	const hostile = `a" repo:other/app "`
	type labels struct {
		with, without []string
		want          string
	}
	eachInFakeTime(t, map[string]labels{
		"any of two":       {with: []string{"won't fix", "bug"}, want: "1 2"},
		"none of them":     {with: []string{}, want: ""},
		"without":          {without: []string{"won't fix", hostile, "a,b\n"}, want: "2 3 4"},
		"one with a quote": {with: []string{"bug", hostile}, want: "1 2 3 4"},
	}, func(s *scene, c labels) {
		for _, label := range []string{"won't fix", "bug", hostile, "other"} {
			longClosed(s.app.Issue, 300).Label(maya, ago(200), label)
		}
		got := s.listLayered(sweep.Query{},
			locking(sweep.LockSearch{Kind: lifecycle.Issue, ClosedFor: lockWait, Labels: c.with, Without: c.without}))
		same(s, "the items", strings.ReplaceAll(strings.Join(got.items, " "), "acme/app#", ""), c.want)
	})
}

func TestManyLockRulesMakeFewSearches(t *testing.T) {
	inFakeTime(t, func(s *scene) {
		longClosed(s.app.Issue, 300)
		var searches []sweep.LockSearch
		for n := range 1000 {
			searches = append(searches, sweep.LockSearch{Kind: lifecycle.Issue, ClosedFor: time.Duration(n) * week})
		}
		same(s, "the items", s.listLayered(sweep.Query{}, locking(searches...)).items, []string{"acme/app#1"})
		same(s, "the requests that search", len(s.asking("search")), 1)
	})
}

func TestTheSearchGoesPastSparedItemsAndStopsAtEnoughDueOnes(t *testing.T) {
	inFakeTime(t, func(s *scene) {
		web := s.hub.Repo("acme/web")
		for n := range 1100 {
			longClosed(s.app.Pull, float64(9000-n)).Label(maya, ago(200), "spared")
		}
		for n := range 1000 {
			longClosed(s.app.Issue, float64(5000-2*n))
			longClosed(web.Pull, float64(4999-2*n))
		}
		s.target("acme/app", "acme/web")
		isDue := func(item *lifecycle.Item) bool { return !item.HasLabel("spared") }
		got := s.listLayered(sweep.Query{LockDue: isDue, MostLocks: 30}, lockAll)
		due := len(got.items) - 1100
		if due < 30 || due > 130 || len(got.warnings) != 1 || got.problems != nil {
			s.Fatalf("%d are due, with the warnings %q and the problems %q", due, got.warnings, got.problems)
		}
		for n := range due / 2 {
			for _, oldest := range []string{fmt.Sprint("acme/app#", 1101+n), fmt.Sprint("acme/web#", 1+n)} {
				if !slices.Contains(got.items, oldest) {
					s.Errorf("%s is missing", oldest)
				}
			}
		}
		if usage := s.hub.Usage(); usage.Requests > 35 || usage.Points > 80 {
			s.Errorf("it cost %+v", usage)
		}
	})
}

func TestASearchForLocksThatFailsIsAProblem(t *testing.T) {
	inFakeTime(t, func(s *scene) {
		active(s.app, 1)
		s.always("search", gh.Errors(gh.Forbidden))
		got := s.listLayered(sweep.Query{}, lockAll)
		if len(got.items) != 1 || len(got.problems) == 0 || !strings.Contains(got.problems[0], "items to lock") {
			s.Errorf("listed %q, with the problems %q", got.items, got.problems)
		}
	})
}

func TestALockThatOnlyAWholeHistoryShowsCountsTowardsTheLimit(t *testing.T) {
	inFakeTime(t, func(s *scene) {
		for n := range 60 {
			pull := longClosed(s.app.Pull, float64(400-n))
			for range tailLength {
				pull.Comment(robot, ago(20), "Built.")
			}
		}
		s.policy = "{lock: 100d, limit: 25}"
		run := s.run().complete().warns("stopped at 25 that are due")
		same(s, "the items that were read", len(run.Report.Items), 25)
		same(s, "the locks", len(s.asking("lockLockable")), 25)
	})
}
