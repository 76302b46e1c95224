package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest"
)

// answer starts a server whose full sweep is months away, unless args say otherwise.
func (s *scene) answer(args ...string) {
	s.serve(append([]string{"acme/app", "--policy=builtin", "--schedule=@yearly", "--answer-every=1m"}, args...)...)
}

// rescued adds a stale issue on which a person commented that long ago.
func (s *scene) rescued(ago time.Duration) *githubtest.Item {
	ana := githubtest.User("ana")
	return s.hub.Repo("acme/app").Issue(ana, githubtest.DaysAgo(200)).
		MarkStale(githubtest.Bot("reaper"), githubtest.DaysAgo(20)).Comment(ana, time.Now().Add(-ago), "Still here.")
}

func (s *scene) wantLabels(item *githubtest.Item, want ...string) {
	s.Helper()
	if got := item.Labels(); !slices.Equal(got, want) {
		s.Errorf("%s has the labels %q, want %q", item, got, want)
	}
}

func TestRecentOnlyAnswersPeople(t *testing.T) {
	inScene(t, "", func(s *scene) {
		inside, outside := s.rescued(47*time.Hour), s.rescued(49*time.Hour)
		must(s.T, s.run("run", "acme/app", "--policy=builtin", "--recent=2d"))
		s.wantLabels(inside)
		s.wantLabels(outside, "lifecycle/stale")
		s.wantWrites(1)
		s.wantError(s.run("plan", "acme/app", "--recent=2d", "--at=2000-02-01"), "does not go with --at")
	})
}

func TestRecentSaysThatNothingHasChanged(t *testing.T) {
	inScene(t, "", func(s *scene) {
		s.hub.Repo("acme/quiet").Issue(githubtest.User("ana"), githubtest.DaysAgo(10))
		must(s.T, s.run("plan", "acme/quiet", "--policy=builtin", "--recent=2d"))
		s.wantCount("stdout", "No open issue or pull request has changed since 1999-12-30 00:00 UTC.", 1)
		s.wantCount("stdout", "There are no open", 0)
	})
}

func TestServeAnswersBetweenSweepsAndIsOtherwiseQuiet(t *testing.T) {
	inScene(t, "", func(s *scene) {
		inside, outside := s.rescued(7*when.Day-time.Hour), s.rescued(7*when.Day+time.Hour)
		s.answer()
		s.wantLabels(inside)
		s.pass(30*time.Minute + time.Second)
		// Search may show a comment some minutes after it was made.
		late, tooLate := s.rescued(9*time.Minute), s.rescued(11*time.Minute)
		s.pass(30 * time.Minute)
		s.wantLabels(late)
		s.wantLabels(tooLate, "lifecycle/stale")
		s.wantLabels(outside, "lifecycle/stale")
		s.wantWrites(2)
		s.wantReportsAt("00:00", "00:31")
		s.wantCount("stderr", "\n", 1)
		s.wantMetrics(
			"reaper_answer_sweeps_total 61\n", `reaper_answer_actions_total{action="revive"} 2`,
			"reaper_answer_last_success_timestamp_seconds 9.466884e+08\n", "reaper_answer_interval_seconds 60\n",
			"reaper_answer_errors_total 0\n", `reaper_actions_total{action="revive"} 2`,
			"reaper_last_success_timestamp_seconds 0\n",
		)
	})
}

func TestAnAnswerLooksBackPastTheLastCompleteOne(t *testing.T) {
	inScene(t, "after failures", func(s *scene) {
		s.answer()
		s.hub.Intercept(func(*githubtest.Request, func() githubtest.Reply) githubtest.Reply {
			return githubtest.Status(401, "Bad credentials")
		})
		item := s.rescued(0)
		s.pass(30 * time.Minute)
		s.hub.Intercept(nil)
		s.pass(time.Minute)
		s.wantLabels(item)
		s.wantMetrics("reaper_answer_errors_total 30\n", "reaper_errors_total 0\n")
	})
	inScene(t, "after deferred items", func(s *scene) {
		s.rescued(3 * when.Day)
		s.rescued(2 * when.Day)
		s.answer("--limit=1")
		s.wantMetrics("reaper_answer_last_success_timestamp_seconds 0\n", "reaper_deferred_items 0\n")
		s.pass(5 * time.Minute)
		s.wantWrites(2)
		s.wantReportsAt("00:00", "00:01")
	})
}

