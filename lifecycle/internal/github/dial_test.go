package github

import (
	"bytes"
	"strconv"
	"testing"
	"time"

	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/githubtest"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/report"
)

func TestWhatIsTooHeavyIsAskedForInSmallerPieces(t *testing.T) {
	eachInFakeTime(t, tooHeavy, func(s *scene, refusal gh.Reply) {
		var all []*gh.Item
		for n := range 40 {
			all = append(all, s.app.Pull(ana, ago(100)), s.issueIn("acme/r"+strconv.Itoa(n)))
			all[0].Comment(robot, ago(50), "Built.")
		}
		s.target("acme")
		s.spoil(func(r gh.Reply) gh.Reply {
			if bytes.Count(r.Body, []byte(`"id"`)) > 25 {
				return refusal
			}
			return r
		})
		plan := s.plan().complete().lists(all...)
		same(s, "the steps", plan.Report.Totals().Statuses[report.Planned], len(all))
		same(s, "the time spent waiting", plan.took, 0)
	})
}

func TestAPassingFaultDoesNotShrinkTheRestOfTheRun(t *testing.T) {
	inFakeTime(t, func(s *scene) {
		all := active(s.app, 2000)
		back := time.Now().Add(time.Second)
		s.hub.Intercept(func(r *gh.Request, serve func() gh.Reply) gh.Reply {
			if r.Asks(inListing) && r.At.Before(back) {
				return gh.BadGateway()
			}
			return serve()
		})
		if requests := s.plan().complete().lists(all...).Report.API.Requests; requests > 50 {
			s.Errorf("%d requests, where 21 would do without the fault", requests)
		}
	})
}

func TestALastingLimitOnSizeIsSeldomTested(t *testing.T) {
	inFakeTime(t, func(s *scene) {
		all, refused := active(s.app, 2000), 0
		s.spoil(func(r gh.Reply) gh.Reply {
			if bytes.Count(r.Body, []byte(`"number"`)) > 30 {
				refused++
				return gh.BadGateway()
			}
			return r
		})
		if s.plan().complete().lists(all...); refused > 8 {
			s.Errorf("%d requests timed out, and GitHub charges extra for each", refused)
		}
	})
}

func TestAnItemThatGitHubCannotServeHidesNoOther(t *testing.T) {
	inFakeTime(t, func(s *scene) {
		all := idle(s.app, 20)
		all[7].Comment(robot, ago(50), "POISON")
		s.spoil(func(r gh.Reply) gh.Reply {
			if bytes.Contains(r.Body, []byte("POISON")) {
				return gh.BadGateway()
			}
			return r
		})
		run := s.run().fails("acme/app#8: its history cannot be read").lists(all...)
		same(s, "the statuses", run.Report.Totals().Statuses, map[report.Status]int{report.Done: 19, report.Failed: 1})
	})
}
