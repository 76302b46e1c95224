package read_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/target"
	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest"
	. "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest/scene" //nolint:revive // a test vocabulary
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

func TestAnOwnerMeansItsOwnLiveRepositoriesLessTheExcluded(t *testing.T) {
	s := OverHTTP(t)
	swept := []*gh.Item{s.IssueIn("acme/app"), s.Hub.Repo("acme/no-issues").DisableIssues().Pull(Ana, Ago(100))}
	for _, spared := range []string{"acme/no-issues", "acme/old", "acme/sandbox-1", "other/tool"} {
		s.IssueIn(spared)
	}
	s.Hub.Repo("acme/old").Archive()
	s.Hub.Person("acme", s.Hub.Repo("other/tool"))
	s.Target("ACME", "acme/app", "acme/app#1", "acme/sandbox-1")
	s.Scope.Exclude = []string{"acme/sandbox-*"}
	s.Plan().Complete().Lists(swept...).Warns("acme/sandbox-1 is excluded", "skipped as archived: acme/old")
}

func TestAnExcludeThatSparesNothingIsNamed(t *testing.T) {
	s := OverHTTP(t)
	s.Hub.Repo("acme/kind")
	s.Scope.Exclude = []string{"acme/knid", "ACME/A*", "other/tool", "*/kind"}
	s.Target("acme/k*")
	s.Plan().Complete().Warns("exclude: acme/knid matches no repository that these credentials can see; " +
		"the nearest is acme/kind")
	Same(t, "the requests", s.Hub.Usage().Requests, 1)
}

func TestOneKindOfItemNeedsNoAccessToTheOther(t *testing.T) {
	others := map[item.Kind]string{item.Issue: "pull-requests", item.PullRequest: "issues"}
	for kind, withheld := range others {
		for name, query := range map[string]tracker.Query{
			"open":    {Kind: kind, ClosedWithin: time.Hour},
			"updated": {Kind: kind, UpdatedSince: DaysBack(1)},
			"quick":   {Kind: kind, UpdatedSince: DaysBack(1), Quick: true},
		} {
			for _, target := range []string{"acme", "acme/app"} {
				s := OverHTTP(t)
				s.App.Withhold(withheld).Issue(Ana, Ago(0))
				s.App.Pull(Ana, Ago(0))
				s.Target(target)
				var kinds []item.Kind
				items, _ := s.List(s.Client(), query)
				for _, it := range items {
					kinds = append(kinds, it.Kind)
				}
				Same(t, "the "+name+" items of "+target, kinds, []item.Kind{kind})
			}
		}
	}
}

func TestALayerThatIgnoresOneKindNeedsNoAccessToIt(t *testing.T) {
	noIssues := func(string, tracker.RepoFile) tracker.RepoNeeds {
		return tracker.RepoNeeds{Ignored: []item.Kind{item.Issue}}
	}
	for _, target := range []string{"acme", "acme/app"} {
		s := OverHTTP(t)
		s.App.Withhold("issues").Issue(Ana, Ago(0))
		s.App.Pull(Ana, Ago(0))
		s.Target(target)
		var kinds []item.Kind
		items, _ := s.List(s.Client(), tracker.Query{ClosedWithin: time.Hour, ForRepo: noIssues})
		for _, it := range items {
			kinds = append(kinds, it.Kind)
		}
		Same(t, "the items of "+target, kinds, []item.Kind{item.PullRequest})
	}
}

func TestAnIgnoredKindIsReportedIfItCanBeReadAndElseLeftOut(t *testing.T) {
	for _, ignore := range []string{"ignore: [{kind: pr}]", "per-repo: {acme/app: {ignore: [{kind: pr}]}}"} {
		for _, withheld := range []string{"", "pull-requests", "contents"} {
			for _, target := range []string{"acme", "acme/app"} {
				s := OverHTTP(t)
				items := []*gh.Item{s.App.Withhold(withheld).Issue(Ana, Ago(100)), s.App.Pull(Ana, Ago(10))}
				items[1].Push(Ago(10))
				if withheld != "" {
					items = items[:1]
				}
				s.Target(target)
				s.Policy = ignore
				s.Plan().Complete().Lists(items...)
			}
		}
	}
}

