package report

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/inert"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
)

func FuzzPlain(f *testing.F) {
	f.Add(hostile)
	f.Add(":::: ###[[ \u200d")
	f.Fuzz(func(t *testing.T, text string) {
		got := inert.Line(text)
		if strings.Contains(got, "\n") || !utf8.ValidString(got) || inert.Line(got) != got {
			t.Errorf("inert.Line(%q) = %q", text, got)
		}
		for _, line := range append(wrap(got, 10), got) {
			if harmful.MatchString(line) {
				t.Errorf("of %q came the line %q", text, line)
			}
		}
	})
}

func TestOnlyWebAddressesAreLinks(t *testing.T) {
	for address, want := range map[string]string{
		"https://github.example/a/b/pull/1": "https://github.example/a/b/pull/1",
		"http://[::1]:8080/a":               "http://[::1]:8080/a",
		"https://x.example/##[group]":       "",
		"https://x.example/a)b?c=| \"<d>#e": "https://x.example/a%29b?c=%7C%20%22%3Cd%3E#e",
		"javascript:alert(1)":               "",
		"data:text/html,x":                  "",
		"//x.example/a":                     "",
		"https:a":                           "",
		"https://github.example@x.example/": "",
		"https://x.example/?\u202e":         "",
	} {
		if got := link(result.Ref{URL: address}); got != want {
			t.Errorf("%q: got %q, want %q", address, got, want)
		}
	}
}
