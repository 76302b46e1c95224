// Package schedule says when `serve` sweeps: in full by a cron schedule, and in between to answer people.
package schedule

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/robfig/cron/v3"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/target"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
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
	// It keeps to the given places, if there are any.
	Sweep(ctx context.Context, recent time.Duration, places ...target.Target) (*result.Report, error)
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
	Metrics     *Metrics

	// When the next answering sweep is due, and how far it looks back.
	// Only lengths of time are passed on, so this machine's clock may be wrong.
	nextAnswer, since time.Time
	behind            behind
	budget            pointBudget
	slowed            bool // The log has said that the budget holds the sweeps back.
}

// Run sweeps until ctx is over, or a report cannot be shown. It skips a time that comes during
// a scheduled sweep. One that comes during an answering sweep is made up right after it.
func (s *Scheduler) Run(ctx context.Context) (err error) {
	s.nextAnswer, s.since = time.Now(), time.Now().Add(-firstLookBack)
	s.behind.places = map[target.Target]gap{}
	for err == nil && ctx.Err() == nil {
		next := s.Schedule.Next(time.Now())
		s.Log.Info("waiting", "until", next)
		for err == nil && s.awaitAnswering(ctx, next) {
			err = s.answer(ctx)
		}
		if err == nil && tracker.Sleep(ctx, time.Until(next)) == nil {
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
	s.Metrics.record(r, time.Since(start))
	if err := result.Failure(r.Errors); err != nil {
		s.Log.Error("the sweep is incomplete", "cause", err)
	}
	return s.Sweeper.Show(r)
}

const (
	firstLookBack = 7 * when.Day
	// searchLag is how much later than a change GitHub's search may show it.
	searchLag = 10 * time.Minute
)

// awaitAnswering sleeps until the next answering sweep. It returns false if none is due before the scheduled one.
func (s *Scheduler) awaitAnswering(ctx context.Context, scheduled time.Time) bool {
	// GitHub may ban a client that keeps asking during a rate limit.
	due := when.Later(when.Later(time.Now(), s.nextAnswer), s.Sweeper.PausedUntil())
	return s.AnswerEvery != 0 && due.Before(scheduled) && tracker.Sleep(ctx, time.Until(due)) == nil
}

// answer makes an answering sweep. It fails only if the report cannot be printed.
func (s *Scheduler) answer(ctx context.Context) error {
	start := time.Now()
	r, _ := s.Sweeper.Sweep(ctx, start.Sub(s.since)) // The report holds the error too.
	if !r.Complete && ctx.Err() == nil {
		s.Log.Error("the answering sweep is incomplete", "cause", result.Failure(r.Errors))
	}
	failed, restDone := failedPlaces(r)
	if restDone {
		// Those that failed just now get their own sweep after the next one.
		defer s.behind.add(failed, gap{s.since, start})
		s.since = start.Add(-searchLag)
	}

	wait := max(s.AnswerEvery, s.budget.spend(start, r.API).Sub(start))
	if wait > s.AnswerEvery && !s.slowed {
		s.Log.Warn("answering less often than --answer-every, to spend at most a quarter of the hour's points")
		s.slowed = true
	}
	s.nextAnswer = start.Add(wait)
	s.Metrics.recordAnswer(r, r.Complete && restDone, wait)
	if err := s.show(r); err != nil || !restDone {
		return err
	}
	return s.catchUp(ctx)
}

// catchUp makes the sweep of the places that are behind, if one is due.
func (s *Scheduler) catchUp(ctx context.Context) error {
	start := time.Now()
	places, all := s.behind.due(start)
	if places == nil {
		return nil
	}
	r, _ := s.Sweeper.Sweep(ctx, start.Sub(all.from), places...)
	if !r.Complete && ctx.Err() == nil {
		s.Log.Error("the sweep of what failed earlier is incomplete", "cause", result.Failure(r.Errors))
	}
	s.behind.record(r, start, all)
	s.budget.pay(start, r.API)
	s.Metrics.countAnswers(r)
	return s.show(r)
}

func (s *Scheduler) show(r *result.Report) error {
	if !r.HasSteps() {
		return nil
	}
	return s.Sweeper.Show(r)
}

// A pointBudget keeps answering sweeps to a quarter of the points in any hour. It grows by a fifth of the hour's
// points each hour, and saves up for 15 minutes at most, which adds a twentieth.
type pointBudget struct {
	paidUntil  time.Time // By then it has grown by all that was spent.
	hourly     int       // It is 0 where the server sets no limit.
	lastPoints int
}

// pay counts a sweep, and returns the time in which the budget grows by a point.
func (b *pointBudget) pay(start time.Time, usage result.Usage) (perPoint time.Duration) {
	const share = 5
	if b.hourly = cmp.Or(usage.HourlyPoints, b.hourly); b.hourly != 0 {
		perPoint = share * time.Hour / time.Duration(b.hourly)
	}
	b.paidUntil = when.Later(b.paidUntil, start).Add(perPoint * time.Duration(usage.Points))
	return perPoint
}

// spend counts an answering sweep, and returns the time from which the next can be paid for.
func (b *pointBudget) spend(start time.Time, usage result.Usage) time.Time {
	const savings = 15 * time.Minute
	perPoint := b.pay(start, usage)
	// One costly sweep, such as the first, says little about the next. Two in a row do.
	expected := min(usage.Points, b.lastPoints)
	b.lastPoints = usage.Points
	return b.paidUntil.Add(perPoint*time.Duration(expected) - savings)
}

// behind holds the owners, repositories and items that answering sweeps have failed on. They get sweeps of
// their own, which look back to before the failure, so that the look-back can move on for all the others.
type behind struct {
	places map[target.Target]gap
	next   time.Time // the earliest start of their next sweep
}

// A gap is a time in which people may have gone unanswered.
type gap struct{ from, to time.Time }

// failedPlaces returns where a sweep failed, and whether it dealt with everything else.
func failedPlaces(r *result.Report) (places []target.Target, restDone bool) {
	for _, problem := range r.Errors {
		place, err := target.Parse(problem.Target)
		switch {
		case errors.Is(problem.Err, sweep.ErrBrake): // it holds back no answer
		case err != nil:
			return nil, false
		default:
			places = append(places, place)
		}
	}
	// What a step's own limit or the brake defers is nobody's request, and waits for a full sweep.
	statuses := r.Totals().Statuses
	taken := statuses[result.Planned] + statuses[result.Done] + statuses[result.Failed] + statuses[result.Changed]
	return places, statuses[result.Deferred] == 0 || r.Limit == nil || taken < *r.Limit
}

// add notes that places failed in that time, as well as in any that is known already.
func (b *behind) add(places []target.Target, g gap) {
	for _, place := range places {
		wider := cmp.Or(b.places[place], g)
		if g.from.Before(wider.from) {
			wider.from = g.from
		}
		b.places[place] = gap{wider.from, when.Later(wider.to, g.to)}
	}
}

// due returns the places to sweep now, and the time that covers all their gaps.
func (b *behind) due(now time.Time) (places []target.Target, all gap) {
	// By then a command has lapsed. So an item that has been deleted is not tried for ever.
	maps.DeleteFunc(b.places, func(_ target.Target, g gap) bool { return now.Sub(g.to) > firstLookBack })
	if now.Before(b.next) {
		return nil, all
	}
	all.from = now
	for place, g := range b.places {
		places, all.to = append(places, place), when.Later(all.to, g.to)
		if g.from.Before(all.from) {
			all.from = when.Later(g.from, now.Add(-firstLookBack))
		}
	}
	slices.SortFunc(places, func(a, b target.Target) int { return strings.Compare(a.String(), b.String()) })
	return places, all
}

// record takes in the sweep of the places that were due.
func (b *behind) record(r *result.Report, start time.Time, all gap) {
	const share = 50 // These sweeps spend at most a fiftieth of the points, however long a failure lasts.
	if r.API.HourlyPoints > 0 {
		b.next = start.Add(share * time.Hour / time.Duration(r.API.HourlyPoints) * time.Duration(r.API.Points))
	}
	if places, restDone := failedPlaces(r); restDone {
		earlier := b.places
		b.places = map[target.Target]gap{}
		for _, place := range places {
			b.places[place] = cmp.Or(earlier[place], all)
		}
	}
}
