package github

import (
	"fmt"
	"slices"
	"testing"

	"github.com/lifecycle-reaper/reaper/lifecycle"
	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/githubtest"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
)

func TestOnlyWhatIsAboutToChangeIsReadWhole(t *testing.T) {
	s := overHTTP(t)
	quiet := s.app.Pull(ana, ago(10))
	due := s.app.Pull(ana, ago(100))
	answered := s.app.Pull(ana, ago(100)).Reply(0, ana, ago(5), "Done.")
	s.app.Issue(ana, ago(100)).Close(maya, ago(50))

	plan := s.plan().complete().lists(quiet, due, answered)
	same(t, "the action on the idle one", plan.of(due).Action, lifecycle.MarkStale)
	same(t, "the action on the one answered in a thread", plan.of(answered).Action, lifecycle.None)
	histories := s.asking(inHistory)
	if len(histories) != 1 {
		t.Fatalf("%d requests for histories, want 1", len(histories))
	}
	same(t, "the histories", fmt.Sprint(histories[0].Variables["ids"]), fmt.Sprint([]string{due.ID(), answered.ID()}))
	same(t, "the writes", s.writes(), nil)
}

func TestALargeRepositoryTakesARequestForTwoHundredItems(t *testing.T) {
	s := overHTTP(t)
	all := active(s.app, 250)
	for range 250 {
		all = append(all, s.app.Pull(ana, ago(10)))
	}
	used := s.plan().complete().lists(all...).Report.API
	same(t, "the server's count", s.hub.Usage(), gh.Usage{Requests: 1 + 4, Points: 1 + 10})
	same(t, "the client's count", []int{used.Requests, used.Points, *used.PointsLeft}, []int{5, 11, 5000 - 11})
}

func TestSmallRepositoriesShareRequestsAndEmptyOnesTakeNone(t *testing.T) {
	s := overHTTP(t)
	var all []*gh.Item
	for n := range 120 {
		s.hub.Repo(fmt.Sprintf("acme/empty-%d", n))
		all = append(all, active(s.hub.Repo(fmt.Sprintf("acme/small-%d", n)), 1+n%2)...)
	}
	s.target("acme")
	s.plan().complete().lists(all...)
	same(t, "pages of repositories, and of items", []int{len(s.asking(inSurvey)), len(s.asking(inListing))},
		[]int{3, 3})
}

func TestARepositoryThatChangesWhileItIsListedLosesNoItem(t *testing.T) {
	s := overHTTP(t)
	few := s.hub.Repo("acme/few")
	many, others := active(s.app, 150), active(few, 2)
	s.target("acme")
	s.atFirst(inSurvey, func(_ *gh.Request, serve func() gh.Reply) gh.Reply {
		counted := serve()
		others = append(others, active(few, 3)...)
		return counted
	})
	s.plan().complete().lists(slices.Concat(many, others)...)

	s.target("acme/app")
	s.atFirst(inListing, func(_ *gh.Request, serve func() gh.Reply) gh.Reply {
		firstPage := serve()
		many[0].Close(maya, ago(0))
		many[120].Comment(maya, ago(0), "Still so.")
		return firstPage
	})
	s.plan().complete().lists(many...)
}

func TestClosedItemsAreListedWhenAskedFor(t *testing.T) {
	s := overHTTP(t)
	s.app.Issue(ana, ago(300))
	s.app.Issue(ana, ago(300)).Close(maya, ago(200))
	s.app.Pull(ana, ago(300)).Merge(maya, ago(200))
	items, survey := s.list(s.client(), sweep.Query{Closed: true})
	same(t, "which are closed", []bool{items[1].Closed, items[2].Closed, items[3].Closed}, []bool{false, true, true})
	same(t, "the survey", survey, sweep.Survey{Self: "reaper[bot]", Items: 3})
}

func TestAReopenIsFoundAmongRecentlyClosedItems(t *testing.T) {
	s := overHTTP(t)
	asked := reopenAsked(s.app.Issue)
	inReview := doomed(s.app.Pull).Reap(reaper, ago(5)).Review(ana, ago(4), gh.Remarked, "/reopen")
	doomed(s.app.Issue).Reap(reaper, ago(9)).Comment(ana, ago(8), "/reopen") // lapsed
	doomed(s.app.Issue).Reap(reaper, ago(1))                                 // nobody spoke
	for range 30 {
		s.app.Issue(ana, ago(3)).Close(maya, ago(2)).Comment(ana, ago(1), "Thanks!")
	}
	for range 300 {
		s.app.Issue(ana, ago(300)).Close(maya, ago(200))
	}

	plan := s.plan().complete().lists(asked, inReview)
	same(t, "the actions", []lifecycle.Action{plan.of(asked).Action, plan.of(inReview).Action},
		[]lifecycle.Action{lifecycle.Reopen, lifecycle.Reopen})
	same(t, "the requests: a survey, two pages and the histories", s.hub.Usage().Requests, 4)
	same(t, "the histories", fmt.Sprint(s.asking(inHistory)[0].Variables["ids"]),
		fmt.Sprint([]string{asked.ID(), inReview.ID()}))
}

func TestAClosedItemsLabelMatchesInAnyCase(t *testing.T) {
	s := overHTTP(t)
	s.target("acme/shouty")
	asked := reopenAsked(s.hub.Repo("acme/shouty").AddLabels("LIFECYCLE/ROTTEN").Issue)
	s.run().complete()
	s.is(asked, gh.Open, 3)
}

func TestClosedItemsCostNothingUnlessOneCouldBeReopened(t *testing.T) {
	for name, c := range map[string]struct {
		policy     string
		closedDays float64
	}{
		"none was touched this week":   {"", 8},
		"the policy turns /reopen off": {"commands: {save: []}", 2},
	} {
		t.Run(name, func(t *testing.T) {
			s := overHTTP(t)
			s.policy = c.policy
			doomed(s.app.Issue).Reap(reaper, ago(c.closedDays))
			s.plan().complete().lists()
			same(t, "the requests", s.hub.Usage().Requests, 1)
		})
	}
}

func TestAGeneratedOrganisationIsSweptOnce(t *testing.T) {
	s := overHTTP(t)
	due := s.hub.Generate(gh.Organisation{Login: "acme", Repos: 30, Items: 1500, Seed: 1})
	s.target("acme")
	run := s.run().complete().Report
	done := run.Totals().Actions
	same(t, "the steps", gh.Due{
		Stale: done[lifecycle.MarkStale], Rotten: done[lifecycle.MarkRotten], Close: done[lifecycle.Close],
		Revive: done[lifecycle.Revive], Freeze: done[lifecycle.Freeze],
	}, due)
	same(t, "the items", len(run.Items), 1500)
	same(t, "the cost", []int{run.API.Requests, run.API.Points}, []int{s.hub.Usage().Requests, s.hub.Usage().Points})

	s.hub.ResetUsage()
	s.run().complete()
	same(t, "the writes of a second run", s.writes(), nil)
}
