package transport_test

import (
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest"
	. "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest/scene" //nolint:revive // a test vocabulary
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
)

// A visit is the time that the server spent on a request.
type visit struct {
	start, end time.Time
	writes     int
}

// slow makes requests take as long as latency says, and returns those that are over.
func slow(s *Scene, latency func(n int) time.Duration) (visits func() []visit) {
	var mu sync.Mutex
	var all []visit
	s.Hub.Intercept(func(r *gh.Request, serve func() gh.Reply) gh.Reply {
		r.Delay(latency(slices.Index(s.Hub.Requests(), r)))
		mu.Lock()
		defer mu.Unlock()
		all = append(all, visit{r.At, time.Now(), len(r.Mutations)})
		return serve()
	})
	return func() []visit { return all }
}

// busiest returns the most that measure finds in any window that opens or closes with a visit.
func busiest[N int | time.Duration](
	visits []visit, window time.Duration, measure func(v visit, from, to time.Time) N,
) (most N) {
	for _, edge := range visits {
		for _, from := range []time.Time{edge.start, edge.end, edge.end.Add(-window)} {
			var sum N
			for _, v := range visits {
				sum += measure(v, from, from.Add(window))
			}
			most = max(most, sum)
		}
	}
	return most
}

func writesIn(v visit, from, to time.Time) int {
	if v.end.Before(from) || !v.end.Before(to) {
		return 0
	}
	return v.writes
}

func timeIn(v visit, from, to time.Time) time.Duration {
	return max(0, min(v.end.Sub(v.start), v.end.Sub(from), to.Sub(v.start), to.Sub(from)))
}

func TestWritesHaveTheIntervalBetweenThem(t *testing.T) {
	InFakeTime(t, func(s *Scene) {
		Idle(s.App, 4)
		s.Options.WriteInterval = time.Second
		visits := slow(s, func(int) time.Duration { return 700 * time.Millisecond })
		s.Run().Complete()
		writes := slices.DeleteFunc(visits(), func(v visit) bool { return v.writes == 0 })
		Same(s, "the requests that write", len(writes), 8)
		for i := 1; i < len(writes); i++ {
			if gap := writes[i].start.Sub(writes[i-1].end); gap < time.Second || gap > 2*time.Second {
				s.Errorf("write %d came %s after the one before", i, gap)
			}
		}
	})
}

func TestWritesKeepToEightyAMinuteAndFiveHundredAnHour(t *testing.T) {
	InFakeTime(t, func(s *Scene) {
		issues := Idle(s.App, 260)
		s.Options.WriteInterval, s.Options.MaxWait = time.Millisecond, time.Hour
		visits := slow(s, func(n int) time.Duration { return time.Duration(n%7) * 20 * time.Millisecond })
		s.Run().Complete()
		s.Is(issues[259], gh.Open, 1, Stale)
		Same(s, "the most writes in a minute", busiest(visits(), time.Minute, writesIn), 80)
		Same(s, "the most writes in an hour", busiest(visits(), time.Hour, writesIn), 500)
	})
}

func TestTheHoursWritesEndARunThatMayNotWait(t *testing.T) {
	InFakeTime(t, func(s *Scene) {
		Idle(s.App, 260)
		s.Options.WriteInterval = time.Second
		run := s.Run().Fails("GitHub takes 500 writes in 60 minutes")
		Same(s, "the statuses", run.Report.Totals().Statuses,
			map[result.Status]int{result.Done: 250, result.Deferred: 10})
	})
}

func TestAnIntervalOfZeroTurnsPacingOff(t *testing.T) {
	InFakeTime(t, func(s *Scene) {
		Idle(s.App, 50)
		Same(s, "the time taken by 100 writes", s.Run().Complete().Took, 0)
	})
}

func TestReadsOverlapByFourAndKeepToSixtySecondsAMinute(t *testing.T) {
	for _, latency := range []time.Duration{3 * time.Second, 9 * time.Second} {
		t.Run(latency.String(), func(t *testing.T) {
			InFakeTime(t, func(s *Scene) {
				for n := range 24 {
					Active(s.Hub.Repo("acme/r"+strconv.Itoa(n)), 101)
				}
				s.Target("acme")
				s.Options.WriteInterval = time.Second
				visits := slow(s, func(int) time.Duration { return latency })
				s.Plan().Complete()
				Same(s, "the most reads at once", busiest(visits(), 1, timeIn), 4)
				if most := busiest(visits(), time.Minute, timeIn); most > time.Minute || most < 40*time.Second {
					s.Errorf("%s of reads in the busiest minute", most)
				}
			})
		})
	}
}
