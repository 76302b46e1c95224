package github

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle"
	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/githubtest"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
)

func TestOnlyANoticeSharesARequestAndOnlyWithALabel(t *testing.T) {
	label, notice := labelWrite(lifecycle.OpAddLabels, stale), lifecycle.Write{Op: lifecycle.OpComment, Body: "Hello."}
	closing := lifecycle.Write{Op: lifecycle.OpClose}
	cases := map[string][]lifecycle.Write{
		"a close after a label": {label, closing}, "a comment after a close": {closing, notice},
	}
	eachInFakeTime(t, cases, func(s *scene, writes []lifecycle.Write) {
		subject, c := rottenIssue(s.app), s.client()
		s.list(c, sweep.Query{})
		first := []lifecycle.Write{labelWrite(lifecycle.OpAddLabels, frozen)}
		_, err := c.Write(s.Context(), s.whole(c, subject), first)
		s.must(err)
		_, err = c.Write(s.Context(), s.whole(c, subject), writes)
		s.must(err)
		same(s, "the requests that write", len(s.writes()), 3)
	})
}

func TestABranchIsKeptIfOnlyOneAnswerShowsThatItMayBeNeeded(t *testing.T) {
	eachInFakeTime(t, map[string]func(*scene){
		"only an administrator's field shows its protection": func(s *scene) {
			s.app.Protect(topic)
			s.spoil(func(r gh.Reply) gh.Reply { return r.Null(gh.Under("refUpdateRule")) })
		},
		"its name is null": func(s *scene) {
			s.spoil(func(r gh.Reply) gh.Reply { return r.Null(gh.Under("headRef.name")) })
		},
		"its id is null": func(s *scene) {
			s.spoil(func(r gh.Reply) gh.Reply { return r.Null(gh.Under("headRef.id")) })
		},
		"the list of pull requests into it comes with an error": func(s *scene) {
			s.hub.Intercept(func(r *gh.Request, serve func() gh.Reply) gh.Reply {
				if !strings.Contains(r.Query, "baseRefName:") {
					return serve()
				}
				hidden := gh.Forbidden
				hidden.Path = []any{"node", "pullRequests", "nodes"}
				return serve().Beside(hidden)
			})
		},
	}, func(s *scene, arrange func(*scene)) {
		pull := closedPull(s.app)
		arrange(s)
		if deletable, kept := s.branchOf(pull, aboutBranches); deletable || kept == "" {
			s.Errorf("deletable is %v, and the reason to keep it is %q", deletable, kept)
		}
	})
}

func TestNothingIsWrittenOnAReadFromBeforeAWait(t *testing.T) {
	inFakeTime(t, func(s *scene) {
		subject, c := rottenIssue(s.app), s.client()
		s.list(c, sweep.Query{})
		item := s.whole(c, subject)
		s.hub.Intercept(gh.Once("viewer", gh.SecondaryLimit(time.Minute)))
		s.list(c, sweep.Query{})
		_, err := c.Write(s.Context(), item, []lifecycle.Write{{Op: lifecycle.OpClose}})
		if !errors.Is(err, sweep.ErrWaited) || len(s.writes()) > 0 {
			s.Errorf("wrote %v, with the error %v", s.writes(), err)
		}
	})
}
