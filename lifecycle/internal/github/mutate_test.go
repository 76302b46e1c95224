package github

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"testing"
	"time"

	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/githubtest"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
)

// wantAReadBetweenComments fails if a comment follows another with no history read since.
func (s *scene) wantAReadBetweenComments() {
	s.Helper()
	blind := false
	for _, r := range s.hub.Requests() {
		if r.Asks(addComment) && blind {
			s.Error("a comment was sent again before its item was read")
		}
		blind = r.Asks(addComment) || blind && !r.Asks(inHistory)
	}
}

func TestACommentThatWasPostedButNotConfirmedIsNotSentAgain(t *testing.T) {
	eachInFakeTime(t, glitches, func(s *scene, reply gh.Reply) {
		issue := doomed(s.app.Issue)
		s.atFirst(addComment, func(_ *gh.Request, serve func() gh.Reply) gh.Reply {
			serve()
			return reply
		})
		same(s, "the status", s.run().complete().of(issue).Status, result.Done)
		s.is(issue, gh.Closed, 3, rotten)
		same(s, "the writes", s.writes(), []string{addComment, "closeIssue"})
	})
}

func TestACommentThatWasLostIsSentAgainAfterARead(t *testing.T) {
	eachInFakeTime(t, glitches, func(s *scene, reply gh.Reply) {
		issue := doomed(s.app.Issue)
		s.hub.Intercept(gh.Once(addComment, reply))
		s.run().complete()
		s.is(issue, gh.Closed, 3, rotten)
		s.wantAReadBetweenComments()
	})
}

func TestACommentThatLandsAfterItsFailureIsNotSentAgain(t *testing.T) {
	inFakeTime(t, func(s *scene) {
		issue := s.issueIn("acme/app")
		s.atFirst(addComment, func(_ *gh.Request, serve func() gh.Reply) gh.Reply {
			time.AfterFunc(writeLag/2, func() { serve() })
			return gh.BadGateway()
		})
		s.run().complete()
		s.is(issue, gh.Open, 1, stale)
	})
}

func TestACommentOfUnknownFateWhoseItemCannotBeReadIsLeft(t *testing.T) {
	inFakeTime(t, func(s *scene) {
		issue := doomed(s.app.Issue)
		s.atFirst(addComment, func(_ *gh.Request, serve func() gh.Reply) gh.Reply {
			serve()
			s.always(inHistory, glitches["503"])
			return gh.BadGateway()
		})
		s.run().fails("acme/app#1: gave up")
		s.is(issue, gh.Open, 3, rotten)

		s.hub.Intercept(nil)
		s.run().complete()
		s.is(issue, gh.Closed, 3, rotten)
	})
}

func TestWritesThatAreNeverAnsweredEndTheRun(t *testing.T) {
	inFakeTime(t, func(s *scene) {
		idle(s.app, 50)
		s.always(addLabels, gh.BadGateway())
		run := s.run()
		same(s, "the statuses", run.Report.Totals().Statuses,
			map[result.Status]int{result.Failed: 3, result.Deferred: 47})
		if !errors.Is(run.Stopped, sweep.ErrStop) || slices.Contains(s.writes(), addComment) {
			s.Errorf("stopped by %v after %q", run.Stopped, s.writes())
		}
	})
}

func TestAWriteRefusedByItsStatusIsNotSentAgain(t *testing.T) {
	type refused struct {
		status int
		says   []string
	}
	eachInFakeTime(t, map[string]refused{
		"the run stops":              {http.StatusUnauthorized, []string{"GitHub refused the credentials"}},
		"the repository is given up": {http.StatusForbidden, []string{"acme/app: the token may not change labels"}},
		"each item fails":            {http.StatusUnprocessableEntity, []string{"#1: HTTP 422", "#2: HTTP 422"}},
	}, func(s *scene, c refused) {
		idle(s.app, 2)
		s.always(addLabels, gh.Status(c.status, "No."))
		s.run().fails(c.says...)
		same(s, "the writes", len(s.writes()), len(c.says))
	})
}

func TestAConnectionDroppedAfterAWriteIsNotRetriedByTheTransport(t *testing.T) {
	s := overHTTP(t)
	issue := doomed(s.app.Issue)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	s.options.Log = logTo(func(string) { cancel() }) // at the warning, in place of the pause after it
	s.atFirst(addComment, func(_ *gh.Request, serve func() gh.Reply) gh.Reply {
		serve()
		return gh.Reply{}
	})
	s.runUntil(ctx).fails("a write may have been made")
	s.is(issue, gh.Open, 3, rotten)
}

func TestAStopEndsAnyWaitAtOnce(t *testing.T) {
	const stopAt = 250 * time.Millisecond
	eachInFakeTime(t, map[string]func(*scene){
		"for a rate limit": func(s *scene) { s.always(inListing, gh.SecondaryLimit(5*time.Minute)) },
		"before a retry":   func(s *scene) { s.always(inListing, glitches["503"]) },
		"between writes":   func(s *scene) { s.options.WriteInterval = time.Minute },
		"after a write":    func(s *scene) { s.always(addLabels, gh.BadGateway()) },
		"for a read": func(s *scene) {
			s.atFirst(inListing, func(r *gh.Request, serve func() gh.Reply) gh.Reply {
				r.Delay(time.Minute)
				return serve()
			})
		},
	}, func(s *scene, arrange func(*scene)) {
		idle(s.app, 3)
		arrange(s)
		ctx, cancel := context.WithTimeoutCause(s.Context(), stopAt, errors.New("told to stop"))
		defer cancel()
		same(s, "the time taken", s.runUntil(ctx).fails("told to stop").took, stopAt)
	})
}

func TestAWriteUnderWayAtAStopIsBrieflyWaitedFor(t *testing.T) {
	type write struct {
		takes, run time.Duration
		status     result.Status
	}
	eachInFakeTime(t, map[string]write{
		"answered":   {2 * time.Second, 2 * time.Second, result.Done},
		"unanswered": {time.Hour, time.Second + answerAfterStop, result.Failed},
	}, func(s *scene, c write) {
		issues := idle(s.app, 2)
		s.atFirst(addComment, func(r *gh.Request, serve func() gh.Reply) gh.Reply {
			r.Delay(c.takes)
			return serve()
		})
		ctx, cancel := context.WithTimeout(s.Context(), time.Second)
		defer cancel()
		run := s.runUntil(ctx)
		same(s, "the time taken", run.took, c.run)
		same(s, "the statuses", []result.Status{run.of(issues[0]).Status, run.of(issues[1]).Status},
			[]result.Status{c.status, result.Deferred})
	})
}
