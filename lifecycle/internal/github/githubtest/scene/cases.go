package scene

import (
	"net/http"
	"time"

	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/undo"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// HeavyReplies holds the ways in which GitHub says that a request asked for too much.
var HeavyReplies = map[string]gh.Reply{
	"502 in HTML":     gh.BadGateway(),
	"502 in JSON":     gh.Raw(http.StatusBadGateway, `{"data":null,"errors":[{"message":"`+WentWrong+`"}]}`),
	"499":             gh.Raw(499, ""),
	"504":             gh.Status(http.StatusGatewayTimeout, "We couldn't respond to your request in time."),
	"200, went wrong": gh.Errors(gh.Error{Message: WentWrong}),
	"resources": gh.Errors(gh.Error{Type: "RESOURCE_LIMITS_EXCEEDED",
		Message: "Resource limits for this query exceeded."}),
	"validation": gh.Errors(gh.Error{Message: "Timeout on validation of query"}),
	"nodes":      gh.Errors(gh.Error{Type: "MAX_NODE_LIMIT_EXCEEDED", Message: "Too many nodes."}),
}

// Glitches holds the replies that say nothing of what happened.
var Glitches = map[string]gh.Reply{
	"dropped":        {},
	"500":            gh.Status(http.StatusInternalServerError, "Server Error"),
	"503":            gh.Status(http.StatusServiceUnavailable, "Unavailable"),
	"499":            gh.Raw(499, ""),
	"502":            gh.BadGateway(),
	"resources":      HeavyReplies["resources"],
	"no body":        gh.Raw(http.StatusOK, ""),
	"204":            gh.Raw(http.StatusNoContent, ""),
	"empty object":   gh.Raw(http.StatusOK, "{}"),
	"null data":      gh.Raw(http.StatusOK, `{"data":null}`),
	"empty data":     gh.Raw(http.StatusOK, `{"data":{}}`),
	"cut short":      gh.Raw(http.StatusOK, `{"data":{"nodes":[{"id":`),
	"a proxy's page": gh.Raw(http.StatusOK, "<html>Sign in to the network</html>"),
	"internal":       gh.Errors(gh.Error{Type: "INTERNAL", Message: "Oops."}),
	"unknown":        gh.Errors(gh.Error{Message: "Oops."}),
}

// EveryStep opens an item for each step, and returns a check of where they must end.
func (s *Scene) EveryStep() (check func()) {
	s.Policy = DeleteBranches
	closing, marking := Doomed(s.App.Pull), s.IssueIn("acme/bare")
	rotting := s.App.Issue(Ana, Ago(200)).MarkStale(Reaper, Ago(31))
	saved, reopening := Doomed(s.App.Issue).Comment(Ana, Ago(1), "Still so."), ReopenAsked(s.App.Issue)
	s.Target("acme")
	return func() {
		s.Helper()
		s.Is(closing, gh.Closed, 3, Rotten)
		s.Is(marking, gh.Open, 1, Stale)
		s.Is(rotting, gh.Open, 2, Rotten)
		s.Is(saved, gh.Open, 2)
		s.Is(reopening, gh.Open, 3)
		Same(s, "the branch exists", s.App.HasBranch(Topic), false)
	}
}

// AboutBranches is a query that asks which branches may be deleted.
var AboutBranches = tracker.Query{Branches: true, ClosedWithin: 7 * 24 * time.Hour}

// IssueIn opens an issue that is due to be marked stale.
func (s *Scene) IssueIn(repo string) *gh.Item { return s.Hub.Repo(repo).Issue(Ana, Ago(100)) }

// DaysBack returns a query's UpdatedSince.
func DaysBack(days time.Duration) func(time.Time) time.Time {
	return func(now time.Time) time.Time { return now.Add(-days * 24 * time.Hour) }
}

// WantAReadBetweenComments fails if a comment follows another with no history read since.
func (s *Scene) WantAReadBetweenComments() {
	s.Helper()
	blind := false
	for _, r := range s.Hub.Requests() {
		if r.Asks(AddComment) && blind {
			s.Error("a comment was sent again before its item was read")
		}
		blind = r.Asks(AddComment) || blind && !r.Asks(InHistory)
	}
}

// ClosedIssue opens an issue that the reaper closed yesterday.
func ClosedIssue(r *gh.Repo) *gh.Item { return Doomed(r.Issue).Reap(Reaper, Ago(1)) }

// ClosedPull is ClosedIssue for a pull request.
func ClosedPull(r *gh.Repo) *gh.Item { return Doomed(r.Pull).Reap(Reaper, Ago(1)) }

// Undo takes a run back.
func (s *Scene) Undo(run Outcome) Outcome {
	undoing, err := sweep.NewUndoing(undo.Filter{}, run.Report)
	s.Must(err)
	c := s.Client()
	p := s.Sweep().PlanUndo(s.Context(), c, undoing)
	p.Apply(s.Context(), c)
	return Outcome{Plan: p, Scene: s}
}

// The mutations that tests look for.
const (
	AddLabels    = "addLabelsToLabelable"
	RemoveLabels = "removeLabelsFromLabelable"
	AddComment   = "addComment"
)
