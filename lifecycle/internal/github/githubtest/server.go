// Package githubtest is a stand-in for GitHub's GraphQL API, for tests only.
//
// A test fills a [Server] with repositories and items, points a client at it,
// and reads back what became of them:
//
//	hub := githubtest.New(t)
//	issue := hub.Repo("acme/app").Issue(githubtest.User("ana"), githubtest.DaysAgo(100))
//	run(hub.Start(), githubtest.Token)
//	issue.Labels() // [lifecycle/stale]
//
// It models what a stale bot needs, and fails the test on any other field,
// argument or address. All methods are safe for concurrent use.
package githubtest

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Token is the personal token that every server accepts.
const Token = "ghp_sampleTokenThatOnlyTestsAccept"

// T is the part of [testing.TB] that a server uses.
type T interface {
	Errorf(format string, args ...any)
	Cleanup(func())
}

// A Server is one GitHub. It goes by [time.Now], so it follows the clock of testing/synctest.
type Server struct {
	t T

	mu       sync.Mutex
	viewer   Actor
	owners   map[string]*owner // by lower-case login
	repos    map[string]*Repo  // by lower-case name, former names too
	nodes    map[string]object // by id
	serial   int
	app      *app
	hourly   int
	budgets  map[*owner]*budget // nil is the personal token's
	old      bool               // an Enterprise Server
	lacks    []string
	hook     Interceptor
	requests []*Request
	usage    Usage

	roles        map[string]string // by lower-case login
	refusesRoles bool
}

// New returns an empty server, on which tokens act as reaper[bot] and have 5,000 points an hour.
func New(t T) *Server {
	return &Server{
		t: t, viewer: Bot("reaper"), hourly: 5000,
		owners: map[string]*owner{}, repos: map[string]*Repo{}, nodes: map[string]object{},
		budgets: map[*owner]*budget{}, roles: map[string]string{},
	}
}

// lock is for `defer s.lock()()`.
func (s *Server) lock() (unlock func()) {
	s.mu.Lock()
	return s.mu.Unlock
}

// ActAs sets the account that tokens belong to.
func (s *Server) ActAs(viewer Actor) {
	defer s.lock()()
	s.viewer = viewer
}

// Enterprise turns the server into an Enterprise Server: it answers under /api,
// sets no rate limits, and refuses any query that names one of these fields.
func (s *Server) Enterprise(lacks ...string) {
	defer s.lock()()
	s.old, s.lacks, s.hourly = true, lacks, 0
}

// An Interceptor answers a request in the server's place. Calling serve has the
// server carry it out, and returns the reply that it would have sent.
type Interceptor func(r *Request, serve func() Reply) Reply

// Intercept sets the interceptor, or with nil removes it. Calls to it may overlap.
func (s *Server) Intercept(hook Interceptor) {
	defer s.lock()()
	s.hook = hook
}

// Usage counts what clients have asked for.
type Usage struct {
	Requests int // REST and intercepted ones too
	Points   int
	Writes   int // mutations that were carried out
}

// Usage returns the counts since the start, or since [Server.ResetUsage].
func (s *Server) Usage() Usage {
	defer s.lock()()
	return s.usage
}

// Requests returns the requests that [Server.Usage] counts, in order of arrival.
func (s *Server) Requests() []*Request {
	defer s.lock()()
	return slices.Clone(s.requests)
}

// ResetUsage forgets the requests so far. It gives no points back.
func (s *Server) ResetUsage() {
	defer s.lock()()
	s.usage, s.requests = Usage{}, nil
}

// ServeHTTP answers GraphQL, and the REST calls for roles and App sign-in.
func (s *Server) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	reply := s.answer(req)
	if reply.Status == 0 {
		panic(http.ErrAbortHandler)
	}
	for name, values := range reply.Header {
		w.Header()[name] = values
	}
	w.WriteHeader(reply.Status)
	_, _ = w.Write(reply.Body) // the client may have hung up
}

func (s *Server) answer(req *http.Request) Reply {
	body, err := io.ReadAll(cmp.Or[io.Reader](req.Body, http.NoBody))
	if err != nil {
		return Reply{} // the client hung up
	}
	r, err := readRequest(req, body)
	if err != nil {
		return s.unexpected("%s %s: %v", req.Method, req.URL.Path, err)
	}
	s.mu.Lock()
	s.usage.Requests++
	s.requests = append(s.requests, r)
	hook := s.hook
	s.mu.Unlock()
	serve := func() Reply { return s.serve(r) }
	if hook == nil {
		return serve()
	}
	return hook(r, serve)
}

func (s *Server) paths() (graphQL, rest string) {
	if s.old {
		return "/api/graphql", "/api/v3"
	}
	return "/graphql", ""
}

func (s *Server) serve(r *Request) Reply {
	defer s.lock()()
	graphQL, rest := s.paths()
	if r.Method == http.MethodPost && r.Path == graphQL {
		return s.serveGraphQL(r)
	}
	if path, ok := strings.CutPrefix(r.Path, rest+"/"); ok && r.Query == "" {
		if r.AsksRole() {
			return s.serveRole(r, strings.Split(path, "/"))
		}
		if reply, ok := s.serveSignIn(r, strings.Split(path, "/")); ok {
			return reply
		}
	}
	return s.unexpected("%s %s", r.Method, r.Path)
}

func (s *Server) unexpected(format string, args ...any) Reply {
	s.t.Errorf("githubtest: unexpected "+format, args...)
	return Status(http.StatusBadRequest, "githubtest did not expect this request")
}

func (s *Server) serveGraphQL(r *Request) Reply {
	installation, known := s.bearerOf(r.Token)
	if !known {
		return Status(http.StatusUnauthorized, "Bad credentials")
	}
	for _, name := range s.lacks {
		if r.outline.named[name] {
			return Errors(Error{Message: "Field '" + name + "' doesn't exist on type 'Issue'"})
		}
	}
	if r.outline.nodes > mostNodes {
		return Errors(Error{Type: "MAX_NODE_LIMIT_EXCEEDED",
			Message: "This query requests more than 500,000 possible nodes."})
	}
	b := s.budgetOf(installation)
	if b != nil && b.left() == 0 {
		return b.stamp(Errors(primaryLimit))
	}
	s.usage.Points += r.Points
	if b != nil {
		b.used += r.Points
	}
	e := &execution{server: s, request: r, installation: installation, budget: b}
	return b.stamp(e.run())
}

// register gives a node its id.
func (s *Server) register(prefix string, node object) string {
	s.serial++
	id := prefix + "_sample" + strconv.Itoa(s.serial)
	s.nodes[id] = node
	return id
}

// DaysAgo returns the time that many days before now.
func DaysAgo(days float64) time.Time {
	return time.Now().Add(-time.Duration(days * float64(day)))
}

const day = 24 * time.Hour

// stamp keeps only what GitHub does of a time.
func stamp(at time.Time) time.Time { return at.UTC().Truncate(time.Second) }

func mustJSON(value any) []byte {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return text
}
