package githubtest

import (
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"strings"
	"testing"
)

// lenient collects what would fail a test.
type lenient struct {
	*testing.T
	complaints []string
}

func (l *lenient) Errorf(format string, args ...any) {
	l.complaints = append(l.complaints, fmt.Sprintf(format, args...))
}

func post(t *testing.T, s *Server, token, query string, variables record) Reply {
	t.Helper()
	body := strings.NewReader(string(mustJSON(record{"query": query, "variables": variables})))
	req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, "https://github.example/graphql", body)
	if err != nil {
		t.Fatal(err)
	}
	req.Header.Set("Authorization", "Bearer "+token)
	resp, err := s.RoundTrip(req)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = resp.Body.Close() }()
	text, err := io.ReadAll(resp.Body)
	if err != nil {
		t.Fatal(err)
	}
	return Reply{resp.StatusCode, resp.Header, text}
}

func wantBody(t *testing.T, got Reply, want string) {
	t.Helper()
	if string(got.Body) != want {
		t.Errorf("got  %s\nwant %s", got.Body, want)
	}
}

func TestItIsNotLinkedIntoTheBinary(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "../../../..").CombinedOutput()
	if err != nil || !strings.Contains(string(out), "/lifecycle/internal/github\n") {
		t.Fatalf("go list: %v\n%s", err, out)
	}
	for _, unwanted := range []string{"/githubtest\n", "/gqlparser/"} {
		if strings.Contains(string(out), unwanted) {
			t.Errorf("the binary links %q", unwanted)
		}
	}
}

func TestFragmentsAliasesAndDirectives(t *testing.T) {
	s := New(t)
	repo := s.Repo("acme/app")
	issue, pull := repo.Issue(User("ana"), DaysAgo(1)), repo.Pull(Actor{}, DaysAgo(1))
	got := post(t, s, Token, `
		query($ids: [ID!]!, $no: Boolean!) { found: nodes(ids: $ids) {
			... on Issue { number author { login } title @include(if: $no) }
			... on PullRequest { isDraft @skip(if: $no) }
			...common
		} }
		fragment common on Node { author { __typename } }`,
		record{"ids": []string{issue.ID(), pull.ID(), "gone"}, "no": false})
	wantBody(t, got, `{"data":{"found":[{"number":1,"author":{"login":"ana","__typename":"User"}},`+
		`{"isDraft":false,"author":null},null]},`+
		`"errors":[{"type":"NOT_FOUND","message":"Could not resolve to a node with the global id of 'gone'.",`+
		`"path":["found",2]}]}`)
}

func TestPricesFollowGitHubsExample(t *testing.T) {
	s := New(t)
	s.Repo("acme/app")
	s.SetBudget(51)
	const query = `{ rateLimit { cost } repositoryOwner(login: "acme") { repositories(first: 100) { nodes {
		issues(first: 50) { nodes { labels(first: 60) { nodes { id } } } } } } } }`
	first, second := post(t, s, Token, query, nil), post(t, s, Token, query, nil)
	if !strings.Contains(string(first.Body), `"cost":51`) || first.Header.Get("X-Ratelimit-Remaining") != "0" {
		t.Errorf("got %s with %v, want a cost of 51 and nothing left", first.Body, first.Header)
	}
	wantBody(t, second, string(Errors(primaryLimit).Body))
}

func TestAFailedMutationDoesNotStopTheNext(t *testing.T) {
	s := New(t)
	issue := s.Repo("acme/app").Deny("closeIssue").Issue(User("ana"), DaysAgo(1))
	got := post(t, s, Token, `mutation($id: ID!) {
		a: closeIssue(input: {issueId: $id}) { clientMutationId }
		b: addComment(input: {subjectId: $id, body: "Hello"}) { clientMutationId } }`, record{"id": issue.ID()})
	wantBody(t, got, `{"data":{"a":null,"b":{"clientMutationId":null}},`+
		`"errors":[{"type":"FORBIDDEN","message":"Resource not accessible by integration","path":["a"]}]}`)
	if issue.State() != Open || len(issue.Notices()) != 1 || s.Usage() != (Usage{Requests: 1, Points: 1, Writes: 1}) {
		t.Errorf("state %s, notices %v, usage %+v", issue.State(), issue.Notices(), s.Usage())
	}
}

func TestAWrongTokenIsRefused(t *testing.T) {
	if got := post(t, New(t), "wrong", `{ viewer { login } }`, nil); got.Status != http.StatusUnauthorized {
		t.Errorf("status %d", got.Status)
	}
}

func TestWhatIsNotModelledFailsTheTest(t *testing.T) {
	for name, fields := range map[string]string{
		"a field":        `stargazerCount`,
		"an argument":    `issues(first: 1, labels: ["bug"]) { totalCount }`,
		"a long page":    `issues(first: 101) { totalCount }`,
		"no page size":   `issues { nodes { id } }`,
		"a syntax error": `{`,
	} {
		t.Run(name, func(t *testing.T) {
			l := &lenient{T: t}
			s := New(l)
			s.Repo("acme/app")
			post(t, s, Token, `{ repository(owner: "acme", name: "app") { `+fields+` } }`, nil)
			if len(l.complaints) != 1 {
				t.Errorf("complaints: %q", l.complaints)
			}
		})
	}
}

func TestNullPunchesAHoleWithItsPath(t *testing.T) {
	whole := Raw(http.StatusOK, `{"data":{"nodes":[{"number":1},{"number":2}]}}`)
	holed := whole.Null(Holding("number", 2), Error{Message: "no", Path: []any{"label"}})
	wantBody(t, holed, `{"data":{"nodes":[{"number":1},null]},"errors":[{"message":"no","path":["nodes",1,"label"]}]}`)
	wantBody(t, holed.Pathless(), `{"data":{"nodes":[{"number":1},null]},"errors":[{"message":"no"}]}`)
	wantBody(t, whole.Null(Under("0.number")), `{"data":{"nodes":[{"number":null},{"number":2}]}}`)
}

func TestAgeMovesHistoryBack(t *testing.T) {
	s := New(t)
	said := stamp(DaysAgo(1))
	issue := s.Repo("acme/app").Issue(User("ana"), DaysAgo(2)).Comment(User("ana"), said, "Hello")
	s.Age(30)
	if moved := said.Sub(issue.Comments()[0].At); moved != 30*day {
		t.Errorf("the comment moved by %s", moved)
	}
}
