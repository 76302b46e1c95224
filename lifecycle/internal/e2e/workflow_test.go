//go:build e2e && linux

package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest"
)

// newAction returns the source as a runner gets it: with no history.
func newAction(t *testing.T) (*shell, page) {
	action := newClone(t)
	must(t, os.RemoveAll(filepath.Join(action.dir, ".git")))
	return action, action.page("actions.md")
}

// reaperStep is how the documented workflows begin the reaper's inputs.
const reaperStep = "uses: acme/reaper@main\n        with:"

const cacheUsed = "The cached binary is used."

// withID names the reaper's step, as the page says to do for its outputs.
func withID(t *testing.T, workflow string) string {
	return replaceOnce(t, workflow, reaperStep, "id: reaper\n        "+reaperStep)
}

func dailyWorkflow(action *shell) string {
	return withID(action.t, action.page("../README.md").block("reaper", "yaml", 0))
}

// withInputs returns a workflow that only runs the action, with these inputs. It has no cache.
func withInputs(t *testing.T, inputs map[string]string) string {
	t.Helper()
	with, err := json.Marshal(inputs)
	must(t, err)
	return `on: {schedule: [{cron: "17 3 * * *"}]}
jobs:
  sweep:
    runs-on: ubuntu-latest
    steps:
      - id: reaper
        ` + reaperStep + " " + string(with) + "\n"
}

func TestDailyWorkflow(t *testing.T) {
	action, docs := newAction(t)
	r := runnerOf(t, action, dailyWorkflow(action)+docs.block("Outputs", "yaml", 0))
	exempt := r.hub.addIssue("acme/app", 100).Label(githubtest.Member("max"), githubtest.DaysAgo(100), "help wanted")
	r.hub.idle.Describe("##[error]a\n::set-output name=close::7", "")

	log := r.pass("workflow_dispatch")
	r.hub.wantOnlyRead(t)
	r.wantOutputs(map[string]string{"stale": "1"})
	wantIn(t, log, "Summary", "idle 100 days")
	if strings.Contains(log, "##[error]") {
		t.Errorf("a title is a command in the log:\n%s", log)
	}

	if _, err := os.Stat(filepath.Join(r.results.dir, "keys")); err == nil {
		t.Error("the binary was cached, and nobody had asked for that")
	}

	r.edit(workflowFile, reaperStep, reaperStep+"\n          cache: true")
	wantIn(t, r.pass("schedule"), "| 1 marked stale, 0 closed. The first is https://github.example/acme/app/issues/1")
	wantStale(t, r.hub.idle)
	wantUntouched(t, r.hub.recent, exempt)
	r.wantOutputs(map[string]string{"stale": "1"})

	r.hub.Age(31)
	wantIn(t, r.pass("workflow_dispatch", "--input", "dry-run=false"), cacheUsed)
	r.wantOutputs(map[string]string{"rotten": "1"})
	wantIn(t, strings.Join(r.hub.idle.Labels(), " "), "lifecycle/rotten")

	// Whoever does not trust the cache must get nothing from it.
	r.edit(workflowFile, "\n          cache: true", "")
	if log := r.pass("schedule"); strings.Contains(log, cacheUsed) {
		t.Errorf("the cache was used, and nobody had asked for that:\n%s", log)
	}
}

// An earlier release's manual gave this workflow, which has cache steps of its own.
func TestFirstWorkflowStillRuns(t *testing.T) {
	action, _ := newAction(t)
	r := runnerOf(t, action, action.read("lifecycle/internal/e2e/testdata/workflow-v1.yml"))
	r.pass("schedule")
	wantStale(t, r.hub.idle)

	r.hub.Age(1)
	r.hub.idle.Comment(githubtest.User("ana"), time.Now(), "Still happens.")
	wantIn(t, r.pass("issue_comment", r.commentEvent("User")), cacheUsed)
	r.wantOutputs(map[string]string{"revive": "1"})
}

func TestKeptReportUndoesTheRun(t *testing.T) {
	const heading = "Keeping the report"
	action, docs := newAction(t)
	workflow := replaceOnce(t, dailyWorkflow(action), reaperStep, reaperStep+"\n          report-file: report.json")
	r := runnerOf(t, action, workflow+docs.block(heading, "yaml", 0))
	r.pass("schedule")
	wantStale(t, r.hub.idle)
	r.wantOutputs(map[string]string{"stale": "1"})

	user := r.results
	action.run(`CGO_ENABLED=0 go build -trimpath -o "$1/" .`, user.dir)
	user.set("PATH", user.dir)
	user.set("GITHUB_TOKEN", githubtest.Token)
	user.set("GITHUB_GRAPHQL_URL", r.hub.url)
	user.write(policyFile, r.read(policyFile))
	user.run(docs.commands(heading))
	if labels := r.hub.idle.Labels(); len(labels) != 0 {
		t.Errorf("after undo the labels are %q, want none", labels)
	}
}

