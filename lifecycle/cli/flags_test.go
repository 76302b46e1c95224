package cli

import (
	"strings"
	"testing"
	"time"
)

func TestParseSpan(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"30m": 30 * time.Minute, "6h": 6 * time.Hour, "1h30m": 90 * time.Minute, "7d": 168 * time.Hour,
		"2w": 336 * time.Hour, "3m": 3 * time.Minute, "3mo": 90 * 24 * time.Hour, "1 year": 365 * 24 * time.Hour,
	} {
		if got, err := parseSpan(text); got != want || err != nil {
			t.Errorf("%q is %v, %v; want %v", text, got, err, want)
		}
	}
	for _, text := range []string{"", "0", "0d", "0s", "7", "d", "-1h", "-1d", "never", "1.5", "213504d"} {
		if got, err := parseSpan(text); err == nil || !strings.Contains(err.Error(), "30m, 6h, 7d, 2w or 3mo") {
			t.Errorf("%q is %v, %v; want an error with examples", text, got, err)
		}
	}
}

func TestParseSince(t *testing.T) {
	now := time.Date(2026, 3, 15, 12, 0, 0, 0, time.UTC)
	for text, want := range map[string]string{
		"30m":                       "2026-03-15T11:30:00Z",
		"2w":                        "2026-03-01T12:00:00Z",
		"2026-02-03":                "2026-02-03T00:00:00Z",
		"2026-02-03T10:00:00+02:00": "2026-02-03T08:00:00Z",
	} {
		since, err := parseSince(text)
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		if got := since(now).UTC().Format(time.RFC3339); got != want {
			t.Errorf("%q is %s, want %s", text, got, want)
		}
	}
	for _, text := range []string{"", "0d", "yesterday", "2026-02-30", "2026-02-03 10:00", "2026-02-03T10:00:00"} {
		if _, err := parseSince(text); err == nil || !strings.Contains(err.Error(), "a date, such as") {
			t.Errorf("%q gives %v; want an error with examples", text, err)
		}
	}
}
