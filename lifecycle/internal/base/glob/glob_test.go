package glob

import "testing"

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		pattern, name string
		want          bool
	}{
		{"Bug", "bUG", true}, {"bug", "bugs", false}, {"*", "", true}, {"a*c", "A/b/C", true}, {"a*a", "a", false},
		{"*b*d", "abcd", true}, {"*b*d", "adb", false},
		{"x[bot]", "x[bot]", true}, {"x[bot]", "xb", false}, {"a?", "ab", false},
	} {
		if Match(c.pattern, c.name) != c.want {
			t.Errorf("%q on %q: want %v", c.pattern, c.name, c.want)
		}
	}
}
