package policyfile

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

func TestDoubts(t *testing.T) {
	const (
		careful = "rules: [{name: security, match: {labels: [security]}, close: never}]\n"
		pulls   = "rules: [{name: pulls, match: {kind: pr}, stale: 30d}]\n"
		bugs    = "{name: bugs, match: {labels: [bug]}}"
	)
	layer := func(keys string) string { return "per-repo: {acme/app: {" + keys + "}}" }
	for _, c := range []struct {
		policy string
		kind   policy.DoubtKind
		says   string
	}{
		{careful + layer("rules: ["+bugs+"]"), policy.ClosesWhatIsKept, `:2: rule "bugs" .* rule "security" \(.*:1\)`},
		{"rules: [{name: a, stale: never}]\n" + layer("rules: ["+bugs+"]"), policy.ClosesWhatIsKept, `rule "a"`},
		{"per-repo:\n  acme: {" + careful + "    }\n  acme/app: {rules: [" + bugs + "]}",
			policy.ClosesWhatIsKept, ":4: "},
		{careful + layer("rules: [{match: {labels: [bug], without-labels: [security]}}]"), 0, ""},
		{careful + layer("rules: [{match: {labels: [security]}, close: never}, "+bugs+"]"), 0, ""},
		{careful + layer("rules: [{match: {labels: [bug]}, rotten: never}]"), 0, ""},
		{careful + layer("exempt: [{labels: [security]}], rules: ["+bugs+"]"), 0, ""},
		{"rules: [{match: {kind: pr}, close: never}]\n" + layer("rules: [{match: {kind: issue}}]"), 0, ""},
		{"rules: [{match: {repos: [acme/lib]}, close: never}]\n" + layer("rules: ["+bugs+"]"), 0, ""},
		{"rules: [{match: {labels: [ask]}, stale: {after: never, label: ask}}]\n" + layer("rules: ["+bugs+"]"), 0, ""},

		{pulls + layer("stale: 200d"), policy.KeyOverruled, `:2: stale has no effect .* rule "pulls" \(.*:1\)`},
		{pulls + layer("Stale: {After: never}"), policy.KeyOverruled, "pulls"},
		{"rules: [{freeze: true}]\n" + layer("freeze: false"), policy.KeyOverruled, "freeze has no effect"},
		{pulls + layer("stale: {message: Hi.}"), 0, ""},
		{pulls + layer("stale: 30d"), 0, ""},
		{pulls + layer("stale: 200d, rules: [{match: {kind: pr}}]"), 0, ""},
		{pulls + "stale: 200d", 0, ""},

		{"lock: 30d\nignore: [{without-labels: [bug]}]", policy.LockIgnored, `:2: .* lock \(.*:1\); add state: open`},
		{"ignore: {kind: pr, without-labels: bug}\n" + layer("lock: 9d"), policy.LockIgnored, `:1: .*:2\)`},
		{"ignore: [{without-labels: [bug]}]\nrules: [{match: {kind: pr}, lock: 9d}]", policy.LockIgnored, `:2\)`},
		{"lock: 30d\nignore: [{without-labels: [bug], state: open}]", 0, ""},
		{"lock: never\nignore: [{without-labels: [bug]}]", 0, ""},
		{"lock: 30d\nignore: [{labels: [rare], without-labels: [bug]}]", 0, ""},
		{"ignore: [{without-labels: [bug]}]\nrules: [{match: {labels: [bug]}, lock: 9d}]", 0, ""},

		{"exempt:\n- authors:\n  - ana\n  - Maintainers", policy.GroupAsLogin, `:4: authors holds "Maintainers"`},
		{"rules: [{match: {assignees: anyone}}]", policy.GroupAsLogin, `assignees holds "anyone"`},
		{layer("reminders: [{name: r, after: 1d, message: a, match: {assignees: [author]}}]"),
			policy.GroupAsLogin, "author"},
		{"{commands: {save: [author]}, activity-by: [assignees, author], exempt: [{authors: [authors]}]}", 0, ""},
	} {
		p := parse(t, c.policy)
		var got []policy.Doubt
		for _, variant := range Variants(p) {
			got = append(got, variant.Doubts...)
		}
		got = slices.Compact(got)
		if all := AllWarnings(p); len(all) != len(Warnings(p))+len(got) {
			t.Errorf("%s\nthe warnings %q do not name each doubt once", c.policy, all)
		}
		if c.kind == 0 && got != nil || c.kind != 0 && (len(got) != 1 || got[0].Kind != c.kind || got[0].InOwnFile ||
			!regexp.MustCompile(c.says).MatchString(got[0].Error())) {
			t.Errorf("%s\ngot %q, want kind %d with %s", c.policy, got, c.kind, c.says)
		}
	}
}

func TestADoubtKnowsThatAnOwnFileHasAPartInIt(t *testing.T) {
	top := parse(t, "repo-file: r.yaml\nignore: [{without-labels: [bug]}]\nexempt: [{authors: [anyone]}]")
	p, err := top.ForRepo("acme/app", "r.yaml", "\n\n\nlock: 9d")
	if err != nil {
		t.Fatal(err)
	}
	if len(p.Doubts) != 2 || p.Doubts[0].InOwnFile || !p.Doubts[1].InOwnFile ||
		!strings.Contains(p.Doubts[1].Error(), "r.yaml:4") || len(top.Doubts) != 1 {
		t.Errorf("got %+v, and at the top %+v", p.Doubts, top.Doubts)
	}
}
