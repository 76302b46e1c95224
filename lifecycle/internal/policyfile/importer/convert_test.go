package importer

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"pgregory.net/rapid"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
)

var update = flag.Bool("update", false, "rewrite what the cases in testdata expect")

// top is the way from this package to the top of the project.
const top = "../../../.."

func readFile(t rapid.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(top, path))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// check holds an import to what every one promises, and returns its policy.
func check(t rapid.TB, text []byte, warnings []string) *policy.Policy {
	t.Helper()
	p, err := policyfile.Parse("policy.yaml", bytes.NewReader(text), readFile(t, "policy.yaml"))
	if err != nil {
		t.Fatalf("the policy does not parse: %v\n%s", err, text)
	}
	for _, warning := range warnings {
		first, _, _ := strings.Cut(warning, "; likewise")
		if strings.Contains(warning, "\n") || bytes.Count(text, []byte("# "+first+"\n")) != 1 {
			t.Fatalf("the warning %q is not one comment in\n%s", warning, text)
		}
	}
	return p
}

func mustConvert(t rapid.TB, name, source string) (p *policy.Policy, text string, warnings []string) {
	t.Helper()
	data, warnings, err := Convert(File{Path: name, Text: []byte(source)})
	if err != nil {
		t.Fatalf("%v\n%s", err, source)
	}
	return check(t, data, warnings), string(data), warnings
}

// TestCases runs each archive in testdata. Its first files are imported; the rest
// are the policy and the warnings, or else the error.
func TestCases(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			want, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			got := txtar.Format(&txtar.Archive{Comment: want.Comment, Files: importFiles(t, want.Files)})
			if *update {
				if err := os.WriteFile(path, got, 0o600); err != nil {
					t.Fatal(err)
				}
			} else if diff := cmp.Diff(string(txtar.Format(want)), string(got)); diff != "" {
				t.Errorf("-want +got (-update accepts it):\n%s", diff)
			}
		})
	}
}

// importFiles imports the files of an archive that come before what it expects. One that is not alone is in a folder.
func importFiles(t *testing.T, all []txtar.File) []txtar.File {
	inputs := filter(all, func(f txtar.File) bool {
		return !slices.Contains([]string{"policy.yaml", "warnings", "error"}, f.Name)
	})
	text, warnings, err := Convert(mapped(inputs, func(f txtar.File) File {
		return File{Path: f.Name, Text: f.Data, Found: len(inputs) > 1}
	})...)
	if err != nil {
		return append(inputs, txtar.File{Name: "error", Data: []byte(err.Error())})
	}
	if complaints := policyfile.Warnings(check(t, text, warnings)); complaints != nil {
		t.Errorf("`reaper check` would warn: %q", complaints)
	}
	return append(inputs, txtar.File{Name: "policy.yaml", Data: text},
		txtar.File{Name: "warnings", Data: []byte(strings.Join(warnings, "\n"))})
}

