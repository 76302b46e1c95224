package when

import (
	"strings"
	"testing"
	"time"
)

// waitCases maps text to the wait that it means, or to "!" and part of its error.
var waitCases = map[string]string{
	"90d": "90d", "90": "90d", " 90 Days ": "90d", "1 day": "1d", "2w": "14d", "2 weeks": "14d",
	"36h": "36h", "48H": "2d", "1.5d": "36h", "1.1h": "2h", "NEVER": "never",
	"3mo": "90d", "3 Months": "90d", "1 month": "30d", "1y": "365d", "1 year": "365d", "2 years": "730d",
	"0d": "!too short", "0.5h": "!too short", "-3d": "!not a duration", "3m": "!write 3mo", "": "!not a duration",
	"1d12h": "!not a duration", "1,000": "!not a duration", "99999999999999999999d": "!over 100 years",
}

func TestParseWait(t *testing.T) {
	for text, want := range waitCases {
		got, err := ParseWait(text)
		problem, refused := strings.CutPrefix(want, "!")
		if refused && (err == nil || !strings.Contains(err.Error(), problem)) ||
			!refused && (err != nil || got.String() != want) {
			t.Errorf("%q is %v, %v; want %s", text, got, err, want)
		}
	}
}

func FuzzParseWait(f *testing.F) {
	for text := range waitCases {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		wait, err := ParseWait(text)
		if err != nil {
			return
		}
		if again, err := ParseWait(wait.String()); err != nil || again != wait || wait < Wait(time.Hour) {
			t.Errorf("%q is %v, which is read as %v, %v", text, wait, again, err)
		}
	})
}
