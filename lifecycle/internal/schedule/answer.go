package schedule

import (
	"cmp"
	"context"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
)

const (
	firstLookBack = 7 * 24 * time.Hour
	// searchLag is how much later than a change GitHub's search may show it.
	searchLag = 10 * time.Minute
)

// An answerPlan says when the next answering sweep is due, and how far it looks back.
// Only lengths of time leave it, so this machine's clock may be wrong.
type answerPlan struct {
	next      time.Time
	since     time.Time
	allowance allowance
	slowed    bool // The log has said that the allowance holds the sweeps back.
}

// answerUntil makes the answering sweeps that are due before the scheduled one. It fails if a report cannot be printed.
func (s *Scheduler) answerUntil(ctx context.Context, scheduled time.Time) error {
	for s.AnswerEvery != 0 && time.Now().Before(scheduled) {
		due := s.answers.next
		if paused := s.Sweeper.PausedUntil(); paused.After(due) {
			due = paused // GitHub may ban a client that keeps asking during a rate limit.
		}
		if !due.Before(scheduled) || sweep.Sleep(ctx, time.Until(due)) != nil {
			break
		}
		if err := s.answer(ctx); err != nil {
			return err
		}
	}
	return nil
}

// answer makes an answering sweep. It fails only if the report cannot be printed.
func (s *Scheduler) answer(ctx context.Context) error {
	plan, start := &s.answers, time.Now()
	r, _ := s.Sweeper.Sweep(ctx, start.Sub(plan.since)) // The report holds the error too.
	if !r.Complete && ctx.Err() == nil {
		s.Log.Error("the answering sweep is incomplete", "cause", result.Failure(r.Errors))
	}
	complete := r.Complete && r.Totals().Statuses[result.Deferred] == 0
	if complete {
		plan.since = start.Add(-searchLag)
	}

	wait := max(s.AnswerEvery, plan.allowance.spend(start, r.API).Sub(start))
	if wait > s.AnswerEvery && !plan.slowed {
		s.Log.Warn("answering less often than --answer-every, to spend at most a quarter of the hour's points")
		plan.slowed = true
	}
	plan.next = start.Add(wait)
	s.Metrics.RecordAnswer(r, complete, wait)

	if !r.HasSteps() {
		return nil
	}
	return s.Sweeper.Show(r)
}

// An allowance keeps answering sweeps to a quarter of the points in any hour. It grows by a fifth of the hour's
// points each hour, and saves up for 15 minutes at most, which adds a twentieth.
type allowance struct {
	paidUntil  time.Time // By then it has grown by all that was spent.
	hourly     int       // It is 0 where the server sets no limit.
	lastPoints int
}

// spend counts a sweep, and returns the time from which the next can be paid for.
func (a *allowance) spend(start time.Time, usage result.Usage) time.Time {
	const share, savings = 5, 15 * time.Minute
	a.hourly = cmp.Or(usage.HourlyPoints, a.hourly)
	if a.hourly == 0 {
		return start
	}
	perPoint := share * time.Hour / time.Duration(a.hourly)
	if a.paidUntil.Before(start) {
		a.paidUntil = start
	}
	a.paidUntil = a.paidUntil.Add(perPoint * time.Duration(usage.Points))
	// One costly sweep, such as the first, says little about the next. Two in a row do.
	expected := min(usage.Points, a.lastPoints)
	a.lastPoints = usage.Points
	return a.paidUntil.Add(perPoint*time.Duration(expected) - savings)
}
