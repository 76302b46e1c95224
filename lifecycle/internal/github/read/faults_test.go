package read_test

import (
	"slices"
	"testing"

	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest"
	. "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest/scene" //nolint:revive // a test vocabulary
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
)

// A punch makes a hole in a reply, and says so in one of the ways that GitHub might.
type punch = func(gh.Reply, gh.Spot) gh.Reply

var punches = map[string]punch{
	"with an error":         func(r gh.Reply, at gh.Spot) gh.Reply { return r.Null(at, gh.SAML) },
	"with a pathless error": func(r gh.Reply, at gh.Spot) gh.Reply { return r.Null(at, gh.SAML).Pathless() },
	"in silence":            func(r gh.Reply, at gh.Spot) gh.Reply { return r.Null(at) },
}

func TestAHoleInAHistoryDecidesNothingAndSparesItsNeighbours(t *testing.T) {
	for place, add := range map[string]func(*gh.Item){
		"a comment": func(i *gh.Item) { i.Comment(Ana, Ago(20), "HIDDEN") },
		"a review":  func(i *gh.Item) { i.Review(Ana, Ago(20), gh.Remarked, "HIDDEN") },
		"a reply":   func(i *gh.Item) { i.Reply(0, Ana, Ago(20), "HIDDEN") },
		"an earlier page of the timeline": func(i *gh.Item) {
			for i.Comment(Ana, Ago(20), "HIDDEN"); len(i.Comments()) < 150; {
				i.Comment(Robot, Ago(10), "Built.")
			}
		},
		"an earlier thread": func(i *gh.Item) { i.Reply(0, Ana, Ago(20), "HIDDEN").Reply(30, Robot, Ago(10), "Lint.") },
		"an earlier reply": func(i *gh.Item) {
			i.Reply(0, Ana, Ago(20), "HIDDEN")
			for range 30 {
				i.Reply(0, Robot, Ago(10), "Lint.")
			}
		},
	} {
		t.Run(place, func(t *testing.T) {
			EachInFakeTime(t, punches, func(s *Scene, punch punch) {
				holed, neighbour := Doomed(s.App.Pull), Doomed(s.App.Pull)
				add(holed)
				s.Spoil(func(r gh.Reply) gh.Reply { return punch(r, gh.Holding("body", "HIDDEN")) })
				Same(s, "the cause", s.Run().Fails("acme/app#1: its history cannot be read").Of(holed).Cause,
					result.CauseUnread)
				s.Is(holed, gh.Open, 2, Rotten)
				s.Is(neighbour, gh.Closed, 3, Rotten)
			})
		})
	}
}

func exactly(path string) gh.Spot { return func(at string, _ any) bool { return at == path } }

// spots returns the path of every value in the replies of a plan.
func spots(s *Scene) (paths []string) {
	s.Spoil(func(r gh.Reply) gh.Reply {
		return r.Null(func(path string, _ any) bool {
			paths = append(paths, path)
			return false
		})
	})
	s.Plan().Complete()
	slices.Sort(paths)
	return slices.Compact(paths)
}

func TestASilentNullAnywhereClosesNothingThatWasSaved(t *testing.T) {
	EachInFakeTime(t, map[string]func(*gh.Item){
		"by a comment": func(i *gh.Item) { i.Comment(Ana, Ago(20), "Still so.") },
		"by a reply":   func(i *gh.Item) { i.Reply(0, Ana, Ago(20), "Still so.") },
		"by a commit":  func(i *gh.Item) { i.Push(Ago(300)) },
		"by a label":   func(i *gh.Item) { i.Label(Robot, Ago(20), "keep") },
	}, func(s *Scene, save func(*gh.Item)) {
		s.Policy = "exempt: [{labels: [keep]}]"
		save(Doomed(s.App.Pull))
		sweep := s.Sweep()
		for _, spot := range spots(s) {
			s.Spoil(func(r gh.Reply) gh.Reply { return r.Null(exactly(spot)) })
			r := sweep.Plan(s.Context(), s.Client()).Report
			if closes := r.Totals().Actions[item.Close]; closes > 0 || r.Complete && len(r.Items) == 0 {
				s.Errorf("a null at %s: %d closes among %d items", spot, closes, len(r.Items))
			}
		}
	})
}

func TestAnErrorBesideDataThatLooksWholeDecidesNothing(t *testing.T) {
	InFakeTime(t, func(s *Scene) {
		issue := Doomed(s.App.Issue)
		s.Hub.Intercept(func(r *gh.Request, serve func() gh.Reply) gh.Reply {
			if r.Asks(InListing) {
				return serve().Beside(gh.SAML)
			}
			return serve()
		})
		s.Run().Fails("SAML")
		s.Is(issue, gh.Open, 2, Rotten)
	})
}

