package transport_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest"
	. "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest/scene" //nolint:revive // a test vocabulary
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

func TestEachKindOfLimitIsWaitedOut(t *testing.T) {
	const secondary = "You have exceeded a secondary rate limit."
	type limit struct {
		reply func() gh.Reply // made late, since it may hold a time
		wait  time.Duration
	}
	fixed := func(r gh.Reply) func() gh.Reply { return func() gh.Reply { return r } }
	primary := func(body gh.Reply) func() gh.Reply {
		return func() gh.Reply {
			body.Header = gh.PrimaryLimit(5 * time.Minute).Header
			return body
		}
	}
	EachInFakeTime(t, map[string]limit{
		"primary": {func() gh.Reply { return gh.PrimaryLimit(5 * time.Minute) }, 5 * time.Minute},
		"primary, older form": {primary(gh.Errors(gh.Error{Type: "RATE_LIMITED",
			Message: "API rate limit exceeded"})), 5 * time.Minute},
		"primary, headers only": {primary(gh.Raw(http.StatusOK, "{}")), 5 * time.Minute},
		"primary, as 403":       {primary(gh.Status(http.StatusForbidden, "API rate limit exceeded")), 5 * time.Minute},
		"primary, points left": {func() gh.Reply {
			return gh.PrimaryLimit(time.Hour).
				With("X-Ratelimit-Remaining", "7")
		}, time.Minute},
		"primary, by a clock that is an hour behind": {func() gh.Reply {
			return gh.PrimaryLimit(-55*time.Minute).
				With("Date", time.Now().Add(-time.Hour).UTC().Format(http.TimeFormat))
		}, 5 * time.Minute},
		"secondary":                 {fixed(gh.SecondaryLimit(7 * time.Second)), 7 * time.Second},
		"secondary, no retry-after": {fixed(gh.SecondaryLimit(0)), time.Minute},
		"secondary, as 200": {fixed(gh.Status(http.StatusOK, secondary).With("Retry-After", "7")),
			7 * time.Second},
		"secondary, as an error": {fixed(gh.Errors(gh.Error{Message: secondary})), time.Minute},
		"abuse": {fixed(gh.Status(http.StatusForbidden,
			"You have triggered an abuse detection mechanism.")), time.Minute},
		"429":                  {fixed(gh.Raw(http.StatusTooManyRequests, "")), time.Minute},
		"503 with retry-after": {fixed(Glitches["503"].With("Retry-After", "90")), 90 * time.Second},
		"too quickly": {fixed(gh.Errors(gh.Error{Type: "UNPROCESSABLE",
			Message: "was submitted too quickly"})), time.Minute},
	}, func(s *Scene, c limit) {
		for _, field := range []string{InListing, AddComment} {
			issue := s.IssueIn("acme/app")
			s.Hub.Intercept(gh.Once(field, c.reply()))
			Same(s, "the wait at "+field, s.Run().Complete().Took, c.wait)
			s.Is(issue, gh.Open, 1, Stale)
		}
		Same(s, "the waits in the log", strings.Count(s.Logged.String(), "waiting for a rate limit"), 2)
	})
}

func TestALimitThatLastsIsBackedOffFromAndThenEndsTheRun(t *testing.T) {
	for _, field := range []string{InListing, AddLabels} {
		InFakeTime(t, func(s *Scene) {
			Idle(s.App, 2)
			s.Options.MaxWait = 24 * time.Hour
			s.Always(field, gh.SecondaryLimit(0))
			Same(s, "the waits at "+field, s.Run().Fails("still rate limited after 6 waits").Took,
				(1+2+4+8+16+32)*time.Minute)
		})
	}
}

func TestALimitPastMaxWaitEndsTheRunAndTheNextCarriesOn(t *testing.T) {
	InFakeTime(t, func(s *Scene) {
		issues := Idle(s.App, 3)
		s.AtFirst(AddComment, func(_ *gh.Request, serve func() gh.Reply) gh.Reply {
			s.Always(InHistory, gh.PrimaryLimit(11*time.Minute))
			return serve()
		})
		run := s.Run().Fails("a wait of 11m0s, more than --max-wait (10m0s)")
		Same(s, "the statuses", run.Report.Totals().Statuses, map[result.Status]int{result.Done: 1, result.Deferred: 2})
		if run.Took > 0 || !errors.Is(run.Stopped, tracker.ErrStop) {
			s.Errorf("stopped by %v after %s", run.Stopped, run.Took)
		}
		s.Hub.Intercept(nil)
		s.Run().Complete()
		for _, issue := range issues {
			s.Is(issue, gh.Open, 1, Stale)
		}
	})
}

func TestAReplyDuringAWaitStopsTheClose(t *testing.T) {
	InFakeTime(t, func(s *Scene) {
		issue := Doomed(s.App.Issue)
		s.Hub.Intercept(gh.Once("closeIssue", gh.SecondaryLimit(time.Minute)))
		time.AfterFunc(30*time.Second, func() { issue.Comment(Ana, Ago(0), "Wait!") })
		Same(s, "the status", s.Run().Complete().Of(issue).Status, result.Changed)
		s.Is(issue, gh.Open, 3, Rotten)
	})
}

func TestNoRequestIsSentOnceThePointsAreSpent(t *testing.T) {
	InFakeTime(t, func(s *Scene) {
		issues := Idle(s.App, 5)
		s.Hub.SetBudget(4)
		s.Options.MaxWait = time.Hour
		s.Spoil(func(r gh.Reply) gh.Reply {
			if strings.Contains(string(r.Body), "RATE_LIMIT") {
				s.Error("a request met the limit")
			}
			return r
		})
		s.Run().Complete()
		s.Is(issues[4], gh.Open, 1, Stale)
	})
}

func TestABudgetThatWillNotCoverTheListingIsSaidSoBeforeIt(t *testing.T) {
	InFakeTime(t, func(s *Scene) {
		Active(s.App, 600)
		s.Plan().Complete().Warns()

		s.Hub.SetBudget(5)
		s.Hub.ResetUsage()
		s.Options.Log = LogTo(func(string) { Same(s, "the requests before the warning", s.Hub.Usage().Requests, 1) })
		s.Plan().Fails("--max-wait").
			Warns("takes about 12 points of the API budget, and 4 are left this hour; sign in as a GitHub App")
	})
}

func TestALimitMetByOneReadHoldsBackTheOthers(t *testing.T) {
	InFakeTime(t, func(s *Scene) {
		for n := range 8 {
			Active(s.Hub.Repo(fmt.Sprint("acme/r", n)), 101)
		}
		s.Target("acme")
		start, limited := time.Now(), gh.Once(InListing, gh.SecondaryLimit(time.Minute))
		s.Hub.Intercept(func(r *gh.Request, serve func() gh.Reply) gh.Reply {
			return limited(r, func() gh.Reply {
				r.Delay(time.Second)
				return serve()
			})
		})
		s.Plan().Complete()
		for _, r := range s.Hub.Requests() {
			if at := r.At.Sub(start); at > time.Second && at < time.Second+time.Minute {
				s.Errorf("a request at %s, during the wait", at)
			}
		}
	})
}
