package write_test

import (
	"errors"
	"testing"
	"time"

	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest"
	. "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest/scene" //nolint:revive // a test vocabulary
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

func TestOnlyANoticeSharesARequestAndOnlyWithALabel(t *testing.T) {
	label, notice := labelWrite(step.OpAddLabels, Stale), step.Write{Op: step.OpComment, Body: "Hello."}
	closing := step.Write{Op: step.OpClose}
	cases := map[string][]step.Write{
		"a close after a label": {label, closing}, "a comment after a close": {closing, notice},
	}
	EachInFakeTime(t, cases, func(s *Scene, writes []step.Write) {
		subject, c := rottenIssue(s.App), s.Client()
		s.List(c, tracker.Query{})
		first := []step.Write{labelWrite(step.OpAddLabels, Frozen)}
		_, err := c.Write(s.Context(), s.Whole(c, subject), first)
		s.Must(err)
		_, err = c.Write(s.Context(), s.Whole(c, subject), writes)
		s.Must(err)
		Same(s, "the requests that write", len(s.Writes()), 3)
	})
}

func TestNothingIsWrittenOnAReadFromBeforeAWait(t *testing.T) {
	InFakeTime(t, func(s *Scene) {
		subject, c := rottenIssue(s.App), s.Client()
		s.List(c, tracker.Query{})
		item := s.Whole(c, subject)
		s.Hub.Intercept(gh.Once("viewer", gh.SecondaryLimit(time.Minute)))
		s.List(c, tracker.Query{})
		_, err := c.Write(s.Context(), item, []step.Write{{Op: step.OpClose}})
		if !errors.Is(err, tracker.ErrWaited) || len(s.Writes()) > 0 {
			s.Errorf("wrote %v, with the error %v", s.Writes(), err)
		}
	})
}
