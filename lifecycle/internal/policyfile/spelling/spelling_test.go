package spelling

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

func TestOnlyANameThatIsNearIsSuggested(t *testing.T) {
	known := []string{
		"help wanted", "kind/bug", "security", "size/M", "priority/p1", "v1.21-blocker", "acme/kind",
		"lifecycle/rotten", "docs", "🐛", "Good First Issue",
	}
	for misspelt, want := range map[string]string{
		"help-wanted": "help wanted", "helpwanted": "help wanted", "good-first-issue": "Good First Issue",
		"securty": "security", "escurity": "security", "kind/bgu": "kind/bug", "kind: bug": "kind/bug",
		"acme/knid": "acme/kind", "size/S": "", "priority/p2": "", "v1.20-blocker": "", "lifecycle/frozen": "",
		"pinned": "", "kind/bugs": "kind/bug", "dog": "", "*": "", "🎉": "", "": "",
	} {
		if got := Nearest(misspelt, known); got != want {
			t.Errorf("%q: got %q, want %q", misspelt, got, want)
		}
	}
}

func TestALabelIsWarnedOfIfItMatchesNoneButIsNearOne(t *testing.T) {
	p := &policy.Policy{
		Default: policy.Rule{Stale: policy.Step{Label: "lifecycle/stale"}},
		Exempt: []policy.Selector{
			{Labels: []string{"help-wanted", "SECURITY", "area/*"}},
			{AllLabels: []string{"pinned", "epic", "epics"}},
		},
		Ignore: []policy.Selector{{Labels: []string{"help-wanted"}}},
		Rules: []policy.Rule{{
			Match: policy.Selector{WithoutLabels: []string{"triaged"}},
			Close: policy.Step{AddLabels: []string{"wont-fix"}},
		}},
	}
	seen := []string{"help wanted", "security", "area/net", "epic", "triage", "wontfix", "bug"}
	want := []string{
		`the policy's label "help-wanted" matches none that was seen; did you mean "help wanted"?`,
		`the policy's label "triaged" matches none that was seen; did you mean "triage"?`,
		`the policy's label "wont-fix" matches none that was seen; did you mean "wontfix"?`,
	}
	if diff := cmp.Diff(want, LabelWarnings(p, seen)); diff != "" {
		t.Error(diff)
	}
}