func TestProjectSweepsItself(t *testing.T) {
	project := newClone(t)
	r := newRunner(project, project.dir)
	r.pass("workflow_dispatch")
	r.hub.wantOnlyRead(t)
	r.pass("schedule")
	wantStale(t, r.hub.idle)
}

func TestTargetsAndLimit(t *testing.T) {
	action, _ := newAction(t)
	r := runnerOf(t, action, withInputs(t, map[string]string{
		"policy-file": "builtin", "limit": "2", "targets": "acme/app, other/tool\nother/sdk-*\n",
	}))
	tool, sdk := r.hub.addIssue("other/tool", 300), r.hub.addIssue("other/sdk-go", 200)
	unnamed := r.hub.addIssue("other/site", 400)

	r.pass("schedule")
	wantStale(t, tool, sdk)
	wantUntouched(t, r.hub.idle, unnamed)
	r.wantOutputs(map[string]string{"stale": "2", "deferred": "1"})
}

func TestFailureFailsTheJobAndKeepsOutputs(t *testing.T) {
	action, _ := newAction(t)
	r := runnerOf(t, action, withInputs(t, map[string]string{
		"policy-file": "builtin", "targets": "acme/gone acme/app",
	}))

	if log, status := r.trigger("schedule"); status == 0 {
		t.Errorf("the job passed:\n%s", log)
	}
	r.wantOutputs(map[string]string{"stale": "1", "failed": "1", "complete": "false"})
}

// shellCode leaves a file behind wherever a shell evaluates it, in quotes or not.
const shellCode = "$(touch $RESULTS/ran) `touch $RESULTS/ran` \"; touch $RESULTS/ran; \" '; touch $RESULTS/ran; '"

func (r *runner) wantNoCodeRan() {
	r.t.Helper()
	if _, err := os.Stat(filepath.Join(r.results.dir, "ran")); err == nil {
		r.t.Error("an input ran as shell code")
	}
}

func TestInlinePolicyStaysText(t *testing.T) {
	action, _ := newAction(t)
	r := runnerOf(t, action, withInputs(t, map[string]string{
		"policy":      "stale:\n  message: |\n    " + shellCode + ` 100%s \n` + "\n",
		"report-file": shellCode,
	}))
	r.pass("schedule")
	r.wantNoCodeRan()
	wantStale(t, r.hub.idle)
	for _, notice := range r.hub.idle.Notices() {
		wantIn(t, notice.Body, shellCode+` 100%s \n`)
	}
}

func TestBadInputsAreRefused(t *testing.T) {
	action, _ := newAction(t)
	for name, c := range map[string]struct {
		inputs map[string]string
		cause  string
	}{
		"no policy":        {map[string]string{"limit": "1"}, "policy.yaml"},
		"two policies":     {map[string]string{"policy": "limit: 1", "policy-file": "builtin"}, "not both"},
		"code as cache":    {map[string]string{"policy-file": "builtin", "cache": shellCode}, "true or false"},
		"code to compare":  {map[string]string{"policy-file": "builtin", "compare-with": shellCode}, "no such file"},
		"flag as a target": {map[string]string{"policy-file": "builtin", "targets": "--limit=1"}, "is not an owner"},
		"code as targets":  {map[string]string{"policy-file": "builtin", "targets": shellCode}, "is not an owner"},
		"code as limit":    {map[string]string{"policy-file": "builtin", "limit": shellCode}, "REAPER_LIMIT"},
		"code as dry run":  {map[string]string{"policy-file": "builtin", "dry-run": shellCode}, "REAPER_DRY_RUN"},
		"code as a path":   {map[string]string{"policy-file": shellCode}, "no such file"},

		"unknown command":     {map[string]string{"command": "inbocks"}, `unknown command "inbocks"`},
		"flags for a command": {map[string]string{"command": "--help"}, "must begin with a command"},
		"two commands":        {map[string]string{"command": "inbox", "compare-with": "builtin"}, "not both"},
		"dry run turned off": {
			map[string]string{"command": "undo --since 2h --dry-run=false", "dry-run": "true"}, "the input dry-run",
		},
		"dry write test": {
			map[string]string{"command": "doctor --write-test acme/app", "dry-run": "true"}, "a dry run",
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := runnerOf(t, action, withInputs(t, c.inputs))
			log, _ := r.trigger("schedule")
			wantIn(t, log, c.cause, "exit status 2")
			r.wantNoCodeRan()
			if requests := r.hub.Usage().Requests; requests != 0 {
				t.Errorf("%d requests were sent, want none", requests)
			}
		})
	}
}
