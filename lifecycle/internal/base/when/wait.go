// Package when holds waits, and says times as notices and reports do.
package when

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// Day is always 24 hours.
const Day = 24 * time.Hour

// A Wait is the time that must pass before a step: whole hours, or [Never].
type Wait time.Duration

// Never is the wait that does not end.
const Never = Wait(math.MaxInt64)

// longestWait keeps the sum of a policy's waits far from overflow.
const longestWait = Wait(36500 * Day)

var waitUnits = map[string]time.Duration{
	"": Day, "d": Day, "day": Day, "days": Day, "w": 7 * Day, "week": 7 * Day, "weeks": 7 * Day,
	"h": time.Hour, "hour": time.Hour, "hours": time.Hour,
	"mo": 30 * Day, "month": 30 * Day, "months": 30 * Day, "y": 365 * Day, "year": 365 * Day, "years": 365 * Day,
}

// ParseWait reads "90d", "2w", "36h", "3mo", "1y", "90 days", "90" (days) or "never".
// A month is 30 days, and a year 365. A fraction of an hour is rounded up.
func ParseWait(text string) (Wait, error) {
	lower := strings.ToLower(strings.TrimSpace(text))
	if lower == "never" {
		return Never, nil
	}
	unitName := strings.TrimLeft(lower, "0123456789.")
	number, unit := strings.TrimSuffix(lower, unitName), waitUnits[strings.TrimSpace(unitName)]
	count, err := strconv.ParseFloat(number, 64) // too large is +Inf, refused below
	switch malformed := errors.Is(err, strconv.ErrSyntax) || strings.Trim(number, ".") != number; {
	case !malformed && strings.TrimSpace(unitName) == "m":
		return 0, fmt.Errorf("%q could be minutes or months; for months, write %smo", text, number)
	case malformed || unit == 0:
		return 0, fmt.Errorf("%q is not a duration; write one such as 36h, 90d, 2w, 3mo or 1y, or never", text)
	}
	switch length := count * float64(unit); {
	case length < float64(time.Hour):
		return 0, fmt.Errorf("%q is too short; a wait is at least 1h", text)
	case length > float64(longestWait):
		return 0, fmt.Errorf("%q is over 100 years; write never", text)
	default:
		return RoundUp(time.Duration(length).Round(time.Second)), nil
	}
}

// RoundUp returns the shortest wait that lasts as long.
func RoundUp(d time.Duration) Wait { return Wait((d + time.Hour - 1).Truncate(time.Hour)) }

// String returns the wait as [ParseWait] reads it: "30d", "36h" or "never".
func (w Wait) String() string {
	d := time.Duration(w)
	switch {
	case w == Never:
		return "never"
	case d%Day == 0:
		return fmt.Sprintf("%dd", d/Day)
	}
	return fmt.Sprintf("%dh", d/time.Hour)
}

// Sum returns one wait after the other.
func Sum(w, v Wait) Wait {
	if w == Never || v == Never {
		return Never
	}
	return min(w+v, longestWait)
}

// End returns when a wait that began at start runs out. The wait must not be [Never].
func End(start time.Time, w Wait) time.Time { return start.Add(time.Duration(w)) }

// Spell says a length of time in whole days, or in hours when under one.
func Spell(d time.Duration) string {
	count, unit := int(d/Day), "day"
	if count == 0 && d >= time.Hour {
		count, unit = int(d/time.Hour), "hour"
	}
	if count == 1 {
		return "1 " + unit
	}
	return strconv.Itoa(max(count, 0)) + " " + unit + "s"
}

// SpellRoughly is Spell, but says half a year or more in whole months, and two years or more in whole years.
func SpellRoughly(d time.Duration) string {
	switch days := int(d / Day); {
	case days >= 2*365:
		return strconv.Itoa(days/365) + " years"
	case days > 365/2:
		return strconv.Itoa(days*12/365) + " months"
	}
	return Spell(d)
}

// Date says the day, in UTC.
func Date(t time.Time) string { return t.UTC().Format(time.DateOnly) }

// Later returns the later of two times.
func Later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
