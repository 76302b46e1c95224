package write_test

import (
	"testing"

	. "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest/scene" //nolint:revive // a test vocabulary
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
)

func TestAnItemThatBecameADiscussionIsSkipped(t *testing.T) {
	EachInFakeTime(t, map[string]struct{ policy, refused string }{
		"at its lock":    {"lock: 30d", "lockLockable"},
		"at its comment": {"lock: {after: 30d, message: Locked.}", AddComment},
	}, func(s *Scene, c struct{ policy, refused string }) {
		moved := s.App.Issue(Ana, Ago(100)).Close(Maya, Ago(90))
		usual := s.App.Issue(Ana, Ago(100)).Close(Maya, Ago(80))
		s.Policy = c.policy
		s.App.Refuse(c.refused, "Issues that were converted cannot be modified; see the discussion.", 1)
		run := s.Run().Complete()
		Same(s, "the statuses", []result.Status{run.Of(moved).Status, run.Of(usual).Status},
			[]result.Status{result.Changed, result.Done})
	})
}

func TestARefusalNamesTheRoleWhereTriageIsNotEnough(t *testing.T) {
	EachInFakeTime(t, map[string]string{"create labels": "stale: {label: new}", "lock conversations": "lock: 30d"},
		func(s *Scene, policy string) {
			s.App.Triage().Issue(Ana, Ago(100)).Close(Maya, Ago(90))
			s.IssueIn("acme/app")
			s.Policy = policy
			s.Run().Fails("needs the role Write")
		})
}
