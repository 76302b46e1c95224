package read_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest"
	. "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest/scene" //nolint:revive // a test vocabulary
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

func TestOnlyWhatIsAboutToChangeIsReadWhole(t *testing.T) {
	s := OverHTTP(t)
	quiet := s.App.Pull(Ana, Ago(10))
	due := s.App.Pull(Ana, Ago(100))
	answered := s.App.Pull(Ana, Ago(100)).Reply(0, Ana, Ago(5), "Done.")
	s.App.Issue(Ana, Ago(100)).Close(Maya, Ago(50))

	plan := s.Plan().Complete().Lists(quiet, due, answered)
	Same(t, "the action on the idle one", plan.Of(due).Action, item.MarkStale)
	Same(t, "the action on the one answered in a thread", plan.Of(answered).Action, item.None)
	histories := s.Asking(InHistory)
	if len(histories) != 1 {
		t.Fatalf("%d requests for histories, want 1", len(histories))
	}
	Same(t, "the histories", fmt.Sprint(histories[0].Variables["ids"]), fmt.Sprint([]string{due.ID(), answered.ID()}))
	Same(t, "the writes", s.Writes(), nil)
}

func TestALargeRepositoryTakesARequestForTwoHundredItems(t *testing.T) {
	s := OverHTTP(t)
	all := Active(s.App, 250)
	for range 250 {
		all = append(all, s.App.Pull(Ana, Ago(10)))
	}
	used := s.Plan().Complete().Lists(all...).Report.API
	Same(t, "the server's count", s.Hub.Usage(), gh.Usage{Requests: 1 + 4, Points: 1 + 10})
	Same(t, "the client's count", []int{used.Requests, used.Points, *used.PointsLeft}, []int{5, 11, 5000 - 11})
}

func TestSmallRepositoriesShareRequestsAndEmptyOnesTakeNone(t *testing.T) {
	s := OverHTTP(t)
	var all []*gh.Item
	for n := range 120 {
		s.Hub.Repo(fmt.Sprintf("acme/empty-%d", n))
		all = append(all, Active(s.Hub.Repo(fmt.Sprintf("acme/small-%d", n)), 1+n%2)...)
	}
	s.Target("acme")
	s.Plan().Complete().Lists(all...)
	Same(t, "pages of repositories, and of items", []int{len(s.Asking(InSurvey)), len(s.Asking(InListing))},
		[]int{3, 3})
}

func TestARepositoryThatChangesWhileItIsListedLosesNoItem(t *testing.T) {
	s := OverHTTP(t)
	few := s.Hub.Repo("acme/few")
	many, others := Active(s.App, 150), Active(few, 2)
	s.Target("acme")
	s.AtFirst(InSurvey, func(_ *gh.Request, serve func() gh.Reply) gh.Reply {
		counted := serve()
		others = append(others, Active(few, 3)...)
		return counted
	})
	s.Plan().Complete().Lists(slices.Concat(many, others)...)

	s.Target("acme/app")
	s.AtFirst(InListing, func(_ *gh.Request, serve func() gh.Reply) gh.Reply {
		firstPage := serve()
		many[0].Close(Maya, Ago(0))
		many[120].Comment(Maya, Ago(0), "Still so.")
		return firstPage
	})
	s.Plan().Complete().Lists(many...)
}

func TestClosedItemsAreListedWhenAskedFor(t *testing.T) {
	s := OverHTTP(t)
	s.App.Issue(Ana, Ago(300))
	s.App.Issue(Ana, Ago(300)).Close(Maya, Ago(200))
	s.App.Pull(Ana, Ago(300)).Merge(Maya, Ago(200))
	items, survey := s.List(s.Client(), tracker.Query{Closed: true})
	Same(t, "which are closed", []bool{items[1].Closed, items[2].Closed, items[3].Closed}, []bool{false, true, true})
	Same(t, "the survey", survey, tracker.Survey{Self: "reaper[bot]", Items: 3})
}

