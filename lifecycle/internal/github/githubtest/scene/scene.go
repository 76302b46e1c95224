// Package scene runs sweeps against githubtest, for the tests of the github packages.
package scene

import (
	"bytes"
	"log/slog"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/target"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github"
	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// The lifecycle's labels, and what tests ask of a request.
const (
	Stale  = "lifecycle/stale"
	Rotten = "lifecycle/rotten"
	Frozen = "lifecycle/frozen"

	AllFacts = policy.FactAssignees | policy.FactMilestone | policy.FactType |
		policy.FactPinned | policy.FactLinkedPR | policy.FactUpvotes |
		policy.FactBase | policy.FactReviews | policy.FactAutoMerge | policy.FactAsks

	// These fields tell the kinds of read apart.
	InSurvey  = "viewer"
	InListing = "timelineItems" // histories too, which come later
	InHistory = "userContentEdits"
)

// The people of a scene, and its dates.
var (
	Ana    = gh.User("ana")
	Maya   = gh.Member("maya")
	Robot  = gh.Bot("ci")
	Reaper = gh.Bot("reaper")
	Ago    = gh.DaysAgo
)

// A Scene is a server, and the settings of the runs against it. Each run has a new client.
type Scene struct {
	testing.TB
	Hub     *gh.Server
	App     *gh.Repo // acme/app, which has the lifecycle's labels
	Options github.Options
	Policy  string
	Scope   target.Scope
	Logged  bytes.Buffer
}

// NewScene returns a scene in process, in real time.
func NewScene(t testing.TB) *Scene {
	s := &Scene{TB: t, Hub: gh.New(t), Policy: "limit: unlimited"}
	s.App = s.Hub.Repo("acme/app").AddLabels(Stale, Rotten, Frozen)
	s.Options = github.Options{
		URL: "https://api.github.example/graphql", Transport: s.Hub, Token: gh.Token, MaxWait: 10 * time.Minute,
		Log: slog.New(slog.NewTextHandler(&s.Logged, nil)),
	}
	s.Target("acme/app")
	return s
}

// OverHTTP returns a scene on loopback. Nothing in it may wait.
func OverHTTP(t *testing.T) *Scene {
	s := NewScene(t)
	s.Options.URL, s.Options.Transport = s.Hub.Start(), nil
	return s
}

// InFakeTime plays a scene in process, where any wait is over at once.
func InFakeTime(t *testing.T, play func(*Scene)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { play(NewScene(t)) })
}

// EachInFakeTime plays a new scene for each case.
func EachInFakeTime[C any](t *testing.T, cases map[string]C, play func(*Scene, C)) {
	t.Helper()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			InFakeTime(t, func(s *Scene) { play(s, c) })
		})
	}
}

// LogTo returns a logger that hands over each line as it is written.
func LogTo(take func(line string)) *slog.Logger {
	return slog.New(slog.NewTextHandler(lineTaker(take), nil))
}

type lineTaker func(string)

func (take lineTaker) Write(line []byte) (int, error) {
	take(string(line))
	return len(line), nil
}

// Must ends the test at an error.
func (s *Scene) Must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// Target replaces the targets.
func (s *Scene) Target(names ...string) {
	s.Scope.Targets = nil
	for _, name := range names {
		t, err := target.Parse(name)
		s.Must(err)
		s.Scope.Targets = append(s.Scope.Targets, t)
	}
}

// Client returns a new client.
func (s *Scene) Client() *github.Client {
	c, err := github.New(s.Options)
	s.Must(err)
	return c
}

// Sweep returns the scene's policy over its scope.
func (s *Scene) Sweep() sweep.Sweep {
	here, err := os.Getwd() // tests run in folders of several depths
	s.Must(err)
	builtin, err := os.ReadFile(filepath.Join(here[:strings.LastIndex(here, "lifecycle")], "policy.yaml"))
	s.Must(err)
	p, err := policyfile.Parse("policy.yaml", strings.NewReader(s.Policy), builtin)
	s.Must(err)
	return sweep.Sweep{Policy: p, Scope: s.Scope, Now: time.Now}
}

// Same fails the test unless the values are equal.
func Same[V any](t testing.TB, what string, got, want V) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// Is checks an item's state, how many notices it has, and its labels.
func (s *Scene) Is(it *gh.Item, state gh.State, notices int, labels ...string) {
	s.Helper()
	if it.State() != state || len(it.Notices()) != notices || !slices.Equal(it.Labels(), labels) {
		s.Errorf("%s is %s with %d notices and %q; want %s with %d and %q",
			it, it.State(), len(it.Notices()), it.Labels(), state, notices, labels)
	}
}

