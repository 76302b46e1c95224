//go:build e2e && linux

package e2e

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"gopkg.in/yaml.v3"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest"
)

// commentEvent returns act's flag for a comment by an account of that type.
func (r *runner) commentEvent(accountType string) string {
	text, err := json.Marshal(shellCode)
	must(r.t, err)
	r.results.write("event.json", `{"action": "created", "issue": {"number": 1, "title": `+string(text)+`},
		"comment": {"body": `+string(text)+`, "user": {"login": "ana", "type": "`+accountType+`"}}}`)
	return "--eventpath=" + filepath.Join(r.results.dir, "event.json")
}

func answeringWorkflow(docs page) string { return docs.block("Answering comments", "yaml", 0) }

func TestACommentIsAnswered(t *testing.T) {
	action, docs := newAction(t)
	r := runnerOf(t, action, withID(t, answeringWorkflow(docs)))
	r.pass("schedule")
	wantStale(t, r.hub.idle)

	r.hub.Age(1)
	due := r.hub.addIssue("acme/app", 100)
	r.hub.idle.Comment(githubtest.User("ana"), time.Now(), shellCode)
	r.hub.ResetUsage()
	r.pass("issue_comment", r.commentEvent("Bot"))
	if requests := r.hub.Usage().Requests; requests != 0 {
		t.Errorf("a robot's comment led to %d requests, want none", requests)
	}

	wantIn(t, r.pass("issue_comment", r.commentEvent("User")), cacheUsed)
	if labels := r.hub.idle.Labels(); len(labels) != 0 {
		t.Errorf("after the comment the labels are %q, want none", labels)
	}
	wantUntouched(t, due)
	r.wantNoCodeRan()
	r.wantOutputs(map[string]string{"revive": "1", "items": `[{"repo":"acme/app","number":1,"kind":"issue",` +
		`"action":"revive","url":"https://github.example/acme/app/issues/1"}]`})

	// The cache is saved once for each version of the action, and never by a comment's run.
	wantIn(t, r.pass("schedule"), cacheUsed)
	wantStale(t, due)
	action.write("main.go", action.read("main.go")+"\n// A later version.\n")
	if log := r.pass("issue_comment", r.commentEvent("User")); strings.Contains(log, cacheUsed) {
		t.Errorf("the binary of another version was used:\n%s", log)
	}
	r.pass("schedule")
	if keys := strings.Fields(r.results.read("keys")); len(keys) != 2 || keys[0] == keys[1] {
		t.Errorf("the cache was saved as %q, want two different keys", keys)
	}
}

// turns holds what decides when a workflow's job may run.
type turns struct {
	Concurrency string
	Jobs        struct {
		Sweep struct{ Concurrency map[string]string }
	}
}

func turnsOf(t *testing.T, workflow string) (found turns) {
	must(t, yaml.Unmarshal([]byte(workflow), &found))
	return found
}

func TestWritersWaitInOneQueue(t *testing.T) {
	action, docs := newAction(t)
	workflow := answeringWorkflow(docs)
	if lines := strings.Count(workflow, "\n"); lines > 25 {
		t.Errorf("the workflow has %d lines, want at most 25", lines)
	}
	got := turnsOf(t, workflow)
	// GitHub refuses a queue beside cancel-in-progress, so there may be no third key.
	if diff := cmp.Diff(map[string]string{"group": "reaper", "queue": "max"}, got.Jobs.Sweep.Concurrency); diff != "" {
		t.Errorf("the job's concurrency (-want +got):\n%s", diff)
	}
	if daily := turnsOf(t, dailyWorkflow(action)).Concurrency; daily != "reaper" {
		t.Errorf("the daily workflow's group is %q, want reaper", daily)
	}
	if diff := cmp.Diff(got, turnsOf(t, action.read(workflowFile))); diff != "" {
		t.Errorf("the project's own workflow (-page +own):\n%s", diff)
	}
}

// act ignores concurrency, so a step prints the groups: the workflow's with a queue, and both without one.
// There, only two of the workflow's groups may lead to the job's group "reaper": a third run would cancel the one
// that waits.
func TestEachEventGetsItsConcurrencyGroups(t *testing.T) {
	action, docs := newAction(t)
	workflow := answeringWorkflow(docs)
	action.write(workflowFile, workflow)
	action.applyDiff(docs.block("Without a queue", "diff", 0))
	action.run("rm .github/actionlint.yaml && actionlint " + workflowFile)
	old := turnsOf(t, action.read(workflowFile))
	groups := turnsOf(t, workflow).Concurrency + ", or " + old.Concurrency + " " + old.Jobs.Sweep.Concurrency["group"]

	events, _, _ := strings.Cut(workflow, "permissions:")
	r := runnerOf(t, action, events+`jobs:
  show:
    runs-on: ubuntu-latest
    steps:
      - id: reaper
        run: echo "in $GROUP."
        env:
          GROUP: `+groups+"\n")

	const run = "--env=GITHUB_RUN_ID=42"
	wantIn(t, r.pass("schedule", run), "in reaper-42, or reaper-sweep reaper.")
	wantIn(t, r.pass("workflow_dispatch", run, "--input", "dry-run=false"), "in reaper-42, or reaper-sweep reaper.")
	wantIn(t, r.pass("issue_comment", run, r.commentEvent("User")), "in reaper-answer, or reaper-answer reaper.")
	wantIn(t, r.pass("workflow_dispatch", run), "in reaper-42, or reaper-42 reaper-dry-42.")
	wantIn(t, r.pass("issue_comment", run, r.commentEvent("Bot")), "in reaper-42, or reaper-42 ")
}
