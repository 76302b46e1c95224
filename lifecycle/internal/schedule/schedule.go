// Package schedule says when `serve` sweeps: in full by a cron schedule, and in between to answer people.
package schedule

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/robfig/cron/v3"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/metrics"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
)

// Parse reads a cron schedule, which must have a next time.
func Parse(text string) (cron.Schedule, error) {
	text = strings.TrimSpace(text)
	if strings.Contains(text, "TZ=") && !strings.Contains(text, " ") {
		return nil, errors.New("a schedule must follow the time zone") // The parser would panic.
	}
	schedule, err := cron.ParseStandard(text)
	if err != nil {
		return nil, fmt.Errorf(`write five cron fields such as "17 3 * * *", or "@daily" or "@every 6h" (%w)`, err)
	}
	if schedule.Next(time.Now()).IsZero() {
		return nil, errors.New("that day never comes")
	}
	return schedule, nil
}

// A Sweeper makes the sweeps that a [Scheduler] times.
type Sweeper interface {
	// Sweep only answers people, unless recent is 0. If it cannot begin, its report holds only the error and the cost.
	Sweep(ctx context.Context, recent time.Duration) (*result.Report, error)
	// PausedUntil returns the end of the last rate limit.
	PausedUntil() time.Time
	Show(result.Result) error
}

// A Scheduler makes all sweeps in one goroutine, so that two never run at once.
type Scheduler struct {
	Schedule    cron.Schedule
	AnswerEvery time.Duration // 0 for no answering sweeps
	Sweeper     Sweeper
	Log         *slog.Logger
	Metrics     *metrics.Set

	answers answerPlan
}

// Run sweeps until ctx is over, or a report cannot be shown. It skips a time that comes during
// a scheduled sweep. One that comes during an answering sweep is made up right after it.
func (s *Scheduler) Run(ctx context.Context) (err error) {
	s.answers = answerPlan{next: time.Now(), since: time.Now().Add(-firstLookBack)}
	for err == nil && ctx.Err() == nil {
		next := s.Schedule.Next(time.Now())
		s.Log.Info("waiting", "until", next)
		err = s.answerUntil(ctx, next)
		if err == nil && sweep.Sleep(ctx, time.Until(next)) == nil {
			err = s.sweep(ctx)
		}
	}
	return err
}

// sweep makes a scheduled sweep. It fails only if the report cannot be printed.
func (s *Scheduler) sweep(ctx context.Context) error {
	start := time.Now()
	r, err := s.Sweeper.Sweep(ctx, 0)
	s.Metrics.CountErrors(len(r.Errors))
	if err != nil {
		s.Log.Error("this sweep is skipped", "cause", err)
		return nil
	}
	s.Metrics.Record(r, time.Since(start))
	if err := result.Failure(r.Errors); err != nil {
		s.Log.Error("the sweep is incomplete", "cause", err)
	}
	return s.Sweeper.Show(r)
}
