package write_test

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"testing"
	"time"

	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest"
	. "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest/scene" //nolint:revive // a test vocabulary
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/write"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

func TestACommentThatWasPostedButNotConfirmedIsNotSentAgain(t *testing.T) {
	EachInFakeTime(t, Glitches, func(s *Scene, reply gh.Reply) {
		issue := Doomed(s.App.Issue)
		s.AtFirst(AddComment, func(_ *gh.Request, serve func() gh.Reply) gh.Reply {
			serve()
			return reply
		})
		Same(s, "the status", s.Run().Complete().Of(issue).Status, result.Done)
		s.Is(issue, gh.Closed, 3, Rotten)
		Same(s, "the writes", s.Writes(), []string{AddComment, "closeIssue"})
	})
}

func TestACommentThatWasLostIsSentAgainAfterARead(t *testing.T) {
	EachInFakeTime(t, Glitches, func(s *Scene, reply gh.Reply) {
		issue := Doomed(s.App.Issue)
		s.Hub.Intercept(gh.Once(AddComment, reply))
		s.Run().Complete()
		s.Is(issue, gh.Closed, 3, Rotten)
		s.WantAReadBetweenComments()
	})
}

func TestACommentThatLandsAfterItsFailureIsNotSentAgain(t *testing.T) {
	InFakeTime(t, func(s *Scene) {
		issue := s.IssueIn("acme/app")
		s.AtFirst(AddComment, func(_ *gh.Request, serve func() gh.Reply) gh.Reply {
			time.AfterFunc(write.WriteLag/2, func() { serve() })
			return gh.BadGateway()
		})
		s.Run().Complete()
		s.Is(issue, gh.Open, 1, Stale)
	})
}

func TestACommentOfUnknownFateWhoseItemCannotBeReadIsLeft(t *testing.T) {
	InFakeTime(t, func(s *Scene) {
		issue := Doomed(s.App.Issue)
		s.AtFirst(AddComment, func(_ *gh.Request, serve func() gh.Reply) gh.Reply {
			serve()
			s.Always(InHistory, Glitches["503"])
			return gh.BadGateway()
		})
		s.Run().Fails("acme/app#1: gave up")
		s.Is(issue, gh.Open, 3, Rotten)

		s.Hub.Intercept(nil)
		s.Run().Complete()
		s.Is(issue, gh.Closed, 3, Rotten)
	})
}

func TestWritesThatAreNeverAnsweredEndTheRun(t *testing.T) {
	InFakeTime(t, func(s *Scene) {
		Idle(s.App, 50)
		s.Always(AddLabels, gh.BadGateway())
		run := s.Run()
		Same(s, "the statuses", run.Report.Totals().Statuses,
			map[result.Status]int{result.Failed: 3, result.Deferred: 47})
		if !errors.Is(run.Stopped, tracker.ErrStop) || slices.Contains(s.Writes(), AddComment) {
			s.Errorf("stopped by %v after %q", run.Stopped, s.Writes())
		}
	})
}

func TestAWriteRefusedByItsStatusIsNotSentAgain(t *testing.T) {
	type refused struct {
		status int
		says   []string
	}
	EachInFakeTime(t, map[string]refused{
		"the repository is given up": {http.StatusForbidden, []string{"acme/app: the token may not change labels"}},
		"each item fails":            {http.StatusUnprocessableEntity, []string{"#1: HTTP 422", "#2: HTTP 422"}},
	}, func(s *Scene, c refused) {
		Idle(s.App, 2)
		s.Always(AddLabels, gh.Status(c.status, "No."))
		s.Run().Fails(c.says...)
		Same(s, "the writes", len(s.Writes()), len(c.says))
	})
}

func TestAConnectionDroppedAfterAWriteIsNotRetriedByTheTransport(t *testing.T) {
	s := OverHTTP(t)
	issue := Doomed(s.App.Issue)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	s.Options.Log = LogTo(func(string) { cancel() }) // at the warning, in place of the pause after it
	s.AtFirst(AddComment, func(_ *gh.Request, serve func() gh.Reply) gh.Reply {
		serve()
		return gh.Reply{}
	})
	s.RunUntil(ctx).Fails("a write may have been made")
	s.Is(issue, gh.Open, 3, Rotten)
}

func TestAStopEndsAnyWaitAtOnce(t *testing.T) {
	const stopAt = 250 * time.Millisecond
	EachInFakeTime(t, map[string]func(*Scene){
		"for a rate limit": func(s *Scene) { s.Always(InListing, gh.SecondaryLimit(5*time.Minute)) },
		"before a retry":   func(s *Scene) { s.Always(InListing, Glitches["503"]) },
		"between writes":   func(s *Scene) { s.Options.WriteInterval = time.Minute },
		"after a write":    func(s *Scene) { s.Always(AddLabels, gh.BadGateway()) },
		"for a read": func(s *Scene) {
			s.AtFirst(InListing, func(r *gh.Request, serve func() gh.Reply) gh.Reply {
				r.Delay(time.Minute)
				return serve()
			})
		},
	}, func(s *Scene, arrange func(*Scene)) {
		Idle(s.App, 3)
		arrange(s)
		ctx, cancel := context.WithTimeoutCause(s.Context(), stopAt, errors.New("told to stop"))
		defer cancel()
		Same(s, "the time taken", s.RunUntil(ctx).Fails("told to stop").Took, stopAt)
	})
}

func TestAWriteUnderWayAtAStopIsBrieflyWaitedFor(t *testing.T) {
	type write struct {
		takes, run time.Duration
		status     result.Status
	}
	EachInFakeTime(t, map[string]write{
		"answered":   {2 * time.Second, 2 * time.Second, result.Done},
		"unanswered": {time.Hour, time.Second + 2*time.Second, result.Failed},
	}, func(s *Scene, c write) {
		issues := Idle(s.App, 2)
		s.AtFirst(AddComment, func(r *gh.Request, serve func() gh.Reply) gh.Reply {
			r.Delay(c.takes)
			return serve()
		})
		ctx, cancel := context.WithTimeout(s.Context(), time.Second)
		defer cancel()
		run := s.RunUntil(ctx)
		Same(s, "the time taken", run.Took, c.run)
		Same(s, "the statuses", []result.Status{run.Of(issues[0]).Status, run.Of(issues[1]).Status},
			[]result.Status{c.status, result.Deferred})
	})
}
