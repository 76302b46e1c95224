package doctor

import (
	"testing"

	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest"
)

func TestWhatIsWorthSparingIsCountedAndTheLinesSpareIt(t *testing.T) {
	for _, policy := range []string{"limit: 1", "limit: 0", "mode: prow"} {
		inFakeTime(t, policy, func(s *scene) {
			maya := gh.Member("maya")
			s.ofSparing, s.policy = true, policy+"\nrules: [{match: {labels: [kept]}, close: never}]\n"
			s.issue.Pin().Upvote(10)
			s.pull.Upvote(11)
			s.app.Issue(ana, ago(100)).Upvote(9).Comment(maya, ago(99), "Which version do you run?")
			s.app.Issue(ana, ago(100)).Comment(maya, ago(99), "Confirmed.")
			s.app.Issue(ana, ago(100)).Label(ana, ago(100), "area/Security")
			s.app.Issue(ana, ago(100)).Upvote(50).Label(ana, ago(100), "kept")
			s.app.Issue(ana, ago(100)).Upvote(50).Close(maya, ago(1))
			long := s.app.Pull(ana, ago(200)).Review(maya, ago(150), gh.Approved, "")
			for range 40 {
				long.Review(gh.Bot("lint"), ago(140), gh.Remarked, "Fine.")
			}
			s.app.Pull(ana, ago(200)).Review(maya, ago(150), gh.Approved, "")
			s.app.Pull(ana, ago(200)).Review(maya, ago(150), gh.Approved, "").Push(ago(140))
			s.app.Pull(ana, ago(200)).Review(gh.User("bo"), ago(150), gh.Approved, "")

			results := s.examine(s.Context()).Results()
			s.want(results, "warning sparing: on the way to a close: 9 items, among them "+
				"8 waiting on the maintainers, 1 pinned, 2 with ten or more 👍, "+
				"1 with security in a label, 2 approved; …")
			for _, r := range results {
				if r.Status == Verbatim {
					s.policy += r.Text + "\n"
				}
			}
			after := s.examine(s.Context())
			s.want(after.Results())
			if len(after.candidates) != 1 {
				s.Errorf("%d items still close under:\n%s", len(after.candidates), s.policy)
			}
		})
	}
}

func TestWhatCannotBeCountedIsSaid(t *testing.T) {
	inFakeTime(t, "a hole", func(s *scene) {
		s.ofSparing, s.policy = true, "exempt: [{kind: pr}]"
		s.issue.Upvote(10)
		s.intercept(func(_ *gh.Request, serve func() gh.Reply) gh.Reply {
			return serve().Null(gh.Under("nodes.0.reactions"))
		})
		s.want(s.examine(s.Context()).Results(), "warning sparing: …of 1 item are not counted…",
			"warning sparing: …among them 1 waiting on the maintainers; …")
	})
	inFakeTime(t, "an old server", func(s *scene) {
		s.ofSparing = true
		s.enterprise("isPinned")
		s.issue.Upvote(10)
		s.want(s.examine(s.Context()).Results(), "warning sparing: …maintainers, 1 with ten or more 👍; …")
	})
	inFakeTime(t, "more threads than are read", func(s *scene) {
		s.ofSparing, s.policy = true, "limit: unlimited"
		for range mostAsked + 1 {
			s.app.Issue(ana, ago(10)).Comment(gh.Member("maya"), ago(9), "Confirmed.")
		}
		s.want(s.examine(s.Context()).Results(), "warning sparing: …303 items, among them at least 302 waiting on…")
	})
}

func TestAPrivateMembersQuestionMakesItTheAuthorsMove(t *testing.T) {
	inFakeTime(t, "hal can triage", func(s *scene) {
		s.ofSparing = true
		s.hub.Grant("hal", "triage")
		s.issue.Comment(gh.User("hal"), ago(99), "Which version do you run?")
		s.want(s.examine(s.Context()).Results(), "warning sparing: …2 items, among them 1 waiting on…")
	})
}
