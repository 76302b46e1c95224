package github

import (
	"errors"
	"slices"
	"testing"

	"github.com/lifecycle-reaper/reaper/lifecycle"
	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/githubtest"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
)

// factCases gives each optional field a selector that needs it, and makes an issue fit.
var factCases = map[string]struct {
	selector string
	fit      func(*scene, *gh.Item)
}{
	"assignees":   {"assignees: [bo]", func(_ *scene, i *gh.Item) { i.Assign(maya, ago(100), "bo") }},
	"milestone":   {"milestones: [v1]", func(_ *scene, i *gh.Item) { i.Milestone(maya, ago(100), "v1") }},
	"issueType":   {"types: [Bug]", func(_ *scene, i *gh.Item) { i.SetType("Bug") }},
	"isPinned":    {"pinned: true", func(_ *scene, i *gh.Item) { i.Pin() }},
	"reactions":   {"upvotes: 3", func(_ *scene, i *gh.Item) { i.Upvote(3) }},
	"baseRefName": {"base: [release]", func(_ *scene, i *gh.Item) { i.Into("release") }},
	"oid":         {"approved: true", func(_ *scene, i *gh.Item) { i.Review(maya, ago(100), gh.Approved, "") }},
	"closedByPullRequestsReferences": {"linked-pr: true", func(s *scene, i *gh.Item) {
		i.Link(s.app.Pull(ana, ago(1)))
		s.app.Item(1).Link(s.app.Pull(ana, ago(200)).Merge(maya, ago(100)))
	}},
}

func (s *scene) optionalFieldsAsked() (fields []string) {
	for _, optional := range optionalFacts {
		if len(s.asking(optional.field)) > 0 {
			fields = append(fields, optional.field)
		}
	}
	return fields
}

func TestAFactIsReadOnlyForAPolicyThatUsesIt(t *testing.T) {
	same(t, "the number of cases", len(factCases), len(optionalFacts))
	for field, c := range factCases {
		t.Run(field, func(t *testing.T) {
			s := overHTTP(t)
			open := s.app.Issue
			if field == "baseRefName" || field == "oid" {
				open = s.app.Pull
			}
			issues := []*gh.Item{open(ana, ago(100)), open(ana, ago(100))}
			c.fit(s, issues[1])
			s.plan().complete()
			same(t, "the fields for the built-in policy", s.optionalFieldsAsked(), nil)

			s.policy = "exempt: [{" + c.selector + "}]"
			s.run().complete()
			same(t, "the fields", s.optionalFieldsAsked(), []string{field})
			s.is(issues[0], gh.Open, 1, stale)
			s.is(issues[1], gh.Open, 0)
		})
	}
}

func olderServer(t *testing.T) *scene {
	s := newScene(t)
	s.hub.Enterprise("issueType", "closedByPullRequestsReferences")
	s.options.URL, s.options.Transport = s.hub.Start(), nil
	return s
}

func TestAnOlderServerWithNoLimitsRunsTheWholeLifecycle(t *testing.T) {
	s := olderServer(t)
	both := []*gh.Item{s.app.Issue(ana, ago(91)), s.app.Pull(ana, ago(91))}
	for range 3 {
		if left := s.run().complete().warns().Report.API.PointsLeft; left != nil {
			t.Errorf("%d points are left on a server with no limit", *left)
		}
		s.hub.Age(30)
	}
	s.is(both[0], gh.Closed, 3, rotten)
	s.is(both[1], gh.Closed, 3, rotten)
}

func TestAPolicyThatAnOlderServerCannotServeStopsTheRun(t *testing.T) {
	s := olderServer(t)
	issue := s.issueIn("acme/app")
	s.policy = "exempt: [{types: [Bug]}]"
	run := s.run().fails("too old for a key that the policy uses: Field 'issueType'")
	if !errors.Is(run.Stopped, sweep.ErrSetup) {
		t.Errorf("stopped by %v, want a wrong setup", run.Stopped)
	}
	s.is(issue, gh.Open, 0)
}

func TestOptionalFactsLeaveOutWhatTheServerLacks(t *testing.T) {
	for _, name := range []string{"acme/app", "acme/app#1"} {
		s := olderServer(t)
		s.issueIn("acme/app").Pin().SetType("Bug").Assign(maya, ago(1), "bo")
		s.target(name)
		items, survey := s.list(s.client(), sweep.Query{Facts: allFacts, OptionalFacts: true})
		same(t, "what is lacking", survey.Lacking, lifecycle.FactType|lifecycle.FactLinkedPR)
		if got := items[1]; !got.Pinned || got.Type != "" || !slices.Equal(got.Assignees, []string{"bo"}) {
			t.Errorf("%s: pinned %t, type %q, assignees %q", name, got.Pinned, got.Type, got.Assignees)
		}
	}
}
