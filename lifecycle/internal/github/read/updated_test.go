package read_test

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/target"
	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest"
	. "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest/scene" //nolint:revive // a test vocabulary
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/read"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

const week = 7 * 24 * time.Hour

func TestOnlyClosedItemsThatMayAskToReopenAreReadWhole(t *testing.T) {
	type history struct {
		make func(*gh.Item)
		read bool
	}
	before := func(minutes time.Duration) time.Time { return Ago(2).Add(-minutes * time.Minute) }
	EachInFakeTime(t, map[string]history{
		"just before the close": {func(i *gh.Item) { i.Comment(Ana, before(4), "/reopen").Reap(Reaper, Ago(2)) }, true},
		"long before the close": {func(i *gh.Item) {
			i.Comment(Ana, before(6), "/reopen").Reap(Reaper, Ago(2))
		}, false},
		"any words":         {func(i *gh.Item) { i.Reap(Reaper, Ago(2)).Comment(Ana, Ago(1), "Still so.") }, true},
		"no closing notice": {func(i *gh.Item) { i.Close(Maya, Ago(2)).Comment(Ana, Ago(1), "/reopen") }, false},
		"a notice through Prow": {func(i *gh.Item) {
			i.Comment(Reaper, Ago(2), "/close not-planned").Close(Robot, Ago(2)).Comment(Ana, Ago(1), "/reopen")
		}, true},
		"a notice that is far back": {func(i *gh.Item) {
			i.Reap(Reaper, Ago(2)).Comment(Ana, Ago(1), "/reopen")
			for range 40 {
				i.Comment(Robot, Ago(1), "Built.")
			}
		}, true},
	}, func(s *Scene, c history) {
		c.make(Doomed(s.App.Issue))
		Same(s, "it is read", len(s.ListedNumbers(tracker.Query{ClosedWithin: week})) == 1, c.read)
	})
}

func TestClosedPullRequestsThatStillHaveABranchAreListed(t *testing.T) {
	InFakeTime(t, func(s *Scene) {
		s.Policy = DeleteBranches
		Doomed(s.App.Pull)
		s.Run().Complete() // deletes the first one's branch
		s.Policy = ""
		Doomed(s.App.Pull).Reap(Reaper, Ago(1))
		Doomed(s.App.Pull).From(s.Hub.Repo("ana/fork"), "topic").Reap(Reaper, Ago(1))
		Doomed(s.App.Pull).Reap(Reaper, Ago(9))
		s.App.Pull(Ana, Ago(3)).Merge(Maya, Ago(1))
		Same(s, "with branches", s.ListedNumbers(tracker.Query{ClosedWithin: week, Branches: true}), []int{2})
		Same(s, "without", s.ListedNumbers(tracker.Query{ClosedWithin: week}), nil)
	})
}

func TestUpdatedItemsAreListedInAnyState(t *testing.T) {
	type listing struct {
		quick   bool
		targets []string
	}
	EachInFakeTime(t, map[string]listing{
		"an owner":              {false, []string{"acme"}},
		"an owner, quickly":     {true, []string{"acme"}},
		"a repository":          {false, []string{"acme/app"}},
		"a repository, quickly": {true, []string{"acme/app"}},
		"items":                 {true, []string{"acme/app#1", "acme/app#2", "acme/app#3", "acme/app#4", "acme/app#5"}},
	}, func(s *Scene, c listing) {
		s.App.Issue(Ana, Ago(50)).Comment(Ana, Ago(1), "Just in time.")
		s.App.Issue(Ana, Ago(50)).Close(Maya, Ago(0.5))
		s.App.Pull(Ana, Ago(50)).Merge(Maya, Ago(0.5))
		s.App.Pull(Ana, Ago(50)).Close(Maya, Ago(0.5))
		for range 300 {
			s.App.Issue(Ana, Ago(1.001))
			s.App.Pull(Ana, Ago(50)).Merge(Maya, Ago(2))
		}
		s.Target(c.targets...)
		items, survey := s.List(s.Client(), tracker.Query{UpdatedSince: DaysBack(1), Quick: c.quick})
		Same(s, "the items", []int{len(items), items[1].Number, items[2].Number, items[3].Number, items[4].Number},
			[]int{4, 1, 2, 3, 4})
		Same(s, "the account", survey.Self, "reaper[bot]")
		Same(s, "it searched", len(s.Asking("search")) > 0, c.quick && c.targets[0] == "acme")
		if used := s.Hub.Usage(); used.Requests > 3 || used.Points > 3 {
			s.Errorf("it took %+v", used)
		}
	})
}