// Idle opens that many issues, all due to be marked stale.
func Idle(repo *gh.Repo, count int) (items []*gh.Item) {
	for range count {
		items = append(items, repo.Issue(Ana, Ago(100)))
	}
	return items
}

// Active opens that many issues, none of them due.
func Active(repo *gh.Repo, count int) (items []*gh.Item) {
	for range count {
		items = append(items, repo.Issue(Ana, Ago(10)))
	}
	return items
}

// Doomed opens an item that is due to be closed. It has two notices.
func Doomed(open func(gh.Actor, time.Time) *gh.Item) *gh.Item {
	return open(Ana, Ago(200)).MarkStale(Reaper, Ago(70)).MarkRotten(Reaper, Ago(35))
}

// ReopenAsked opens an item that was closed for inactivity, and whose author wants it back. It has three notices.
func ReopenAsked(open func(gh.Actor, time.Time) *gh.Item) *gh.Item {
	return Doomed(open).Reap(Reaper, Ago(5)).Comment(Ana, Ago(4), "/reopen")
}

// Asking returns the requests so far that asked for the field.
func (s *Scene) Asking(field string) []*gh.Request {
	return slices.DeleteFunc(s.Hub.Requests(), func(r *gh.Request) bool { return !r.Asks(field) })
}

// Writes returns the mutations so far, those of one request joined by "+".
func (s *Scene) Writes() (requests []string) {
	for _, r := range s.Hub.Requests() {
		if r.Writes() {
			requests = append(requests, strings.Join(r.Mutations, "+"))
		}
	}
	return requests
}

// Always gives the reply in place of serving any request that asks for the field.
func (s *Scene) Always(field string, reply gh.Reply) {
	s.Hub.Intercept(func(r *gh.Request, serve func() gh.Reply) gh.Reply {
		if r.Asks(field) {
			return reply
		}
		return serve()
	})
}

// AtFirst intercepts only the first request that asks for the field.
func (s *Scene) AtFirst(field string, hook gh.Interceptor) {
	var done atomic.Bool
	s.Hub.Intercept(func(r *gh.Request, serve func() gh.Reply) gh.Reply {
		if r.Asks(field) && !done.Swap(true) {
			return hook(r, serve)
		}
		return serve()
	})
}

// Spoil serves every request, and changes its reply.
func (s *Scene) Spoil(change func(gh.Reply) gh.Reply) {
	s.Hub.Intercept(func(_ *gh.Request, serve func() gh.Reply) gh.Reply { return change(serve()) })
}

// List returns the items of a listing by number, and its survey. The listing must have no problems.
func (s *Scene) List(c *github.Client, query tracker.Query) (map[int]item.Item, tracker.Survey) {
	s.Helper()
	var (
		mu     sync.Mutex
		survey tracker.Survey
	)
	items := map[int]item.Item{}
	query.Scope = s.Scope
	s.Must(c.List(s.Context(), query, tracker.Sink{
		Begin: func(found tracker.Survey) { survey = found },
		Item: func(it item.Item) {
			mu.Lock()
			defer mu.Unlock()
			items[it.Number] = it
		},
		Problem: func(target string, err error) { s.Errorf("%s: %v", target, err) },
	}))
	return items, survey
}

// ListedNumbers is list for a test that only asks which items came.
func (s *Scene) ListedNumbers(query tracker.Query) []int {
	s.Helper()
	items, _ := s.List(s.Client(), query)
	return slices.Sorted(maps.Keys(items))
}

// Whole returns an item of acme/app with its whole history.
func (s *Scene) Whole(c *github.Client, it *gh.Item) item.Item {
	s.Helper()
	read, err := c.Reread(s.Context(), tracker.Key{ID: it.ID(), Repo: "acme/app"}, 1)
	s.Must(err)
	return read
}

// WentWrong is what GitHub says of a query that timed out.
const WentWrong = "Something went wrong while executing your query. " +
	"This may be the result of a timeout, or it could be a GitHub bug."

// A TransportFunc answers in place of the server.
type TransportFunc func(*http.Request) (*http.Response, error)

// RoundTrip calls the function.
func (f TransportFunc) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }

// A Policy that deletes branches, and the branch that tests use.
const (
	DeleteBranches = "close: {delete-branch: true}"
	Topic          = "topic-1"
)
