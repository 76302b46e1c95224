package doctor

import (
	"context"
	"errors"
	"net/http"
	"testing"
	"time"

	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest"
)

func TestEachCauseOfAFailedRequestHasItsCheckAndRemedy(t *testing.T) {
	const sso = "FAILED token: acme/app: …SAML…; authorise the token for the organisation"
	for name, c := range map[string]struct {
		reply gh.Reply
		line  string
	}{
		"single sign-on, as an error": {gh.Errors(gh.SAML), sso},
		"single sign-on, as a status": {gh.Status(http.StatusForbidden, gh.SAML.Message), sso},

		"no API":       {gh.Status(http.StatusNotFound, "Not Found"), "FAILED token: no GitHub API answers…)"},
		"no answer":    {gh.Reply{}, "FAILED token: acme/app: gave up…; check --graphql-url and the network"},
		"a long limit": {gh.SecondaryLimit(time.Hour), "FAILED points: a rate limit…; wait for the limit to end…"},
	} {
		inFakeTime(t, name, func(s *scene) {
			s.hub.Intercept(func(*gh.Request, func() gh.Reply) gh.Reply { return c.reply })
			s.want(s.examine(s.Context()).Results(), c.line)
		})
	}
}

func TestRunningOutOfTimeHasItsRemedy(t *testing.T) {
	inFakeTime(t, "during a wait", func(s *scene) {
		s.hub.Intercept(func(*gh.Request, func() gh.Reply) gh.Reply { return gh.SecondaryLimit(time.Minute) })
		ctx, cancel := context.WithTimeoutCause(s.Context(), time.Second, errors.New("--timeout (1s) has passed"))
		defer cancel()
		s.want(s.examine(ctx).Results(), "FAILED targets: --timeout…; allow more time, or name fewer targets")
	})
}

func TestTheBrakeIsACheckOfItsOwn(t *testing.T) {
	inFakeTime(t, "too many are due", func(s *scene) {
		s.policy = "brake: 0"
		s.want(s.examine(s.Context()).Results(), "FAILED brake: the brake holds back…pass --brake off")
	})
}
