//go:build e2e && linux

package e2e

import (
	"strings"
	"testing"
)

func TestWeeklyInbox(t *testing.T) {
	action, _ := newAction(t)
	r := runnerOf(t, action, withID(t, action.page("guide.md").block("See what waits on you", "yaml", 0)))
	r.hub.idle.Describe("##[error]a <img src=x>", "")

	log := r.pass("schedule")
	summary := summaryIn(log)
	wantIn(t, summary, "acme/app/issues/1", "acme/app/issues/2")
	if strings.Count(summary, "acme/app/issues/1") != 1 || strings.Contains(summary, " <img") {
		t.Errorf("the summary should list #1 once, with its title as text:\n%s", summary)
	}
	if strings.Contains(log, "##[error]") {
		t.Errorf("a title is a command in the log:\n%s", log)
	}
	r.hub.wantOnlyRead(t)
}

func TestUndoFromTheActionsTab(t *testing.T) {
	action, _ := newAction(t)
	r := runnerOf(t, action, dailyWorkflow(action))
	r.pass("schedule")
	wantStale(t, r.hub.idle)
	r.write(workflowFile, action.page("guide.md").block("A run went wrong", "yaml", 1))

	wantIn(t, summaryIn(r.pass("workflow_dispatch", "--input", "since=2h")), "would be revived", "acme/app/issues/1")
	wantStale(t, r.hub.idle)

	log, _ := r.trigger("workflow_dispatch", "--input", "since=2h "+shellCode, "--input", "dry-run=false")
	wantIn(t, log, `"$(touch" is not an owner`, "exit status 2")
	r.wantNoCodeRan()
	wantStale(t, r.hub.idle)

	log = r.pass("workflow_dispatch", "--input", "since=2h", "--input", "dry-run=false")
	wantIn(t, summaryIn(log), "acme/app/issues/1")
	if labels := r.hub.idle.Labels(); len(labels) != 0 {
		t.Errorf("after undo the labels are %q, want none", labels)
	}
}

func TestTargetsAndPolicyReachACommand(t *testing.T) {
	action, _ := newAction(t)
	r := runnerOf(t, action, withInputs(t, map[string]string{
		"command": " doctor\n", "policy": "stale: 200d", "targets": "acme/gone",
	}))
	log, status := r.trigger("schedule")
	if status == 0 {
		t.Errorf("the job passed:\n%s", log)
	}
	wantIn(t, summaryIn(log), "<pre>", "reaper/policy.yaml is valid", "FAILED", "acme/gone")
}

// The binary here only prints its arguments, so each word is seen as it arrives.
func TestCommandIsOnlySplit(t *testing.T) {
	job := newShell(t)
	job.write("reaper-bin/reaper", "#!/bin/sh\nprintf '[%s]' \"$@\"\n")
	job.run("chmod +x reaper-bin/reaper")
	job.set("RUNNER_TEMP", job.dir)
	job.set("TARGETS", "acme/app,acme/lib")
	job.set("COMMAND", "undo  --action stale,close\r\n* ~ {a,b} $HOME $(id) `id` 'a b' \\ ; >x #\n::error::x\n")

	const want = "[undo][--action][stale,close][*][~][{a,b}][$HOME][$(id)][`id`]['a][b'][\\][;][>x][#][::error::x]" +
		"[--][acme/app][acme/lib]"
	if got := job.run(readAction(newClone(t)).step("sweep").Run); got != want {
		t.Errorf("the arguments are\n%s, want\n%s", got, want)
	}
}
