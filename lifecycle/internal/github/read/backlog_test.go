package read_test

import (
	"fmt"
	"testing"
	"time"

	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest"
	. "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest/scene" //nolint:revive // a test vocabulary
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

func idlePulls(repo *gh.Repo, count int) (pulls []*gh.Item) {
	for n := range count {
		pulls = append(pulls, repo.Pull(Ana, Ago(float64(400-n))))
	}
	return pulls
}

func historiesRead(s *Scene) (count int) {
	for _, request := range s.Asking(InHistory) {
		count += len(request.Variables["ids"].([]any))
	}
	return count
}

func statuses(o Outcome) string { return fmt.Sprint(o.Report.Totals().Statuses) }

func TestOnlyTheHistoriesWithinTheLimitsAreRead(t *testing.T) {
	for policy, want := range map[string]string{
		"limit: 3":              "3 read, map[deferred:17 planned:3], true",
		"limit: {stale: 2}":     "2 read, map[deferred:18 planned:2], true",
		"{limit: 3, brake: 20}": "3 read, map[deferred:17 planned:3], true",
		"{limit: 3, brake: 5}":  "6 read, map[deferred:20], false",
	} {
		s := NewScene(t)
		s.Policy = policy
		idlePulls(s.App, 20)
		plan := s.Plan()
		Same(t, policy, fmt.Sprint(historiesRead(s), " read, ", statuses(plan), ", ", plan.Report.Complete), want)
	}
}

func TestWhatIsNotDueOrFailsGivesItsPlaceToTheNext(t *testing.T) {
	s := NewScene(t)
	s.Policy = "{limit: 1, brake: 3}"
	pulls := idlePulls(s.App, 4)
	pulls[0].Reply(0, Ana, Ago(20), "Done.")
	Same(t, "the plan's choice", s.Plan().Complete().Of(pulls[1]).Status, result.Planned)

	s = NewScene(t)
	s.Policy = "limit: 1"
	pulls = idlePulls(s.App.Refuse("addLabelsToLabelable", "Not today.", 1), 3)
	run := s.Run()
	Same(t, "the run", statuses(run), "map[deferred:1 done:1 failed:1]")
	s.Is(pulls[1], gh.Open, 1, Stale)
}

func TestWhatAPersonAskedForGoesFirstAndPastAStepsLimitAndTheBrake(t *testing.T) {
	for _, policy := range []string{"limit: 1", "limit: {stale: 0}", "brake: 1"} {
		s := NewScene(t)
		s.Policy = policy
		idlePulls(s.App, 2)
		asked := s.App.Issue(Ana, Ago(5)).Comment(Ana, Ago(1), "/lifecycle stale")
		Same(t, policy, statuses(s.Run()), "map[deferred:2 done:1]")
		s.Is(asked, gh.Open, 1, Stale)
	}
}

func TestAPlanWarnsOfTheDayOnWhichTheBrakeWillHold(t *testing.T) {
	s := NewScene(t)
	s.Policy = "brake: 2"
	Active(s.App, 3)
	s.Plan().Complete().Warns("the brake will hold back the run of")
}

func TestRunsThatCannotListEverythingGetPastTheItemsThatAreSpared(t *testing.T) {
	InFakeTime(t, func(s *Scene) {
		s.Policy = "{limit: 1, exempt: [{upvotes: 1}, {assignees: [x]}, {linked-pr: true}]}"
		for n := range 700 {
			if it := s.App.Issue(Ana, Ago(float64(900-n))); n < 550 {
				it.Upvote(1)
			}
		}
		s.Hub.SetBudget(30)
		marked := 0
		for runs := 0; runs < 12 && marked < 2; runs++ {
			run := s.Run().Fails("items (the issues of acme/app after #")
			marked += run.Report.Totals().Actions[item.MarkStale]
			time.Sleep(time.Hour)
		}
		Same(t, "the items marked", marked, 2)
	})
}

func TestARunThatMayWaitForPointsListsEverything(t *testing.T) {
	InFakeTime(t, func(s *Scene) {
		s.Policy, s.Options.MaxWait = "limit: 1", time.Hour
		Idle(s.App, 400)
		s.Hub.SetBudget(7)
		Same(t, "the run", statuses(s.Run().Complete()), "map[deferred:399 done:1]")
	})
}

func TestAListingOfItemsOpenedSinceReadsNoOlderTimeline(t *testing.T) {
	s := NewScene(t)
	Idle(s.App, 40)
	s.App.Pull(Ana, Ago(100))
	issue, pull := s.App.Issue(Ana, Ago(20)).Close(Maya, Ago(5)), s.App.Pull(Ana, Ago(10))
	query := tracker.Query{Scope: s.Scope, Closed: true, OpenedSince: DaysBack(30)}
	Same(t, "the items", s.ListedNumbers(query), []int{issue.Number(), pull.Number()})
	pages := s.Asking("timelineItems")
	Same(t, "the timelines", fmt.Sprint(len(pages), pages[0].Variables["issues"], pages[0].Variables["pulls"]), "1 1 1")
}

func TestItemsThatARobotTouchedDoNotUseUpThePointsOfTheSteps(t *testing.T) {
	s := NewScene(t)
	s.Policy = "limit: 10"
	for _, pull := range idlePulls(s.App, 300) {
		pull.Label(gh.Bot("ci"), Ago(1), "migrated")
	}
	s.Hub.SetBudget(60)
	Same(t, "the steps taken", s.Run().Report.Totals().Statuses[result.Done], 10)
}
