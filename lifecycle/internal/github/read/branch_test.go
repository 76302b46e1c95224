package read_test

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest"
	. "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest/scene" //nolint:revive // a test vocabulary
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/transport"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

func TestABranchIsDeletedAfterTheClose(t *testing.T) {
	s := OverHTTP(t)
	s.Policy = DeleteBranches
	pull := Doomed(s.App.Pull)
	s.App.Pull(Ana, Ago(300)).Into(Topic).Close(Ana, Ago(200))
	s.App.Pull(Ana, Ago(300)).From(s.App, Topic).Close(Ana, Ago(200))
	s.Run().Complete()
	s.Is(pull, gh.Closed, 3, Rotten)
	Same(t, "the writes", s.Writes(), []string{AddComment, "closePullRequest", "deleteRef"})
	Same(t, "the branch exists", s.App.HasBranch(Topic), false)
}

func TestABranchThatAnythingMayNeedIsKept(t *testing.T) {
	for why, arrange := range map[string]func(*Scene, *gh.Item){
		"in another repository":    func(s *Scene, pull *gh.Item) { pull.From(s.Hub.Repo("ana/app"), Topic) },
		"the default branch":       func(s *Scene, pull *gh.Item) { pull.From(s.App, "main").Into("release") },
		"protected":                func(s *Scene, _ *gh.Item) { s.App.Protect(Topic) },
		"the head of another open": func(s *Scene, _ *gh.Item) { s.App.Pull(Ana, Ago(1)).From(s.App, Topic) },
		"the base of another open": func(s *Scene, _ *gh.Item) { s.App.Pull(Ana, Ago(1)).Into(Topic) },
		"gone already":             func(s *Scene, _ *gh.Item) { s.App.DeleteBranch(Topic) },
	} {
		t.Run(why, func(t *testing.T) {
			s := OverHTTP(t)
			s.Policy = DeleteBranches
			pull := Doomed(s.App.Pull)
			arrange(s, pull)
			got := s.Run().Complete().Of(pull)
			if got.Status != result.Done || !strings.Contains(strings.Join(got.Notes, "\n"), why) {
				t.Errorf("status %s, notes %q", got.Status, got.Notes)
			}
			Same(t, "the writes", s.Writes(), []string{AddComment, "closePullRequest"})
		})
	}
}

func TestProtectionShowsToATokenThatIsNoAdministrator(t *testing.T) {
	for _, protected := range []bool{false, true} {
		s := OverHTTP(t)
		s.Policy = DeleteBranches
		Doomed(s.App.Pull)
		if protected {
			s.App.Protect(Topic)
		}
		hidden := gh.Forbidden
		hidden.Path = []any{"node", "headRef", "branchProtectionRule"}
		s.AtFirst("branchProtectionRule", func(_ *gh.Request, serve func() gh.Reply) gh.Reply {
			return serve().Null(gh.Under("branchProtectionRule")).Beside(hidden)
		})
		s.Run().Complete()
		Same(t, "the branch exists", s.App.HasBranch(Topic), protected)
	}
}

func TestABranchWhoseGuardsCannotBeReadIsKept(t *testing.T) {
	spots := []string{"headRef", "defaultBranchRef", "associatedPullRequests", "refUpdateRule", "node.pullRequests"}
	for _, spot := range spots {
		t.Run(spot, func(t *testing.T) {
			s := OverHTTP(t)
			s.Policy = DeleteBranches
			Doomed(s.App.Pull)
			if spot == "refUpdateRule" {
				s.App.Protect(Topic)
			}
			s.Spoil(func(r gh.Reply) gh.Reply { return r.Null(gh.Under(spot), gh.Forbidden) })
			report, err := json.Marshal(s.Run().Report)
			if err != nil || !strings.Contains(string(report), gh.Forbidden.Message) {
				t.Errorf("the report does not give the cause: %s", report)
			}
			Same(t, "the writes", s.Writes(), []string{AddComment, "closePullRequest"})
		})
	}
}

