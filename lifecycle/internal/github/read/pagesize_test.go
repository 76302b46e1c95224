package read_test

import (
	"bytes"
	"maps"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest"
	. "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest/scene" //nolint:revive // a test vocabulary
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
)

func TestWhatIsTooHeavyIsAskedForInSmallerPieces(t *testing.T) {
	refusals := maps.Clone(HeavyReplies)
	refusals["dropped"], refusals["cut short"] = Glitches["dropped"], Glitches["cut short"]
	EachInFakeTime(t, refusals, func(s *Scene, refusal gh.Reply) {
		var all []*gh.Item
		for n := range 40 {
			all = append(all, s.App.Pull(Ana, Ago(100)), s.IssueIn("acme/r"+strconv.Itoa(n)))
			all[0].Comment(Robot, Ago(50), "Built.")
		}
		s.Target("acme")
		s.Spoil(func(r gh.Reply) gh.Reply {
			if bytes.Count(r.Body, []byte(`"id"`)) > 25 {
				return refusal
			}
			return r
		})
		plan := s.Plan().Complete().Lists(all...)
		Same(s, "the steps", plan.Report.Totals().Statuses[result.Planned], len(all))
		Same(s, "the time spent waiting", plan.Took, 0)
		Same(s, "the log tells", strings.Contains(s.Logged.String(), "asking for less"), true)
	})
}

func TestAPassingFaultDoesNotShrinkTheRestOfTheRun(t *testing.T) {
	InFakeTime(t, func(s *Scene) {
		all := Active(s.App, 2000)
		back := time.Now().Add(time.Second)
		s.Hub.Intercept(func(r *gh.Request, serve func() gh.Reply) gh.Reply {
			if r.Asks(InListing) && r.At.Before(back) {
				return gh.BadGateway()
			}
			return serve()
		})
		if requests := s.Plan().Complete().Lists(all...).Report.API.Requests; requests > 50 {
			s.Errorf("%d requests, where 21 would do without the fault", requests)
		}
	})
}

func TestALastingLimitOnSizeIsSeldomTested(t *testing.T) {
	InFakeTime(t, func(s *Scene) {
		all, refused := Active(s.App, 2000), 0
		s.Spoil(func(r gh.Reply) gh.Reply {
			if bytes.Count(r.Body, []byte(`"number"`)) > 30 {
				refused++
				return gh.BadGateway()
			}
			return r
		})
		s.Plan().Complete().Lists(all...)
		if refused > 8 {
			s.Errorf("%d requests timed out, and GitHub charges extra for each", refused)
		}
	})
}

// slowly takes that long over each issue and pull request with a timeline, and gives up after 10 s as GitHub does.
func slowly(s *Scene, issue, pull func() time.Duration) (timeouts, largest *atomic.Int32) {
	timeouts, largest = new(atomic.Int32), new(atomic.Int32)
	s.Hub.Intercept(func(r *gh.Request, serve func() gh.Reply) gh.Reply {
		reply := serve()
		pulls := bytes.Count(reply.Body, []byte(`"headRefOid"`))
		issues := bytes.Count(reply.Body, []byte(`"timelineItems"`)) - pulls
		took := time.Duration(issues)*issue() + time.Duration(pulls)*pull()
		largest.Store(max(largest.Load(), int32(issues+pulls)))
		r.Delay(min(took, 10*time.Second))
		if took > 10*time.Second {
			timeouts.Add(1)
			return gh.BadGateway()
		}
		return reply
	})
	return timeouts, largest
}

func each(milliseconds time.Duration) func() time.Duration {
	return func() time.Duration { return milliseconds * time.Millisecond }
}

