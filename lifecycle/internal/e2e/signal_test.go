//go:build e2e && linux

package e2e

import (
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest"
)

// Signals and closed pipes need a real process, and main's own handlers.
func TestARunThatHasWrittenKeepsItsReport(t *testing.T) {
	source := newClone(t)
	source.run("CGO_ENABLED=0 go build -trimpath -o reaper .")
	// Under nohup this process ignores hang-ups, and its children would inherit that. They do not inherit a handler.
	hangUps := make(chan os.Signal, 1)
	signal.Notify(hangUps, syscall.SIGHUP)
	t.Cleanup(func() { signal.Stop(hangUps) })
	const run = `"$1/reaper" run acme/app --policy builtin --format json --write-interval 2s`

	for name, c := range map[string]struct {
		script string
		hangUp bool
		status int
		report string // A pattern for the file that must hold the report.
		done   int
	}{
		"hang-up":        {"exec " + run + " >out", true, 1, "out", 1},
		"nohup":          {"exec nohup " + run + " >out", true, 0, "out", 2},
		"output closed":  {"exec " + run + " >&3 2>err", false, 1, "err", 2},
		"log closed":     {"exec " + run + " >out 2>&3", false, 1, "out", 1},
		"both closed":    {"exec " + run + " >&3 2>&3", false, 1, "reaper-report-*.json", 1},
		"a disk is full": {"exec " + run + " >/dev/full 2>err", false, 1, "err", 2},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			hub, user := newBacklog(t), newShell(t)
			hub.addIssue("acme/app", 95)
			user.set("GITHUB_TOKEN", githubtest.Token)
			user.set("GITHUB_GRAPHQL_URL", hub.url)
			user.set("TMPDIR", user.dir)
			cmd := user.script(c.script, source.dir)
			addClosedPipe(t, cmd)
			running := start(t, cmd)
			if c.hangUp {
				waitFor(t, "the first step", func() bool { return strings.Contains(running.output(), "status=done") })
				must(t, cmd.Process.Signal(syscall.SIGHUP))
			}
			if status := running.wait(); status != c.status {
				t.Errorf("exit status %d, want %d", status, c.status)
			}
			files, err := filepath.Glob(filepath.Join(user.dir, c.report))
			if err != nil || len(files) != 1 {
				t.Fatalf("the reports are %q, %v; want one", files, err)
			}
			if text := user.read(filepath.Base(files[0])); strings.Count(text, `"status":"done"`) != c.done {
				t.Errorf("want %d steps done in:\n%s", c.done, text)
			}
		})
	}
}

func TestAClosedPipeDoesNotKillTheWriteTest(t *testing.T) {
	source := newClone(t)
	source.run("CGO_ENABLED=0 go build -trimpath -o reaper .")
	hub, user := newBacklog(t), newShell(t)
	user.set("GITHUB_TOKEN", githubtest.Token)
	user.set("GITHUB_GRAPHQL_URL", hub.url)
	const script = `"$1/reaper" doctor --write-test acme/app --write-interval 100ms | sed '/ opened /q'`
	if status := start(t, user.script(script, source.dir)).wait(); status != 1 {
		t.Errorf("exit status %d, want 1 for the lost output", status)
	}
}

// addClosedPipe makes the command's descriptor 3 a pipe whose reader has gone.
func addClosedPipe(t *testing.T, cmd *exec.Cmd) {
	in, out, err := os.Pipe()
	must(t, err)
	must(t, in.Close())
	t.Cleanup(func() { _ = out.Close() })
	cmd.ExtraFiles = []*os.File{out}
}
