package read_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/target"
	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest"
	. "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest/scene" //nolint:revive // a test vocabulary
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/read"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

const lockWait = 100 * 24 * time.Hour

func locking(searches ...policy.LockSearch) func(string) tracker.RepoNeeds {
	return func(string) tracker.RepoNeeds { return tracker.RepoNeeds{Locks: searches} }
}

var lockAll = locking(
	policy.LockSearch{Kind: item.Issue, ClosedFor: lockWait},
	policy.LockSearch{Kind: item.PullRequest, ClosedFor: lockWait},
)

// longClosed opens an item that many days ago, and closes it 200 days ago.
func longClosed(open func(gh.Actor, time.Time) *gh.Item, days float64) *gh.Item {
	return open(Ana, Ago(days)).Close(Maya, Ago(200))
}

// scopesSearched returns the first term of each search so far.
func scopesSearched(s *Scene) (scopes []string) {
	for _, r := range s.Asking("search") {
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
	InFakeTime(t, func(s *Scene) {
		longClosed(s.App.Issue, 300)
		s.App.Pull(Ana, Ago(300)).Merge(Maya, Ago(200))
		s.App.Issue(Ana, Ago(300)).Close(Maya, Ago(99))
		longClosed(s.App.Issue, 300).Lock(Maya, Ago(1)).IndexAsLockable()
		longClosed(s.App.Issue, 300).Reopen(Maya, Ago(1)).IndexAsLockable()
		Same(s, "the items", listLayered(s, tracker.Query{}, lockAll).items,
			[]string{"acme/app#1", "acme/app#2", "acme/app#5"})
		Same(s, "the pull requests", listLayered(s, tracker.Query{Kind: item.PullRequest}, lockAll).items,
			[]string{"acme/app#2"})

		s.Hub.ResetUsage()
		listLayered(s, tracker.Query{Closed: true}, lockAll)
		listLayered(s, tracker.Query{UpdatedSince: DaysBack(2)}, lockAll)
		s.Target("acme/app#3")
		listLayered(s, tracker.Query{}, lockAll)
		Same(s, "the searches of other listings", scopesSearched(s), nil)
	})
}

func TestAnOwnerIsSearchedOnlyIfAllItsRepositoriesAskTheSame(t *testing.T) {
	type scope struct {
		arrange       func(*Scene)
		skipped       string
		scopes, items []string
	}
	both, app := []string{"acme/app#1", "acme/web#1"}, []string{"acme/app#1"}
	EachInFakeTime(t, map[string]scope{
		"an organisation": {func(*Scene) {}, "", []string{"org:acme"}, both},
		"a user":          {func(s *Scene) { s.Hub.Person("acme") }, "", []string{"user:acme"}, both},
		"named": {
			func(s *Scene) { s.Target("acme/app", "acme/web", "acme/old") }, "",
			[]string{"repo:acme/app", "repo:acme/web"}, both,
		},
		"one excluded": {func(s *Scene) { s.Scope.Exclude = []string{"acme/web"} }, "", []string{"repo:acme/app"}, app},
		"one skipped":  {func(*Scene) {}, "acme/web", []string{"repo:acme/app"}, app},
	}, func(s *Scene, c scope) {
		for _, name := range []string{"acme/app", "acme/web", "acme/old"} {
			longClosed(s.Hub.Repo(name).Issue, 300)
		}
		s.Hub.Repo("acme/old").Archive()
		s.Target("acme")
		c.arrange(s)
		got := listLayered(s, tracker.Query{}, func(repo string) tracker.RepoNeeds {
			return tracker.RepoNeeds{Skip: repo == c.skipped, Locks: lockAll(repo).Locks}
		})
		Same(s, "the items and problems", append(got.items, got.problems...), c.items)
		Same(s, "the scopes", scopesSearched(s), c.scopes)
		Same(s, "the requests that search", len(s.Asking("search")), 1)
	})
}

func TestEachCandidateForALockIsInOneShard(t *testing.T) {
	InFakeTime(t, func(s *Scene) {
		for n := range 40 {
			longClosed(s.Hub.Repo(fmt.Sprint("acme/r", n)).Issue, 300)
		}
		s.Target("acme")
		var all []string
		for index := range uint64(2) {
			s.Scope.Shard = target.Shard{Index: index, Count: 2}
			all = append(all, listLayered(s, tracker.Query{}, lockAll).items...)
		}
		slices.Sort(all)
		Same(s, "the items, and the distinct ones", []int{len(all), len(slices.Compact(all))}, []int{40, 40})
	})
}

func TestALabelNeverChangesWhatASearchMeans(t *testing.T) {
	const hostile = `a" repo:other/app "`
	type labels struct {
		with, without []string
		want          string
	}
	EachInFakeTime(t, map[string]labels{
		"any of two":       {with: []string{"won't fix", "bug"}, want: "1 2"},
		"none of them":     {with: []string{}, want: ""},
		"without":          {without: []string{"won't fix", hostile, "a,b\n"}, want: "2 3 4"},
		"one with a quote": {with: []string{"bug", hostile}, want: "1 2 3 4"},
	}, func(s *Scene, c labels) {
		for _, label := range []string{"won't fix", "bug", hostile, "other"} {
			longClosed(s.App.Issue, 300).Label(Maya, Ago(200), label)
		}
		got := listLayered(s, tracker.Query{},
			locking(policy.LockSearch{Kind: item.Issue, ClosedFor: lockWait, Labels: c.with, Without: c.without}))
		Same(s, "the items", strings.ReplaceAll(strings.Join(got.items, " "), "acme/app#", ""), c.want)
	})
}

func TestManyLockRulesMakeFewSearches(t *testing.T) {
	InFakeTime(t, func(s *Scene) {
		longClosed(s.App.Issue, 300)
		var searches []policy.LockSearch
		for n := range 1000 {
			searches = append(searches, policy.LockSearch{Kind: item.Issue, ClosedFor: time.Duration(n) * week})
		}
		Same(s, "the items", listLayered(s, tracker.Query{}, locking(searches...)).items, []string{"acme/app#1"})
		Same(s, "the requests that search", len(s.Asking("search")), 1)
	})
}

func TestTheSearchGoesPastSparedItemsAndStopsAtEnoughDueOnes(t *testing.T) {
	InFakeTime(t, func(s *Scene) {
		web := s.Hub.Repo("acme/web")
		for n := range 1100 {
			longClosed(s.App.Pull, float64(9000-n)).Label(Maya, Ago(200), "spared")
		}
		for n := range 1000 {
			longClosed(s.App.Issue, float64(5000-2*n))
			longClosed(web.Pull, float64(4999-2*n))
		}
		s.Target("acme/app", "acme/web")
		isDue := func(it *item.Item) bool { return !it.HasLabel("spared") }
		got := listLayered(s, tracker.Query{LockDue: isDue, MostLocks: 30}, lockAll)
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
		if usage := s.Hub.Usage(); usage.Requests > 35 || usage.Points > 80 {
			s.Errorf("it cost %+v", usage)
		}
	})
}

func TestASearchForLocksThatFailsIsAProblem(t *testing.T) {
	InFakeTime(t, func(s *Scene) {
		Active(s.App, 1)
		s.Always("search", gh.Errors(gh.Forbidden))
		got := listLayered(s, tracker.Query{}, lockAll)
		if len(got.items) != 1 || len(got.problems) == 0 || !strings.Contains(got.problems[0], "items to lock") {
			s.Errorf("listed %q, with the problems %q", got.items, got.problems)
		}
	})
}

func TestALockThatOnlyAWholeHistoryShowsCountsTowardsTheLimit(t *testing.T) {
	InFakeTime(t, func(s *Scene) {
		for n := range 60 {
			pull := longClosed(s.App.Pull, float64(400-n))
			for range read.TailLength {
				pull.Comment(Robot, Ago(20), "Built.")
			}
		}
		s.Policy = "{lock: 100d, limit: 25}"
		run := s.Run().Complete().Warns("stopped at 25 that are due")
		Same(s, "the items that were read", len(run.Report.Items), 25)
		Same(s, "the locks", len(s.Asking("lockLockable")), 25)
	})
}
