package cli

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
)

// parsed is a flag that is read by one of the project's own parsers.
type parsed[T any] struct {
	value T
	text  string // It is empty until the flag is set.
	kind  string
	parse func(string) (T, error)
}

func (p *parsed[T]) String() string { return p.text }
func (p *parsed[T]) Type() string   { return p.kind }
func (p *parsed[T]) given() bool    { return p.text != "" }

func (p *parsed[T]) Set(text string) (err error) {
	p.text = text
	p.value, err = p.parse(text)
	return err
}

func (p *parsed[T]) define(cmd *cobra.Command, name, kind, initial string, parse func(string) (T, error),
	usage string, choices ...string) {
	p.kind, p.parse = kind, parse
	if initial != "" {
		cobra.CheckErr(p.Set(initial))
	}
	cmd.Flags().Var(p, name, usage)
	complete(cmd, name, choices...)
}

func complete(cmd *cobra.Command, flag string, choices ...string) {
	offer := cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, offer))
}

func parseDuration(text string) (time.Duration, error) {
	d, err := time.ParseDuration(text)
	if err != nil || d < 0 {
		return 0, errors.New("write a length of time with its unit, such as 500ms, 30s, 10m or 2h")
	}
	return d, nil
}

// parseSpan reads a length of time that may be in days or weeks.
func parseSpan(text string) (time.Duration, error) {
	span, _ := time.ParseDuration(text) // It is 0 if the text is not in Go's units.
	for suffix, unit := range map[string]time.Duration{"d": when.Day, "w": 7 * when.Day} {
		digits, hasUnit := strings.CutSuffix(text, suffix)
		if n, err := strconv.ParseUint(digits, 10, 64); hasUnit && err == nil && n <= uint64(math.MaxInt64/unit) {
			span = time.Duration(n) * unit
		}
	}
	if span <= 0 {
		return 0, errors.New("write a length of time over 0 with its unit, such as 30m, 6h, 7d or 2w")
	}
	return span, nil
}

// A moment is a time that may depend on now, since GitHub's clock is known only after its first reply.
type moment = func(now time.Time) time.Time

// parseSince reads a moment: a length of time back from now, a date at midnight UTC, or an RFC 3339 time.
func parseSince(text string) (moment, error) {
	if span, err := parseSpan(text); err == nil {
		return func(now time.Time) time.Time { return now.Add(-span) }, nil
	}
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if exact, err := time.Parse(layout, text); err == nil {
			return func(time.Time) time.Time { return exact }, nil
		}
	}
	return nil, errors.New("write how long ago, such as 30m, 6h, 7d or 2w; a date, such as 2026-03-01; " +
		"or a time, such as 2026-03-01T14:30:00Z")
}

// parseDay reads --at. A date gets the time of day of now, so that it is a whole number of daily runs away.
func parseDay(text string) (moment, error) {
	if exact, err := time.Parse(time.RFC3339, text); err == nil {
		return func(time.Time) time.Time { return exact }, nil
	}
	date, err := time.Parse(time.DateOnly, text)
	if err != nil {
		return nil, errors.New("write a date such as 2030-06-01")
	}
	return func(now time.Time) time.Time { return date.Add(now.Sub(now.Truncate(when.Day))) }, nil
}
