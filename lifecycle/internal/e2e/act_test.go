//go:build e2e && linux

package e2e

import (
	"encoding/json"
	"maps"
	"net/url"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/githubtest"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
)

const workflowFile = ".github/workflows/reaper.yml"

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

// The stand-ins for actions/cache keep the newest directory, and its key, in $RESULTS.
const (
	restoreStandIn = `name: Restore
description: A stand-in.
inputs: {path: {description: The directory.}, key: {description: Unused.}, restore-keys: {description: A prefix.}}
outputs: {cache-matched-key: {description: The key., value: "${{ steps.restore.outputs.key }}"}}
runs:
  using: composite
  steps:
    - id: restore
      shell: bash
      env: {DIRECTORY: "${{ inputs.path }}", PREFIX: "${{ inputs.restore-keys }}"}
      run: |
        [[ -f $RESULTS/keys && $(tail -1 "$RESULTS/keys") == "$PREFIX"* ]] || exit 0
        cp -a "$RESULTS/cached" "$DIRECTORY"
        echo "key=$(tail -1 "$RESULTS/keys")" >>"$GITHUB_OUTPUT"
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

// runnerOf returns a runner for a repository that holds nothing but the workflow.
func runnerOf(t *testing.T, action *shell, workflow string) *runner {
	repo := newShell(t)
	repo.write(workflowFile, workflow+keepOutputs)
	repo.run("git init --quiet -b main && git add .")
	repo.run("git -c user.name=Sample -c user.email=sample@example.com commit --quiet -m Sweep")
	return newRunner(repo, action.dir)
}

// trigger returns the job's log and act's exit status.
func (r *runner) trigger(event string, flags ...string) (string, int) {
	r.t.Helper()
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
		"--local-repository", "actions/upload-artifact@v4=" + filepath.Join(r.results.dir, "upload"),
		"--local-repository", "actions/cache@v4=" + filepath.Join(r.results.dir, "cache"),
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