func TestAReopenIsFoundAmongRecentlyClosedItems(t *testing.T) {
	s := OverHTTP(t)
	asked := ReopenAsked(s.App.Issue)
	inReview := Doomed(s.App.Pull).Reap(Reaper, Ago(5)).Review(Ana, Ago(4), gh.Remarked, "/reopen")
	Doomed(s.App.Issue).Reap(Reaper, Ago(9)).Comment(Ana, Ago(8), "/reopen") // lapsed
	Doomed(s.App.Issue).Reap(Reaper, Ago(1))                                 // nobody spoke
	for range 30 {
		s.App.Issue(Ana, Ago(3)).Close(Maya, Ago(2)).Comment(Ana, Ago(1), "Thanks!")
	}
	for range 300 {
		s.App.Issue(Ana, Ago(300)).Close(Maya, Ago(200))
	}

	plan := s.Plan().Complete().Lists(asked, inReview)
	Same(t, "the actions", []item.Action{plan.Of(asked).Action, plan.Of(inReview).Action},
		[]item.Action{item.Reopen, item.Reopen})
	Same(t, "the requests: a survey, two pages and the histories", s.Hub.Usage().Requests, 4)
	Same(t, "the histories", fmt.Sprint(s.Asking(InHistory)[0].Variables["ids"]),
		fmt.Sprint([]string{asked.ID(), inReview.ID()}))
}

func TestAReopenIsFoundInAReviewThread(t *testing.T) {
	s := OverHTTP(t)
	reviewed := func(by gh.Actor, at time.Time) *gh.Item { return s.App.Pull(by, at).Reply(0, Maya, at, "Why?") }
	asked := Doomed(reviewed).Reap(Reaper, Ago(5)).Reply(0, Ana, Ago(4), "/reopen")
	Doomed(s.App.Pull).Reap(Reaper, Ago(5)) // it has no thread
	reviewed(Ana, Ago(9)).Close(Maya, Ago(5))

	Same(t, "the action", s.Plan().Complete().Lists(asked).Of(asked).Action, item.Reopen)
	Same(t, "the histories", fmt.Sprint(s.Asking(InHistory)[0].Variables["ids"]), fmt.Sprint([]string{asked.ID()}))
}

func TestAClosedItemsLabelMatchesInAnyCase(t *testing.T) {
	s := OverHTTP(t)
	s.Target("acme/shouty")
	asked := ReopenAsked(s.Hub.Repo("acme/shouty").AddLabels("LIFECYCLE/ROTTEN").Issue)
	s.Run().Complete()
	s.Is(asked, gh.Open, 3)
}

func TestClosedItemsCostNothingUnlessOneWasTouchedThisWeek(t *testing.T) {
	s := OverHTTP(t)
	Doomed(s.App.Issue).Reap(Reaper, Ago(8))
	s.Plan().Complete().Lists()
	Same(t, "the requests", s.Hub.Usage().Requests, 1)
}

func TestAGeneratedOrganisationIsSweptOnce(t *testing.T) {
	s := OverHTTP(t)
	due := s.Hub.Generate(gh.Organisation{Login: "acme", Repos: 30, Items: 1500, Seed: 1})
	s.Target("acme")
	run := s.Run().Complete().Report
	done := run.Totals().Actions
	Same(t, "the steps", gh.Due{
		Stale: done[item.MarkStale], Rotten: done[item.MarkRotten], Close: done[item.Close],
		Revive: done[item.Revive], Freeze: done[item.Freeze],
	}, due)
	Same(t, "the items", len(run.Items), 1500)
	Same(t, "the cost", []int{run.API.Requests, run.API.Points}, []int{s.Hub.Usage().Requests, s.Hub.Usage().Points})

	s.Hub.ResetUsage()
	s.Run().Complete()
	Same(t, "the writes of a second run", s.Writes(), nil)
}
