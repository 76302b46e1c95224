package github

import (
	"errors"
	"net/http"
	"testing"
	"time"

	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/githubtest"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
)

// refuseAtFirst answers requests for the field with that status, for that long from now.
func (s *scene) refuseAtFirst(field string, status int, lasting time.Duration) {
	start := time.Now()
	s.hub.Intercept(func(r *gh.Request, serve func() gh.Reply) gh.Reply {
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
	eachInFakeTime(t, map[string]refusal{
		"401 to a read":       {inSurvey, http.StatusUnauthorized, 29 * time.Second, 1},
		"403 to a read":       {inSurvey, http.StatusForbidden, 29 * time.Second, 1},
		"401 to a write":      {addComment, http.StatusUnauthorized, 2 * time.Second, 1},
		"401 to later writes": {addComment, http.StatusUnauthorized, 29 * time.Second, 2},
		"403 to a write":      {addComment, http.StatusForbidden, 29 * time.Second, 1},
	}, func(s *scene, c refusal) {
		issue := s.issueIn("acme/app")
		s.asApp("acme")
		s.refuseAtFirst(c.field, c.status, c.lasting)
		s.run().complete()
		s.is(issue, gh.Open, 1, stale)
		s.wantAReadBetweenComments()
		same(s, "the tokens", s.tokensMade(), c.tokens)
	})
}

func TestATokenThatIsNeverAcceptedEndsTheRun(t *testing.T) {
	inFakeTime(t, func(s *scene) {
		s.asApp("acme")
		s.refuseAtFirst(inSurvey, http.StatusUnauthorized, time.Hour)
		run := s.run().fails("GitHub refused the credentials")
		if !errors.Is(run.Stopped, sweep.ErrSetup) || run.took != tokenDelay || s.tokensMade() != 1 {
			s.Errorf("stopped by %v after %s and %d tokens", run.Stopped, run.took, s.tokensMade())
		}
	})
}

func TestWrongCredentialsAreNotWaitedFor(t *testing.T) {
	eachInFakeTime(t, map[string]func(*scene){
		"a token":     func(s *scene) { s.options.Token += "x" },
		"an App's id": func(s *scene) { s.asApp("acme"); s.options.AppID++ },
	}, func(s *scene, spoil func(*scene)) {
		spoil(s)
		run := s.run().fails("check the token, or the App's id and key")
		if !errors.Is(run.Stopped, sweep.ErrSetup) || run.took != 0 {
			s.Errorf("stopped by %v after %s", run.Stopped, run.took)
		}
	})
}

func TestARateLimitOnANewTokenIsWaitedOutInFull(t *testing.T) {
	inFakeTime(t, func(s *scene) {
		s.asApp("acme")
		s.hub.Intercept(gh.Once(inSurvey, gh.SecondaryLimit(time.Minute)))
		same(s, "the time taken", s.plan().complete().took, time.Minute)
	})
}
