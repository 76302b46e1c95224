package github

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/githubtest"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
)

const wentWrong = "Something went wrong while executing your query. " +
	"This may be the result of a timeout, or it could be a GitHub bug."

// heavyReplies holds the ways in which GitHub says that a request asked for too much.
var heavyReplies = map[string]gh.Reply{
	"502 in HTML":     gh.BadGateway(),
	"502 in JSON":     gh.Raw(http.StatusBadGateway, `{"data":null,"errors":[{"message":"`+wentWrong+`"}]}`),
	"504":             gh.Status(http.StatusGatewayTimeout, "We couldn't respond to your request in time."),
	"200, went wrong": gh.Errors(gh.Error{Message: wentWrong}),
	"resources": gh.Errors(gh.Error{Type: "RESOURCE_LIMITS_EXCEEDED",
		Message: "Resource limits for this query exceeded."}),
	"validation": gh.Errors(gh.Error{Message: "Timeout on validation of query"}),
	"nodes":      gh.Errors(gh.Error{Type: "MAX_NODE_LIMIT_EXCEEDED", Message: "Too many nodes."}),
}

// glitches holds the replies that say nothing of what happened.
var glitches = map[string]gh.Reply{
	"dropped":        {},
	"500":            gh.Status(http.StatusInternalServerError, "Server Error"),
	"503":            gh.Status(http.StatusServiceUnavailable, "Unavailable"),
	"502":            gh.BadGateway(),
	"resources":      heavyReplies["resources"],
	"no body":        gh.Raw(http.StatusOK, ""),
	"204":            gh.Raw(http.StatusNoContent, ""),
	"empty object":   gh.Raw(http.StatusOK, "{}"),
	"null data":      gh.Raw(http.StatusOK, `{"data":null}`),
	"empty data":     gh.Raw(http.StatusOK, `{"data":{}}`),
	"cut short":      gh.Raw(http.StatusOK, `{"data":{"nodes":[{"id":`),
	"a proxy's page": gh.Raw(http.StatusOK, "<html>Sign in to the network</html>"),
	"internal":       gh.Errors(gh.Error{Type: "INTERNAL", Message: "Oops."}),
	"unknown":        gh.Errors(gh.Error{Message: "Oops."}),
}

// everyStep opens an item for each step, and returns a check of where they must end.
func (s *scene) everyStep() (check func()) {
	s.policy = deleteBranches
	closing, marking := doomed(s.app.Pull), s.issueIn("acme/bare")
	rotting := s.app.Issue(ana, ago(200)).MarkStale(reaper, ago(31))
	saved, reopening := doomed(s.app.Issue).Comment(ana, ago(1), "Still so."), reopenAsked(s.app.Issue)
	s.target("acme")
	return func() {
		s.Helper()
		s.is(closing, gh.Closed, 3, rotten)
		s.is(marking, gh.Open, 1, stale)
		s.is(rotting, gh.Open, 2, rotten)
		s.is(saved, gh.Open, 2)
		s.is(reopening, gh.Open, 3)
		same(s, "the branch exists", s.app.HasBranch(topic), false)
	}
}

