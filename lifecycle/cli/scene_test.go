package cli

import (
	"io"
	"net/http"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest"
)

// A scene runs commands in this process against a sampleHub. Its clock is synctest's, which starts on 2000-01-01
// at midnight UTC. In its directory, the files "stdout" and "stderr" are the standard streams.
type scene struct {
	*testing.T
	hub    *githubtest.Server
	build  build
	server *server // Once it serves.
}

func inScene(t *testing.T, name string, test func(*scene)) {
	t.Run(name, func(t *testing.T) {
		builtin, err := os.ReadFile(builtinPolicyPath)
		must(t, err)
		t.Chdir(t.TempDir())
		for name, value := range map[string]string{
			"GITHUB_TOKEN": githubtest.Token, "GITHUB_GRAPHQL_URL": "http://127.0.0.1/graphql", "TMPDIR": ".",
			"GITHUB_ACTIONS": "", "GITHUB_REPOSITORY": "",
		} {
			t.Setenv(name, value)
		}
		for name, stream := range map[string]**os.File{"stdout": &os.Stdout, "stderr": &os.Stderr} {
			file, err := os.Create(name)
			must(t, err)
			t.Cleanup(func() { _ = file.Close() })
			swap(t, stream, file)
		}
		synctest.Test(t, func(t *testing.T) {
			hub := sampleHub(t)
			swap[http.RoundTripper](t, &http.DefaultTransport, hub)
			test(&scene{T: t, hub: hub, build: build{builtin: builtin}})
		})
	})
}

// swap sets a variable until the test ends.
func swap[T any](t *testing.T, variable *T, value T) {
	before := *variable
	t.Cleanup(func() { *variable = before })
	*variable = value
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (s *scene) run(args ...string) error {
	root := rootCommand(s.build)
	root.SetArgs(args)
	return root.ExecuteContext(s.Context())
}

// pass lets time go by, and returns when all that was due has happened.
func (s *scene) pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (s *scene) item(number int) *githubtest.Item { return s.hub.Repo("acme/app").Item(number) }

func (s *scene) write(name, text string) { must(s.T, os.WriteFile(name, []byte(text), 0o600)) }

func (s *scene) read(name string) string {
	text, err := os.ReadFile(name)
	must(s.T, err)
	return string(text)
}

// pipeIn makes standard input a pipe that holds text.
func (s *scene) pipeIn(text string) {
	in, out, err := os.Pipe()
	must(s.T, err)
	_, err = io.WriteString(out, text)
	must(s.T, err)
	must(s.T, out.Close())
	s.Cleanup(func() { _ = in.Close() })
	swap(s.T, &os.Stdin, in)
}

// wantCount checks how often part occurs in a file.
func (s *scene) wantCount(file, part string, want int) {
	s.Helper()
	if text := s.read(file); strings.Count(text, part) != want {
		s.Errorf("%s has %q %d times, want %d:\n%s", file, part, strings.Count(text, part), want, text)
	}
}

func (s *scene) wantWrites(want int) {
	s.Helper()
	if got := s.hub.Usage().Writes; got != want {
		s.Errorf("%d writes were made, want %d", got, want)
	}
}

func (s *scene) wantError(err error, part string) {
	s.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		s.Errorf("the error is %v, want %q in it", err, part)
	}
}
