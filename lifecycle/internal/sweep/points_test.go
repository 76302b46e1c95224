package sweep_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest/scene"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

func lengthen(it *gh.Item, events int) *gh.Item {
	for range events {
		it.Comment(scene.Robot, gh.DaysAgo(150), "Built.")
	}
	return it
}

func TestP11ALongHistoryLeavesThePointsToTheOthers(t *testing.T) {
	t.Parallel()
	old := gh.DaysAgo // by the scene's clock
	cases := map[string]func(*scene.Scene) *gh.Item{
		"one": func(s *scene.Scene) *gh.Item { return lengthen(s.App.Issue(scene.Ana, old(200)), 5000) },
		"several": func(s *scene.Scene) (last *gh.Item) {
			for range 6 {
				last = lengthen(s.App.Pull(scene.Ana, old(200)), 1500)
			}
			return last
		},
		"review threads": func(s *scene.Scene) *gh.Item {
			pull := s.App.Pull(scene.Ana, old(200))
			for n := range 50 * 21 {
				pull.Reply(n/21, scene.Ana, old(150), "Done.")
			}
			return pull
		},
		"one that grows before its step": func(s *scene.Scene) *gh.Item {
			issue := s.App.Issue(scene.Ana, old(200))
			s.AtFirst(scene.InHistory, func(_ *gh.Request, serve func() gh.Reply) gh.Reply {
				defer lengthen(issue, 5000)
				return serve()
			})
			return issue
		},
	}
	scene.EachInFakeTime(t, cases, func(s *scene.Scene, open func(*scene.Scene) *gh.Item) {
		long := open(s)
		others := append(scene.Idle(s.App, 3), lengthen(s.App.Pull(scene.Ana, old(190)), 150))
		s.Hub.SetBudget(55)
		run := s.Run()
		for _, it := range others {
			s.Is(it, gh.Open, 1, scene.Stale)
		}
		s.Is(long, gh.Open, 0)
		if left := run.Of(long); !strings.Contains(left.Error, "too long for the points") {
			s.Errorf("the report says %+v", left)
		}
	})
}

func TestP11AStepIsBegunOnlyWithThePointsToFinishIt(t *testing.T) {
	t.Parallel()
	type progress func() (begun, finished bool)
	mark := func(repo *gh.Repo) progress {
		it := scene.Idle(repo, 1)[0]
		return func() (bool, bool) { return len(it.Labels()) > 0, len(it.Notices()) > 0 }
	}
	closing := func(it *gh.Item) progress {
		return func() (bool, bool) { return len(it.Notices()) > 2, it.State() == gh.Closed }
	}
	cases := map[string]func(*scene.Scene) progress{
		"a mark": func(s *scene.Scene) progress { return mark(s.App) },
		"a missing label, after pages of others": func(s *scene.Scene) progress {
			s.Target("acme/web")
			repo := s.Hub.Repo("acme/web")
			for n := range 110 {
				repo.AddLabels(fmt.Sprint("area/", n))
			}
			return mark(repo)
		},
		"a close": func(s *scene.Scene) progress { return closing(scene.Doomed(s.App.Issue)) },
		"a close with two pages": func(s *scene.Scene) progress {
			return closing(lengthen(scene.Doomed(s.App.Issue), 110))
		},
	}
	for name, open := range cases {
		done := 0
		for budget := 5; budget <= 16; budget++ {
			scene.InFakeTime(t, func(s *scene.Scene) {
				steps := []progress{open(s), open(s), open(s)}
				s.Hub.SetBudget(budget)
				run := s.Run()
				for _, step := range steps {
					begun, finished := step()
					done += either(finished, 1, 0)
					if begun != finished || !finished && run.Report.Complete {
						s.Errorf("%s, with %d points: begun %t, finished %t; %v",
							name, budget, begun, finished, run.Report.Errors)
					}
				}
			})
		}
		if done == 0 {
			t.Errorf("%s: no step was taken", name)
		}
	}
}

func TestP11ItemsThatCannotBeLockedGiveTheirPlaces(t *testing.T) {
	t.Parallel()
	refuse := func(message string) func(*gh.Repo) {
		return func(repo *gh.Repo) { repo.Refuse("lockLockable", message, 1000) }
	}
	cases := map[string]func(*gh.Repo){
		"discussions":   refuse("This issue cannot be modified because it was converted to a discussion."),
		"any refusal":   refuse("Not today."),
		"no permission": func(repo *gh.Repo) { repo.Deny("lockLockable") },
	}
	scene.EachInFakeTime(t, cases, func(s *scene.Scene, spoil func(*gh.Repo)) {
		s.Policy = "{lock: 30d, limit: {lock: 2}}"
		s.Target("acme")
		web := s.Hub.Repo("acme/web")
		for n := range 60 {
			web.Issue(scene.Ana, gh.DaysAgo(300-float64(n))).Close(scene.Maya, gh.DaysAgo(100))
		}
		spoil(web)
		for range 3 {
			s.App.Issue(scene.Ana, gh.DaysAgo(200)).Close(scene.Maya, gh.DaysAgo(100))
		}
		run := s.Run()
		locked := slices.DeleteFunc(s.App.Items(), func(it *gh.Item) bool { is, _ := it.Locked(); return !is })
		scene.Same(s, "locked", len(locked), 2)
		scene.Same(s, "reported", run.Report.Totals().Statuses[result.Done], 2)
	})
}

