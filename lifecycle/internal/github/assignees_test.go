package github

import (
	"errors"
	"testing"

	"github.com/lifecycle-reaper/reaper/lifecycle"
	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/githubtest"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
)

func (s *scene) write(item *gh.Item, w lifecycle.Write) error {
	c := s.client()
	_, err := c.Write(s.Context(), s.whole(c, item), []lifecycle.Write{w})
	return err
}

func TestABotIsAssignedLikeAnyoneAndADeletedAccountIsLeftOut(t *testing.T) {
	inFakeTime(t, func(s *scene) {
		pull := s.app.Pull(ana, ago(9)).Assign(maya, ago(8), "bo").Assign(maya, ago(8), "coder[bot]").
			Unassign(maya, ago(7), "")
		s.must(s.write(pull, assigneeWrite(lifecycle.OpUnassign, "BO", "coder")))
		same(s, "the assignees", pull.Assignees(), nil)
		s.must(s.write(pull, assigneeWrite(lifecycle.OpAssign, "gone", "coder", "bo")))
		same(s, "the assignees", pull.Assignees(), []string{"coder", "bo"})
		err := s.write(pull, assigneeWrite(lifecycle.OpAssign, "gone"))
		if err == nil || err.Error() != "the account gone has been deleted or renamed" {
			s.Errorf("the error is %v", err)
		}
	})
}

func TestALockHasItsReason(t *testing.T) {
	for word, want := range map[string]string{"": "", "off-topic": "OFF_TOPIC", "resolved": "RESOLVED"} {
		inFakeTime(t, func(s *scene) {
			issue := closedIssue(s.app)
			s.must(s.write(issue, lifecycle.Write{Op: lifecycle.OpLock, LockReason: word}))
			if locked, reason := issue.Locked(); !locked || reason != want {
				s.Errorf("for %q, locked is %t with the reason %q", word, locked, reason)
			}
		})
	}
}

func TestALockExcusesOnlyARefusedComment(t *testing.T) {
	for _, name := range []string{addComment, addLabels, removeLabels, "unlockLockable"} {
		inFakeTime(t, func(s *scene) {
			_, err := provables[name].try(s, func() { s.app.Refuse(name, "This issue is locked", 1) })
			if err == nil || errors.Is(err, sweep.ErrSealed) != (name == addComment) {
				s.Errorf("%s: the error %v has the wrong class", name, err)
			}
		})
	}
}
