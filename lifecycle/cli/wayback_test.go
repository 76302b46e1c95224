package cli

import (
	"fmt"
	"html"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest"
)

var undoLine = regexp.MustCompile(`reaper undo --since[^<\n]*`)

// pasted returns the arguments that a shell makes of the last report's command.
func (s *scene) pasted() []string {
	s.Helper()
	lines := undoLine.FindAllString(s.read("stdout"), -1)
	if lines == nil {
		s.Fatalf("no command is in:\n%s", s.read("stdout"))
	}
	line := html.UnescapeString(lines[len(lines)-1])
	out, err := exec.CommandContext(s.Context(), "sh", "-c", `reaper() { printf '%s\n' "$@"; }; `+line).Output()
	must(s.T, err)
	return strings.Split(strings.TrimSpace(string(out)), "\n")
}

func TestARunsReportGivesTheCommandThatTakesBackJustThatRun(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("there is no shell to paste into")
	}
	const policy = "Ana's $HOME `policy` & *.yaml"
	for _, format := range []string{"text", "markdown", "html"} {
		inScene(t, format, func(s *scene) {
			s.write(policy, "stale: {label: idle}")
			s.write("token", githubtest.Token)
			flags := []string{"--policy", policy, "--token-file", "token", "--format", format}
			run := func(target string) {
				s.pass(2 * time.Second)
				must(s.T, s.run(append([]string{"run", target}, flags...)...))
			}
			run("acme/app#1")
			run("acme/a*")
			s.wantCount("stdout", "Nothing failed. It finished at 2000-01-01 00:00 UTC, as the account reaper", 2)
			command := s.pasted()
			later := s.hub.Repo("acme/app").Issue(githubtest.User("ana"), githubtest.DaysAgo(100))
			run("acme")

			s.Setenv("GITHUB_TOKEN", "")
			s.Setenv("GITHUB_GRAPHQL_URL", "http://127.0.0.1/elsewhere")
			must(s.T, s.run(command...))
			got := fmt.Sprint(s.item(1).Labels(), s.item(2).Labels(), s.item(4).State(), later.Labels(),
				s.hub.Repo("acme/lib").Item(1).Labels())
			if want := "[idle] []OPEN[idle] [idle]"; got != want {
				s.Errorf("after %q: got %s, want %s", command, got, want)
			}
		})
	}
}

func TestTheCommandNamesWhereTheRunWrote(t *testing.T) {
	for name, c := range map[string]struct {
		args       []string
		more       int // repositories with an idle issue
		want, also string
	}{
		"an item":     {args: []string{"acme/app#1", "acme/app#3"}, want: "Z 'acme/app#1' --policy builtin "},
		"an owner":    {args: []string{"acme"}, want: "Z acme/app acme/lib --policy builtin "},
		"a large one": {args: []string{"acme"}, more: 11, want: "Z acme --policy builtin "},
		"a shard":     {args: []string{"acme", "--shard", "0/1"}, more: 11, want: " acme/r-9 acme/r-10 --policy"},
		"a pipe":      {args: []string{"acme", "--policy", "-"}, want: "--policy policy.yaml ", also: "save the run"},
	} {
		inScene(t, name, func(s *scene) {
			for i := range c.more {
				s.hub.Repo(fmt.Sprint("acme/r-", i)).Issue(githubtest.User("ana"), githubtest.DaysAgo(100))
			}
			s.pipeIn("stale: 90d")
			must(s.T, s.run(slices.Concat([]string{"run", "--policy", "builtin"}, c.args)...))
			s.wantCount("stdout", c.want, 1)
			if c.also != "" {
				s.wantCount("stdout", c.also, 1)
			}
		})
	}
}

func TestOnlyARunThatWroteGivesTheCommand(t *testing.T) {
	inScene(t, "a plan, a run with nothing due and an undo", func(s *scene) {
		must(s.T, s.run("run", "acme/app#1", "--policy", "builtin", "--format", "json"))
		must(s.T, s.run("plan", "acme", "--policy", "builtin"))
		must(s.T, s.run("run", "acme/app#3", "--policy", "builtin"))
		must(s.T, s.run("undo", "--since", "1h", "acme", "--policy", "builtin"))
		s.wantCount("stdout", "reaper undo", 0)
		s.wantCount("stdout", "Nothing failed.", 2)
	})
}

func TestUndoSaysWhatToDoWithAReportForPeople(t *testing.T) {
	for _, format := range []string{"text", "markdown", "html"} {
		inScene(t, format, func(s *scene) {
			must(s.T, s.run("run", "acme", "--policy", "builtin", "--format", format))
			err := s.run("undo", "stdout", "--policy", "builtin")
			s.wantError(err, "--format json")
			s.wantError(err, "reaper undo --since")
		})
	}
}