func TestToolIsToldByContentThenByName(t *testing.T) {
	const neither = "this is not a workflow that uses actions/stale"
	for _, c := range []struct{ name, source, want string }{
		{"no-response.yml", "jobs: {a: {steps: [{uses: Actions/Stale@main}]}}", "(actions/stale)"},
		{"bot.yml", "daysUntilStale: 5", "(probot/stale)"},
		{"bot.yml", "responseRequiredLabel: waiting", "(probot/no-response)"},
		{"bot.yml", "pulls: {daysUntilLock: 5}", "(the lock app)"},
		{"lock.yml", "exemptLabels: [faq]", "(the lock app)"},
		{"Lock.YAML", "", "(the lock app)"},
		{"stale.yml", "{daysUntilStale: 5, daysUntilLock: 5}", "(probot/stale)"},
		{"bot.yml", "{daysUntilStale: 5, daysUntilLock: 5}", neither},
		{"lock.yml", "daysUntilStale: 5", "lock.yml: it is named like the file of the lock app"},
		{"reaction.yml", "{exemptLabels: [poll], reactionComment: Hm}", "reaction.yml: " + neither},
		{"unassign.yml", "{daysUntilUnassign: 14, exemptMilestones: true}", "may be another tool's file"},
		{"stale-branches.yml", "{daysUntilStale: 5, daysUntilDelete: 5}", "may be another tool's file"},
		{"lock.yml", "daysUntilLock:\u00a045", "lock.yml:1: this line has a no-break space"},
		{"ci.yml", "jobs:\n a:\n  steps:\n  - uses:\u00a0actions/stale@v9", "ci.yml:4: this line has a no-break space"},
		{"support.yml", "setLockReason: true", neither},
		{"stale-branches.yml", "exemptLabels: [keep]", neither},
		{"unlock.yml", "", neither},
		{"stale.yml", "{exemptLabels: [a], daysUntilStal: 5}", `"daysUntilStal"; did you mean "daysUntilStale"?`},
		{".github/stale.yml", "# all defaults", "(probot/stale)"},
		{".github/no-response.yml", "", "(probot/no-response)"},
		{"stale.yml", "daysUntilClose: 5", "(probot/stale)"},
		{"no-response.yml", "daysUntilClose: 5", "(probot/no-response)"},
		{"bot.yml", "daysUntilClose: 5", "name it stale.yml, no-response.yml or lock.yml"},
		{"bot.yml", "", neither},
		{".github/workflows/stale.yml", "", "it is empty"},
		{"stale.yml", "stale: 90d", "may be another tool's file"},
		{"stale.yml", "- a list", neither},
		{"stale.yml", "_extends: .github", "import that one"},
		{"stale.yml", "only: prs", "must be issues or pulls"},
		{"ci.yml", "jobs: {a: {steps: [{uses: actions/stale-branches@v1}]}}",
			"no step of this workflow uses actions/stale"},
		{"stale.yml", "jobs: [", "not valid YAML"},
	} {
		text, _, err := Convert(File{Path: c.name, Text: []byte(c.source)})
		if got := fmt.Sprint(string(text), err); !strings.Contains(got, c.want) {
			t.Errorf("%s holding %q gave\n%s\nwant %q", c.name, c.source, got, c.want)
		}
	}
}

const daily = "on: {schedule: [{cron: '5 4 * * *'}], issue_comment: {}}\n"

// workflowOf returns a workflow with a step for each flow mapping of inputs.
func workflowOf(inputs ...string) string {
	source := daily + "jobs:\n  tidy:\n    steps:\n"
	for _, with := range inputs {
		source += "      - {uses: actions/stale@v10, with: {" + with + "}}\n"
	}
	return source
}

func TestManyStepsStayBounded(t *testing.T) {
	var inputs []string
	for i := range mostSteps + 1 {
		inputs = append(inputs, fmt.Sprintf("days-before-stale: %[1]d, only-labels: l%[1]d, "+
			"exempt-milestones: 'm%[1]d,m%[2]d', exempt-issue-types: 't%[1]d,t%[2]d'", i+1, i+2))
	}
	p, _, warnings := mustConvert(t, "stale.yml", workflowOf(inputs[:mostSteps]...))
	if len(p.Rules) != mostSteps || !strings.Contains(strings.Join(warnings, "\n"), "what one spares, all do") {
		t.Errorf("got %d rules and %q, want one rule for each step, and shared exemptions", len(p.Rules), warnings)
	}

	hundred := "[" + strings.Repeat("x, ", 100) + "]"
	repeating := strings.ReplaceAll(workflowOf(inputs[:20]...),
		"only-labels", "stale-pr-message: '${{ env.A }}', only-labels")
	for source, want := range map[string]string{
		workflowOf(inputs...): "more than 100 times",
		workflowOf("") + "    strategy: {matrix: {a: " + hundred + ", b: " + hundred + "}}": "more than 100 times",
		workflowOf(strings.Repeat("x: y, ", mostInputs+1)):                                  "more than 200 inputs",
		"env: {A: " + strings.Repeat("x", 40000) + "}\n" + repeating:                        "over 256 KiB",
	} {
		if _, _, err := Convert(File{Path: "stale.yml", Text: []byte(source)}); err == nil ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error about %q", err, want)
		}
	}
}

func TestVariablesThatRepeatEachOtherAreCutShort(t *testing.T) {
	thousand := func(name string) string { return "'" + strings.Repeat("${{ env."+name+" }}", 1000) + "'" }
	p, _, warnings := mustConvert(t, "stale.yml",
		"env: {A: words}\n"+workflowOf("stale-pr-message: "+thousand("B"))+"    env: {B: "+thousand("A")+"}")
	if p.Default.Stale.Message != nil || p.Rules != nil ||
		!strings.Contains(strings.Join(warnings, "\n"), "too long") {
		t.Errorf("the message was kept; warnings: %q", warnings)
	}
}

