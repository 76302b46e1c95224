package doctor

import (
	"testing"

	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest"
)

func TestAScheduleThatHasStoppedIsAWarning(t *testing.T) {
	inFakeTime(t, "an unanswered rescue", func(s *scene) {
		s.app.Issue(ana, ago(200)).MarkStale(gh.Bot("reaper"), ago(109)).Comment(ana, ago(105), "Still wanted.")
		s.want(s.examine(s.Context()).Results(), "warning schedule: …last wrote…check that its schedule still runs")
	})
}
