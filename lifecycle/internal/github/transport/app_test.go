package transport_test

import (
	"errors"
	"net/http"
	"testing"
	"time"

	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest"
	. "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest/scene" //nolint:revive // a test vocabulary
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/transport"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// refuseAtFirst answers requests for the field with that status, for that long from now.
func refuseAtFirst(s *Scene, field string, status int, lasting time.Duration) {
	start := time.Now()
	s.Hub.Intercept(func(r *gh.Request, serve func() gh.Reply) gh.Reply {
		if r.Asks(field) && time.Since(start) < lasting {
			return gh.Status(status, "Bad credentials")
		}
		return serve()
	})
}

func TestANewTokenIsTriedAgainForHalfAMinute(t *testing.T) {
	type refusal struct {
		field   string
		status  int
		lasting time.Duration
		tokens  int
	}
	EachInFakeTime(t, map[string]refusal{
		"401 to a read":       {InSurvey, http.StatusUnauthorized, 29 * time.Second, 1},
		"403 to a read":       {InSurvey, http.StatusForbidden, 29 * time.Second, 1},
		"401 to a write":      {AddComment, http.StatusUnauthorized, 2 * time.Second, 1},
		"401 to later writes": {AddComment, http.StatusUnauthorized, 29 * time.Second, 2},
		"403 to a write":      {AddComment, http.StatusForbidden, 29 * time.Second, 1},
	}, func(s *Scene, c refusal) {
		issue := s.IssueIn("acme/app")
		asApp(s, "acme")
		refuseAtFirst(s, c.field, c.status, c.lasting)
		s.Run().Complete()
		s.Is(issue, gh.Open, 1, Stale)
		s.WantAReadBetweenComments()
		Same(s, "the tokens", tokensMade(s), c.tokens)
	})
}

func TestATokenThatIsNeverAcceptedEndsTheRun(t *testing.T) {
	InFakeTime(t, func(s *Scene) {
		asApp(s, "acme")
		refuseAtFirst(s, InSurvey, http.StatusUnauthorized, time.Hour)
		run := s.Run().Fails("GitHub refused the credentials")
		if !errors.Is(run.Stopped, tracker.ErrSetup) || run.Took != transport.TokenDelay || tokensMade(s) != 1 {
			s.Errorf("stopped by %v after %s and %d tokens", run.Stopped, run.Took, tokensMade(s))
		}
	})
}

func TestWrongCredentialsAreNotWaitedFor(t *testing.T) {
	EachInFakeTime(t, map[string]func(*Scene){
		"a token":     func(s *Scene) { s.Options.Token += "x" },
		"an App's id": func(s *Scene) { asApp(s, "acme"); s.Options.AppID += "5" },
	}, func(s *Scene, spoil func(*Scene)) {
		spoil(s)
		run := s.Run().Fails("check the token, or the App's id and key")
		if !errors.Is(run.Stopped, tracker.ErrSetup) || run.Took != 0 {
			s.Errorf("stopped by %v after %s", run.Stopped, run.Took)
		}
	})
}

func TestARateLimitOnANewTokenIsWaitedOutInFull(t *testing.T) {
	InFakeTime(t, func(s *Scene) {
		asApp(s, "acme")
		s.Hub.Intercept(gh.Once(InSurvey, gh.SecondaryLimit(time.Minute)))
		Same(s, "the time taken", s.Plan().Complete().Took, time.Minute)
	})
}

func TestAStray401IsTriedAgainForHalfAMinute(t *testing.T) {
	EachInFakeTime(t, map[string]string{
		"a listing": InListing, "a history": InHistory, "a label": AddLabels, "a notice": AddComment,
	}, func(s *Scene, field string) {
		issue := s.IssueIn("acme/app")
		refuseAtFirst(s, field, http.StatusUnauthorized, 29*time.Second)
		s.Run().Complete()
		s.Is(issue, gh.Open, 1, Stale)
		s.WantAReadBetweenComments()
	})
}

func TestA401ThatLastsEndsTheRunAfterHalfAMinute(t *testing.T) {
	EachInFakeTime(t, map[string]string{"a read": InListing, "a write": AddLabels}, func(s *Scene, field string) {
		Idle(s.App, 3)
		refuseAtFirst(s, field, http.StatusUnauthorized, time.Hour)
		run := s.Run().Fails("GitHub refused the credentials")
		if !errors.Is(run.Stopped, tracker.ErrSetup) || run.Took != transport.TokenDelay {
			s.Errorf("stopped by %v after %s", run.Stopped, run.Took)
		}
	})
}

func TestANoticeThatWasPostedDespiteA401IsNotPostedAgain(t *testing.T) {
	InFakeTime(t, func(s *Scene) {
		issue := s.IssueIn("acme/app")
		s.AtFirst(AddComment, func(_ *gh.Request, serve func() gh.Reply) gh.Reply {
			serve()
			return gh.Status(http.StatusUnauthorized, "Bad credentials")
		})
		s.Run().Complete()
		s.Is(issue, gh.Open, 1, Stale)
	})
}
