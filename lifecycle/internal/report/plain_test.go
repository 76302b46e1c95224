package report

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func TestPlain(t *testing.T) {
	for text, want := range map[string]string{
		"std::vector is slow":    "std::vector is slow",
		"one\r\ntwo\u2028three":  "one  two three",
		"\x1b[2J\x7f\u009b":      "\ufffd[2J\ufffd\ufffd",
		"\u202egnp.exe é\u2066":  "gnp.exe é",
		"a ##[add-mask]b":        "a ## [add-mask]b",
		"#\u200d#\u202e[group]":  "## [group]",
		" \u00a0::error::x":      ": :error::x",
		"\ufeff:\u200b:stop::x":  ": :stop::x",
		"👩\u200d💻 می\u200cخواهم": "👩\u200d💻 می\u200cخواهم",
		"bad \xff":               "bad \ufffd",
	} {
		if got := Plain(text); got != want {
			t.Errorf("Plain(%q) = %q, want %q", text, got, want)
		}
	}
}

func FuzzPlain(f *testing.F) {
	f.Add(hostile)
	f.Add(":::: ###[[ \u200d")
	f.Fuzz(func(t *testing.T, text string) {
		got := Plain(text)
		if strings.Contains(got, "\n") || !utf8.ValidString(got) || Plain(got) != got {
			t.Errorf("Plain(%q) = %q", text, got)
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
		if got := (Ref{URL: address}).link(); got != want {
			t.Errorf("%q: got %q, want %q", address, got, want)
		}
	}
}