func TestAScheduledSweepFollowsTheAnswerThatHeldItUp(t *testing.T) {
	inScene(t, "", func(s *scene) {
		s.answer("--schedule=10 0 * * *")
		s.pass(8 * time.Minute)
		s.item(3).Comment(githubtest.User("ana"), time.Now(), "/lifecycle stale")
		s.limitNextWrite(5 * time.Minute)
		s.pass(time.Hour)
		s.wantReportsAt("00:09", "00:14")
	})
}

func TestAnswersWaitOutARateLimit(t *testing.T) {
	inScene(t, "", func(s *scene) {
		s.item(3).Comment(githubtest.User("ana"), time.Now(), "/lifecycle stale")
		s.limitNextWrite(30 * time.Minute)
		s.answer()
		s.pass(time.Hour)
		s.wantReportsAt("00:00", "00:30")
	})
}

func TestAnswersSpendAtMostAQuarterOfAnyHour(t *testing.T) {
	inScene(t, "", func(s *scene) {
		const budget = 400
		s.hub.SetBudget(budget)
		s.rescued(when.Day)
		s.answer("--answer-every=1s")
		spent := []int{0} // By each minute.
		for range 150 {
			s.pass(time.Minute)
			spent = append(spent, s.hub.Usage().Points)
		}
		for from := range len(spent) - 60 {
			if points := spent[from+60] - spent[from]; points > budget/4 || points < budget/6 {
				s.Fatalf("the hour from minute %d cost %d of %d points", from, points, budget)
			}
			if spent[from+10] == spent[from] {
				s.Fatalf("nobody was answered for 10 minutes from minute %d", from)
			}
		}
		s.wantCount("stderr", "answering less often", 1)
		s.wantMetrics(fmt.Sprintf("reaper_answer_api_points_total %d\n", spent[150]))
	})
}

func TestTheCountOfWritesGoesOnBetweenSweeps(t *testing.T) {
	inScene(t, "", func(s *scene) {
		for range 60 {
			s.hub.Repo("acme/big").Issue(githubtest.User("ana"), githubtest.DaysAgo(100))
		}
		s.serve("acme/big", "--policy=builtin", "--limit=20", "--write-interval=1ms", "--schedule=@every 10s")
		s.pass(time.Minute)
		s.wantWrites(79) // One made the label, and a step takes two. GitHub takes 80 in a minute.
		s.pass(time.Minute)
		s.wantWrites(121)
	})
}

func TestALastingErrorHoldsBackOnlyItsOwnLookBack(t *testing.T) {
	inScene(t, "", func(s *scene) {
		const file = ".github/reaper.yaml"
		policy := filepath.Join(s.TempDir(), "policy.yaml")
		must(s.T, os.WriteFile(policy, []byte("repo-file: "+file), 0o600))
		ana, broken := githubtest.User("ana"), s.hub.Repo("acme/odd").File(file, "stael: 1d")
		waiting := broken.Issue(ana, githubtest.DaysAgo(9)).Comment(ana, githubtest.DaysAgo(2), "/lifecycle frozen")
		s.serve("acme", "--policy="+policy, "--schedule=@yearly", "--answer-every=1m")
		s.pass(30 * time.Minute)
		beyond := s.rescued(time.Hour) // Only a look-back that is held would find it.
		s.pass(30 * time.Minute)
		s.wantLabels(beyond, "lifecycle/stale")
		s.wantLabels(waiting)
		broken.File(file, "stale: 90d")
		s.pass(5 * time.Minute)
		s.wantLabels(waiting, "lifecycle/frozen")
	})
}
