package github

import (
	"strings"
	"testing"

	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/githubtest"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/report"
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
			if got.Status != report.Done || !strings.Contains(strings.Join(got.Notes, "\n"), why) {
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
	for _, spot := range []string{"headRef", "defaultBranchRef", "associatedPullRequests", "refUpdateRule", "node.pullRequests"} {
		t.Run(spot, func(t *testing.T) {
			s := overHTTP(t)
			s.policy = deleteBranches
			doomed(s.app.Pull)
			if spot == "refUpdateRule" {
				s.app.Protect(topic)
			}
			s.spoil(func(r gh.Reply) gh.Reply { return r.Null(gh.Under(spot), gh.Forbidden) })
			s.run().fails(gh.Forbidden.Message)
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
