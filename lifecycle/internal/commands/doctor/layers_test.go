package doctor

import (
	"slices"
	"testing"
)

func TestTheLayersAreChecked(t *testing.T) {
	const path, ownFiles = ".github/reaper.yaml", "repo-file: .github/reaper.yaml"
	holding := func(text string) func(*scene) { return func(s *scene) { s.app.File(path, text) } }
	for name, c := range map[string]struct {
		policy  string
		arrange func(*scene)
		lines   []string
	}{
		"a sound file": {ownFiles, holding("exempt: [{labels: [help wanted]}]"), nil},
		"a wrong file": {
			ownFiles, holding("# ours\nrate limit: 1d"),
			[]string{"FAILED layers: acme/app: .github/reaper.yaml:2: unknown key…"},
		},
		"a file that cannot be read": {
			ownFiles + "\nignore: [{kind: pr}]", func(s *scene) { s.app.Withhold("contents") },
			[]string{`FAILED layers: acme/app: …give it "contents: read"…`},
		},
		"a file that the server is too old for": {
			ownFiles, func(s *scene) { s.enterprise("issueType"); s.app.File(path, "exempt: [{types: [Bug]}]") },
			[]string{"FAILED fields: acme/app: its policy uses types…upgrade the server…"},
		},
		"a rule that never applies": {
			ownFiles, holding("rules: [{name: a, match: {}, stale: 9d}, {name: b, match: {kind: pr}, stale: 8d}]"),
			[]string{`warning layers: acme/app: …"b"…`},
		},
		"a label in a file": {
			ownFiles, holding("exempt: [{labels: [help-wanted]}]"),
			[]string{`warning names: …"help-wanted" matches none in acme/app; did you mean "help wanted"?`},
		},
		"a label under per-repo": {
			"per-repo: {acme/app: {exempt: [{labels: [proposal]}]}}", holding(""),
			[]string{`warning names: …"proposal" matches none in acme/app`},
		},
		"a repository under per-repo": {
			"per-repo: {acme/apq-tools: {stale: 9d}, acme/zz*: {stale: 9d}, other/elsewhere: {stale: 9d}}",
			func(s *scene) { s.hub.Repo("acme/app-tools") },
			[]string{
				`warning names: per-repo: acme/apq-tools matches no…did you mean "acme/app-tools"?`,
				"warning names: per-repo: acme/zz… matches no repository that is swept",
			},
		},
		"the names in a reminder": {
			"reminders: [{name: r, match: {labels: [triaged], repos: [acme/gone]}, after: 9d, message: Well.}]",
			holding(""),
			[]string{`warning names: …label "triaged" matches none…`, `warning names: …repository "acme/gone"…`},
		},
	} {
		inFakeTime(t, name, func(s *scene) {
			s.app.AddLabels("help wanted")
			s.policy, s.targets = c.policy, []string{"acme"}
			c.arrange(s)
			s.want(s.examine(s.Context()).Results(), c.lines...)
		})
	}
}

func TestOnlyAPolicyWithLayersGetsALineAboutThem(t *testing.T) {
	for policy, want := range map[string][]Result{
		"lock: 365d": nil,
		"repo-file: own.yaml": {
			{OK, layers, "all are valid; they apply to 1 of 2 repositories; own.yaml was found in 1"},
		},
	} {
		inFakeTime(t, policy, func(s *scene) {
			s.hub.Repo("acme/web").File("own.yaml", "stale: 100d")
			s.policy, s.targets = policy, []string{"acme"}
			got := slices.DeleteFunc(s.examine(s.Context()).Results(), func(r Result) bool { return r.Check != layers })
			if !slices.Equal(got, want) {
				s.Errorf("got %v", got)
			}
		})
	}
}