func TestABranchThatMayNotBeDeletedHoldsUpNoOtherClose(t *testing.T) {
	s := OverHTTP(t)
	s.Policy = DeleteBranches
	s.App.Deny("deleteRef")
	pulls := []*gh.Item{Doomed(s.App.Pull), Doomed(s.App.Pull)}
	s.Run().Fails(`give it "contents: write"`, `give it "contents: write"`)
	s.Is(pulls[1], gh.Closed, 3, Rotten)
}

// branchOf returns what a Reread says of the branch, and fails if a Read says otherwise.
func branchOf(s *Scene, pull *gh.Item, query tracker.Query) (deletable bool, kept string) {
	s.Helper()
	c := s.Client()
	s.List(c, query)
	it, unchecked := c.Reread(s.Context(), tracker.Key{ID: pull.ID(), Repo: "acme/app"}, 1)
	if unchecked != nil && (!errors.As(unchecked, new(tracker.BranchUnchecked)) || unchecked.Error() != it.BranchKept) {
		s.Errorf("Reread keeps it as %q, with the error %v", it.BranchKept, unchecked)
	}
	keys := []tracker.Key{tracker.KeyOf(&it)}
	s.Must(c.Read(s.Context(), keys, tracker.Reserve{}, func(_ tracker.Key, read item.Item, err error) {
		if err != nil || read.BranchID != it.BranchID || read.BranchKept != it.BranchKept {
			s.Errorf("Read says %q and %q, with the error %v", read.BranchID, read.BranchKept, err)
		}
	}))
	return it.BranchID != "", it.BranchKept
}

func TestAWholeReadSaysWhetherABranchMayBeDeleted(t *testing.T) {
	const protected, names = "it is protected", "BRANCH_NAME_PATTERN"
	type branch struct {
		arrange func(*Scene, *gh.Item)
		kept    string
	}
	ruled := func(lacks []string, types ...string) func(*Scene, *gh.Item) {
		return func(s *Scene, _ *gh.Item) {
			s.App.AddRules(Topic, types...)
			s.Hub.Enterprise(lacks...)
			s.Options.URL = "https://git.example/api/graphql"
		}
	}
	nulled := func(spot string) branch {
		return branch{func(s *Scene, _ *gh.Item) {
			s.App.AddRules(Topic, names)
			s.Hub.Intercept(func(r *gh.Request, serve func() gh.Reply) gh.Reply {
				if r.Asks("headRef") || strings.Contains(r.Query, "baseRefName") {
					return serve().Null(gh.Under(spot))
				}
				return serve()
			})
		}, "it could not be checked: " + transport.ErrHole.Error()}
	}
	EachInFakeTime(t, map[string]branch{
		"no rules":               {ruled(nil), ""},
		"rules about names":      {ruled(nil, names, "TAG_NAME_PATTERN"), ""},
		"a rule on deletion":     {ruled(nil, names, "DELETION"), protected},
		"another rule":           {ruled(nil, "PULL_REQUEST"), protected},
		"a second page of rules": {ruled(nil, slices.Repeat([]string{names}, 101)...), protected},
		"no field, no ruleset":   {ruled([]string{"rules"}), ""},
		"no field, a ruleset": {
			ruled([]string{"rules"}, "DELETION"), "a ruleset may protect it, and this server cannot tell",
		},
		"a server without rulesets": {ruled([]string{"rules", "rulesets"}), ""},
		"a later commit": {
			func(s *Scene, _ *gh.Item) { s.App.PushTo(Topic) }, "it has commits that the pull request lacks",
		},
		"restored": {
			func(_ *Scene, pull *gh.Item) { pull.RestoreBranch(Ana, Ago(0)) }, "it was restored after the close",
		},
		"restored before the close": {func(_ *Scene, pull *gh.Item) {
			pull.RestoreBranch(Ana, Ago(0.9)).Reopen(Ana, Ago(0.8)).Close(Reaper, Ago(0.7))
		}, ""},
		"gone": {func(s *Scene, _ *gh.Item) { s.App.DeleteBranch(Topic) }, "it is gone already"},
		"a check that fails": {
			func(s *Scene, _ *gh.Item) {
				s.Always("refUpdateRule", gh.Errors(gh.Error{Type: "OTHER", Message: "No."}))
			},
			"it could not be checked: No.",
		},
		"null rules": nulled("rules"), "a null rule": nulled("rules.nodes.0"), "a null tip": nulled("target"),
		"null events": nulled("timelineItems"), "a null repository": nulled("repository"),
		"null heads": nulled("associatedPullRequests"), "null bases": nulled("node.pullRequests"),
	}, func(s *Scene, c branch) {
		pull := ClosedPull(s.App)
		c.arrange(s, pull)
		if deletable, kept := branchOf(s, pull, AboutBranches); kept != c.kept || deletable != (c.kept == "") {
			s.Errorf("deletable is %t, and kept is %q", deletable, kept)
		}
	})
}

