package github

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle"
	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/githubtest"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
)

const (
	deleteBranches = "close: {delete-branch: true}"
	topic          = "topic-1"
)

func TestABranchIsDeletedAfterTheClose(t *testing.T) {
	s := overHTTP(t)
	s.policy = deleteBranches
	pull := doomed(s.app.Pull)
	s.app.Pull(ana, ago(300)).Into(topic).Close(ana, ago(200))
	s.app.Pull(ana, ago(300)).From(s.app, topic).Close(ana, ago(200))
	s.run().complete()
	s.is(pull, gh.Closed, 3, rotten)
	same(t, "the writes", s.writes(), []string{addComment, "closePullRequest", "deleteRef"})
	same(t, "the branch exists", s.app.HasBranch(topic), false)
}

func TestABranchThatAnythingMayNeedIsKept(t *testing.T) {
	for why, arrange := range map[string]func(*scene, *gh.Item){
		"in another repository":    func(s *scene, pull *gh.Item) { pull.From(s.hub.Repo("ana/app"), topic) },
		"the default branch":       func(s *scene, pull *gh.Item) { pull.From(s.app, "main").Into("release") },
		"protected":                func(s *scene, _ *gh.Item) { s.app.Protect(topic) },
		"the head of another open": func(s *scene, _ *gh.Item) { s.app.Pull(ana, ago(1)).From(s.app, topic) },
		"the base of another open": func(s *scene, _ *gh.Item) { s.app.Pull(ana, ago(1)).Into(topic) },
		"gone already":             func(s *scene, _ *gh.Item) { s.app.DeleteBranch(topic) },
	} {
		t.Run(why, func(t *testing.T) {
			s := overHTTP(t)
			s.policy = deleteBranches
			pull := doomed(s.app.Pull)
			arrange(s, pull)
			got := s.run().complete().of(pull)
			if got.Status != result.Done || !strings.Contains(strings.Join(got.Notes, "\n"), why) {
				t.Errorf("status %s, notes %q", got.Status, got.Notes)
			}
			same(t, "the writes", s.writes(), []string{addComment, "closePullRequest"})
		})
	}
}

func TestProtectionShowsToATokenThatIsNoAdministrator(t *testing.T) {
	for _, protected := range []bool{false, true} {
		s := overHTTP(t)
		s.policy = deleteBranches
		doomed(s.app.Pull)
		if protected {
			s.app.Protect(topic)
		}
		hidden := gh.Forbidden
		hidden.Path = []any{"node", "headRef", "branchProtectionRule"}
		s.atFirst("branchProtectionRule", func(_ *gh.Request, serve func() gh.Reply) gh.Reply {
			return serve().Null(gh.Under("branchProtectionRule")).Beside(hidden)
		})
		s.run().complete()
		same(t, "the branch exists", s.app.HasBranch(topic), protected)
	}
}

func TestABranchWhoseGuardsCannotBeReadIsKept(t *testing.T) {
	spots := []string{"headRef", "defaultBranchRef", "associatedPullRequests", "refUpdateRule", "node.pullRequests"}
	for _, spot := range spots {
		t.Run(spot, func(t *testing.T) {
			s := overHTTP(t)
			s.policy = deleteBranches
			doomed(s.app.Pull)
			if spot == "refUpdateRule" {
				s.app.Protect(topic)
			}
			s.spoil(func(r gh.Reply) gh.Reply { return r.Null(gh.Under(spot), gh.Forbidden) })
			report, err := json.Marshal(s.run().Report)
			if err != nil || !strings.Contains(string(report), gh.Forbidden.Message) {
				t.Errorf("the report does not give the cause: %s", report)
			}
			same(t, "the writes", s.writes(), []string{addComment, "closePullRequest"})
		})
	}
}

func TestABranchThatMayNotBeDeletedHoldsUpNoOtherClose(t *testing.T) {
	s := overHTTP(t)
	s.policy = deleteBranches
	s.app.Deny("deleteRef")
	pulls := []*gh.Item{doomed(s.app.Pull), doomed(s.app.Pull)}
	s.run().fails(`give it "contents: write"`, `give it "contents: write"`)
	s.is(pulls[1], gh.Closed, 3, rotten)
}

var aboutBranches = sweep.Query{Branches: true, ClosedWithin: 7 * 24 * time.Hour}

// branchOf returns what a Reread says of the branch, and fails if a Read says otherwise.
func (s *scene) branchOf(pull *gh.Item, query sweep.Query) (deletable bool, kept string) {
	s.Helper()
	c := s.client()
	s.list(c, query)
	item := s.whole(c, pull)
	s.must(c.Read(s.Context(), []sweep.Key{sweep.KeyOf(&item)}, func(_ sweep.Key, read lifecycle.Item, err error) {
		if err != nil || read.BranchID != item.BranchID || read.BranchKept != item.BranchKept {
			s.Errorf("Read says %q and %q, with the error %v", read.BranchID, read.BranchKept, err)
		}
	}))
	return item.BranchID != "", item.BranchKept
}

