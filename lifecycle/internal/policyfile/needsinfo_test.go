package policyfile

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestALaterNeedsInfoReplacesAnEarlierOneAndGoesBeforeEveryRule(t *testing.T) {
	top := parse(t, "needs-info: {label: a, close: 30d}\nrepo-file: own.yaml\nrules: [{name: top, match: {kind: pr}}]")
	for own, want := range map[string]string{
		"":                     "needs-info a 30d, top lifecycle/stale 30d",
		"needs-info: b":        "needs-info b 14d, top lifecycle/stale 30d",
		"needs-info: [b, c]":   "needs-info (b) b 14d, needs-info (c) c 14d, top lifecycle/stale 30d",
		"needs-info: off":      "top lifecycle/stale 30d",
		"needs-info: []":       "top lifecycle/stale 30d",
		"rules: [{name: own}]": "needs-info a 30d, own lifecycle/stale 30d, top lifecycle/stale 30d",
	} {
		p, err := top.ForRepo("acme/app", "own.yaml", own)
		if err != nil {
			t.Fatal(err)
		}
		var rules []string
		for _, r := range p.Rules {
			rules = append(rules, fmt.Sprint(r.Name, " ", r.Stale.Label, " ", r.Close.After))
		}
		if got := strings.Join(rules, ", "); got != want {
			t.Errorf("%q: got %s, want %s", own, got, want)
		}
	}
	for _, own := range []string{`needs-info: "a\n/close"`, `needs-info: {label: a, message: "{{printf \"x\"}}"}`} {
		if _, err := top.ForRepo("acme/app", "own.yaml", own); err == nil {
			t.Errorf("a repository's own file may say %s", own)
		}
	}
}

func TestNeedsInfoIsSaidAsAKey(t *testing.T) {
	said := Describe(parse(t, "needs-info: {label: [a, b], close: 30d}"))
	want := []string{
		`  - A notice goes to items labelled "a" or "b". The author's answer takes the label off.`,
		"  - With no answer, an item closes 30 days after the notice, unless it is exempt. " +
			"A maintainer's activity restarts that wait.",
		"", "People:",
	}
	at := 1 + slices.Index(said, "Questions to the author (needs-info), before every rule:")
	if !slices.Equal(said[at:at+len(want)], want) {
		t.Error(strings.Join(said, "\n"))
	}
}

func TestADoubtNamesTheRightRuleBesideNeedsInfo(t *testing.T) {
	p := parse(t, "needs-info: [a, b]\nrules: [{name: r, match: {kind: pr}, stale: 5d}]\nper-repo: {acme: {stale: 9d}}")
	if got := AllWarnings(p); len(got) != 1 || !strings.Contains(got[0], `rule "r" (policy.yaml:2)`) {
		t.Errorf("got %q", got)
	}
}
