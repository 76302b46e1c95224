//go:build e2e && linux

package e2e

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/githubtest"
)

// commentEvent returns act's flag for a comment by an account of that type.
func (r *runner) commentEvent(accountType string) string {
	text, err := json.Marshal(shellCode)
	must(r.t, err)
	r.results.write("event.json", `{"action": "created", "issue": {"number": 1, "title": `+string(text)+`},
		"comment": {"body": `+string(text)+`, "user": {"login": "ana", "type": "`+accountType+`"}}}`)
	return "--eventpath=" + filepath.Join(r.results.dir, "event.json")
}

func TestACommentIsAnswered(t *testing.T) {
	const cached = "The cached binary is used."
	action, docs := newAction(t)
	r := runnerOf(t, action, docs.block("The workflow", "yaml", 0))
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

	wantIn(t, r.pass("issue_comment", r.commentEvent("User")), cached)
	if labels := r.hub.idle.Labels(); len(labels) != 0 {
		t.Errorf("after the comment the labels are %q, want none", labels)
	}
	wantUntouched(t, due)
	r.wantNoCodeRan()
	r.wantOutputs(map[string]string{"revive": "1", "items": `[{"repo":"acme/app","number":1,"kind":"issue",` +
		`"action":"revive","url":"https://github.example/acme/app/issues/1"}]`})

	// The cache is saved once for each version of the action, and never by a comment's run.
	wantIn(t, r.pass("schedule"), cached)
	wantStale(t, due)
	action.write("main.go", action.read("main.go")+"\n// A later version.\n")
	if log := r.pass("issue_comment", r.commentEvent("User")); strings.Contains(log, cached) {
		t.Errorf("the binary of another version was used:\n%s", log)
	}
	r.pass("schedule")
	if keys := strings.Fields(r.results.read("keys")); len(keys) != 2 || keys[0] == keys[1] {
		t.Errorf("the cache was saved as %q, want two different keys", keys)
	}
}

type concurrency struct{ Group string }

// groupsOf returns the concurrency groups of a workflow and of its job.
func groupsOf(t *testing.T, workflow string) string {
	var file struct {
		Concurrency concurrency
		Jobs        struct {
			Sweep struct{ Concurrency concurrency }
		}
	}
	must(t, yaml.Unmarshal([]byte(workflow), &file))
	return file.Concurrency.Group + " " + file.Jobs.Sweep.Concurrency.Group
}

// act ignores concurrency, so a step prints the groups. Only two of the workflow's groups may lead to the job's
// group "reaper": a third run would cancel the one that waits there.
func TestEachEventGetsItsConcurrencyGroups(t *testing.T) {
	action, docs := newAction(t)
	workflow := docs.block("The workflow", "yaml", 0)
	groups := groupsOf(t, workflow)
	if own := groupsOf(t, action.read(workflowFile)); own != groups {
		t.Errorf("the project's own groups are %q, want %q", own, groups)
	}
	events, _, _ := strings.Cut(workflow, "permissions:")
	r := runnerOf(t, action, events+`jobs:
  show:
    runs-on: ubuntu-latest
    steps:
      - id: reaper
        run: echo "in $GROUP."
        env:
          GROUP: `+groups+"\n")

	wantIn(t, r.pass("schedule"), "in reaper-sweep reaper.")
	wantIn(t, r.pass("workflow_dispatch", "--input", "dry-run=false"), "in reaper-sweep reaper.")
	wantIn(t, r.pass("issue_comment", r.commentEvent("User")), "in reaper-answer reaper.")
	const run = "--env=GITHUB_RUN_ID=42"
	wantIn(t, r.pass("workflow_dispatch", run), "in reaper-42 reaper-dry-42.")
	wantIn(t, r.pass("issue_comment", run, r.commentEvent("Bot")), "in reaper-42 ")
}
