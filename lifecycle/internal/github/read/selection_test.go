package read_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest"
	. "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest/scene" //nolint:revive // a test vocabulary
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/read"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// factCases gives each optional field a selector that needs it, and makes an issue fit.
var factCases = map[string]struct {
	selector string
	fit      func(*Scene, *gh.Item)
}{
	"assignees":        {"assignees: [bo]", func(_ *Scene, i *gh.Item) { i.Assign(Maya, Ago(100), "bo") }},
	"milestone":        {"milestones: [v1]", func(_ *Scene, i *gh.Item) { i.Milestone(Maya, Ago(100), "v1") }},
	"issueType":        {"types: [Bug]", func(_ *Scene, i *gh.Item) { i.SetType("Bug") }},
	"isPinned":         {"pinned: true", func(_ *Scene, i *gh.Item) { i.Pin() }},
	"reactions":        {"upvotes: 3", func(_ *Scene, i *gh.Item) { i.Upvote(3) }},
	"baseRefName":      {"base: [release]", func(_ *Scene, i *gh.Item) { i.Into("release") }},
	"autoMergeRequest": {"auto-merge: true", func(_ *Scene, i *gh.Item) { i.SetToMerge() }},
	"oid":              {"approved: true", func(_ *Scene, i *gh.Item) { i.Review(Maya, Ago(100), gh.Approved, "") }},
	"url": {"waiting-on: author", func(_ *Scene, i *gh.Item) {
		i.Comment(Maya, Ago(100), "Do you see it too?")
	}},
	"closedByPullRequestsReferences": {"linked-pr: true", func(s *Scene, i *gh.Item) {
		i.Link(s.App.Pull(Ana, Ago(1)))
		s.App.Item(1).Link(s.App.Pull(Ana, Ago(200)).Merge(Maya, Ago(100)))
	}},
}

func optionalFieldsAsked(s *Scene) (fields []string) {
	for field, text := range read.OptionalFields() {
		if slices.ContainsFunc(s.Hub.Requests(), func(r *gh.Request) bool { return strings.Contains(r.Query, text) }) {
			fields = append(fields, field)
		}
	}
	slices.Sort(fields)
	return fields
}

func TestAFactIsReadOnlyForAPolicyThatUsesIt(t *testing.T) {
	Same(t, "the number of cases", len(factCases), len(read.OptionalFields()))
	for field, c := range factCases {
		t.Run(field, func(t *testing.T) {
			s := OverHTTP(t)
			open := s.App.Issue
			if field == "baseRefName" || field == "oid" || field == "autoMergeRequest" {
				open = s.App.Pull
			}
			issues := []*gh.Item{open(Ana, Ago(100)), open(Ana, Ago(100))}
			c.fit(s, issues[1])
			s.Plan().Complete()
			Same(t, "the fields for the built-in policy", optionalFieldsAsked(s), nil)

			s.Policy = "exempt: [{" + c.selector + "}]"
			s.Run().Complete()
			want := []string{field}
			if field == "url" {
				want = []string{"oid", "url"}
			}
			Same(t, "the fields", optionalFieldsAsked(s), want)
			s.Is(issues[0], gh.Open, 1, Stale)
			s.Is(issues[1], gh.Open, 0)
		})
	}
}

func olderServer(t *testing.T) *Scene {
	s := NewScene(t)
	s.Hub.Enterprise("issueType", "closedByPullRequestsReferences")
	s.Options.URL, s.Options.Transport = s.Hub.Start(), nil
	return s
}

func TestAnOlderServerWithNoLimitsRunsTheWholeLifecycle(t *testing.T) {
	s := olderServer(t)
	both := []*gh.Item{s.App.Issue(Ana, Ago(91)), s.App.Pull(Ana, Ago(91))}
	for range 3 {
		if left := s.Run().Complete().Warns().Report.API.PointsLeft; left != nil {
			t.Errorf("%d points are left on a server with no limit", *left)
		}
		s.Hub.Age(30)
	}
	s.Is(both[0], gh.Closed, 3, Rotten)
	s.Is(both[1], gh.Closed, 3, Rotten)
}

func TestAPolicyThatAnOlderServerCannotServeStopsTheRun(t *testing.T) {
	s := olderServer(t)
	issue := s.IssueIn("acme/app")
	s.Policy = "exempt: [{types: [Bug]}]"
	run := s.Run().Fails("too old for a key that the policy uses: Field 'issueType'")
	if !errors.Is(run.Stopped, tracker.ErrSetup) {
		t.Errorf("stopped by %v, want a wrong setup", run.Stopped)
	}
	s.Is(issue, gh.Open, 0)
}

func TestOptionalFactsLeaveOutWhatTheServerLacks(t *testing.T) {
	for _, name := range []string{"acme/app", "acme/app#1"} {
		s := olderServer(t)
		s.IssueIn("acme/app").Pin().SetType("Bug").Assign(Maya, Ago(1), "bo")
		s.Target(name)
		items, survey := s.List(s.Client(), tracker.Query{Facts: AllFacts, OptionalFacts: true})
		Same(t, "what is lacking", survey.Lacking, policy.FactType|policy.FactLinkedPR)
		if got := items[1]; !got.Pinned || got.Type != "" || !slices.Equal(got.Assignees, []string{"bo"}) {
			t.Errorf("%s: pinned %t, type %q, assignees %q", name, got.Pinned, got.Type, got.Assignees)
		}
	}
}
