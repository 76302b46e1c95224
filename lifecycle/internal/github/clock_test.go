package github

import (
	"net/http"
	"testing"
	"time"

	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/githubtest"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
)

const fortyDays = 40 * 24 * time.Hour

func dated(at time.Time) http.Header { return http.Header{"Date": {at.UTC().Format(http.TimeFormat)}} }

// dateAhead dates every reply that far ahead of this machine's clock.
func (s *scene) dateAhead(ahead time.Duration) {
	s.spoil(func(r gh.Reply) gh.Reply { return r.With("Date", dated(time.Now().Add(ahead)).Get("Date")) })
}

func TestNowIsGitHubsTimeAndAFarOffMachineIsWarnedOf(t *testing.T) {
	type drift struct {
		ahead   time.Duration
		warning string
	}
	eachInFakeTime(t, map[string]drift{
		"40 days ahead":  {-fortyDays, "40 days ahead of"},
		"40 days behind": {fortyDays, "40 days behind"},
		"3 hours behind": {3 * time.Hour, "3 hours behind"},
		"over 5 minutes": {-5*time.Minute - time.Second, "5 minutes ahead of"},
		"just 5 minutes": {5 * time.Minute, ""},
	}, func(s *scene, c drift) {
		s.dateAhead(c.ahead)
		client := s.client()
		_, survey := s.list(client, sweep.Query{})
		time.Sleep(time.Hour)
		same(s, "how far ahead it is, an hour later", time.Until(client.Now()), c.ahead)
		var want []string
		if c.warning != "" {
			want = []string{"this machine's clock is " + c.warning + " GitHub's; every decision goes by GitHub's"}
		}
		same(s, "the warnings", survey.Warnings, want)
	})
}

func TestTheClockFollowsEachDateThatIsNotJustLate(t *testing.T) {
	inFakeTime(t, func(s *scene) {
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
			same(s, "how far ahead it is after "+step.reply, time.Until(c.now()), step.ahead)
		}
	})
}

func TestAnAppSignsInOnAMachineWhoseClockIsWrong(t *testing.T) {
	drifts := map[string]time.Duration{"ahead": -fortyDays, "behind": fortyDays, "a little ahead": -90 * time.Second}
	eachInFakeTime(t, drifts, func(s *scene, ahead time.Duration) {
		s.asApp("acme")
		s.hub.SetSignInClock(ahead)
		s.dateAhead(ahead)
		c := s.client()
		for tokens := 1; tokens <= 2; tokens++ {
			s.list(c, sweep.Query{})
			s.list(c, sweep.Query{})
			same(s, "the tokens", s.tokensMade(), tokens)
			time.Sleep(tokenLife)
		}
	})
}
