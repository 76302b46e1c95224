package write_test

import (
	"bytes"
	"errors"
	"testing"

	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest"
	. "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest/scene" //nolint:revive // a test vocabulary
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

func writeTo(s *Scene, item *gh.Item, w step.Write) error {
	c := s.Client()
	_, err := c.Write(s.Context(), s.Whole(c, item), []step.Write{w})
	return err
}

func TestABotIsAssignedLikeAnyoneAndADeletedAccountIsLeftOut(t *testing.T) {
	InFakeTime(t, func(s *Scene) {
		pull := s.App.Pull(Ana, Ago(9)).Assign(Maya, Ago(8), "bo").Assign(Maya, Ago(8), "coder[bot]").
			Unassign(Maya, Ago(7), "")
		s.Must(writeTo(s, pull, assigneeWrite(step.OpUnassign, "BO", "coder[bot]")))
		Same(s, "the assignees", pull.Assignees(), nil)
		s.Must(writeTo(s, pull, assigneeWrite(step.OpAssign, "gone", "coder[bot]", "bo")))
		Same(s, "the assignees", pull.Assignees(), []string{"coder", "bo"})
		err := writeTo(s, pull, assigneeWrite(step.OpAssign, "gone"))
		if err == nil || err.Error() != "the account gone has been deleted or renamed" {
			s.Errorf("the error is %v", err)
		}
	})
}

func TestAnAppThatStaysAssignedIsNotTakenForUnassigned(t *testing.T) {
	InFakeTime(t, func(s *Scene) {
		issue := s.App.Issue(Ana, Ago(9)).Assign(Maya, Ago(8), "coder[bot]")
		s.AtFirst("removeAssigneesFromAssignable", func(_ *gh.Request, serve func() gh.Reply) gh.Reply {
			reply := serve()
			reply.Body = bytes.Replace(reply.Body, []byte(`"assignedActors":{"nodes":[]`),
				[]byte(`"assignedActors":{"nodes":[{"id":"U_coder[bot]"}]`), 1)
			return reply
		})
		err := writeTo(s, issue, assigneeWrite(step.OpUnassign, "coder[bot]"))
		if !errors.Is(err, tracker.ErrUncertain) {
			s.Errorf("the error is %v", err)
		}
	})
}

func TestAServerWithoutAssignedAppsStillUnassignsPeople(t *testing.T) {
	InFakeTime(t, func(s *Scene) {
		s.Hub.Enterprise("assignedActors")
		s.Options.URL = "https://github.example/api/graphql"
		issue := s.App.Issue(Ana, Ago(9)).Assign(Maya, Ago(8), "bo")
		s.Must(writeTo(s, issue, assigneeWrite(step.OpUnassign, "bo")))
		Same(s, "the assignees", issue.Assignees(), nil)
		s.Must(writeTo(s, issue, assigneeWrite(step.OpAssign, "bo")))
		Same(s, "the assignees", issue.Assignees(), []string{"bo"})
	})
}

func TestALockHasItsReason(t *testing.T) {
	for word, want := range map[string]string{"": "", "off-topic": "OFF_TOPIC", "resolved": "RESOLVED"} {
		InFakeTime(t, func(s *Scene) {
			issue := ClosedIssue(s.App)
			s.Must(writeTo(s, issue, step.Write{Op: step.OpLock, LockReason: word}))
			if locked, reason := issue.Locked(); !locked || reason != want {
				s.Errorf("for %q, locked is %t with the reason %q", word, locked, reason)
			}
			events := s.Whole(s.Client(), issue).Events
			Same(s, "the reason in its history", events[len(events)-1].Name, word)
		})
	}
}

func TestALockExcusesOnlyARefusedComment(t *testing.T) {
	for _, name := range []string{AddComment, AddLabels, RemoveLabels, "unlockLockable"} {
		InFakeTime(t, func(s *Scene) {
			_, err := provables[name].try(s, func() { s.App.Refuse(name, "This issue is locked", 1) })
			if err == nil || errors.Is(err, tracker.ErrSealed) != (name == AddComment) {
				s.Errorf("%s: the error %v has the wrong class", name, err)
			}
		})
	}
}