func TestAMissingPermissionIsNamed(t *testing.T) {
	for _, permission := range []string{"issues", "pull-requests", "contents"} {
		for _, target := range []string{"acme", "acme/app"} {
			s := OverHTTP(t)
			s.App.Withhold(permission).Pull(Ana, Ago(100)).Push(Ago(100))
			s.Target(target)
			s.Run().Fails(`give it "` + permission + `: read"`)
			Same(t, "the writes", s.Writes(), nil)
		}
	}
}

func TestPatternsOfOneOwnerShareItsListing(t *testing.T) {
	s := OverHTTP(t)
	swept := []*gh.Item{s.IssueIn("acme/sdk-go"), s.IssueIn("acme/Web-Docs")}
	s.IssueIn("acme/app")
	s.Target("acme/sdk-*", "acme/*-docs", "acme/cli-*")
	s.Plan().Complete().Lists(swept...).Warns("acme/cli-* matches no repository")
	Same(t, "the surveys", len(s.Asking(InSurvey)), 1)
}

func TestManyArchivedRepositoriesMakeOneShortWarning(t *testing.T) {
	s := OverHTTP(t)
	for n := range 8 {
		s.Hub.Repo(fmt.Sprintf("acme/old-%d", n)).Archive()
	}
	s.Target("acme")
	s.Plan().Complete().Warns("acme/old-4, and 3 more")
}

func TestWhatDoesNotExistIsAnErrorAndTheRestGoesOn(t *testing.T) {
	s := OverHTTP(t)
	issue := s.IssueIn("acme/app")
	s.Target("acmee", "acme/gone", "acme/app#99", "acme/app")
	s.Run().Fails("acme/app#99: Could not resolve", "acme/gone: Could not resolve",
		"acmee: GitHub has no user or organisation")
	s.Is(issue, gh.Open, 1, Stale)
}

func TestNamedRepositoriesAndItemsShareALookup(t *testing.T) {
	s := OverHTTP(t)
	s.IssueIn("acme/app")
	closed := s.IssueIn("acme/app").Close(Maya, Ago(50))
	all, names := []*gh.Item{closed}, []string{closed.String()}
	for n := range 120 {
		name := fmt.Sprintf("owner-%d/tool", n)
		all, names = append(all, s.IssueIn(name)), append(names, name)
	}
	s.Target(names...)
	s.Plan().Complete().Lists(all...)
	Same(t, "the lookups", len(s.Asking(InSurvey)), 2)
}

func TestARenamedRepositoryIsFollowed(t *testing.T) {
	s := OverHTTP(t)
	issue := s.IssueIn("acme/app")
	s.App.Rename("product")
	s.Scope.Exclude = []string{"acme/product"}
	s.Plan().Complete().Lists()

	s.Scope.Exclude = nil
	s.Run().Complete().Lists(issue).Warns("acme/app has been renamed to acme/product")
	s.Is(issue, gh.Open, 1, Stale)
}

func TestARepositoryRenamedDuringTheRunIsStillWrittenTo(t *testing.T) {
	s := OverHTTP(t)
	issues := Idle(s.App, 2)
	s.AtFirst(InHistory, func(_ *gh.Request, serve func() gh.Reply) gh.Reply {
		s.App.Rename("product")
		return serve()
	})
	s.Run().Complete()
	s.Is(issues[0], gh.Open, 1, Stale)
	s.Is(issues[1], gh.Open, 1, Stale)
}

func TestAnArchivedRepositoryThatIsNamedIsListedAndLeftAlone(t *testing.T) {
	s := OverHTTP(t)
	issue := s.IssueIn("acme/app")
	s.App.Archive()
	Same(t, "the cause", s.Run().Complete().Of(issue).Cause, step.CauseArchived)
	Same(t, "the writes", s.Writes(), nil)
}

func TestEachRepositoryIsInOneShardWhateverItsName(t *testing.T) {
	s := OverHTTP(t)
	const repos, shards = 30, 3
	for n := range repos {
		s.IssueIn(fmt.Sprintf("acme/r%d", n)).Describe(fmt.Sprint(n), "")
	}
	s.Target("acme")
	share := func(index uint64) (titles []string) {
		s.Scope.Shard = target.Shard{Index: index, Count: shards}
		for _, it := range s.Plan().Complete().Report.Items {
			titles = append(titles, it.Title)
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
		s.Hub.Repo(fmt.Sprintf("acme/r%d", n)).Rename(fmt.Sprintf("renamed-%d", n))
	}
	Same(t, "a share after renaming", share(1), shares[1])
}
