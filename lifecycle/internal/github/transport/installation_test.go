package transport_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest"
	. "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest/scene" //nolint:revive // a test vocabulary
)

func TestAnAppSweepsOnlyItsInstallation(t *testing.T) {
	InFakeTime(t, func(s *Scene) {
		other := s.Hub.Repo("acme/other").LeaveOutOfInstallation()
		idle, closed := other.Issue(Ana, Ago(100)), other.Issue(Ana, Ago(100)).Close(Maya, Ago(90))
		var ours []*gh.Item
		for n := range 101 { // more than a page
			ours = append(ours, s.Hub.Repo(fmt.Sprint("acme/Repo-", n)).Issue(Ana, Ago(1)))
		}
		asApp(s, "acme")
		s.Options.AppID, s.Policy = gh.ClientID, "lock: 30d"
		s.Target("acme")
		s.Run().Complete().Lists(ours...).Warns("skipped as the App is not installed there: acme/other")
		s.Is(idle, gh.Open, 0)
		Same(s, "the writes", s.Writes(), nil)

		s.Target("acme/other", closed.String(), "acme/repo-100")
		s.Run().Fails("acme/other: the App is not installed on", "#2: the App is not installed on").Lists(ours[100])

		idle.Comment(Ana, Ago(0), "/close")
		s.Target("acme")
		recent := s.Sweep()
		recent.Recent = time.Hour
		Outcome{Plan: recent.Plan(s.Context(), s.Client()), Scene: s}.Complete().Lists()
	})
}

func TestAnInstallationThatCannotBeListedIsNotSwept(t *testing.T) {
	EachInFakeTime(t, map[string]int{"a glitch": 1, "an outage": 99}, func(s *Scene, failures int) {
		issue, lasting := s.IssueIn("acme/app"), failures > 1
		s.Hub.Repo("acme/other").LeaveOutOfInstallation()
		asApp(s, "acme")
		s.Hub.Intercept(func(r *gh.Request, serve func() gh.Reply) gh.Reply {
			if strings.HasSuffix(r.Path, "/repositories") && failures > 0 {
				failures--
				return gh.Raw(http.StatusOK, "{}")
			}
			return serve()
		})
		if lasting {
			s.Run().Fails("the App is installed on cannot be listed").Lists()
		} else {
			s.Run().Complete().Lists(issue)
		}
	})
}
