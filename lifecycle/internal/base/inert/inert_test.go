package inert

import "testing"

func TestLine(t *testing.T) {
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
		if got := Line(text); got != want {
			t.Errorf("Line(%q) = %q, want %q", text, got, want)
		}
	}
}
