package transport_test

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest"
	. "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest/scene" //nolint:revive // a test vocabulary
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/transport"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// atEveryRequest breaks the first request of a run, then in a new scene the second, and so on.
func atEveryRequest(t *testing.T, hook gh.Interceptor) {
	t.Helper()
	t.Parallel()
	for n, reached := 0, true; reached && !t.Failed(); n++ {
		InFakeTime(t, func(s *Scene) {
			check := s.EveryStep()
			s.Hub.Intercept(func(r *gh.Request, serve func() gh.Reply) gh.Reply {
				if slices.Index(s.Hub.Requests(), r) == n {
					return hook(r, serve)
				}
				return serve()
			})
			run := s.Run()
			check()
			reached = s.Hub.Usage().Requests > n
			if s.Failed() || !run.Report.Complete {
				s.Errorf("broken at request %d, with the errors %v", n, run.Report.Errors)
			}
		})
	}
}

func TestOneRunGetsOverAnyRequestThatIsLost(t *testing.T) {
	atEveryRequest(t, func(*gh.Request, func() gh.Reply) gh.Reply { return gh.Reply{} })
}

func TestOneRunGetsOverAnyReplyThatIsLost(t *testing.T) {
	atEveryRequest(t, func(_ *gh.Request, serve func() gh.Reply) gh.Reply {
		serve()
		return gh.BadGateway()
	})
}

func TestOneRunGetsOverARateLimitAtAnyRequest(t *testing.T) {
	atEveryRequest(t, func(*gh.Request, func() gh.Reply) gh.Reply { return gh.SecondaryLimit(time.Minute) })
}

func TestAGlitchInAReadIsRetried(t *testing.T) {
	EachInFakeTime(t, Glitches, func(s *Scene, reply gh.Reply) {
		pull := s.App.Pull(Ana, Ago(100))
		for _, field := range []string{InSurvey, InListing, InHistory} {
			s.Hub.Intercept(gh.Once(field, reply))
			Same(s, "the status after a glitch at "+field, s.Plan().Complete().Of(pull).Status, result.Planned)
		}
	})
}

func TestAGlitchThatLastsIsNeverAnEmptyRepository(t *testing.T) {
	EachInFakeTime(t, Glitches, func(s *Scene, reply gh.Reply) {
		s.IssueIn("acme/app")
		s.Always(InSurvey, reply)
		s.Run().Fails("acme/app: gave up after 5 tries").Lists()
		Same(s, "the tries, and the check for an outage", s.Hub.Usage().Requests, 1+transport.MostRetries+1)

		s.Always("title", reply)
		s.Run().Fails("acme/app: its listing broke off: gave up after").Lists()
	})
}

func TestRetriesBackOff(t *testing.T) {
	InFakeTime(t, func(s *Scene) {
		s.Always(InSurvey, gh.Reply{})
		s.Plan().Fails("no answer from GitHub")
		tries := s.Hub.Requests()[:1+transport.MostRetries]
		for i := 2; i < len(tries); i++ {
			earlier, later := tries[i-1].At.Sub(tries[i-2].At), tries[i].At.Sub(tries[i-1].At)
			if earlier <= 0 || later <= earlier {
				s.Errorf("a pause of %s came after one of %s", later, earlier)
			}
		}
	})
}

func TestAnOutageEndsTheRun(t *testing.T) {
	InFakeTime(t, func(s *Scene) {
		var owners []string
		for n := range 50 {
			owners = append(owners, fmt.Sprint("owner-", n))
		}
		s.Target(owners...)
		s.Always(InSurvey, Glitches["503"])
		run := s.Run().Fails("gave up", "gave up", "GitHub keeps failing")
		if !errors.Is(run.Stopped, tracker.ErrStop) {
			s.Errorf("stopped by %v", run.Stopped)
		}
	})
}

func TestAServerThatHangsIsNotWaitedForForever(t *testing.T) {
	InFakeTime(t, func(s *Scene) {
		issue := s.IssueIn("acme/app")
		s.AtFirst(InListing, func(r *gh.Request, serve func() gh.Reply) gh.Reply {
			r.Delay(time.Hour)
			return serve()
		})
		Same(s, "the wait", s.Run().Complete().Took.Truncate(10*time.Second), transport.ReplyTimeout)
		s.Is(issue, gh.Open, 1, Stale)
	})
}

func TestAWrongSetupStopsAtTheFirstRequest(t *testing.T) {
	type wrong struct {
		reply gh.Reply
		says  string
	}
	EachInFakeTime(t, map[string]wrong{
		"credentials": {gh.Status(http.StatusUnauthorized, "Bad credentials"), "GitHub refused the credentials"},
		"address":     {gh.Raw(http.StatusNotFound, "<html>Not Found</html>"), "check --graphql-url"},
		"method":      {gh.Raw(http.StatusMethodNotAllowed, ""), "check --graphql-url"},
		"redirect":    {gh.Raw(http.StatusMovedPermanently, "").With("Location", "/elsewhere"), "check --graphql-url"},
	}, func(s *Scene, c wrong) {
		s.Target("acme", "other")
		s.Always(InSurvey, c.reply)
		if run := s.Run().Fails(c.says); !errors.Is(run.Stopped, tracker.ErrSetup) || s.Hub.Usage().Requests != 1 {
			s.Errorf("stopped by %v after %d requests", run.Stopped, s.Hub.Usage().Requests)
		}
	})
}

func TestARefusedReadSkipsOnlyItsTarget(t *testing.T) {
	EachInFakeTime(t, map[string]gh.Reply{
		"403":    gh.Status(http.StatusForbidden, gh.SAML.Message),
		"200":    gh.Errors(gh.SAML),
		"scopes": gh.Errors(gh.Error{Type: "INSUFFICIENT_SCOPES", Message: gh.SAML.Message}),
	}, func(s *Scene, reply gh.Reply) {
		s.IssueIn("acme/app")
		fine := s.IssueIn("other/tool")
		s.Target("acme", "other")
		s.Hub.Intercept(gh.Once(InSurvey, reply))
		s.Run().Fails("SAML enforcement").Lists(fine)
		s.Is(fine, gh.Open, 1, Stale)
	})
}

func TestACursorThatDoesNotMoveEndsTheListing(t *testing.T) {
	InFakeTime(t, func(s *Scene) {
		Active(s.App, 150)
		var first gh.Reply
		s.Hub.Intercept(func(r *gh.Request, serve func() gh.Reply) gh.Reply {
			if r.Variables["issuesAt"] == nil {
				first = serve()
			}
			return first
		})
		s.Plan().Fails("acme/app: its listing broke off")
	})
}
