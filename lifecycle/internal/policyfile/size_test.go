package policyfile

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// largePolicy has n rules and n entries of per-repo. Each "#" in the rule and the entry stands for its number.
func largePolicy(n int, rule, entry string) string {
	rules, entries := "rules:\n", "per-repo:\n"
	for i := range n {
		number := strings.NewReplacer("#", fmt.Sprint(i+1))
		rules += number.Replace("  - {name: r#, match: {labels: [l#]}, " + rule + "}\n")
		entries += number.Replace("  acme/r#: {" + entry + "}\n")
	}
	return rules + entries
}

// BenchmarkLargePolicy does what a check does. Ten times the size should cost about ten times as much.
func BenchmarkLargePolicy(b *testing.B) {
	for _, shape := range [][3]string{
		{"waits", "stale: #d", "close: #d"},
		{"overruled", "stale: #d", "stale: #w"},
		{"labels", "stale: {label: s#, add-labels: [a#]}", "exempt: [{labels: [e#]}], close: {add-labels: [a#]}"},
	} {
		for _, n := range []int{100, 1000} {
			text := largePolicy(n, shape[1], shape[2])
			b.Run(fmt.Sprint(shape[0], "/", n), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					p, err := try(b, text)
					if err != nil {
						b.Fatal(err)
					}
					AllWarnings(p)
				}
			})
		}
	}
}

func TestAFaultBetweenAnEntryAndOneOfManyRulesShowsAtOnce(t *testing.T) {
	policy := largePolicy(30, "stale: {label: s#, add-labels: [a#]}", "close: #d") // It has 62 lines.
	for entry, want := range map[string]string{
		"close: soon":                   `:63: close: "soon" is not a duration`,
		"rotten: {label: S30}":          `"s30" stands for two stages`,
		"exempt: [{labels: [A30]}]":     `:31: add-labels: "a30" is tested by a selector`,
		"exempt: [{labels: ['*30']}]":   `:31: add-labels: "a30" is tested by a selector`,
		"rotten: {add-labels: [l30]}":   `:63: add-labels: "l30" is tested by a selector`,
		"close: {remove-labels: [s30]}": `:63: remove-labels: "s30" is the lifecycle label`,
		"needs-info: s30":               `:63: needs-info: "s30" is a lifecycle label`,
	} {
		_, err := try(t, policy+"  acme/last: {"+entry+"}\n")
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", entry, err, want)
		}
	}
}

func TestTheRulesOfAnEntryCountTowardsTheLimit(t *testing.T) {
	_, err := try(t, "rules: ["+strings.Repeat("{}, ", mostRules)+"]\nper-repo:\n  acme/app: {rules: [{}]}")
	if want := ":3: rules: a policy holds at most 1000 rules"; err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestAnEntryIsOutlinedWithFewRulesAndHasTheDoubtsOfTheWhole(t *testing.T) {
	p := parse(t, largePolicy(30, "stale: #d", "stale: #w"))
	whole, err := p.ForRepo("acme/r30", "", "")
	if err != nil {
		t.Fatal(err)
	}
	outline := Variants(p)[30]
	if len(outline.Rules) > 10 || len(whole.Rules) != 30 || len(whole.Doubts) != 1 ||
		!slices.Equal(outline.Doubts, whole.Doubts) {
		t.Errorf("%d rules give %v, and %d give %v", len(outline.Rules), outline.Doubts, len(whole.Rules), whole.Doubts)
	}
}
