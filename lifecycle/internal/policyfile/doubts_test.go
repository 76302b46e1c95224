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
		says   string
	}{
		{careful + layer("rules: ["+bugs+"]"), `:2: rule "bugs" .* rule "security" \(.*:1\)`},
		{"rules: [{name: a, stale: never}]\n" + layer("rules: ["+bugs+"]"), `rule "a"`},
		{"per-repo:\n  acme: {" + careful + "    }\n  acme/app: {rules: [" + bugs + "]}",
			":4: "},
		{careful + layer("rules: [{match: {labels: [bug], without-labels: [security]}}]"), ""},
		{careful + layer("rules: [{match: {labels: [security]}, close: never}, "+bugs+"]"), ""},
		{careful + layer("rules: [{match: {labels: [bug]}, rotten: never}]"), ""},
		{careful + layer("exempt: [{labels: [security]}], rules: ["+bugs+"]"), ""},
		{"rules: [{match: {kind: pr}, close: never}]\n" + layer("rules: [{match: {kind: issue}}]"), ""},
		{"rules: [{match: {repos: [acme/lib]}, close: never}]\n" + layer("rules: ["+bugs+"]"), ""},
		{"rules: [{match: {labels: [ask]}, stale: {after: never, label: ask}}]\n" + layer("rules: ["+bugs+"]"), ""},

		{pulls + layer("stale: 200d"), `:2: stale has no effect .* rule "pulls" \(.*:1\)`},
		{pulls + layer("Stale: {After: never}"), "pulls"},
		{"rules: [{freeze: true}]\n" + layer("freeze: false"), "freeze has no effect"},
		{pulls + layer("stale: {message: Hi.}"), ""},
		{pulls + layer("stale: 30d"), ""},
		{pulls + layer("stale: 200d, rules: [{match: {kind: pr}}]"), ""},
		{pulls + "stale: 200d", ""},

		{"lock: 30d\nignore: [{without-labels: [bug]}]", `:2: .* lock \(.*:1\); add state: open`},
		{"ignore: {kind: pr, without-labels: bug}\n" + layer("lock: 9d"), `:1: .*:2\)`},
		{"ignore: [{without-labels: [bug]}]\nrules: [{match: {kind: pr}, lock: 9d}]", `:2\)`},
		{"lock: 30d\nignore: [{without-labels: [bug], state: open}]", ""},
		{"lock: never\nignore: [{without-labels: [bug]}]", ""},
		{"lock: 30d\nignore: [{labels: [rare], without-labels: [bug]}]", ""},
		{"ignore: [{without-labels: [bug]}]\nrules: [{match: {labels: [bug]}, lock: 9d}]", ""},

		{"exempt:\n- authors:\n  - ana\n  - Maintainers", `:4: authors holds "Maintainers"`},
		{"rules: [{match: {assignees: anyone}}]", `assignees holds "anyone"`},
		{layer("reminders: [{name: r, after: 1d, message: a, match: {assignees: [author]}}]"),
			"author"},
		{"{commands: {save: [author]}, activity-by: [assignees, author], exempt: [{authors: [authors]}]}", ""},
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
		if c.says == "" && got != nil || c.says != "" && (len(got) != 1 || got[0].InOwnFile ||
			!regexp.MustCompile(c.says).MatchString(got[0].Error())) {
			t.Errorf("%s\ngot %q, want %s", c.policy, got, c.says)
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
