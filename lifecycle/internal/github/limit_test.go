package github

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/githubtest"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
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
	eachInFakeTime(t, map[string]limit{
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
		"503 with retry-after": {fixed(glitches["503"].With("Retry-After", "90")), 90 * time.Second},
		"too quickly": {fixed(gh.Errors(gh.Error{Type: "UNPROCESSABLE",
			Message: "was submitted too quickly"})), time.Minute},
	}, func(s *scene, c limit) {
		for _, field := range []string{inListing, addComment} {
			issue := s.issueIn("acme/app")
			s.hub.Intercept(gh.Once(field, c.reply()))
			same(s, "the wait at "+field, s.run().complete().took, c.wait)
			s.is(issue, gh.Open, 1, stale)
		}
		same(s, "the waits in the log", strings.Count(s.log.String(), "waiting for a rate limit"), 2)
	})
}

func TestALimitThatLastsIsBackedOffFromAndThenEndsTheRun(t *testing.T) {
	for _, field := range []string{inListing, addLabels} {
		inFakeTime(t, func(s *scene) {
			idle(s.app, 2)
			s.options.MaxWait = 24 * time.Hour
			s.always(field, gh.SecondaryLimit(0))
			same(s, "the waits at "+field, s.run().fails("still rate limited after 6 waits").took,
				(1+2+4+8+16+32)*time.Minute)
		})
	}
}

func TestALimitPastMaxWaitEndsTheRunAndTheNextCarriesOn(t *testing.T) {
	inFakeTime(t, func(s *scene) {
		issues := idle(s.app, 3)
		s.atFirst(addComment, func(_ *gh.Request, serve func() gh.Reply) gh.Reply {
			s.always(inHistory, gh.PrimaryLimit(11*time.Minute))
			return serve()
		})
		run := s.run().fails("a wait of 11m0s, more than --max-wait (10m0s)")
		same(s, "the statuses", run.Report.Totals().Statuses, map[result.Status]int{result.Done: 1, result.Deferred: 2})
		if run.took > 0 || !errors.Is(run.Stopped, sweep.ErrStop) {
			s.Errorf("stopped by %v after %s", run.Stopped, run.took)
		}
		s.hub.Intercept(nil)
		s.run().complete()
		for _, issue := range issues {
			s.is(issue, gh.Open, 1, stale)
		}
	})
}

func TestAReplyDuringAWaitStopsTheClose(t *testing.T) {
	inFakeTime(t, func(s *scene) {
		issue := doomed(s.app.Issue)
		s.hub.Intercept(gh.Once("closeIssue", gh.SecondaryLimit(time.Minute)))
		time.AfterFunc(30*time.Second, func() { issue.Comment(ana, ago(0), "Wait!") })
		same(s, "the status", s.run().complete().of(issue).Status, result.Changed)
		s.is(issue, gh.Open, 3, rotten)
	})
}

func TestNoRequestIsSentOnceThePointsAreSpent(t *testing.T) {
	inFakeTime(t, func(s *scene) {
		issues := idle(s.app, 5)
		s.hub.SetBudget(4)
		s.options.MaxWait = time.Hour
		s.spoil(func(r gh.Reply) gh.Reply {
			if strings.Contains(string(r.Body), "RATE_LIMIT") {
				s.Error("a request met the limit")
			}
			return r
		})
		s.run().complete()
		s.is(issues[4], gh.Open, 1, stale)
	})
}

func TestABudgetThatWillNotCoverTheListingIsSaidSoBeforeIt(t *testing.T) {
	inFakeTime(t, func(s *scene) {
		active(s.app, 600)
		s.plan().complete().warns()

		s.hub.SetBudget(5)
		s.hub.ResetUsage()
		s.options.Log = logTo(func(string) { same(s, "the requests before the warning", s.hub.Usage().Requests, 1) })
		s.plan().fails("--max-wait").
			warns("takes about 12 points of the API budget, and 4 are left this hour; sign in as a GitHub App")
	})
}

func TestALimitMetByOneReadHoldsBackTheOthers(t *testing.T) {
	inFakeTime(t, func(s *scene) {
		for n := range 8 {
			active(s.hub.Repo(fmt.Sprint("acme/r", n)), 101)
		}
		s.target("acme")
		start, limited := time.Now(), gh.Once(inListing, gh.SecondaryLimit(time.Minute))
		s.hub.Intercept(func(r *gh.Request, serve func() gh.Reply) gh.Reply {
			return limited(r, func() gh.Reply {
				r.Delay(time.Second)
				return serve()
			})
		})
		s.plan().complete()
		for _, r := range s.hub.Requests() {
			if at := r.At.Sub(start); at > time.Second && at < time.Second+time.Minute {
				s.Errorf("a request at %s, during the wait", at)
			}
		}
	})
}
