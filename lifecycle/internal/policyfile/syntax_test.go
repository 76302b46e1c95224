package policyfile

import (
	"errors"
	"strings"
	"testing"
)

func TestASyntaxErrorNamesItsLineOrOneBeforeIt(t *testing.T) {
	const start = "rules:\n  - name: a\n    match: {labels: [one,\n      two]}\n    stale: 1d\n    close: 2d\n"
	const end, vague = "bots: [a]\nlock: {message: 'Locked.'}\n", "at or after this line"
	for _, c := range []struct {
		mistake string // from line 7 on
		line    int
		says    string
	}{
		{"   rotten: 3d\n", 7, vague},
		{"    rotten 3d\n", 7, vague},
		{"    rotten: 'soon\n", 7, vague},
		{"    rotten: \"soon\n", 7, vague},
		{"    activity: [comment\n", 7, vague},
		{"    rotten: *undefined\n", 7, "in quotes"},
		{"\trotten: 3d\n", 7, "a tab indents"},
		{"    rotten:\n      after 3d\n\n      label: old\n", 8, vague},
		{"    rotten:\n      after:3d\n      # why\n      label: old\n", 8, "a colon needs a space"},
		{"    rotten:\n      after: 3d\n      message: See: this\n", 9, vague},
	} {
		for _, lineEnd := range []string{"\n", "\r\n"} {
			_, err := ReadYAML("p.yaml", strings.NewReader(strings.ReplaceAll(start+c.mistake+end, "\n", lineEnd)))
			if fault := new(Error); !errors.As(err, &fault) || fault.Line != c.line ||
				!strings.Contains(fault.Problem, c.says) {
				t.Errorf("%q gives %v, want line %d and %q", c.mistake, err, c.line, c.says)
			}
		}
	}
}
