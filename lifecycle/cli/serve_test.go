package cli

import (
	"bytes"
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/githubtest"
)

func TestSweepsKeepToTheScheduleAndNeverOverlap(t *testing.T) {
	for text, want := range map[string][]string{
		"0 * * * *":                     {"01:00", "03:00", "05:00"},
		"@every 30m":                    {"00:30", "02:30", "04:30"},
		"CRON_TZ=Asia/Tokyo 0 12 * * *": {"03:00"},
	} {
		synctest.Test(t, func(t *testing.T) { // its clock starts at midnight UTC
			schedule, err := parseSchedule(text)
			if err != nil {
				t.Fatal(err)
			}
			ctx, cancel := context.WithTimeout(t.Context(), 6*time.Hour)
			defer cancel()
			var starts []string
			s := &server{log: slog.New(slog.DiscardHandler), schedule: schedule}
			err = s.serve(ctx, "", func(context.Context) {
				starts = append(starts, time.Now().UTC().Format("15:04"))
				<-time.After(90 * time.Minute)
			})
			if err != nil || !slices.Equal(starts, want) {
				t.Errorf("%s: sweeps at %v, %v; want %v", text, starts, err, want)
			}
		})
	}
}

func TestEachSweepReadsItsPolicyAndTokenAgain(t *testing.T) {
	builtin, err := os.ReadFile(builtinPolicyPath)
	if err != nil {
		t.Fatal(err)
	}
	hub, dir := sampleHub(t), t.TempDir()
	a := &app{builtin: builtin}
	if err := a.serveCommand().ParseFlags([]string{
		"--graphql-url", hub.Start(), "--policy", filepath.Join(dir, "policy"), "--token-file", filepath.Join(dir, "token"), "--write-interval", "0",
	}); err != nil {
		t.Fatal(err)
	}
	var log bytes.Buffer
	s := &server{log: slog.New(slog.NewTextHandler(&log, nil)), metrics: newMetrics()}
	get := func(path string) string {
		reply := httptest.NewRecorder()
		s.metrics.handler().ServeHTTP(reply, httptest.NewRequest(http.MethodGet, path, nil))
		return reply.Body.String()
	}
	for _, sweep := range []struct {
		policy, token string
		want          []string
	}{
		{"rotton: 1d", githubtest.Token, []string{"this sweep is skipped", "rotton", "reaper_errors_total 1\n", "reaper_last_success_timestamp_seconds 0\n"}},
		{"limit: 2", "expired", []string{"refused the credentials", "reaper_errors_total 2\n", "reaper_last_success_timestamp_seconds 0\n"}},
		{"limit: 2", githubtest.Token, []string{
			"reaper_errors_total 2\n", "reaper_last_success_timestamp_seconds 1.", "reaper_deferred_items 1\n", "reaper_api_points_left 49",
			`reaper_actions_total{action="close"} 1`, `reaper_actions_total{action="revive"} 0`, `reaper_items{stage="fresh"} 3`,
			"reaper_last_sweep_duration_seconds ",
		}},
	} {
		for name, text := range map[string]string{"policy": sweep.policy, "token": sweep.token} {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		a.sweepOnSchedule(t.Context(), []string{"acme/app"}, s)
		for _, want := range sweep.want {
			if got := log.String() + get("/metrics"); !strings.Contains(got, want) {
				t.Errorf("%q is not in:\n%s", want, got)
			}
		}
		if got := get("/healthz"); got != "ok\n" {
			t.Errorf("/healthz says %q", got)
		}
	}
}
