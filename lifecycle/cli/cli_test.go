package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest"
)

const builtinPolicyPath = "../../policy.yaml"

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"reaper": func() {
		builtin, err := os.ReadFile(os.Getenv("BUILTIN_POLICY"))
		if err != nil {
			panic(err)
		}
		os.Exit(Main(context.Background(), os.Args[1:], builtin, "v1.2.3", "abc1234"))
	}})
}

// sampleHub holds acme/app, in which #1 and #2 are due to go stale, #3 is
// active, and #4 is due to close; and acme/lib, with one idle issue.
func sampleHub(t githubtest.T) *githubtest.Server {
	hub := githubtest.New(t)
	ana, reaper, ago := githubtest.User("ana"), githubtest.Bot("reaper"), githubtest.DaysAgo
	app := hub.Repo("acme/app")
	app.Issue(ana, ago(200)).Describe("Crash on start", "Private prose.").
		Comment(githubtest.User("bo"), ago(150), "/lifecycle freeze").
		Comment(githubtest.Bot("ci"), ago(20), "Build passed.").Comment(githubtest.Bot("ci"), ago(19), "Build passed.")
	app.Pull(ana, ago(100)).Describe("::error::x ##[add-mask]y \x1b[2J", "")
	app.Issue(ana, ago(10))
	app.Issue(ana, ago(151)).MarkStale(reaper, ago(61)).MarkRotten(reaper, ago(31))
	hub.Repo("acme/lib").Issue(ana, ago(95))
	return hub
}

type scriptT struct {
	*testing.T
	env *testscript.Env
}

func (s scriptT) Cleanup(f func()) { s.env.Defer(f) }

func hubOf(ts *testscript.TestScript) *githubtest.Server { return ts.Value("hub").(*githubtest.Server) }

func itemOf(ts *testscript.TestScript, number string) *githubtest.Item {
	n, err := strconv.Atoi(number)
	ts.Check(err)
	return hubOf(ts).Repo("acme/app").Item(n)
}

// TestScripts plays the command-line sessions in testdata, each against its own sampleHub.
func TestScripts(t *testing.T) {
	builtin, err := filepath.Abs(builtinPolicyPath)
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			hub := sampleHub(scriptT{t, env})
			env.Values["hub"] = hub
			env.Vars = append(env.Vars, "BUILTIN_POLICY="+builtin, "GITHUB_GRAPHQL_URL="+hub.Start(),
				"GITHUB_TOKEN="+githubtest.Token, "REAPER_WRITE_INTERVAL=0", "GORACE=atexit_sleep_ms=0",
				"IN_81_DAYS="+time.Now().UTC().AddDate(0, 0, 81).Format(time.DateOnly))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// status N ARGS… runs the reaper, and expects that exit status.
			"status": func(ts *testscript.TestScript, _ bool, args []string) {
				hubOf(ts).ResetUsage()
				got := 0
				if exit, ok := errors.AsType[*exec.ExitError](ts.Exec("reaper", args[1:]...)); ok {
					got = exit.ExitCode()
				}
				same(ts, strconv.Itoa(got), args[0])
			},
			// requests N and writes N count those of the last command.
			"requests": func(ts *testscript.TestScript, _ bool, args []string) {
				same(ts, strconv.Itoa(hubOf(ts).Usage().Requests), args[0])
			},
			"writes": func(ts *testscript.TestScript, _ bool, args []string) {
				same(ts, strconv.Itoa(hubOf(ts).Usage().Writes), args[0])
			},
			// item N STATE [LABELS] COMMENTS describes an item of acme/app.
			"item": func(ts *testscript.TestScript, _ bool, args []string) {
				item := itemOf(ts, args[0])
				got := fmt.Sprintf("%s %v %d", item.State(), item.Labels(), len(item.Notices()))
				same(ts, got, strings.Join(args[1:], " "))
			},
			// comment N LOGIN TEXT
			"comment": func(ts *testscript.TestScript, _ bool, args []string) {
				itemOf(ts, args[0]).Comment(githubtest.User(args[1]), time.Now(), args[2])
			},
			// join FILE PART… writes the parts to the file, one after another.
			"join": func(ts *testscript.TestScript, _ bool, args []string) {
				var text string
				for _, part := range args[1:] {
					text += ts.ReadFile(part)
				}
				ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(text), 0o600))
			},
			// limited answers every write with a rate limit of an hour.
			"limited": func(ts *testscript.TestScript, _ bool, _ []string) {
				hubOf(ts).Intercept(func(r *githubtest.Request, serve func() githubtest.Reply) githubtest.Reply {
					if r.Writes() {
						return githubtest.PrimaryLimit(time.Hour)
					}
					return serve()
				})
			},
		},
	})
}

func same(ts *testscript.TestScript, got, want string) {
	if got != want {
		ts.Fatalf("got %s, want %s", got, want)
	}
}
