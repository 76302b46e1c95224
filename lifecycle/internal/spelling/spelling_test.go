package spelling

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/lifecycle-reaper/reaper/lifecycle"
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
	policy := &lifecycle.Policy{
		Default: lifecycle.Rule{Stale: lifecycle.Step{Label: "lifecycle/stale"}},
		Exempt: []lifecycle.Selector{
			{Labels: []string{"help-wanted", "SECURITY", "area/*"}},
			{AllLabels: []string{"pinned", "epic", "epics"}},
		},
		Ignore: []lifecycle.Selector{{Labels: []string{"help-wanted"}}},
		Rules: []lifecycle.Rule{{
			Match: lifecycle.Selector{WithoutLabels: []string{"triaged"}},
			Close: lifecycle.Step{AddLabels: []string{"wont-fix"}},
		}},
	}
	seen := []string{"help wanted", "security", "area/net", "epic", "triage", "wontfix", "bug"}
	want := []string{
		`the policy's label "help-wanted" matches none that was seen; did you mean "help wanted"?`,
		`the policy's label "triaged" matches none that was seen; did you mean "triage"?`,
		`the policy's label "wont-fix" matches none that was seen; did you mean "wontfix"?`,
	}
	if diff := cmp.Diff(want, LabelWarnings(policy, seen)); diff != "" {
		t.Error(diff)
	}
}
