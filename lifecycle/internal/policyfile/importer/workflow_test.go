package importer

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
)

// A folder holds workflows by their names. One whose name starts with "+" has its own --import.
type folder map[string]string

func (f folder) convert() ([]byte, []string, error) {
	return Convert(mapped(slices.Sorted(maps.Keys(f)), func(name string) File {
		base, named := strings.CutPrefix(name, "+")
		return File{Path: ".github/workflows/" + base, Text: []byte(f[name]), Found: !named}
	})...)
}

const (
	callShared = "uses: ./.github/workflows/shared.yml"
	inApp      = `if: "github.repository == 'acme/app'"`
	declared   = "on: {workflow_dispatch: {}, workflow_call: {inputs: {Days: {type: number, default: 20}, " +
		"dry: {type: boolean}, keep: {type: string}}}}\n"
	shared = declared + "jobs: {tidy: {steps: [{uses: actions/stale@v10, with: {debug-only: '${{ inputs.dry }}', " +
		"days-before-stale: '${{ inputs.days }}', exempt-issue-labels: '${{ inputs.keep }}'}}]}}"
)

func scheduled(job string) string { return daily + "jobs: {a: {" + job + "}}" }

func TestACalledWorkflowRunsAsItsCallerSays(t *testing.T) {
	none := fate{notAtAll, notAtAll}
	middle := declared + "jobs: {a: {" + callShared + ", with: {days: '${{ inputs.days }}'}}}"
	for name, c := range map[string]struct {
		nightly    string
		app, other fate
	}{
		"defaults":  {scheduled(callShared), fate{20, 27}, fate{20, 27}},
		"own copy":  {scheduled("uses: $/.github/workflows/shared.yml"), fate{20, 27}, fate{20, 27}},
		"condition": {scheduled(callShared + ", " + inApp), fate{20, 27}, none},
		"unknown":   {scheduled(callShared + ", if: vars.ON"), fate{20, notAtAll}, fate{20, notAtAll}},
		"needs":     {daily + "jobs: {a: {needs: b, " + callShared + "}, b: {" + inApp + "}}", fate{20, 27}, none},
		"input":     {scheduled(callShared + ", with: {DAYS: 40, dry: false}"), fate{40, 47}, fate{40, 47}},
		"exemption": {scheduled(callShared + ", with: {keep: bug}"), none, none},
		"variable":  {scheduled(callShared + ", with: {days: '${{ vars.DAYS }}'}"), none, none},
		"no number": {scheduled(callShared + ", with: {days: '${{ inputs.days }}'}"), none, none},
		"token":     {"permissions: {pull-requests: write}\n" + scheduled(callShared), none, none},
		"dry": {
			scheduled(callShared + `, with: {dry: "${{ github.repository != 'acme/app' }}"}`), fate{20, 27}, none,
		},
		"matrix": {
			scheduled(callShared + ", strategy: {matrix: {n: [50, 30]}}, with: {days: '${{ matrix.n }}'}"),
			fate{30, 37}, fate{30, 37},
		},
		"nested": {scheduled("uses: ./.github/workflows/middle.yml, with: {days: 9}, " + inApp), fate{9, 16}, none},
	} {
		text, warnings, err := folder{"nightly.yml": c.nightly, "middle.yml": middle, "shared.yml": shared}.convert()
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		for repo, want := range map[string]fate{"acme/app": c.app, "acme/other": c.other} {
			it := item.Item{Repo: repo, Kind: item.Issue, CreatedAt: opened, Labels: []string{"bug"}}
			if got := underPolicy(check(t, text, warnings), it, notAtAll); got != want {
				t.Errorf("%s: in %s got %+v, want %+v, by\n%s", name, repo, got, want, text)
			}
		}
	}
}

func TestAnotherRepositorysWorkflowIsFollowedOnlyIfGivenByName(t *testing.T) {
	nightly := scheduled("uses: acme/bots/.github/workflows/shared.yml@v1, with: {days: 33}")
	if text, _, err := (folder{"nightly.yml": nightly, "shared.yml": shared}).convert(); err == nil {
		t.Errorf("a namesake in the folder was taken for it:\n%s", text)
	}
	text, _, err := folder{"nightly.yml": nightly, "+shared.yml": shared}.convert()
	if !strings.Contains(string(text), "after: 33d") {
		t.Errorf("got %v and\n%s", err, text)
	}
}

func TestCallsInACircleEnd(t *testing.T) {
	circle := shared[:len(shared)-1] + ", again: {uses: ./.github/workflows/middle.yml}}"
	middle := declared + "jobs: {a: {" + callShared + "}}"
	_, _, err := folder{"nightly.yml": scheduled(callShared), "middle.yml": middle, "shared.yml": circle}.convert()
	if err == nil || !strings.Contains(err.Error(), "more than 100 times") {
		t.Errorf("got %v", err)
	}
}

func TestWhatMayDoTheSameJobIsNamed(t *testing.T) {
	const bot, readOnly = "steps: [{uses: acme/tidy-bot@v1}]", "permissions: {contents: read}, "
	for _, c := range []struct {
		name, source string
		named        bool
	}{
		{"a.yml", shared, true},
		{"a.yml", scheduled("uses: acme/bots/.github/workflows/old.yml@main"), true},
		{"a.yml", scheduled("uses: ./.github/workflows/missing.yml"), true},
		{"a.yml", scheduled(bot), true},
		{"a.yml", scheduled("steps: [{uses: actions/github-script@v8}]"), true},
		{"a.yml", scheduled("steps: [{run: gh issue close 1}]"), true},
		{"a.yml", scheduled("permissions: {issues: write}, steps: [{run: ./tidy.py}]"), true},
		{"a.yml", scheduled(readOnly + "env: {TOKEN: '${{ secrets.BOT }}'}, " + bot), true},
		{"stale.yml", "on: workflow_dispatch\njobs: {a: {steps: [{run: ./tidy.py}]}}", true},
		{"lock_old.yml", "# jobs:", true},
		{"stale.yml", "jobs: [", true},
		{"a.yml", scheduled(readOnly + bot), false},
		{"a.yml", "on: push\njobs: {a: {" + bot + "}}", false},
		{"lockfile.yml", scheduled("steps: [{uses: actions/checkout@v5}, {run: make}]"), false},
		{"a.yml", scheduled("steps: [{uses: github/codeql-action/init@v3}]"), false},
	} {
		_, _, refusal := folder{c.name: c.source}.convert()
		_, warnings, err := folder{c.name: c.source, "z.yml": workflowOf("")}.convert()
		if refusal == nil || err != nil {
			t.Errorf("%s\ngave %v alone, and %v beside a known bot", c.source, refusal, err)
			continue
		}
		for _, said := range []string{refusal.Error(), fmt.Sprint(warnings)} {
			if strings.Contains(said, "workflows/"+c.name) != c.named || c.named && strings.Contains(said, "found no") {
				t.Errorf("%s\nwant it named: %t, got %s", c.source, c.named, said)
			}
		}
	}
	_, _, err := folder{"a.yml": scheduled(callShared), "shared.yml": declared + "jobs: {a: {" + bot + "}}"}.convert()
	if !strings.Contains(fmt.Sprint(err), "shared.yml:2: acme/tidy-bot") {
		t.Errorf("a bot behind a call is not named: %v", err)
	}
}
