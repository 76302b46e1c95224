package policyfile

import (
	"slices"
	"strings"
	"testing"
)

func TestARuleIsSaidOnlyWhereItDiffers(t *testing.T) {
	for _, c := range []struct{ top, rule, want string }{
		{"", "close: 7d", "Closes 7 days after its last notice, as not planned."},
		{"", "rotten: skip", "Skips the rotten stage."},
		{"", "stale: 90d", "In nothing; it only keeps its items from the rules after it."},
		{"freeze: false", "freeze: true", "Can be frozen."},
		{"lock: 30d", "lock: never", "Is never locked."},
		{"lock: 30d", "lock: {reason: spam}", "Once closed, is locked as spam after 30 days of silence."},
		{"close: {delete-branch: true}", "close: {delete-branch: false}", "A closed pull request keeps its branch."},
		{"close: {delete-branch: true}", "close: never", "Never closes."},
		{"revive: {message: a}", "revive: {message: b}", "Is revived by anyone's activity, with the policy's own message."},
	} {
		lines := Describe(parse(t, c.top+"\nrules: [{name: r, match: {kind: pr}, "+c.rule+"}]"))
		said := lines[1+slices.Index(lines, `Rule "r", for all pull requests, differs from that:`):]
		if got := strings.Join(said[:slices.Index(said, "")], "\n"); got != "  - "+c.want {
			t.Errorf("%s under %q: got\n%s\nwant %s", c.rule, c.top, got, c.want)
		}
	}
}
