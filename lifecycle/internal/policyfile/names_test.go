package policyfile

import (
	"slices"
	"strings"
	"testing"
)

func TestANameThatYAMLMisreadsIsRefusedWithTheLineThatWasMeant(t *testing.T) {
	for _, c := range []struct{ text, line, meant string }{
		{"exempt:\n  - labels:\n      keep\n      help wanted\n", "3", "labels: [keep, help wanted]"},
		{"exempt:\n  - labels:\n    - a\n      - b # why\n    - c\n", "3", "labels: [a, b, c]"},
		{"exempt:\n  - labels: [keep\n      pinned, é]\n", "2", "labels: [keep, pinned, é]"},
		{"exempt:\n  - labels: >\n      keep\n      pinned\n", "2", "labels: [keep, pinned]"},
		{"exempt:\n  - labels: |\n      keep\n      pinned\n", "2", "labels: [keep, pinned]"},
		{"exempt:\n  - labels:\n      keep\n\n      pinned\n", "3", "labels: [keep, pinned]"},
		{"exempt:\n  - labels: \"keep\n      pinned\"\n", "2", "labels: [keep, pinned]"},
		{"ignore:\n  - milestones: &m\n      v1\n      v2\n", "2", "milestones: [v1, v2]"},
		{"bots:\n  one\n  two[bot]\n", "2", `bots: [one, "two[bot]"]`},
		{"exclude:\n  acme/a\n  acme/b\n", "2", "exclude: [acme/a, acme/b]"},
		{"stale:\n  label: no\n    activity\n", "2", "label: no activity"},
		{"exempt:\n  - labels: priority #1\n", "2", `labels: "priority #1"`},
		{"exempt:\n  - types:\n    - é\n    - à #b\n", "4", `types: [é, "à #b"]`},
		{"exempt:\n  - milestones: [a, Sprint #12\n    ]\n", "2", `milestones: [a, "Sprint #12"]`},
		{"stale:\n  label: old #2 # why\n", "2", `label: "old #2"`},
		{"needs-info: ask #1\n", "1", `needs-info: "ask #1"`},
		{"rules:\n  - name: tier #1\n", "2", `name: "tier #1"`},
		{"exempt: [{labels: [priority #1, b]}]\n", "1", "holds a # in quotes"},
		{"exempt: [security, pinned]\n", "1", "exempt: [{labels: [security, pinned]}]"},
		{"ignore: security, kind/bug\n", "1", "ignore: [{labels: [security, kind/bug]}]"},
		{"exempt:\n  - kind: pr\n  - 'area: *'\n", "3", `exempt: [{labels: ["area: *"]}]`},
		{"rules: [{match: bug}]\n", "1", "match: {labels: [bug]}"},
		{"reminders: [{match: [a, b]}]\n", "1", "match: {labels: [a, b]}"},
		{"exempt: [kind:pr]\n", "1", "a colon needs a space"},
	} {
		for _, lineEnd := range []string{"\n", "\r\n", "\r"} {
			_, err := try(t, "\ufeff"+strings.ReplaceAll(c.text, "\n", lineEnd))
			if err == nil || !strings.HasPrefix(err.Error(), "policy.yaml:"+c.line+":") ||
				!strings.Contains(err.Error(), c.meant) {
				t.Errorf("%q gives %v, want line %s and %s", c.text, err, c.line, c.meant)
				break
			}
		}
	}
}

func TestANameThatIsWrittenRightIsTaken(t *testing.T) {
	const rest = "stale: 90d #was 60\nrepo-file: own.yaml #theirs\nbots:\n  - one #ours\n" +
		"close:\n  message: Two\n    lines.\nignore:\n  - base: main #only\n"
	for text, want := range map[string]string{
		"help wanted # why":           "help wanted",
		"help wanted #":               "help wanted",
		"help wanted ## why":          "help wanted",
		"[help wanted] #why":          "help wanted",
		"'priority #1' #why":          "priority #1",
		"C#":                          "C#",
		"'won''t fix'":                "won't fix",
		`"a\u0020\"b\""`:              `a "b"`,
		"\n      help wanted":         "help wanted",
		"&a\n      help wanted":       "help wanted",
		"!!str help wanted":           "help wanted",
		">- # why\n      help wanted": "help wanted",
		"a\u0300 e\u0301tudier":       "\u00e0 \u00e9tudier",
	} {
		got := parse(t, "exempt:\n  - labels: "+text+"\n"+rest).Exempt[0].Labels
		if !slices.Equal(got, []string{want}) {
			t.Errorf("%q is %q, want %q", text, got, want)
		}
	}
}