func TestPagesAreSizedByTimeAndNeverTimeOut(t *testing.T) {
	type speed struct {
		issue, pull  time.Duration // in milliseconds
		leastLargest int32
	}
	EachInFakeTime(t, map[string]speed{
		"all quick":          {5, 5, 200},
		"all slow":           {100, 100, 50},
		"all very slow":      {190, 190, 50},
		"slow pull requests": {1, 190, 100},
		"slow issues":        {190, 1, 50},
	}, func(s *Scene, c speed) {
		all := Active(s.Hub.Repo("acme/only-issues"), 700)
		for n := range 600 {
			mixed := s.Hub.Repo("acme/mixed-" + strconv.Itoa(n%4))
			all = append(all, mixed.Pull(Ana, Ago(float64(n%150))), mixed.Issue(Ana, Ago(10)))
		}
		s.Target("acme")
		timeouts, largest := slowly(s, each(c.issue), each(c.pull))
		s.Plan().Complete().Lists(all...)
		if timeouts.Load() > 0 || largest.Load() < c.leastLargest {
			s.Errorf("%d timeouts, and the largest page held %d items", timeouts.Load(), largest.Load())
		}
	})
}

func TestPagesShrinkBeforeAServerThatSlowsDownTimesOut(t *testing.T) {
	InFakeTime(t, func(s *Scene) {
		all, perItem := Active(s.App, 800), 10*time.Millisecond
		timeouts, _ := slowly(s, func() time.Duration {
			perItem = min(perItem*3/2, 300*time.Millisecond)
			return perItem
		}, each(0))
		s.Plan().Complete().Lists(all...)
		Same(s, "the timeouts", timeouts.Load(), 0)
	})
}

func TestItemsThatGitHubCannotServeHideNoOtherAndCostLittle(t *testing.T) {
	EachInFakeTime(t, map[string]gh.Reply{
		"502": gh.BadGateway(), "500": Glitches["500"], "dropped": {}, "went wrong": HeavyReplies["200, went wrong"],
	}, func(s *Scene, reply gh.Reply) {
		var all []*gh.Item
		var errors []string
		for n := range 400 {
			open := []func(gh.Actor, time.Time) *gh.Item{s.App.Issue, s.App.Pull}[n%2]
			item := open(Ana, Ago(100))
			if n >= 100 && n < 130 || n == 301 {
				item.Describe("", "POISON")
				errors = append(errors, item.String()+": its history cannot be read")
			}
			all = append(all, item)
		}
		s.Spoil(func(r gh.Reply) gh.Reply {
			if bytes.Contains(r.Body, []byte("POISON")) {
				return reply
			}
			return r
		})
		plan := s.Plan().Fails(errors...).Lists(all...)
		Same(s, "the statuses", plan.Report.Totals().Statuses,
			map[result.Status]int{result.Planned: 369, result.Failed: 31})
		if requests := plan.Report.API.Requests; plan.Took > 10*time.Second || requests > 15*len(errors) {
			s.Errorf("it took %s and %d requests", plan.Took, requests)
		}
	})
}

func TestRepositoriesTooBigToSortHideNoOther(t *testing.T) {
	EachInFakeTime(t, map[string][]string{
		"an owner": {"acme"}, "named": {"acme/huge-0", "acme/huge-1", "acme/huge-2", "acme/huge-3", "acme/last"},
	}, func(s *Scene, targets []string) {
		var all []*gh.Item
		var errors []string
		for n := range 4 {
			name := "acme/huge-" + strconv.Itoa(n)
			s.Hub.Repo(name).TooBigToSort()
			all, errors = append(all, s.IssueIn(name)), append(errors, name+": its listing broke off")
		}
		all = append(all, s.IssueIn("acme/last"))
		s.Target(targets...)
		if took := s.Plan().Fails(errors...).Lists(all...).Took; took > 10*time.Second {
			s.Errorf("it took %s", took)
		}
	})
}

func TestAnOutageEndsTheRunAfterAnItemThatGitHubCannotServe(t *testing.T) {
	InFakeTime(t, func(s *Scene) {
		Idle(s.App, 200)[0].Describe("", "POISON")
		for range 200 {
			s.App.Pull(Ana, Ago(100))
		}
		var down atomic.Bool
		s.Hub.Intercept(func(r *gh.Request, serve func() gh.Reply) gh.Reply {
			reply := serve()
			if r.Asks(InHistory) {
				down.Store(true)
			}
			if down.Load() || bytes.Contains(reply.Body, []byte("POISON")) {
				return gh.BadGateway()
			}
			return reply
		})
		if stopped := s.Plan().Stopped; stopped == nil || !strings.Contains(stopped.Error(), "GitHub keeps failing") {
			s.Errorf("stopped by %v", stopped)
		}
	})
}
