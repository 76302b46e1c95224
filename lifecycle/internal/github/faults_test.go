package github

import (
	"slices"
	"testing"

	"github.com/lifecycle-reaper/reaper/lifecycle"
	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/githubtest"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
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
		"a comment": func(i *gh.Item) { i.Comment(ana, ago(20), "HIDDEN") },
		"a review":  func(i *gh.Item) { i.Review(ana, ago(20), gh.Remarked, "HIDDEN") },
		"a reply":   func(i *gh.Item) { i.Reply(0, ana, ago(20), "HIDDEN") },
		"an earlier page of the timeline": func(i *gh.Item) {
			for i.Comment(ana, ago(20), "HIDDEN"); len(i.Comments()) < 150; {
				i.Comment(robot, ago(10), "Built.")
			}
		},
		"an earlier thread": func(i *gh.Item) { i.Reply(0, ana, ago(20), "HIDDEN").Reply(30, robot, ago(10), "Lint.") },
		"an earlier reply": func(i *gh.Item) {
			i.Reply(0, ana, ago(20), "HIDDEN")
			for range 30 {
				i.Reply(0, robot, ago(10), "Lint.")
			}
		},
	} {
		t.Run(place, func(t *testing.T) {
			eachInFakeTime(t, punches, func(s *scene, punch punch) {
				holed, neighbour := doomed(s.app.Pull), doomed(s.app.Pull)
				add(holed)
				s.spoil(func(r gh.Reply) gh.Reply { return punch(r, gh.Holding("body", "HIDDEN")) })
				same(s, "the cause", s.run().fails("acme/app#1: its history cannot be read").of(holed).Cause,
					result.CauseUnread)
				s.is(holed, gh.Open, 2, rotten)
				s.is(neighbour, gh.Closed, 3, rotten)
			})
		})
	}
}

func exactly(path string) gh.Spot { return func(at string, _ any) bool { return at == path } }

// spots returns the path of every value in the replies of a plan.
func (s *scene) spots() (paths []string) {
	s.spoil(func(r gh.Reply) gh.Reply {
		return r.Null(func(path string, _ any) bool {
			paths = append(paths, path)
			return false
		})
	})
	s.plan().complete()
	slices.Sort(paths)
	return slices.Compact(paths)
}

func TestASilentNullAnywhereClosesNothingThatWasSaved(t *testing.T) {
	eachInFakeTime(t, map[string]func(*gh.Item){
		"by a comment": func(i *gh.Item) { i.Comment(ana, ago(20), "Still so.") },
		"by a reply":   func(i *gh.Item) { i.Reply(0, ana, ago(20), "Still so.") },
		"by a commit":  func(i *gh.Item) { i.Push(ago(300)) },
		"by a label":   func(i *gh.Item) { i.Label(robot, ago(20), "keep") },
	}, func(s *scene, save func(*gh.Item)) {
		s.policy = "exempt: [{labels: [keep]}]"
		save(doomed(s.app.Pull))
		sweep := s.sweep()
		for _, spot := range s.spots() {
			s.spoil(func(r gh.Reply) gh.Reply { return r.Null(exactly(spot)) })
			r := sweep.Plan(s.Context(), s.client()).Report
			if closes := r.Totals().Actions[lifecycle.Close]; closes > 0 || r.Complete && len(r.Items) == 0 {
				s.Errorf("a null at %s: %d closes among %d items", spot, closes, len(r.Items))
			}
		}
	})
}

func TestAnErrorBesideDataThatLooksWholeDecidesNothing(t *testing.T) {
	inFakeTime(t, func(s *scene) {
		issue := doomed(s.app.Issue)
		s.hub.Intercept(func(r *gh.Request, serve func() gh.Reply) gh.Reply {
			if r.Asks(inListing) {
				return serve().Beside(gh.SAML)
			}
			return serve()
		})
		s.run().fails("SAML")
		s.is(issue, gh.Open, 2, rotten)
	})
}

func TestAHoleInTheLastReadBeforeTheWriteStopsIt(t *testing.T) {
	eachInFakeTime(t, punches, func(s *scene, punch punch) {
		issue := doomed(s.app.Issue)
		s.hub.Intercept(func(r *gh.Request, serve func() gh.Reply) gh.Reply {
			if r.Variables["forWriting"] == true {
				return punch(serve(), gh.Under("timelineItems.nodes.0"))
			}
			return serve()
		})
		same(s, "the status", s.run().fails("acme/app#1").of(issue).Status, result.Failed)
		same(s, "the writes", s.writes(), nil)
	})
}

func TestAHoleInAClosedItemIsReported(t *testing.T) {
	eachInFakeTime(t, punches, func(s *scene, punch punch) {
		issue := reopenAsked(s.app.Issue)
		s.spoil(func(r gh.Reply) gh.Reply { return punch(r, gh.Holding("__typename", "IssueComment")) })
		s.run().fails("acme/app#1: its history cannot be read")
		s.is(issue, gh.Closed, 3, rotten)
	})
}

func TestAnItemOrRepositoryThatIsNullIsReportedAndTheRestListed(t *testing.T) {
	for name, spot := range map[string]gh.Spot{
		"an item":              gh.Holding("title", "HIDDEN"),
		"a repository":         gh.Holding("nameWithOwner", "acme/app"),
		"a repository's items": exactly("nodes.0.issues"),
	} {
		t.Run(name, func(t *testing.T) {
			eachInFakeTime(t, punches, func(s *scene, punch punch) {
				s.issueIn("acme/app").Describe("HIDDEN", "")
				fine := s.issueIn("acme/web")
				s.target("acme")
				s.spoil(func(r gh.Reply) gh.Reply { return punch(r, spot) })
				s.plan().fails("acme").lists(fine)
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
	eachInFakeTime(t, map[string]change{
		"a null label":                     func(r gh.Reply) gh.Reply { return r },
		"a null event":                     func(r gh.Reply) gh.Reply { return r.Null(event, inLabel) },
		"a null event, named in words":     func(r gh.Reply) gh.Reply { return r.Null(event, nonNull) },
		"a null event, with no path to it": func(r gh.Reply) gh.Reply { return r.Null(event, nonNull).Pathless() },
	}, func(s *scene, change change) {
		old := s.app.Issue(ana, ago(200)).Label(maya, ago(150), "gone")
		recent := s.app.Pull(ana, ago(200)).Label(maya, ago(20), "gone")
		long := s.app.Issue(ana, ago(200)).Label(maya, ago(150), "gone")
		for range 150 {
			long.Comment(robot, ago(100), "Built.")
		}
		s.app.DeleteLabel("gone")
		s.spoil(change)
		s.run().complete()
		s.is(old, gh.Open, 1, stale)
		s.is(recent, gh.Open, 0)
		s.is(long, gh.Open, 1, stale)
	})
}

func TestADeletedLabelExplainsNoOtherHole(t *testing.T) {
	inFakeTime(t, func(s *scene) {
		issue := doomed(s.app.Issue).Comment(ana, ago(20), "HIDDEN")
		s.policy = "activity: [comment]"
		s.hub.Intercept(func(r *gh.Request, serve func() gh.Reply) gh.Reply {
			if !r.Asks(inListing) {
				return serve()
			}
			return serve().Null(gh.Holding("body", "HIDDEN"), gh.SAML).Pathless().
				Beside(gh.Error{Message: "Cannot return null for non-nullable field LabeledEvent.label"})
		})
		s.run().fails("SAML")
		s.is(issue, gh.Open, 2, rotten)
	})
}
