package cli

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
)

// serve starts a server with these arguments, which runs until the test ends.
func (s *scene) serve(args ...string) {
	cmd := &cobra.Command{}
	s.server = addServerFlags(cmd, s.build)
	must(s.T, cmd.ParseFlags(append([]string{"--format=json", "--write-interval=0", "--schedule=@hourly"}, args...)))
	must(s.T, s.server.prepare(cmd, cmd.Flags().Args()))
	cmd.SetContext(s.Context())
	done := make(chan error)
	go func() { done <- s.server.serve(cmd, nil) }()
	s.Cleanup(func() { must(s.T, <-done) })
	s.pass(0)
}

// get asks the server's handler directly, since a socket would hold up synctest's clock.
func (s *scene) get(path string) string {
	reply := httptest.NewRecorder()
	s.server.metrics.Handler().ServeHTTP(reply, httptest.NewRequest(http.MethodGet, path, nil))
	return reply.Body.String()
}

// wantMetrics checks that each part starts a line of /metrics.
func (s *scene) wantMetrics(parts ...string) {
	s.Helper()
	for _, part := range parts {
		if got := s.get("/metrics"); !strings.Contains(got, "\n"+part) {
			s.Errorf("%q is not in:\n%s", part, got)
		}
	}
}

// wantReportsAt checks the time of day of each report so far.
func (s *scene) wantReportsAt(want ...string) {
	s.Helper()
	var got []string
	for reports := json.NewDecoder(strings.NewReader(s.read("stdout"))); reports.More(); {
		var r result.Report
		must(s.T, reports.Decode(&r))
		got = append(got, r.At.Format("15:04"))
	}
	if !slices.Equal(got, want) {
		s.Errorf("the reports are of %v, want %v", got, want)
	}
}

// limitNextWrite answers one write with a rate limit of that length.
func (s *scene) limitNextWrite(wait time.Duration) {
	s.hub.Intercept(githubtest.Once("addComment", githubtest.SecondaryLimit(wait)))
}

func TestSweepsKeepToTheScheduleAndNeverOverlap(t *testing.T) {
	for schedule, want := range map[string][]string{
		"0 * * * *":                     {"01:00", "03:00", "04:00"},
		"@every 50m":                    {"00:50", "03:10", "04:00"},
		"CRON_TZ=Asia/Tokyo 0 12 * * *": {"03:00"},
	} {
		inScene(t, schedule, func(s *scene) {
			s.limitNextWrite(90 * time.Minute)
			s.serve("acme/app", "--policy=builtin", "--max-wait=2h", "--schedule", schedule)
			s.pass(4*time.Hour + 40*time.Minute)
			s.wantReportsAt(want...)
		})
	}
}

func TestEachSweepReadsItsPolicyAndTokenAgain(t *testing.T) {
	inScene(t, "", func(s *scene) {
		s.write("policy.yaml", "limit: 0")
		s.write("token", "expired")
		s.serve("acme/app", "--token-file=token")
		s.pass(time.Hour)
		s.wantCount("stderr", "refused the credentials", 1)
		s.wantMetrics("reaper_errors_total 1\n", "reaper_last_success_timestamp_seconds 0\n")

		s.write("policy.yaml", "limit: 2")
		s.write("token", githubtest.Token)
		s.pass(time.Hour)
		s.wantMetrics(
			"reaper_errors_total 1\n", "reaper_last_success_timestamp_seconds 9.46692e+08\n",
			"reaper_deferred_items 1\n",
			"reaper_api_points_left 49", `reaper_actions_total{action="close"} 1`, `reaper_items{stage="fresh"} 3`,
			`reaper_actions_total{action="revive"} 0`, "reaper_last_sweep_duration_seconds 0\n",
		)
		if got := s.get("/healthz"); got != "ok\n" {
			s.Errorf("/healthz says %q", got)
		}
	})
}

func TestServeKeepsTheLastGoodPolicy(t *testing.T) {
	const gone = "(gone)"
	for text, cause := range map[string]string{
		"": "is empty", " \n\n": "is empty", "# Soon.\n": "is empty", "---\n": "is empty", "\ufeff": "is empty",
		gone: "policy.yaml", "rotton: 1d": "rotton", "limit: [": "not valid YAML", "limit: 9": "name an owner",
	} {
		inScene(t, text, func(s *scene) {
			s.write("policy.yaml", "{repos: [acme], limit: 0}")
			s.serve()
			s.write("policy.yaml", text)
			if text == gone {
				must(s.T, os.Remove("policy.yaml"))
			}
			s.pass(2 * time.Hour)
			s.wantWrites(0)
			s.wantCount("stdout", `"limit":0`, 2)
			s.wantCount("stdout", "the last good policy is kept", 2)
			s.wantCount("stderr", "the last good policy is kept", 1)
			s.wantCount("stderr", cause, 1)
			s.wantMetrics("reaper_errors_total 2\n")

			s.write("policy.yaml", "{repos: [acme], limit: 1}")
			s.pass(time.Hour)
			s.wantCount("stdout", `"status":"done"`, 1)
			s.wantCount("stderr", "good again", 1)
			s.wantMetrics("reaper_errors_total 2\n")
		})
	}
}

func TestServeThatStartsWithNoPolicyKeepsTheFirstThatComes(t *testing.T) {
	inScene(t, "", func(s *scene) {
		s.serve("acme/app", "--dry-run")
		s.pass(time.Hour)
		s.wantCount("stdout", `"policy":"builtin"`, 1)
		s.wantMetrics("reaper_errors_total 0\n")

		s.write("policy.yaml", "limit: 0")
		s.pass(time.Hour)
		must(s.T, os.Remove("policy.yaml"))
		s.pass(time.Hour)
		s.wantCount("stdout", `"limit":0`, 2)
		s.wantMetrics("reaper_errors_total 1\n")
	})
}

func TestWhatServeReadFromStandardInputLasts(t *testing.T) {
	inScene(t, "policy", func(s *scene) {
		s.pipeIn("limit: 0")
		s.serve("acme/app", "--policy=-")
		s.pass(2 * time.Hour)
		s.wantWrites(0)
		s.wantCount("stdout", `"limit":0`, 2)
		s.wantCount("stderr", "kept until a restart", 1)
	})
	inScene(t, "token", func(s *scene) {
		s.pipeIn(githubtest.Token + "\n")
		s.serve("acme/app", "--policy=builtin", "--token-file=-")
		s.pass(2 * time.Hour)
		s.wantCount("stdout", `"complete":true`, 2)
	})
}
