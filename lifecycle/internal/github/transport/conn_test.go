package transport

import (
	"errors"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest"
)

func dated(at time.Time) http.Header { return http.Header{"Date": {at.UTC().Format(http.TimeFormat)}} }

func TestTheClockFollowsEachDateThatIsNotJustLate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c clock
		for _, step := range []struct {
			reply string
			date  http.Header
			ahead time.Duration
		}{
			{"no Date yet", http.Header{}, 0},
			{"the first Date", dated(time.Now().Add(-time.Hour)), -time.Hour},
			{"no Date", http.Header{}, -time.Hour},
			{"a Date that is none", http.Header{"Date": {"soon"}}, -time.Hour},
			{"a slow reply", dated(time.Now().Add(-time.Hour - 10*time.Second)), -time.Hour},
			{"a later Date", dated(time.Now().Add(time.Hour)), time.Hour},
			{"a much earlier Date", dated(time.Now()), 0},
		} {
			c.observe(step.date)
			if ahead := time.Until(c.Now()); ahead != step.ahead {
				t.Errorf("after %s it is %s ahead, want %s", step.reply, ahead, step.ahead)
			}
		}
	})
}

func TestTheTransportSendsOnlyToTheConfiguredHost(t *testing.T) {
	hub := gh.New(t)
	c, err := New(Options{URL: "https://api.github.example/graphql", Transport: hub, Token: gh.Token})
	if err != nil {
		t.Fatal(err)
	}
	for _, url := range []string{
		"https://other.example/graphql", "http://api.github.example/graphql",
		"https://api.github.example:8443/graphql",
	} {
		req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, nil)
		if err != nil {
			t.Fatal(err)
		}
		_, err = c.host.RoundTrip(req) //nolint:bodyclose // there is no reply
		if !errors.Is(err, errOtherHost) {
			t.Errorf("%s: got %v", url, err)
		}
	}
	if sent := hub.Usage().Requests; sent != 0 {
		t.Errorf("%d requests were sent", sent)
	}
}