func TestP11LocksGoOnThoughTheRefusalsCostMoreThanARunHas(t *testing.T) {
	t.Parallel()
	scene.InFakeTime(t, func(s *scene.Scene) {
		s.Policy = "{lock: 30d, limit: {lock: 1}}"
		s.Target("acme")
		web := s.Hub.Repo("acme/web")
		for n := range 120 {
			web.Issue(scene.Ana, gh.DaysAgo(900-float64(n))).Close(scene.Maya, gh.DaysAgo(100))
		}
		web.Refuse("lockLockable", "Not today.", 1000)
		behind := s.App.Issue(scene.Ana, gh.DaysAgo(101)).Close(scene.Maya, gh.DaysAgo(100))
		for range 3 {
			s.Hub.SetBudget(90)
			s.Run()
			if locked, _ := behind.Locked(); locked {
				return
			}
			time.Sleep(day)
		}
		s.Error("three runs did not lock it")
	})
}

func TestP11RemindersTakeTurnsAsTheForecastSays(t *testing.T) {
	t.Parallel()
	scene.InFakeTime(t, func(s *scene.Scene) {
		s.Policy = "{limit: {remind: 1}, stale: never, reminders: [{name: nag, after: 1d, repeat: 1d, message: Look.}]}"
		issues, start := scene.Active(s.App, 3), time.Now()
		plan := s.Plan()
		for n := range 6 {
			next := plan.Of(issues[n%3]).Next.At
			if (n == 1 || n == 2) && next.Sub(start).Round(day) != time.Since(start) {
				s.Errorf("the forecast for day %d is %v", n, next)
			}
			if run := s.Run(); run.Of(issues[n%3]).Status != result.Done {
				s.Fatalf("on day %d, %s is not reminded", n, issues[n%3])
			}
			time.Sleep(day)
		}
	})
}

func TestThirtyAnswersInAnHourLeaveTheSweepItsPoints(t *testing.T) {
	t.Parallel()
	scene.InFakeTime(t, func(s *scene.Scene) {
		var items []*gh.Item
		for n := range 300 {
			open := either(n%2 == 0, s.App.Issue, s.App.Pull)
			items = append(items, open(scene.Ana, gh.DaysAgo(20)).Comment(scene.Maya, gh.DaysAgo(0.1), "Thanks."))
		}
		s.Hub.SetBudget(1000)
		for n := range 30 {
			asking := items[n : n+1]
			if n == 20 { // The runs of two comments were replaced, and a robot has been busy since.
				asking = []*gh.Item{items[n], items[100], items[101]}
			}
			for _, it := range asking {
				it.Comment(scene.Ana, time.Now(), "/lifecycle frozen")
			}
			time.Sleep(110 * time.Second)
			for _, it := range either(n == 20, items[200:], nil) {
				it.Comment(scene.Robot, time.Now(), "Built.")
			}
			client, answer := s.Client(), s.Sweep()
			answer.Recent, answer.Writes = 6*time.Hour, true
			plan := answer.Plan(s.Context(), client)
			plan.Apply(s.Context(), client)
			scene.Outcome{Plan: plan, Scene: s}.Complete()
			for _, it := range asking {
				scene.Same(s, "the labels", it.Labels(), []string{scene.Frozen})
			}
		}
		left := 1000 - s.Hub.Usage().Points
		if s.Log(left, "points are left"); left < 400 {
			s.Error("the sweep needs 400")
		}
	})
}

func TestAReadingThatKeepsNoProgressSaysWhatItNeeds(t *testing.T) {
	t.Parallel()
	for _, budget := range []int{3, 15} { // it ends in the listing, or in the histories
		scene.InFakeTime(t, func(s *scene.Scene) {
			for range 300 {
				s.App.Pull(scene.Ana, gh.DaysAgo(20))
			}
			s.Hub.SetBudget(budget)
			g := sweep.Gathering{
				Source: s.Client(), Progress: sweep.Silent{}, Query: tracker.Query{Scope: s.Scope},
				Begin: func(tracker.Survey) {}, Take: func(it *item.Item) bool { return !it.Partial },
			}
			_, err := g.Run(s.Context())
			wanted := regexp.MustCompile(`needs about [45]\d points.*--max-wait 1h`)
			if said := fmt.Sprint(err); !wanted.MatchString(said) || strings.Contains(said, "carries on") {
				s.Errorf("with %d points, it says: %s", budget, said)
			}
		})
	}
}

func TestP11AnItemWhoseWritesAreNeverAnsweredGivesItsPlace(t *testing.T) {
	t.Parallel()
	scene.InFakeTime(t, func(s *scene.Scene) {
		s.Policy = "limit: 1"
		issues, tries := scene.Idle(s.App, 2), 0
		s.Hub.Intercept(func(r *gh.Request, serve func() gh.Reply) gh.Reply {
			if tries += either(r.Writes(), 1, 0); r.Writes() && tries <= 8 { // all that the first item gets
				return gh.BadGateway()
			}
			return serve()
		})
		s.Run().Fails("acme/app#1: gave up after 8 tries")
		s.Is(issues[1], gh.Open, 1, scene.Stale)
	})
}