func TestOnlyABranchThatWasAskedAboutIsChecked(t *testing.T) {
	type unasked struct {
		open  func(*gh.Repo) *gh.Item
		query tracker.Query
	}
	EachInFakeTime(t, map[string]unasked{
		"not wanted":      {ClosedPull, tracker.Query{ClosedWithin: AboutBranches.ClosedWithin}},
		"open":            {func(r *gh.Repo) *gh.Item { return r.Pull(Ana, Ago(1)) }, AboutBranches},
		"an issue":        {ClosedIssue, AboutBranches},
		"merged":          {func(r *gh.Repo) *gh.Item { return Doomed(r.Pull).Merge(Maya, Ago(1)) }, AboutBranches},
		"closed long ago": {func(r *gh.Repo) *gh.Item { return Doomed(r.Pull).Reap(Reaper, Ago(8)) }, AboutBranches},
	}, func(s *Scene, c unasked) {
		deletable, kept := branchOf(s, c.open(s.App), c.query)
		if deletable || kept != "" || len(s.Asking("isCrossRepository")) > 0 {
			s.Errorf("it was checked: deletable is %t, and kept is %q", deletable, kept)
		}
	})
}

func TestABranchThatWasNotFoundSafeIsNotDeleted(t *testing.T) {
	s := NewScene(t)
	c := s.Client()
	made, err := c.Write(t.Context(), s.Whole(c, ClosedPull(s.App)), []step.Write{{Op: step.OpDeleteBranch}})
	if len(made) > 0 || err == nil || len(s.Writes()) > 0 {
		t.Errorf("made %v by %q, with the error %v", made, s.Writes(), err)
	}
}

func TestAPushDuringAWaitKeepsTheBranch(t *testing.T) {
	InFakeTime(t, func(s *Scene) {
		s.Policy = DeleteBranches
		Doomed(s.App.Pull)
		s.AtFirst("deleteRef", func(*gh.Request, func() gh.Reply) gh.Reply {
			s.App.PushTo(Topic)
			return gh.SecondaryLimit(time.Minute)
		})
		s.Run().Complete()
		Same(s, "the branch exists", s.App.HasBranch(Topic), true)
	})
}

func TestABranchIsKeptIfOnlyOneAnswerShowsThatItMayBeNeeded(t *testing.T) {
	EachInFakeTime(t, map[string]func(*Scene){
		"only an administrator's field shows its protection": func(s *Scene) {
			s.App.Protect(Topic)
			s.Spoil(func(r gh.Reply) gh.Reply { return r.Null(gh.Under("refUpdateRule")) })
		},
		"its name is null": func(s *Scene) {
			s.Spoil(func(r gh.Reply) gh.Reply { return r.Null(gh.Under("headRef.name")) })
		},
		"its id is null": func(s *Scene) {
			s.Spoil(func(r gh.Reply) gh.Reply { return r.Null(gh.Under("headRef.id")) })
		},
		"the list of pull requests into it comes with an error": func(s *Scene) {
			s.Hub.Intercept(func(r *gh.Request, serve func() gh.Reply) gh.Reply {
				if !strings.Contains(r.Query, "baseRefName:") {
					return serve()
				}
				hidden := gh.Forbidden
				hidden.Path = []any{"node", "pullRequests", "nodes"}
				return serve().Beside(hidden)
			})
		},
	}, func(s *Scene, arrange func(*Scene)) {
		pull := ClosedPull(s.App)
		arrange(s)
		if deletable, kept := branchOf(s, pull, AboutBranches); deletable || kept == "" {
			s.Errorf("deletable is %v, and the reason to keep it is %q", deletable, kept)
		}
	})
}