func TestNoTokenIsPrinted(t *testing.T) {
	const odd, usual = "sample-token-0123", "ghp_sampleSampleSampleSample0123"
	_, text, warnings := mustConvert(t, "stale.yml", `
env: {TOKEN: `+odd+`}
jobs:
  tidy:
    steps:
      - name: `+usual+`
        uses: actions/stale@v10
        if: inputs.key == '`+usual+`'
        with:
          stale-issue-message: Signed ${{ env.TOKEN }}
          stale-pr-message: ${{ vars.A || '`+usual+`' }}
          exempt-issue-labels: keep
          token: `+usual+`
      - uses: actions/stale@v10
        with: {repo-token: "${{ env.TOKEN }}", only-labels: question}
`)
	if printed := strings.ToLower(text + strings.Join(warnings, "\n")); strings.Contains(printed, "sample") {
		t.Errorf("a token shows in\n%s", printed)
	}
}

func TestMessagesArePostedAsWritten(t *testing.T) {
	seed(t)
	pieces := []string{"{{", "}}", "{", "word", " ", "  ", "\n", "\n\n", "\t", "\r", "#", ": ", `"`, `\`,
		"---", "é", "\u2028", "\x01", strings.Repeat("long ", 20)}
	rapid.Check(t, func(t *rapid.T) {
		message := "A" + strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "pieces"), "") + "Z"
		p, text, _ := mustConvert(t, "stale.yml",
			workflowOf(fmt.Sprintf("stale-issue-message: %[1]q, stale-pr-message: %[1]q, "+
				"only-pr-labels: a, any-of-issue-labels: 'a,b'", message)))
		for _, kind := range kinds {
			it := item.Item{Kind: kind, Labels: []string{"a"}, CreatedAt: opened}
			writes := step.Decide(p, it, onDay(60)).Writes
			if len(writes) != 2 || !strings.HasPrefix(writes[1].Body, message+"\n\n<!--") {
				t.Fatalf("posted %+v, want %q, by\n%s", writes, message, text)
			}
		}
	})
}

func TestAnyValuesGiveAPolicyThatParses(t *testing.T) {
	seed(t)
	values := []string{
		"''", "~", "0", "-1", "0.001", "1e9", "36500", "true", "false", "[a]", "{a: b}", "Stale", "a", "'a,Stale'",
		"'*'", "'a*, b'", "','", "'@'", "two words", "lifecycle/stale", "lifecycle/rotten", "lifecycle/frozen",
		answeredLabel, "“curly”", "\"no\u00a0break\"", `"a\nb"`, `"\u0085"`, strings.Repeat("x", 51),
		"'${{ vars.X }}'", "2024-02-03", "'2024-02-03T04:05:06+07:00'", "completed", "'# no'", "'null'",
	}
	mapping := func(t *rapid.T, keys []string) string {
		var pairs []string
		for _, key := range rapid.SliceOfNDistinct(rapid.SampledFrom(keys), 1, 8, rapid.ID).Draw(t, "keys") {
			pairs = append(pairs, key+": "+rapid.SampledFrom(values).Draw(t, key))
		}
		return strings.Join(pairs, ", ")
	}
	rapid.Check(t, func(t *rapid.T) {
		labelInputs := filter(actionInputs, func(name string) bool { return strings.Contains(name, "label") })
		mustConvert(t, "stale.yml",
			workflowOf(mapping(t, actionInputs), mapping(t, labelInputs), mapping(t, labelInputs)))
		mustConvert(t, "stale.yml", "{"+mapping(t, probotKindKeys)+", pulls: {"+mapping(t, probotKindKeys)+"}}")
		lockInputs := filter(lockInputs(3), func(name string) bool { return strings.Contains(name, "labels") })
		text, warnings, err := Convert(
			File{Path: "a.yml", Text: []byte(workflowOf(mapping(t, labelInputs)))},
			File{Path: "b.yml", Text: []byte(workflowUsing("dessant/lock-threads@v5", mapping(t, lockInputs)))},
			File{Path: "c.yml", Text: []byte(workflowUsing("lee-dohm/no-response@v0", mapping(t, noResponseInputs)))},
			File{Path: "lock.yml", Text: []byte("{" + mapping(t, lockKindKeys) + "}")})
		if err != nil {
			t.Fatal(err)
		}
		check(t, text, warnings)
		mustConvert(t, "no-response.yml", "{"+mapping(t, without(noResponseKeys, []string{"_extends"}))+"}")
	})
}

// seed makes a property repeatable, unless the command line chooses a seed.
func seed(t *testing.T) {
	t.Helper()
	if setting := flag.Lookup("rapid.seed"); setting.Value.String() == setting.DefValue {
		if err := setting.Value.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
}
