package github

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle"
	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/githubtest"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/target"
)

func (s *scene) issueIn(repo string) *gh.Item { return s.hub.Repo(repo).Issue(ana, ago(100)) }

func TestAnOwnerMeansItsOwnLiveRepositoriesLessTheExcluded(t *testing.T) {
	s := overHTTP(t)
	swept := []*gh.Item{s.issueIn("acme/app"), s.hub.Repo("acme/no-issues").DisableIssues().Pull(ana, ago(100))}
	for _, spared := range []string{"acme/no-issues", "acme/old", "acme/sandbox-1", "other/tool"} {
		s.issueIn(spared)
	}
	s.hub.Repo("acme/old").Archive()
	s.hub.Person("acme", s.hub.Repo("other/tool"))
	s.target("ACME", "acme/app", "acme/app#1", "acme/sandbox-1")
	s.scope.Exclude = []string{"acme/sandbox-*"}
	s.plan().complete().lists(swept...).warns("acme/sandbox-1 is excluded", "skipped as archived: acme/old")
}

func TestAnExcludeThatSparesNothingIsNamed(t *testing.T) {
	s := overHTTP(t)
	s.hub.Repo("acme/kind")
	s.scope.Exclude = []string{"acme/knid", "ACME/A*", "other/tool", "*/kind"}
	s.target("acme/k*")
	s.plan().complete().warns("exclude: acme/knid matches no repository that these credentials can see; " +
		"the nearest is acme/kind")
	same(t, "the requests", s.hub.Usage().Requests, 1)
}

func TestOneKindOfItemNeedsNoAccessToTheOther(t *testing.T) {
	others := map[lifecycle.Kind]string{lifecycle.Issue: "pull-requests", lifecycle.PullRequest: "issues"}
	for kind, withheld := range others {
		for name, query := range map[string]sweep.Query{
			"open":    {Kind: kind, ClosedWithin: time.Hour},
			"updated": {Kind: kind, UpdatedSince: daysBack(1)},
			"quick":   {Kind: kind, UpdatedSince: daysBack(1), Quick: true},
		} {
			for _, target := range []string{"acme", "acme/app"} {
				s := overHTTP(t)
				s.app.Withhold(withheld).Issue(ana, ago(0))
				s.app.Pull(ana, ago(0))
				s.target(target)
				var kinds []lifecycle.Kind
				items, _ := s.list(s.client(), query)
				for _, item := range items {
					kinds = append(kinds, item.Kind)
				}
				same(t, "the "+name+" items of "+target, kinds, []lifecycle.Kind{kind})
			}
		}
	}
}

func TestALayerThatIgnoresOneKindNeedsNoAccessToIt(t *testing.T) {
	noIssues := func(string, sweep.RepoFile) sweep.RepoNeeds {
		return sweep.RepoNeeds{Ignored: []lifecycle.Kind{lifecycle.Issue}}
	}
	for _, target := range []string{"acme", "acme/app"} {
		s := overHTTP(t)
		s.app.Withhold("issues").Issue(ana, ago(0))
		s.app.Pull(ana, ago(0))
		s.target(target)
		var kinds []lifecycle.Kind
		items, _ := s.list(s.client(), sweep.Query{ClosedWithin: time.Hour, ForRepo: noIssues})
		for _, item := range items {
			kinds = append(kinds, item.Kind)
		}
		same(t, "the items of "+target, kinds, []lifecycle.Kind{lifecycle.PullRequest})
	}
}

func TestAnIgnoredKindIsReportedIfItCanBeReadAndElseLeftOut(t *testing.T) {
	for _, ignore := range []string{"ignore: [{kind: pr}]", "per-repo: {acme/app: {ignore: [{kind: pr}]}}"} {
		for _, withheld := range []string{"", "pull-requests", "contents"} {
			for _, target := range []string{"acme", "acme/app"} {
				s := overHTTP(t)
				items := []*gh.Item{s.app.Withhold(withheld).Issue(ana, ago(100)), s.app.Pull(ana, ago(10))}
				items[1].Push(ago(10))
				if withheld != "" {
					items = items[:1]
				}
				s.target(target)
				s.policy = ignore
				s.plan().complete().lists(items...)
			}
		}
	}
}

func TestAMissingPermissionIsNamed(t *testing.T) {
	for _, permission := range []string{"issues", "pull-requests", "contents"} {
		for _, target := range []string{"acme", "acme/app"} {
			s := overHTTP(t)
			s.app.Withhold(permission).Pull(ana, ago(100)).Push(ago(100))
			s.target(target)
			s.run().fails(`give it "` + permission + `: read"`)
			same(t, "the writes", s.writes(), nil)
		}
	}
}

