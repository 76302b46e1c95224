package cli

import (
	"encoding/json"
	"net/http"
	"testing"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest"
)

func TestAtGoesByGitHubsClock(t *testing.T) {
	for _, c := range []struct{ github, at, want, refusal string }{
		{github: "1999-06-01T15:00:00Z", at: "1999-06-03", want: "1999-06-03T15:00:00Z"},
		{github: "1999-06-01T15:00:00Z", at: "1999-06-01T09:00:00Z", want: "1999-06-01T15:00:00Z"},
		{github: "2000-06-01T15:00:00Z", at: "2000-06-01", want: "2000-06-01T15:00:00Z"},
		{github: "2000-06-01T15:00:00Z", at: "2000-05-31", refusal: "--at must not be before 2000-06-01"},
	} {
		for command, target := range map[string]string{"plan": "acme/app", "explain": "acme/app#1"} {
			inScene(t, command+" "+c.at, func(s *scene) {
				now, err := time.Parse(time.RFC3339, c.github)
				must(s.T, err)
				s.hub.Intercept(func(_ *githubtest.Request, serve func() githubtest.Reply) githubtest.Reply {
					return serve().With("Date", now.Format(http.TimeFormat))
				})
				err = s.run(command, target, "--format=json", "--at", c.at)
				if c.refusal != "" {
					s.wantError(err, c.refusal)
					s.wantCount("stdout", "{", 0)
					return
				}
				must(s.T, err)
				var got struct{ At string }
				must(s.T, json.Unmarshal([]byte(s.read("stdout")), &got))
				if got.At != c.want {
					s.Errorf("it decided for %s, want %s", got.At, c.want)
				}
			})
		}
	}
}
