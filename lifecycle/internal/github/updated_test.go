package github

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle"
	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/githubtest"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/target"
)

const week = 7 * 24 * time.Hour

func daysBack(days time.Duration) func(time.Time) time.Time {
	return func(now time.Time) time.Time { return now.Add(-days * 24 * time.Hour) }
}

func TestOnlyClosedItemsThatMayAskToReopenAreReadWhole(t *testing.T) {
	type history struct {
		make func(*gh.Item)
		read bool
	}
	before := func(minutes time.Duration) time.Time { return ago(2).Add(-minutes * time.Minute) }
	eachInFakeTime(t, map[string]history{
		"just before the close": {func(i *gh.Item) { i.Comment(ana, before(4), "/reopen").Reap(reaper, ago(2)) }, true},
		"long before the close": {func(i *gh.Item) {
			i.Comment(ana, before(6), "/reopen").Reap(reaper, ago(2))
		}, false},
		"any words":         {func(i *gh.Item) { i.Reap(reaper, ago(2)).Comment(ana, ago(1), "Still so.") }, true},
		"no closing notice": {func(i *gh.Item) { i.Close(maya, ago(2)).Comment(ana, ago(1), "/reopen") }, false},
		"a notice through Prow": {func(i *gh.Item) {
			i.Comment(reaper, ago(2), "/close not-planned").Close(robot, ago(2)).Comment(ana, ago(1), "/reopen")
		}, true},
		"a notice that is far back": {func(i *gh.Item) {
			i.Reap(reaper, ago(2)).Comment(ana, ago(1), "/reopen")
			for range 40 {
				i.Comment(robot, ago(1), "Built.")
			}
		}, true},
	}, func(s *scene, c history) {
		c.make(doomed(s.app.Issue))
		same(s, "it is read", len(s.listedNumbers(sweep.Query{ClosedWithin: week})) == 1, c.read)
	})
}

func TestClosedPullRequestsThatStillHaveABranchAreListed(t *testing.T) {
	inFakeTime(t, func(s *scene) {
		s.policy = deleteBranches
		doomed(s.app.Pull)
		s.run().complete() // deletes the first one's branch
		s.policy = ""
		doomed(s.app.Pull).Reap(reaper, ago(1))
		doomed(s.app.Pull).From(s.hub.Repo("ana/fork"), "topic").Reap(reaper, ago(1))
		doomed(s.app.Pull).Reap(reaper, ago(9))
		s.app.Pull(ana, ago(3)).Merge(maya, ago(1))
		same(s, "with branches", s.listedNumbers(sweep.Query{ClosedWithin: week, Branches: true}), []int{2})
		same(s, "without", s.listedNumbers(sweep.Query{ClosedWithin: week}), nil)
	})
}

func TestUpdatedItemsAreListedInAnyState(t *testing.T) {
	type listing struct {
		quick   bool
		targets []string
	}
	eachInFakeTime(t, map[string]listing{
		"an owner":              {false, []string{"acme"}},
		"an owner, quickly":     {true, []string{"acme"}},
		"a repository":          {false, []string{"acme/app"}},
		"a repository, quickly": {true, []string{"acme/app"}},
		"items":                 {true, []string{"acme/app#1", "acme/app#2", "acme/app#3", "acme/app#4", "acme/app#5"}},
	}, func(s *scene, c listing) {
		s.app.Issue(ana, ago(50)).Comment(ana, ago(1), "Just in time.")
		s.app.Issue(ana, ago(50)).Close(maya, ago(0.5))
		s.app.Pull(ana, ago(50)).Merge(maya, ago(0.5))
		s.app.Pull(ana, ago(50)).Close(maya, ago(0.5))
		for range 300 {
			s.app.Issue(ana, ago(1.001))
			s.app.Pull(ana, ago(50)).Merge(maya, ago(2))
		}
		s.target(c.targets...)
		items, survey := s.list(s.client(), sweep.Query{UpdatedSince: daysBack(1), Quick: c.quick})
		same(s, "the items", []int{len(items), items[1].Number, items[2].Number, items[3].Number, items[4].Number},
			[]int{4, 1, 2, 3, 4})
		same(s, "the account", survey.Self, "reaper[bot]")
		same(s, "it searched", len(s.asking("search")) > 0, c.quick && c.targets[0] == "acme")
		if used := s.hub.Usage(); used.Requests > 3 || used.Points > 3 {
			s.Errorf("it took %+v", used)
		}
	})
}