// atEveryRequest breaks the first request of a run, then in a new scene the second, and so on.
func atEveryRequest(t *testing.T, hook gh.Interceptor) {
	t.Helper()
	t.Parallel()
	for n, reached := 0, true; reached && !t.Failed(); n++ {
		inFakeTime(t, func(s *scene) {
			check := s.everyStep()
			s.hub.Intercept(func(r *gh.Request, serve func() gh.Reply) gh.Reply {
				if slices.Index(s.hub.Requests(), r) == n {
					return hook(r, serve)
				}
				return serve()
			})
			run := s.run()
			check()
			reached = s.hub.Usage().Requests > n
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
	eachInFakeTime(t, glitches, func(s *scene, reply gh.Reply) {
		pull := s.app.Pull(ana, ago(100))
		for _, field := range []string{inSurvey, inListing, inHistory} {
			s.hub.Intercept(gh.Once(field, reply))
			same(s, "the status after a glitch at "+field, s.plan().complete().of(pull).Status, result.Planned)
		}
	})
}

func TestAGlitchThatLastsIsNeverAnEmptyRepository(t *testing.T) {
	eachInFakeTime(t, glitches, func(s *scene, reply gh.Reply) {
		s.issueIn("acme/app")
		s.always(inSurvey, reply)
		s.run().fails("acme/app: gave up after 5 tries").lists()
		same(s, "the tries, and the check for an outage", s.hub.Usage().Requests, 1+mostRetries+1)

		s.always("title", reply)
		s.run().fails("acme/app: its listing broke off: gave up after").lists()
	})
}

func TestRetriesBackOff(t *testing.T) {
	inFakeTime(t, func(s *scene) {
		s.always(inSurvey, gh.Reply{})
		s.plan().fails("no answer from GitHub")
		tries := s.hub.Requests()[:1+mostRetries]
		for i := 2; i < len(tries); i++ {
			earlier, later := tries[i-1].At.Sub(tries[i-2].At), tries[i].At.Sub(tries[i-1].At)
			if earlier <= 0 || later <= earlier {
				s.Errorf("a pause of %s came after one of %s", later, earlier)
			}
		}
	})
}

func TestAnOutageEndsTheRun(t *testing.T) {
	inFakeTime(t, func(s *scene) {
		var owners []string
		for n := range 50 {
			owners = append(owners, fmt.Sprint("owner-", n))
		}
		s.target(owners...)
		s.always(inSurvey, glitches["503"])
		if run := s.run().fails("gave up", "gave up", "GitHub keeps failing"); !errors.Is(run.Stopped, sweep.ErrStop) {
			s.Errorf("stopped by %v", run.Stopped)
		}
	})
}

func TestAServerThatHangsIsNotWaitedForForever(t *testing.T) {
	inFakeTime(t, func(s *scene) {
		issue := s.issueIn("acme/app")
		s.atFirst(inListing, func(r *gh.Request, serve func() gh.Reply) gh.Reply {
			r.Delay(time.Hour)
			return serve()
		})
		same(s, "the wait", s.run().complete().took.Truncate(10*time.Second), replyTimeout)
		s.is(issue, gh.Open, 1, stale)
	})
}

func TestAWrongSetupStopsAtTheFirstRequest(t *testing.T) {
	type wrong struct {
		reply gh.Reply
		says  string
	}
	eachInFakeTime(t, map[string]wrong{
		"credentials": {gh.Status(http.StatusUnauthorized, "Bad credentials"), "GitHub refused the credentials"},
		"address":     {gh.Raw(http.StatusNotFound, "<html>Not Found</html>"), "check --graphql-url"},
		"method":      {gh.Raw(http.StatusMethodNotAllowed, ""), "check --graphql-url"},
		"redirect":    {gh.Raw(http.StatusMovedPermanently, "").With("Location", "/elsewhere"), "check --graphql-url"},
	}, func(s *scene, c wrong) {
		s.target("acme", "other")
		s.always(inSurvey, c.reply)
		if run := s.run().fails(c.says); !errors.Is(run.Stopped, sweep.ErrSetup) || s.hub.Usage().Requests != 1 {
			s.Errorf("stopped by %v after %d requests", run.Stopped, s.hub.Usage().Requests)
		}
	})
}

func TestARefusedReadSkipsOnlyItsTarget(t *testing.T) {
	eachInFakeTime(t, map[string]gh.Reply{
		"403":    gh.Status(http.StatusForbidden, gh.SAML.Message),
		"200":    gh.Errors(gh.SAML),
		"scopes": gh.Errors(gh.Error{Type: "INSUFFICIENT_SCOPES", Message: gh.SAML.Message}),
	}, func(s *scene, reply gh.Reply) {
		s.issueIn("acme/app")
		fine := s.issueIn("other/tool")
		s.target("acme", "other")
		s.hub.Intercept(gh.Once(inSurvey, reply))
		s.run().fails("SAML enforcement").lists(fine)
		s.is(fine, gh.Open, 1, stale)
	})
}

func TestACursorThatDoesNotMoveEndsTheListing(t *testing.T) {
	inFakeTime(t, func(s *scene) {
		active(s.app, 150)
		var first gh.Reply
		s.hub.Intercept(func(r *gh.Request, serve func() gh.Reply) gh.Reply {
			if r.Variables["issuesAt"] == nil {
				first = serve()
			}
			return first
		})
		s.plan().fails("acme/app: its listing broke off")
	})
}
