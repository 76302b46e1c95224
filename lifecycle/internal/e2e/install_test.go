//go:build e2e && linux

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest"
)

func TestInstallFromClone(t *testing.T) {
	source := newClone(t)
	docs := source.page("install.md")

	user := newShell(t)
	user.set("SOURCE", "file://"+source.dir)
	user.run(docs.commands("From a clone"))
	must(t, os.RemoveAll(filepath.Join(user.dir, "reaper")))

	checkInstalled(user, docs, user.run("go env GOPATH")+"/bin", source.run("git rev-parse HEAD"))
}

func TestInstallFromArchive(t *testing.T) {
	needs(t, "goreleaser")
	source := newClone(t)
	docs := source.page("install.md")
	source.run(docs.commands("From a release archive"))
	if sums := source.read("dist/checksums.txt"); strings.Count(sums, "\n") != 5 {
		t.Errorf("want five archives, got:\n%s", sums)
	}
	wantIn(t, source.run("tar -tzf dist/*_linux_amd64.tar.gz"), "LICENSE", "docs/install.md", "k8s/base/cronjob.yaml")

	user := newShell(t)
	source.run(`cp dist/checksums.txt dist/*_linux_amd64.tar.gz "$1"`, user.dir)
	user.run(docs.block("From a release archive", "sh", 1))

	checkInstalled(user, docs, user.run(`echo "$HOME"`)+"/.local/bin", source.run("git rev-parse HEAD"))
}

func checkInstalled(user *shell, docs page, bin, commit string) {
	t := user.t
	hub := newBacklog(t)
	user.set("PATH", bin+":/usr/bin:/bin")
	user.set("GITHUB_GRAPHQL_URL", hub.url)

	wantIn(t, user.run(docs.commands("Check it")), "commit "+commit, "stale", "rotten", "close")
	if requests := hub.Usage().Requests; requests != 0 {
		t.Errorf("version and demo sent %d requests, want none", requests)
	}

	user.set("GITHUB_TOKEN", githubtest.Token)
	wantIn(t, user.run(docs.block("Check it", "sh", 1)), "#1", "idle 100 days")
	hub.wantOnlyRead(t)
}