func TestTheTimeOfUpdatesIsGitHubs(t *testing.T) {
	eachInFakeTime(t, map[string]bool{"exact": false, "quick": true}, func(s *scene, quick bool) {
		s.app.Issue(ana, ago(40.5))
		s.target("acme")
		s.spoil(func(r gh.Reply) gh.Reply { return r.With("Date", ago(40).UTC().Format(http.TimeFormat)) })
		same(s, "the items", s.listedNumbers(sweep.Query{UpdatedSince: daysBack(1), Quick: quick}), []int{1})
	})
}

func TestAnItemThatIsUpdatedBetweenTwoPagesIsNotMissed(t *testing.T) {
	inFakeTime(t, func(s *scene) {
		all := active(s.app, 60)
		s.atFirst("title", func(_ *gh.Request, serve func() gh.Reply) gh.Reply {
			firstPage := serve()
			all[0].Comment(ana, ago(0), "Still so.")
			return firstPage
		})
		same(s, "the items", len(s.listedNumbers(sweep.Query{UpdatedSince: daysBack(30)})), 60)
	})
}

// quickly returns the names of the items updated in the last day, and the problems.
func (s *scene) quickly() (names, problems []string) {
	gathering := sweep.Gathering{
		Source: s.client(), Progress: sweep.Silent{}, Begin: func(sweep.Survey) {},
		Query: sweep.Query{Scope: s.scope, UpdatedSince: daysBack(1), Quick: true},
	}
	taken := make(chan string, 2*mostResults)
	gathering.Take = func(item *lifecycle.Item) bool {
		taken <- fmt.Sprint(item.Repo, "#", item.Number)
		return true
	}
	reported, err := gathering.Run(s.Context())
	s.must(err)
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
	inFakeTime(t, func(s *scene) {
		for _, repo := range []string{"acme/app", "acme/sdk-go", "acme/sdk-old", "acme/sdk-spared", "ana/tool"} {
			s.hub.Repo(repo).Issue(ana, ago(0))
		}
		s.hub.Repo("acme/sdk-go").Issue(ana, ago(5)).IndexAs(ago(0))
		s.hub.Repo("acme/sdk-old").Archive()
		s.hub.Person("ana")
		s.target("acme/sdk-*", "ana", "acmee", "acme/gone")
		s.scope.Exclude = []string{"acme/sdk-spared"}
		names, problems := s.quickly()
		same(s, "the items", names, []string{"acme/sdk-go#1", "ana/tool#1"})
		same(s, "the problems", problems, []string{
			"acme/gone: Could not resolve to a Repository with the name 'acme/gone'.",
			"acmee: GitHub has no user or organisation of that name",
		})

		s.scope.Shard = target.Shard{Index: 0, Count: 2}
		first, _ := s.quickly()
		s.scope.Shard.Index = 1
		second, _ := s.quickly()
		same(s, "both shards", slices.Sorted(slices.Values(append(first, second...))), names)
	})
}

func TestASearchGoesPastTheCapOrSaysThatItCannot(t *testing.T) {
	type crowd struct {
		aSecond, found int
		problems       []string
	}
	eachInFakeTime(t, map[string]crowd{
		"opened over time":     {130, 1100, nil},
		"opened in one second": {1050, 1050, []string{"acme: " + errSearchCapped.Error()}},
	}, func(s *scene, c crowd) {
		for n := range 1100 {
			s.app.Issue(ana, ago(0.5).Add(time.Duration(n/c.aSecond)*time.Second))
		}
		s.target("acme")
		names, problems := s.quickly()
		same(s, "the items", len(names), c.found)
		same(s, "the problems", problems, c.problems)
	})
}

func TestAHoleInASearchIsReported(t *testing.T) {
	for name, spot := range map[string]gh.Spot{"an item": exactly("issues.nodes.0"), "a kind": exactly("issues")} {
		t.Run(name, func(t *testing.T) {
			eachInFakeTime(t, punches, func(s *scene, punch punch) {
				s.app.Issue(ana, ago(0))
				s.app.Pull(ana, ago(0))
				s.target("acme")
				s.spoil(func(r gh.Reply) gh.Reply { return punch(r, spot) })
				names, problems := s.quickly()
				same(s, "the items", names, []string{"acme/app#2"})
				same(s, "a problem is reported", len(problems) > 0, true)
			})
		})
	}
}
