package transport_test

import (
	"net/http"
	"testing"
	"time"

	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest"
	. "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest/scene" //nolint:revive // a test vocabulary
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/transport"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

const fortyDays = 40 * 24 * time.Hour

// dateAhead dates every reply that far ahead of this machine's clock.
func dateAhead(s *Scene, ahead time.Duration) {
	s.Spoil(func(r gh.Reply) gh.Reply {
		return r.With("Date", time.Now().Add(ahead).UTC().Format(http.TimeFormat))
	})
}

func TestNowIsGitHubsTimeAndAFarOffMachineIsWarnedOf(t *testing.T) {
	type drift struct {
		ahead   time.Duration
		warning string
	}
	EachInFakeTime(t, map[string]drift{
		"40 days ahead":  {-fortyDays, "40 days ahead of"},
		"40 days behind": {fortyDays, "40 days behind"},
		"3 hours behind": {3 * time.Hour, "3 hours behind"},
		"over 5 minutes": {-5*time.Minute - time.Second, "5 minutes ahead of"},
		"just 5 minutes": {5 * time.Minute, ""},
	}, func(s *Scene, c drift) {
		dateAhead(s, c.ahead)
		client := s.Client()
		_, survey := s.List(client, tracker.Query{})
		time.Sleep(time.Hour)
		Same(s, "how far ahead it is, an hour later", time.Until(client.Now()), c.ahead)
		var want []string
		if c.warning != "" {
			want = []string{"this machine's clock is " + c.warning + " GitHub's; every decision goes by GitHub's"}
		}
		Same(s, "the warnings", result.Texts(survey.Warnings), want)
	})
}

func TestAnAppSignsInOnAMachineWhoseClockIsWrong(t *testing.T) {
	drifts := map[string]time.Duration{"ahead": -fortyDays, "behind": fortyDays, "a little ahead": -90 * time.Second}
	EachInFakeTime(t, drifts, func(s *Scene, ahead time.Duration) {
		asApp(s, "acme")
		s.Hub.SetSignInClock(ahead)
		dateAhead(s, ahead)
		c := s.Client()
		for tokens := 1; tokens <= 2; tokens++ {
			s.List(c, tracker.Query{})
			s.List(c, tracker.Query{})
			Same(s, "the tokens", tokensMade(s), tokens)
			time.Sleep(transport.TokenLife)
		}
	})
}
