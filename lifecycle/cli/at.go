package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
)

// parseDay reads --at. A date gets the time of day of now, so that it is a whole number of daily runs away.
func parseDay(text string) (moment, error) {
	if exact, err := time.Parse(time.RFC3339, text); err == nil {
		return func(time.Time) time.Time { return exact }, nil
	}
	date, err := time.Parse(time.DateOnly, text)
	if err != nil {
		return nil, errors.New("write a date such as 2030-06-01")
	}
	return func(now time.Time) time.Time { return date.Add(now.Sub(now.Truncate(day))) }, nil
}

// A futureSource is a source as it would be on the day of --at, if nothing happened until then.
type futureSource struct {
	sweep.Source
	clock func() time.Time // The source's own.
	at    moment
}

func (f futureSource) now() time.Time {
	now := f.clock()
	if at := f.at(now); at.After(now) {
		return at
	}
	return now
}

// List refuses a day in the past. It can tell only when the listing begins, since GitHub's clock is unknown before.
func (f futureSource) List(ctx context.Context, query sweep.Query, sink sweep.Sink) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var refusal error
	begin := sink.Begin
	sink.Begin = func(survey sweep.Survey) {
		if now := f.clock().UTC(); f.at(now).Before(now.Truncate(day)) {
			const message = `--at must not be before %s; "reaper backtest" looks at the past`
			refusal = sweep.Classed(sweep.ErrSetup, fmt.Errorf(message, now.Format(time.DateOnly)))
			cancel()
		}
		begin(survey)
	}
	err := f.Source.List(ctx, query, sink)
	return cmp.Or(refusal, err)
}
