//go:build e2e && linux

package e2e

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest"
)

// actionFile is action.yml, for what act and actionlint do not check.
type actionFile struct {
	Inputs, Outputs map[string]any
	Runs            struct{ Steps []step }
}

type step struct {
	ID, Name, Run, Uses string
	Env                 map[string]string
}

func (f actionFile) step(id string) step {
	return f.Runs.Steps[slices.IndexFunc(f.Runs.Steps, func(s step) bool { return s.ID == id })]
}

func readAction(action *shell) (file actionFile) {
	must(action.t, yaml.Unmarshal([]byte(action.read("action.yml")), &file))
	return file
}

func TestActionScriptsAreSound(t *testing.T) {
	needs(t, "shellcheck")
	action, _ := newAction(t)
	for _, step := range readAction(action).Runs.Steps {
		if strings.HasPrefix(step.Uses, "actions/cache/") {
			continue
		}
		if step.Run == "" || strings.Contains(step.Run, "${{") {
			t.Errorf("step %q uses an action other than the cache, or pastes an expression into its script", step.Name)
		}
		action.write("step.sh", step.Run)
		// SC2153 takes the step's variables for misspellings.
		action.run("shellcheck --shell=bash --exclude=SC2153 step.sh")
	}
}

// Where an owner demands hashes, one tag stops the whole action, even in a step that is skipped.
func TestNestedActionsArePinnedByHash(t *testing.T) {
	pinned := regexp.MustCompile(`@[0-9a-f]{40}$`)
	for _, step := range readAction(newClone(t)).Runs.Steps {
		if step.Uses != "" && !pinned.MatchString(step.Uses) {
			t.Errorf("step %q uses %s, want a commit's whole hash", step.Name, step.Uses)
		}
	}
}

func TestPageNamesEveryInputAndOutput(t *testing.T) {
	action, _ := newAction(t)
	file := readAction(action)
	for _, names := range []map[string]any{file.Inputs, file.Outputs} {
		for name := range names {
			wantIn(t, action.read("docs/actions.md"), "`"+name+"`")
		}
	}
}

// A runner cancels a step by signalling its shell and nothing below it, which act does not copy.
func TestCancellationReachesTheBinary(t *testing.T) {
	action, _ := newAction(t)
	file := readAction(action)
	build, sweep := file.step("build"), file.step("sweep")
	hub := newBacklog(t)
	hub.Intercept(func(r *githubtest.Request, _ func() githubtest.Reply) githubtest.Reply {
		r.Delay(time.Minute)
		return githubtest.BadGateway()
	})

	job := newShell(t)
	job.set("GITHUB_ACTIONS", "true")
	job.set("GITHUB_ACTION_PATH", action.dir)
	job.set("GITHUB_GRAPHQL_URL", hub.url)
	job.set("GITHUB_OUTPUT", filepath.Join(job.dir, "outputs"))
	job.set("RUNNER_TEMP", t.TempDir())
	for name, value := range build.Env {
		job.set(name, value)
	}
	job.run(build.Run)

	job.set("GITHUB_TOKEN", githubtest.Token)
	job.set("TARGETS", "acme/app")
	job.set("POLICY_FILE", "builtin")
	running := start(t, job.script(sweep.Run))
	waitFor(t, "the first request", func() bool { return hub.Usage().Requests > 0 })
	const grace = 7500 * time.Millisecond // until the runner's next signal
	signalled := time.Now()
	if status := running.stop(syscall.SIGINT); status != 1 || time.Since(signalled) > grace {
		t.Errorf("exit status %d after %s, want 1 within %s", status, time.Since(signalled), grace)
	}
	wantIn(t, job.read("outputs"), "complete=false")
}
