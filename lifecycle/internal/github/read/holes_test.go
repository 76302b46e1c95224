package read_test

import (
	"strings"
	"sync/atomic"
	"testing"
	"time"

	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest"
	. "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest/scene" //nolint:revive // a test vocabulary
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
)

var crossReference = gh.Holding("willCloseTarget", false)

func TestANullLinkIsSteppedOverWithANote(t *testing.T) {
	EachInFakeTime(t, punches, func(s *Scene, punch punch) {
		issue, pull := Doomed(s.App.Issue).Mention(Ana, Ago(20)), Doomed(s.App.Pull).Mention(Ana, Ago(20))
		linked := Doomed(s.App.Issue).Connect(Ana, Ago(20))
		long := s.App.Issue(Ana, Ago(200)).Mention(Ana, Ago(150))
		for range 150 {
			long.Comment(Robot, Ago(100), "Built.")
		}
		// The links that GitHub does show still count.
		saved := Doomed(s.App.Issue).Mention(Ana, Ago(20)).MentionAsFixed(Ana, Ago(10))
		plain, bare := Doomed(s.App.Issue), s.App.Issue(Ana, Ago(200)).Mention(Ana, Ago(20))
		s.Spoil(func(r gh.Reply) gh.Reply {
			return punch(punch(r, crossReference), gh.Holding("__typename", "ConnectedEvent"))
		})
		run := s.Run().Complete()
		for _, closed := range []*gh.Item{issue, pull, linked, plain} {
			s.Is(closed, gh.Closed, 3, Rotten)
		}
		s.Is(long, gh.Open, 1, Stale)
		s.Is(bare, gh.Open, 1, Stale)
		s.Is(saved, gh.Open, 2)
		for _, it := range []*gh.Item{issue, pull, linked, long, saved, plain} {
			noted := strings.Contains(strings.Join(run.Of(it).Notes, " "), "cross-reference")
			Same(s, "the note of "+it.String(), noted, it != plain)
		}
	})
}

func TestANullLinkExcusesNoOtherHole(t *testing.T) {
	for name, lasting := range map[string]bool{"that stays": true, "that comes and goes": false} {
		t.Run(name, func(t *testing.T) {
			EachInFakeTime(t, punches, func(s *Scene, punch punch) {
				issue := Doomed(s.App.Issue).Mention(Ana, Ago(21)).Comment(Ana, Ago(20), "HIDDEN")
				var histories atomic.Int32
				s.Hub.Intercept(func(r *gh.Request, serve func() gh.Reply) gh.Reply {
					if r.Asks(InHistory) && histories.Add(1)%2 == 0 && !lasting {
						return serve()
					}
					return punch(punch(serve(), crossReference), gh.Holding("body", "HIDDEN"))
				})
				Same(s, "the cause", s.Run().Fails("its history cannot be read").Of(issue).Cause, result.CauseUnread)
				s.Is(issue, gh.Open, 2, Rotten)
			})
		})
	}
}

func TestANullSearchHitIsOneWarning(t *testing.T) {
	EachInFakeTime(t, punches, func(s *Scene, punch punch) {
		hidden := s.App.Issue(Ana, Ago(100)).Close(Maya, Ago(90))
		usual := s.App.Issue(Ana, Ago(100)).Close(Maya, Ago(90)).Mention(Ana, Ago(80))
		s.Policy = "lock: 30d"
		s.Target("acme")
		s.Spoil(func(r gh.Reply) gh.Reply { return punch(punch(r, gh.Holding("id", hidden.ID())), crossReference) })
		const warning = "acme: the search found an item that GitHub does not show"
		Same(s, "the status", s.Run().Complete().Warns(warning).Lists(usual).Of(usual).Status, result.Done)

		hidden.Comment(Ana, Ago(0), "Still so.")
		recent := s.Sweep()
		recent.Recent = time.Hour
		Outcome{Plan: recent.Plan(s.Context(), s.Client()), Scene: s}.Complete().Warns(warning)
	})
}

func TestAFileIsAbsentOnlyIfTheReplyShowsThatItCouldHaveBeenRead(t *testing.T) {
	type reply struct {
		punch         punch
		file          string
		empty, denied bool
	}
	silent := punches["in silence"]
	refused := func(r gh.Reply, at gh.Spot) gh.Reply { return r.Null(at, gh.Forbidden) }
	EachInFakeTime(t, map[string]reply{
		"the branch is refused":       {punch: refused, denied: true},
		"the branch is a bare null":   {punch: silent, denied: true},
		"the repository is empty":     {punch: silent, empty: true},
		"the file comes all the same": {punch: refused, file: "stale: 1d"},
	}, func(s *Scene, c reply) {
		issue := s.App.Issue(Ana, Ago(100)).Comment(Ana, Ago(0), "Still so.")
		if c.file != "" {
			s.App.File("reaper.yaml", c.file)
		}
		s.Policy = "repo-file: reaper.yaml"
		s.Spoil(func(r gh.Reply) gh.Reply {
			if c.empty {
				r.Body = []byte(strings.ReplaceAll(string(r.Body), `"isEmpty":false`, `"isEmpty":true`))
			}
			return c.punch(r, gh.Under("fileBranch"))
		})
		for _, target := range []string{"acme", "acme/app", "acme/app#1"} {
			for _, recent := range []time.Duration{0, time.Hour} {
				s.Target(target)
				sweep := s.Sweep()
				sweep.Recent = recent
				if plan := (Outcome{Plan: sweep.Plan(s.Context(), s.Client()), Scene: s}); c.denied {
					plan.Fails(`give it "contents: read"`).Lists()
				} else {
					plan.Complete().Lists(issue)
				}
			}
		}
	})
}