func TestAWholeReadSaysWhetherABranchMayBeDeleted(t *testing.T) {
	const protected, names = "it is protected", "BRANCH_NAME_PATTERN"
	type branch struct {
		arrange func(*scene, *gh.Item)
		kept    string
	}
	ruled := func(lacks []string, types ...string) func(*scene, *gh.Item) {
		return func(s *scene, _ *gh.Item) {
			s.app.AddRules(topic, types...)
			s.hub.Enterprise(lacks...)
			s.options.URL = "https://git.example/api/graphql"
		}
	}
	nulled := func(spot string) branch {
		return branch{func(s *scene, _ *gh.Item) {
			s.app.AddRules(topic, names)
			s.hub.Intercept(func(r *gh.Request, serve func() gh.Reply) gh.Reply {
				if r.Asks("headRef") || strings.Contains(r.Query, "baseRefName") {
					return serve().Null(gh.Under(spot))
				}
				return serve()
			})
		}, "it could not be checked: " + errHole.Error()}
	}
	eachInFakeTime(t, map[string]branch{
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
			func(s *scene, _ *gh.Item) { s.app.PushTo(topic) }, "it has commits that the pull request lacks",
		},
		"restored": {
			func(_ *scene, pull *gh.Item) { pull.RestoreBranch(ana, ago(0)) }, "it was restored after the close",
		},
		"restored before the close": {func(_ *scene, pull *gh.Item) {
			pull.RestoreBranch(ana, ago(0.9)).Reopen(ana, ago(0.8)).Close(reaper, ago(0.7))
		}, ""},
		"gone": {func(s *scene, _ *gh.Item) { s.app.DeleteBranch(topic) }, "it is gone already"},
		"a check that fails": {
			func(s *scene, _ *gh.Item) {
				s.always("refUpdateRule", gh.Errors(gh.Error{Type: "OTHER", Message: "No."}))
			},
			"it could not be checked: No.",
		},
		"null rules": nulled("rules"), "a null rule": nulled("rules.nodes.0"), "a null tip": nulled("target"),
		"null events": nulled("timelineItems"), "a null repository": nulled("repository"),
		"null heads": nulled("associatedPullRequests"), "null bases": nulled("node.pullRequests"),
	}, func(s *scene, c branch) {
		pull := closedPull(s.app)
		c.arrange(s, pull)
		if deletable, kept := s.branchOf(pull, aboutBranches); kept != c.kept || deletable != (c.kept == "") {
			s.Errorf("deletable is %t, and kept is %q", deletable, kept)
		}
	})
}

func TestOnlyABranchThatWasAskedAboutIsChecked(t *testing.T) {
	type unasked struct {
		open  func(*gh.Repo) *gh.Item
		query sweep.Query
	}
	eachInFakeTime(t, map[string]unasked{
		"not wanted":      {closedPull, sweep.Query{ClosedWithin: aboutBranches.ClosedWithin}},
		"open":            {func(r *gh.Repo) *gh.Item { return r.Pull(ana, ago(1)) }, aboutBranches},
		"an issue":        {closedIssue, aboutBranches},
		"merged":          {func(r *gh.Repo) *gh.Item { return doomed(r.Pull).Merge(maya, ago(1)) }, aboutBranches},
		"closed long ago": {func(r *gh.Repo) *gh.Item { return doomed(r.Pull).Reap(reaper, ago(8)) }, aboutBranches},
	}, func(s *scene, c unasked) {
		deletable, kept := s.branchOf(c.open(s.app), c.query)
		if deletable || kept != "" || len(s.asking("isCrossRepository")) > 0 {
			s.Errorf("it was checked: deletable is %t, and kept is %q", deletable, kept)
		}
	})
}

func TestABranchThatWasNotFoundSafeIsNotDeleted(t *testing.T) {
	s := newScene(t)
	c := s.client()
	made, err := c.Write(t.Context(), s.whole(c, closedPull(s.app)), []lifecycle.Write{{Op: lifecycle.OpDeleteBranch}})
	if len(made) > 0 || err == nil || len(s.writes()) > 0 {
		t.Errorf("made %v by %q, with the error %v", made, s.writes(), err)
	}
}

func TestAPushDuringAWaitKeepsTheBranch(t *testing.T) {
	inFakeTime(t, func(s *scene) {
		s.policy = deleteBranches
		doomed(s.app.Pull)
		s.atFirst("deleteRef", func(*gh.Request, func() gh.Reply) gh.Reply {
			s.app.PushTo(topic)
			return gh.SecondaryLimit(time.Minute)
		})
		s.run().complete()
		same(s, "the branch exists", s.app.HasBranch(topic), true)
	})
}