func TestPatternsOfOneOwnerShareItsListing(t *testing.T) {
	s := overHTTP(t)
	swept := []*gh.Item{s.issueIn("acme/sdk-go"), s.issueIn("acme/Web-Docs")}
	s.issueIn("acme/app")
	s.target("acme/sdk-*", "acme/*-docs", "acme/cli-*")
	s.plan().complete().lists(swept...).warns("acme/cli-* matches no repository")
	same(t, "the surveys", len(s.asking(inSurvey)), 1)
}

func TestManyArchivedRepositoriesMakeOneShortWarning(t *testing.T) {
	s := overHTTP(t)
	for n := range 8 {
		s.hub.Repo(fmt.Sprintf("acme/old-%d", n)).Archive()
	}
	s.target("acme")
	s.plan().complete().warns("acme/old-4, and 3 more")
}

func TestWhatDoesNotExistIsAnErrorAndTheRestGoesOn(t *testing.T) {
	s := overHTTP(t)
	issue := s.issueIn("acme/app")
	s.target("acmee", "acme/gone", "acme/app#99", "acme/app")
	s.run().fails("acme/app#99: Could not resolve", "acme/gone: Could not resolve",
		"acmee: GitHub has no user or organisation")
	s.is(issue, gh.Open, 1, stale)
}

func TestNamedRepositoriesAndItemsShareALookup(t *testing.T) {
	s := overHTTP(t)
	s.issueIn("acme/app")
	closed := s.issueIn("acme/app").Close(maya, ago(50))
	all, names := []*gh.Item{closed}, []string{closed.String()}
	for n := range 120 {
		name := fmt.Sprintf("owner-%d/tool", n)
		all, names = append(all, s.issueIn(name)), append(names, name)
	}
	s.target(names...)
	s.plan().complete().lists(all...)
	same(t, "the lookups", len(s.asking(inSurvey)), 2)
}

func TestARenamedRepositoryIsFollowed(t *testing.T) {
	s := overHTTP(t)
	issue := s.issueIn("acme/app")
	s.app.Rename("product")
	s.scope.Exclude = []string{"acme/product"}
	s.plan().complete().lists()

	s.scope.Exclude = nil
	s.run().complete().lists(issue).warns("acme/app has been renamed to acme/product")
	s.is(issue, gh.Open, 1, stale)
}

func TestARepositoryRenamedDuringTheRunIsStillWrittenTo(t *testing.T) {
	s := overHTTP(t)
	issues := idle(s.app, 2)
	s.atFirst(inHistory, func(_ *gh.Request, serve func() gh.Reply) gh.Reply {
		s.app.Rename("product")
		return serve()
	})
	s.run().complete()
	s.is(issues[0], gh.Open, 1, stale)
	s.is(issues[1], gh.Open, 1, stale)
}

func TestAnArchivedRepositoryThatIsNamedIsListedAndLeftAlone(t *testing.T) {
	s := overHTTP(t)
	issue := s.issueIn("acme/app")
	s.app.Archive()
	same(t, "the cause", s.run().complete().of(issue).Cause, lifecycle.CauseArchived)
	same(t, "the writes", s.writes(), nil)
}

func TestEachRepositoryIsInOneShardWhateverItsName(t *testing.T) {
	s := overHTTP(t)
	const repos, shards = 30, 3
	for n := range repos {
		s.issueIn(fmt.Sprintf("acme/r%d", n)).Describe(fmt.Sprint(n), "")
	}
	s.target("acme")
	share := func(index uint64) (titles []string) {
		s.scope.Shard = target.Shard{Index: index, Count: shards}
		for _, item := range s.plan().complete().Report.Items {
			titles = append(titles, item.Title)
		}
		slices.Sort(titles)
		return titles
	}
	shares := [shards][]string{share(0), share(1), share(2)}
	all := slices.Sorted(slices.Values(slices.Concat(shares[:]...)))
	if len(all) != repos || len(slices.Compact(all)) != repos ||
		slices.ContainsFunc(shares[:], func(s []string) bool { return s == nil }) {
		t.Fatalf("the shares are %v", shares)
	}
	for n := range repos {
		s.hub.Repo(fmt.Sprintf("acme/r%d", n)).Rename(fmt.Sprintf("renamed-%d", n))
	}
	same(t, "a share after renaming", share(1), shares[1])
}
