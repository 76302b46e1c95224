//go:build e2e && linux

package e2e

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A shell is a user's terminal: a directory and variables. It starts with an
// empty home, and with none of the credentials of whoever runs the tests.
type shell struct {
	t   *testing.T
	dir string
	env []string
}

func newShell(t *testing.T) *shell {
	t.Helper()
	sh := &shell{t: t, dir: t.TempDir()}
	// SUDO_UID lets git trust a checkout that root does not own.
	for _, name := range []string{"PATH", "TMPDIR", "SUDO_UID"} {
		if value, ok := os.LookupEnv(name); ok {
			sh.set(name, value)
		}
	}
	sh.set("HOME", t.TempDir())
	sh.set("GOCACHE", hostOutput(t, "go", "env", "GOCACHE"))
	sh.set("GOMODCACHE", hostOutput(t, "go", "env", "GOMODCACHE"))
	sh.set("GOPROXY", "off")
	sh.set("GOFLAGS", "-buildvcs=false") // the pages must name the commit even so
	return sh
}

// newClone returns a shell in a fresh clone of the commit under test.
func newClone(t *testing.T) *shell {
	t.Helper()
	sh := newShell(t)
	sh.run(`git clone --quiet "$1" .`, "file://"+hostOutput(t, "git", "rev-parse", "--show-toplevel"))
	return sh
}

func hostOutput(t *testing.T, name string, args ...string) string {
	t.Helper()
	out, err := exec.Command(name, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s", name, args, err, out)
	}
	return strings.TrimSpace(string(out))
}

// needs fails the test if a tool is missing: a skip would pass unnoticed.
func needs(t *testing.T, tools ...string) {
	t.Helper()
	for _, tool := range tools {
		if _, err := exec.LookPath(tool); err != nil {
			t.Fatalf("%v; run `source .ci/tools.sh` first", err)
		}
	}
}

// on returns a copy of the shell for a subtest.
func (sh *shell) on(t *testing.T) *shell {
	return &shell{t: t, dir: sh.dir, env: slices.Clone(sh.env)}
}

func (sh *shell) set(name, value string) { sh.env = append(sh.env, name+"="+value) }

func (sh *shell) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env = sh.dir, sh.env
	return cmd
}

// script returns the command for a bash script, whose arguments are $1 and on.
func (sh *shell) script(text string, args ...string) *exec.Cmd {
	return sh.command("bash", append([]string{"--norc", "-e", "-o", "pipefail", "-c", text, "bash"}, args...)...)
}

// try returns what a script printed, on either stream, and its exit status.
func (sh *shell) try(text string, args ...string) (string, int) {
	sh.t.Helper()
	out, err := sh.script(text, args...).CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		sh.t.Fatal(err)
	}
	return string(out), exitStatus(err)
}

// run is try for a script that must succeed.
func (sh *shell) run(text string, args ...string) string {
	sh.t.Helper()
	out, status := sh.try(text, args...)
	if status != 0 {
		sh.t.Fatalf("%s %q\nexit status %d:\n%s", text, args, status, out)
	}
	return strings.TrimSpace(out)
}

func (sh *shell) read(name string) string {
	sh.t.Helper()
	data, err := os.ReadFile(filepath.Join(sh.dir, name))
	must(sh.t, err)
	return string(data)
}

func (sh *shell) write(name, text string) {
	sh.t.Helper()
	path := filepath.Join(sh.dir, name)
	must(sh.t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(sh.t, os.WriteFile(path, []byte(text), 0o644))
}

func (sh *shell) edit(name, before, after string) {
	sh.t.Helper()
	sh.write(name, replaceOnce(sh.t, sh.read(name), before, after))
}
