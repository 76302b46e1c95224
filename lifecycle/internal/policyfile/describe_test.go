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
		{"", "activity-by: author", "Whose activity counts, apart from a push: the author."},
		{"activity-by: []", "activity-by: anyone", "Anyone's activity counts."},
		{"", "lock: 1d", "Once closed, is locked after 1 day of silence, or 7 days if it was closed for inactivity."},
		{"freeze: false", "freeze: true", "Can be frozen."},
		{"lock: 30d", "lock: never", "Is never locked."},
		{"lock: 30d", "lock: {reason: spam}", "Once closed, is locked as spam after 30 days of silence."},
		{"close: {delete-branch: true}", "close: {delete-branch: false}", "A closed pull request keeps its branch."},
		{"close: {delete-branch: true}", "close: never", "Never closes."},
		{"revive: {message: a}", "revive: {message: b}",
			"Is revived by anyone's activity, with the policy's own message."},
	} {
		lines := Describe(parse(t, c.top+"\nrules: [{name: r, match: {kind: pr}, "+c.rule+"}]"))
		said := lines[1+slices.Index(lines, `Rule "r", for all pull requests, differs from that:`):]
		if got := strings.Join(said[:slices.Index(said, "")], "\n"); got != "  - "+c.want {
			t.Errorf("%s under %q: got\n%s\nwant %s", c.rule, c.top, got, c.want)
		}
	}
}

func TestRemindersAndOwnWordsAreSaid(t *testing.T) {
	said := strings.Join(Describe(parse(t, `messages: {taken-back: Nein.}
reminders:
  - {name: ask, match: {kind: pr}, after: 20d, repeat: 7d, message: A}
  - {name: free, follows: ask, after: 10d, repeat: never, unassign: ["bo*"], message: B}`)), "\n")
	for _, want := range []string{
		"Has its own words for taken-back.",
		"ask: for all pull requests, after 20 days idle, again every 7 days of a silence.",
		"free: for all pull requests, 10 days after the reminder ask, once for an item; unassigns bo*.",
	} {
		if !strings.Contains(said, want) {
			t.Errorf("%q is not in:\n%s", want, said)
		}
	}
}
