package github

import (
	"bytes"
	"log/slog"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/lifecycle-reaper/reaper/lifecycle"
	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/githubtest"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/target"
)

const (
	stale  = "lifecycle/stale"
	rotten = "lifecycle/rotten"
	frozen = "lifecycle/frozen"

	allFacts = lifecycle.FactAssignees | lifecycle.FactMilestone | lifecycle.FactType |
		lifecycle.FactPinned | lifecycle.FactLinkedPR | lifecycle.FactUpvotes |
		lifecycle.FactBase | lifecycle.FactReviews

	// These fields tell the kinds of read apart.
	inSurvey  = "viewer"
	inListing = "timelineItems" // histories too, which come later
	inHistory = "userContentEdits"
)

var (
	ana    = gh.User("ana")
	maya   = gh.Member("maya")
	robot  = gh.Bot("ci")
	reaper = gh.Bot("reaper")
	ago    = gh.DaysAgo
)

// A scene is a server, and the settings of the runs against it. Each run has a new client.
type scene struct {
	testing.TB
	hub     *gh.Server
	app     *gh.Repo // acme/app, which has the lifecycle's labels
	options Options
	policy  string
	scope   target.Scope
	log     bytes.Buffer
}

func newScene(t testing.TB) *scene {
	s := &scene{TB: t, hub: gh.New(t), policy: "limit: unlimited"}
	s.app = s.hub.Repo("acme/app").AddLabels(stale, rotten, frozen)
	s.options = Options{
		URL: "https://api.github.example/graphql", Transport: s.hub, Token: gh.Token, MaxWait: 10 * time.Minute,
		Log: slog.New(slog.NewTextHandler(&s.log, nil)),
	}
	s.target("acme/app")
	return s
}

// overHTTP returns a scene on loopback. Nothing in it may wait.
func overHTTP(t *testing.T) *scene {
	s := newScene(t)
	s.options.URL, s.options.Transport = s.hub.Start(), nil
	return s
}

// inFakeTime plays a scene in process, where any wait is over at once.
func inFakeTime(t *testing.T, play func(*scene)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { play(newScene(t)) })
}

// eachInFakeTime plays a new scene for each case.
func eachInFakeTime[C any](t *testing.T, cases map[string]C, play func(*scene, C)) {
	t.Helper()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			inFakeTime(t, func(s *scene) { play(s, c) })
		})
	}
}

// logTo returns a logger that hands over each line as it is written.
func logTo(take func(line string)) *slog.Logger {
	return slog.New(slog.NewTextHandler(lineTaker(take), nil))
}

type lineTaker func(string)

func (take lineTaker) Write(line []byte) (int, error) {
	take(string(line))
	return len(line), nil
}

func (s *scene) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *scene) target(names ...string) {
	s.scope.Targets = nil
	for _, name := range names {
		t, err := target.Parse(name)
		s.must(err)
		s.scope.Targets = append(s.scope.Targets, t)
	}
}

func (s *scene) client() *Client {
	c, err := New(s.options)
	s.must(err)
	return c
}

func (s *scene) sweep() sweep.Sweep {
	builtin, err := os.ReadFile("../../../policy.yaml")
	s.must(err)
	policy, err := policyfile.Parse("policy.yaml", strings.NewReader(s.policy), builtin)
	s.must(err)
	return sweep.Sweep{Policy: policy, Scope: s.scope, Now: time.Now}
}

func same[V any](t testing.TB, what string, got, want V) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// is checks an item's state, how many notices it has, and its labels.
func (s *scene) is(item *gh.Item, state gh.State, notices int, labels ...string) {
	s.Helper()
	if item.State() != state || len(item.Notices()) != notices || !slices.Equal(item.Labels(), labels) {
		s.Errorf("%s is %s with %d notices and %q; want %s with %d and %q",
			item, item.State(), len(item.Notices()), item.Labels(), state, notices, labels)
	}
}

// idle opens that many issues, all due to be marked stale.
func idle(repo *gh.Repo, count int) (items []*gh.Item) {
	for range count {
		items = append(items, repo.Issue(ana, ago(100)))
	}
	return items
}

// active opens that many issues, none of them due.
func active(repo *gh.Repo, count int) (items []*gh.Item) {
	for range count {
		items = append(items, repo.Issue(ana, ago(10)))
	}
	return items
}

// doomed opens an item that is due to be closed. It has two notices.
func doomed(open func(gh.Actor, time.Time) *gh.Item) *gh.Item {
	return open(ana, ago(200)).MarkStale(reaper, ago(70)).MarkRotten(reaper, ago(35))
}

// reopenAsked opens an item that was closed for inactivity, and whose author wants it back. It has three notices.
func reopenAsked(open func(gh.Actor, time.Time) *gh.Item) *gh.Item {
	return doomed(open).Reap(reaper, ago(5)).Comment(ana, ago(4), "/reopen")
}

// asking returns the requests so far that asked for the field.
func (s *scene) asking(field string) []*gh.Request {
	return slices.DeleteFunc(s.hub.Requests(), func(r *gh.Request) bool { return !r.Asks(field) })
}

// writes returns the mutations so far, those of one request joined by "+".
func (s *scene) writes() (requests []string) {
	for _, r := range s.hub.Requests() {
		if r.Writes() {
			requests = append(requests, strings.Join(r.Mutations, "+"))
		}
	}
	return requests
}

// always gives the reply in place of serving any request that asks for the field.
func (s *scene) always(field string, reply gh.Reply) {
	s.hub.Intercept(func(r *gh.Request, serve func() gh.Reply) gh.Reply {
		if r.Asks(field) {
			return reply
		}
		return serve()
	})
}

// atFirst intercepts only the first request that asks for the field.
func (s *scene) atFirst(field string, hook gh.Interceptor) {
	var done atomic.Bool
	s.hub.Intercept(func(r *gh.Request, serve func() gh.Reply) gh.Reply {
		if r.Asks(field) && !done.Swap(true) {
			return hook(r, serve)
		}
		return serve()
	})
}

// spoil serves every request, and changes its reply.
func (s *scene) spoil(change func(gh.Reply) gh.Reply) {
	s.hub.Intercept(func(_ *gh.Request, serve func() gh.Reply) gh.Reply { return change(serve()) })
}

// list returns the items of a listing by number, and its survey. The listing must have no problems.
func (s *scene) list(c *Client, query sweep.Query) (map[int]lifecycle.Item, sweep.Survey) {
	s.Helper()
	var (
		mu     sync.Mutex
		survey sweep.Survey
	)
	items := map[int]lifecycle.Item{}
	query.Scope = s.scope
	s.must(c.List(s.Context(), query, sweep.Sink{
		Begin: func(found sweep.Survey) { survey = found },
		Item: func(item lifecycle.Item) {
			mu.Lock()
			defer mu.Unlock()
			items[item.Number] = item
		},
		Problem: func(target string, err error) { s.Errorf("%s: %v", target, err) },
	}))
	return items, survey
}

// listedNumbers is list for a test that only asks which items came.
func (s *scene) listedNumbers(query sweep.Query) []int {
	s.Helper()
	items, _ := s.list(s.client(), query)
	return slices.Sorted(maps.Keys(items))
}

// whole returns an item of acme/app with its whole history.
func (s *scene) whole(c *Client, item *gh.Item) lifecycle.Item {
	s.Helper()
	read, err := c.Reread(s.Context(), sweep.Key{ID: item.ID(), Repo: "acme/app"}, 1)
	s.must(err)
	return read
}