func TestTheTimeOfUpdatesIsGitHubs(t *testing.T) {
	EachInFakeTime(t, map[string]bool{"exact": false, "quick": true}, func(s *Scene, quick bool) {
		s.App.Issue(Ana, Ago(40.5))
		s.Target("acme")
		s.Spoil(func(r gh.Reply) gh.Reply { return r.With("Date", Ago(40).UTC().Format(http.TimeFormat)) })
		Same(s, "the items", s.ListedNumbers(tracker.Query{UpdatedSince: DaysBack(1), Quick: quick}), []int{1})
	})
}

func TestAnItemThatIsUpdatedBetweenTwoPagesIsNotMissed(t *testing.T) {
	InFakeTime(t, func(s *Scene) {
		all := Active(s.App, 60)
		s.AtFirst("title", func(_ *gh.Request, serve func() gh.Reply) gh.Reply {
			firstPage := serve()
			all[0].Comment(Ana, Ago(0), "Still so.")
			return firstPage
		})
		Same(s, "the items", len(s.ListedNumbers(tracker.Query{UpdatedSince: DaysBack(30)})), 60)
	})
}

// quickly returns the names of the items updated in the last day, and the problems.
func quickly(s *Scene) (names, problems []string) {
	gathering := sweep.Gathering{
		Source: s.Client(), Progress: sweep.Silent{}, Begin: func(tracker.Survey) {},
		Query: tracker.Query{Scope: s.Scope, UpdatedSince: DaysBack(1), Quick: true},
	}
	taken := make(chan string, 2*read.MostResults)
	gathering.Take = func(it *item.Item) bool {
		taken <- fmt.Sprint(it.Repo, "#", it.Number)
		return true
	}
	reported, err := gathering.Run(s.Context())
	s.Must(err)
	for len(taken) > 0 {
		names = append(names, <-taken)
	}
	for _, p := range reported {
		problems = append(problems, p.Target+": "+p.Message)
	}
	slices.Sort(names)
	return names, problems
}

func TestASearchKeepsToItsScopeAndDistrustsTheIndex(t *testing.T) {
	InFakeTime(t, func(s *Scene) {
		for _, repo := range []string{"acme/app", "acme/sdk-go", "acme/sdk-old", "acme/sdk-spared", "ana/tool"} {
			s.Hub.Repo(repo).Issue(Ana, Ago(0))
		}
		s.Hub.Repo("acme/sdk-go").Issue(Ana, Ago(5)).IndexAs(Ago(0))
		s.Hub.Repo("acme/sdk-old").Archive()
		s.Hub.Person("ana")
		s.Target("acme/sdk-*", "ana", "acmee", "acme/gone")
		s.Scope.Exclude = []string{"acme/sdk-spared"}
		names, problems := quickly(s)
		Same(s, "the items", names, []string{"acme/sdk-go#1", "ana/tool#1"})
		Same(s, "the problems", problems, []string{
			"acme/gone: Could not resolve to a Repository with the name 'acme/gone'.",
			"acmee: GitHub has no user or organisation of that name",
		})

		s.Scope.Shard = target.Shard{Index: 0, Count: 2}
		first, _ := quickly(s)
		s.Scope.Shard.Index = 1
		second, _ := quickly(s)
		Same(s, "both shards", slices.Sorted(slices.Values(append(first, second...))), names)
	})
}

func TestASearchGoesPastTheCapOrSaysThatItCannot(t *testing.T) {
	type crowd struct {
		aSecond, found int
		problems       []string
	}
	EachInFakeTime(t, map[string]crowd{
		"opened over time":     {130, 1100, nil},
		"opened in one second": {1050, 1050, []string{"acme: " + read.ErrSearchCapped.Error()}},
	}, func(s *Scene, c crowd) {
		for n := range 1100 {
			s.App.Issue(Ana, Ago(0.5).Add(time.Duration(n/c.aSecond)*time.Second))
		}
		s.Target("acme")
		names, problems := quickly(s)
		Same(s, "the items", len(names), c.found)
		Same(s, "the problems", problems, c.problems)
	})
}

func TestASearchThatIsNullIsReported(t *testing.T) {
	EachInFakeTime(t, punches, func(s *Scene, punch punch) {
		s.App.Issue(Ana, Ago(0))
		s.App.Pull(Ana, Ago(0))
		s.Target("acme")
		s.Spoil(func(r gh.Reply) gh.Reply { return punch(r, exactly("issues")) })
		names, problems := quickly(s)
		Same(s, "the items", names, []string{"acme/app#2"})
		Same(s, "a problem is reported", len(problems) > 0, true)
	})
}
