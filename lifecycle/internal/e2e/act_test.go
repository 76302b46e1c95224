//go:build e2e && linux

package e2e

import (
	"encoding/json"
	"maps"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
)

const (
	workflowFile = ".github/workflows/reaper.yml"
	policyFile   = "policy.yaml"

	// cacheCommit is the commit of actions/cache that action.yml uses.
	cacheCommit = "27d5ce7f107fe9357f9df03efb73ab90386fccae"

	// queueLine is unknown to act and to actionlint, which get each workflow without it.
	queueLine = "      queue: max\n"
)

// uploadStandIn copies a file to $RESULTS. The real action cannot be had offline.
const uploadStandIn = `name: Upload
description: A stand-in.
inputs: {name: {description: Unused.}, path: {description: The file.}}
runs:
  using: composite
  steps:
    - shell: bash
      env: {FILE: "${{ inputs.path }}"}
      run: cp "$FILE" "$RESULTS"
`

// The stand-ins for actions/cache keep the newest directory, and each key, in $RESULTS.
const (
	restoreStandIn = `name: Restore
description: A stand-in.
inputs: {path: {description: The directory.}, key: {description: The key.}, restore-keys: {description: A prefix.}}
outputs:
  cache-matched-key: {description: The key., value: "${{ steps.find.outputs.key }}"}
  cache-hit: {description: The key was exact., value: "${{ steps.find.outputs.hit }}"}
runs:
  using: composite
  steps:
    - id: find
      shell: bash
      env: {DIRECTORY: "${{ inputs.path }}", KEY: "${{ inputs.key }}", PREFIX: "${{ inputs.restore-keys }}"}
      run: |
        [[ -f $RESULTS/keys ]] || exit 0
        kept=$(tail -1 "$RESULTS/keys")
        [[ $kept == "$KEY" || -n $PREFIX && $kept == "$PREFIX"* ]] || exit 0
        cp -aT "$RESULTS/cached" "$DIRECTORY"
        echo "key=$kept" >>"$GITHUB_OUTPUT"
        [[ $kept != "$KEY" ]] || echo hit=true >>"$GITHUB_OUTPUT"
`
	saveStandIn = `name: Save
description: A stand-in.
inputs: {path: {description: The directory.}, key: {description: The key.}}
runs:
  using: composite
  steps:
    - shell: bash
      env: {DIRECTORY: "${{ inputs.path }}", KEY: "${{ inputs.key }}"}
      run: rm -rf "$RESULTS/cached" && cp -a "$DIRECTORY" "$RESULTS/cached" && echo "$KEY" >>"$RESULTS/keys"
`
)

// keepOutputs is a step that saves the reaper's outputs for [runner.wantOutputs].
const keepOutputs = `      - if: always()
        env:
          OUTPUTS: ${{ toJSON(steps.reaper.outputs) }}
        run: echo "$OUTPUTS" >"$RESULTS/outputs.json"
`

// A runner runs the workflow of the repository acme/app with act, on this machine.
type runner struct {
	*shell
	hub     *backlog
	action  string // the directory of acme/reaper@main
	results *shell // in $RESULTS, which outlives the job
}

func newRunner(repo *shell, action string) *runner {
	needs(repo.t, "act", "actionlint")
	return &runner{shell: repo, hub: newBacklog(repo.t), action: action, results: newShell(repo.t)}
}

// runnerOf returns a runner for a repository that holds nothing but the workflow and a policy.
// The policy reaches a job only by a checkout.
func runnerOf(t *testing.T, action *shell, workflow string) *runner {
	r := newRunner(newShell(t), action.dir)
	r.write(workflowFile, workflow+keepOutputs)
	r.write(policyFile, "exempt: [{labels: [help wanted]}]\n")
	r.run("git init --quiet -b main && git config user.name Sample && git config user.email sample@example.com")
	r.run("git add . && git commit --quiet -m Sweep")
	return r
}

// trigger returns the job's log and act's exit status.
func (r *runner) trigger(event string, flags ...string) (string, int) {
	r.t.Helper()
	r.write(workflowFile, strings.Replace(r.read(workflowFile), queueLine, "", 1))
	r.run("actionlint " + workflowFile)
	r.results.write("upload/action.yml", uploadStandIn)
	r.results.write("cache/restore/action.yml", restoreStandIn)
	r.results.write("cache/save/action.yml", saveStandIn)
	server, err := url.Parse(r.hub.url)
	must(r.t, err)
	return r.try(`ACT_DISABLE_VERSION_CHECK=1 act "$@"`, append([]string{
		event, "--workflows", workflowFile, "--platform", "ubuntu-latest=-self-hosted",
		"--action-offline-mode", "--no-cache-server", "--container-daemon-socket", "-",
		"--github-instance", server.Host, // so that no action can be fetched from elsewhere
		"--local-repository", "acme/reaper@main=" + r.action,
		"--local-repository", "actions/upload-artifact@v6=" + filepath.Join(r.results.dir, "upload"),
		"--local-repository", "actions/cache@v4=" + filepath.Join(r.results.dir, "cache"),
		"--local-repository", "actions/cache@" + cacheCommit + "=" + filepath.Join(r.results.dir, "cache"),
		"--secret", "GITHUB_TOKEN=" + githubtest.Token,
		"--env", "GITHUB_REPOSITORY=acme/app",
		"--env", "GITHUB_GRAPHQL_URL=" + r.hub.url,
		"--env", "REAPER_WRITE_INTERVAL=0",
		"--env", "RESULTS=" + r.results.dir,
	}, flags...)...)
}

// pass is trigger for a job that must succeed.
func (r *runner) pass(event string, flags ...string) string {
	r.t.Helper()
	log, status := r.trigger(event, flags...)
	if status != 0 {
		r.t.Fatalf("the job failed:\n%s", log)
	}
	return log
}

// summaryIn returns the first summary in a job's log. act shows that of a composite action twice.
func summaryIn(log string) string {
	_, summary, _ := strings.Cut(log, "Summary - ")
	summary, _, _ = strings.Cut(summary, "\n[") // act's own lines begin with the job's name, in brackets
	return summary
}

// wantOutputs checks the outputs against a complete run with nothing to do, but for those given.
// It checks "items" and "cache-key" only if they are given.
func (r *runner) wantOutputs(differences map[string]string) {
	r.t.Helper()
	want := map[string]string{"deferred": "0", "failed": "0", "complete": "true"}
	for _, action := range result.Actions {
		want[string(action)] = "0"
	}
	maps.Copy(want, differences)
	var got map[string]string
	must(r.t, json.Unmarshal([]byte(r.results.read("outputs.json")), &got))
	maps.DeleteFunc(got, func(name, _ string) bool { return want[name] == "" })
	if diff := cmp.Diff(want, got); diff != "" {
		r.t.Errorf("outputs (-want +got):\n%s", diff)
	}
}