func TestAHoleInTheLastReadBeforeTheWriteStopsIt(t *testing.T) {
	EachInFakeTime(t, punches, func(s *Scene, punch punch) {
		issue := Doomed(s.App.Issue)
		s.Hub.Intercept(func(r *gh.Request, serve func() gh.Reply) gh.Reply {
			if r.Variables["forWriting"] == true {
				return punch(serve(), gh.Under("timelineItems.nodes.0"))
			}
			return serve()
		})
		Same(s, "the status", s.Run().Fails("acme/app#1").Of(issue).Status, result.Failed)
		Same(s, "the writes", s.Writes(), nil)
	})
}

func TestAHoleInAClosedItemIsReported(t *testing.T) {
	EachInFakeTime(t, punches, func(s *Scene, punch punch) {
		issue := ReopenAsked(s.App.Issue)
		s.Spoil(func(r gh.Reply) gh.Reply { return punch(r, gh.Holding("__typename", "IssueComment")) })
		s.Run().Fails("acme/app#1: its history cannot be read")
		s.Is(issue, gh.Closed, 3, Rotten)
	})
}

func TestAnItemOrRepositoryThatIsNullIsReportedAndTheRestListed(t *testing.T) {
	for name, spot := range map[string]gh.Spot{
		"an item":              gh.Holding("title", "HIDDEN"),
		"a repository":         gh.Holding("nameWithOwner", "acme/app"),
		"a repository's items": exactly("nodes.0.issues"),
	} {
		t.Run(name, func(t *testing.T) {
			EachInFakeTime(t, punches, func(s *Scene, punch punch) {
				s.IssueIn("acme/app").Describe("HIDDEN", "")
				fine := s.IssueIn("acme/web")
				s.Target("acme")
				s.Spoil(func(r gh.Reply) gh.Reply { return punch(r, spot) })
				s.Plan().Fails("acme").Lists(fine)
			})
		})
	}
}

func TestADeletedLabelDoesNotSpoilAHistory(t *testing.T) {
	nonNull := gh.Error{Message: "Cannot return null for non-nullable field LabeledEvent.label"}
	inLabel := gh.Error{Message: "Not found.", Path: []any{"label"}}
	event := func(_ string, value any) bool {
		node, _ := value.(map[string]any)
		return node["__typename"] == "LabeledEvent" && node["label"] == nil
	}
	type change = func(gh.Reply) gh.Reply
	EachInFakeTime(t, map[string]change{
		"a null label":                     func(r gh.Reply) gh.Reply { return r },
		"a null event":                     func(r gh.Reply) gh.Reply { return r.Null(event, inLabel) },
		"a null event, named in words":     func(r gh.Reply) gh.Reply { return r.Null(event, nonNull) },
		"a null event, with no path to it": func(r gh.Reply) gh.Reply { return r.Null(event, nonNull).Pathless() },
	}, func(s *Scene, change change) {
		old := s.App.Issue(Ana, Ago(200)).Label(Maya, Ago(150), "gone")
		recent := s.App.Pull(Ana, Ago(200)).Label(Maya, Ago(20), "gone")
		long := s.App.Issue(Ana, Ago(200)).Label(Maya, Ago(150), "gone")
		for range 150 {
			long.Comment(Robot, Ago(100), "Built.")
		}
		s.App.DeleteLabel("gone")
		s.Spoil(change)
		s.Run().Complete()
		s.Is(old, gh.Open, 1, Stale)
		s.Is(recent, gh.Open, 0)
		s.Is(long, gh.Open, 1, Stale)
	})
}

func TestADeletedLabelExplainsNoOtherHole(t *testing.T) {
	InFakeTime(t, func(s *Scene) {
		issue := Doomed(s.App.Issue).Comment(Ana, Ago(20), "HIDDEN")
		s.Policy = "activity: [comment]"
		s.Hub.Intercept(func(r *gh.Request, serve func() gh.Reply) gh.Reply {
			if !r.Asks(InListing) {
				return serve()
			}
			return serve().Null(gh.Holding("body", "HIDDEN"), gh.SAML).Pathless().
				Beside(gh.Error{Message: "Cannot return null for non-nullable field LabeledEvent.label"})
		})
		s.Run().Fails("SAML")
		s.Is(issue, gh.Open, 2, Rotten)
	})
}
