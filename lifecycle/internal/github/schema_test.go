//go:build e2e

package github_test

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/vektah/gqlparser/v2"
	graphql "github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	syntax "github.com/vektah/gqlparser/v2/parser"
	"github.com/vektah/gqlparser/v2/validator"

	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest"
	. "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest/scene" //nolint:revive // a test vocabulary
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/read"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/transport"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

const selectsOnEveryFact = `
exempt: [{assignees: [bo], milestones: [v1], types: [Bug], pinned: true, linked-pr: true, upvotes: 3},
  {base: [main], approved: true, auto-merge: true, waiting-on: author}]`

func TestEveryRequestFitsGitHubsSchema(t *testing.T) {
	// The older schema has no issue types, like an Enterprise Server before 3.17.
	for name, c := range map[string]struct{ variable, policy string }{
		"15.26.1, no facts": {"REAPER_TEST_OLDER_SCHEMA", ""},
		"16.0.0, no facts":  {"REAPER_TEST_SCHEMA", ""},
		"16.0.0, all facts": {"REAPER_TEST_SCHEMA", selectsOnEveryFact},
	} {
		t.Run(name, func(t *testing.T) {
			published, err := os.ReadFile(os.Getenv(c.variable))
			if err != nil {
				t.Fatalf("%s must name a schema.graphql; source .ci/tools.sh: %v", c.variable, err)
			}
			schema, err := loadSchema(&graphql.Source{Name: name, Input: string(published)})
			if err != nil {
				t.Fatal(err)
			}
			older := c.variable == "REAPER_TEST_OLDER_SCHEMA"
			InFakeTime(t, func(s *Scene) {
				// The server refuses what its schema lacks. Every run must then find its way to a query that fits.
				sent := sendEverything(s, c.policy, func(r *gh.Request) []gh.Error {
					if r.Query == "" {
						return nil
					}
					err := validate(schema, r.Query, r.Variables)
					if err != nil && (!older || r.Writes()) {
						s.Errorf("%v\nin %s\nwith %v", err, r.Query, r.Variables)
					}
					return inGitHubsWords(err)
				})
				if c.policy != "" {
					Same(s, "the facts", s.Sweep().Policy.Needs(), AllFacts)
				}
				forOlder := func(text string) bool { return !older && strings.HasSuffix(text, "assignees(first:100)") }
				unsent := slices.DeleteFunc(sent.missing(t, c.policy != ""), forOlder)
				Same(s, "what the code can send, and did not", unsent, nil)
				histories := s.Asking(InHistory)
				last := histories[len(histories)-1].Query
				Same(s, "whether it reads the events of sub-issues, and those of blockers",
					[]bool{strings.Contains(last, "SubIssueAddedEvent"), strings.Contains(last, "BlockedByAddedEvent")},
					[]bool{true, !older})
			})
			const byState = `query($s: [IssueState!]) { viewer { issues(states: $s) { totalCount } } }`
			if validate(schema, byState, transport.Variables{"s": []any{"MERGED"}}) == nil {
				t.Error("a wrong variable passed, so the check is blind")
			}
		})
	}
}

// loadSchema first drops what gqlparser refuses in the published schema: the
// second definition of a field, and deprecations that an interface does not share.
func loadSchema(source *graphql.Source) (*graphql.Schema, error) {
	document, err := syntax.ParseSchemas(validator.Prelude, source)
	if err != nil {
		return nil, err
	}
	for _, definition := range document.Definitions {
		all := slices.Clone(definition.Fields)
		definition.Fields = slices.DeleteFunc(definition.Fields, func(f *graphql.FieldDefinition) bool {
			return all.ForName(f.Name) != f
		})
		for _, f := range definition.Fields {
			f.Directives = nil
		}
	}
	return validator.ValidateSchemaDocument(document)
}

func validate(schema *graphql.Schema, query string, vars transport.Variables) error {
	document, errs := gqlparser.LoadQueryWithRules(schema, query, nil)
	if len(errs) > 0 {
		return errs
	}
	_, err := validator.VariableValues(schema, document.Operations[0], vars)
	return err
}

var unknownField = regexp.MustCompile(`Cannot query field "(\w+)" on type "(\w+)".*`)

func inGitHubsWords(err error) (errs []gh.Error) {
	all, _ := errors.AsType[gqlerror.List](err)
	for _, e := range all {
		message := unknownField.ReplaceAllString(e.Message, "Field '$1' doesn't exist on type '$2'")
		errs = append(errs, gh.Error{Message: message})
	}
	if err != nil && errs == nil {
		return []gh.Error{{Message: err.Error()}}
	}
	return errs
}

// traffic is the text of all requests, and the lines of code that they came through.
type traffic struct {
	mu    sync.Mutex
	text  strings.Builder
	lines map[string]bool
}

// note relies on the in-process transport, which answers on its caller's stack.
func (tr *traffic) note(r *gh.Request) {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	tr.text.WriteString(r.Query)
	for depth := 0; ; depth++ {
		_, file, line, ok := runtime.Caller(depth)
		if !ok {
			return
		}
		tr.lines[fmt.Sprintf("%s/%s:%d", filepath.Base(filepath.Dir(file)), filepath.Base(file), line)] = true
	}
}

// sendEverything makes the client send each kind of request that it has.
func sendEverything(s *Scene, morePolicy string, misfits func(*gh.Request) []gh.Error) *traffic {
	check := s.EveryStep()
	s.Policy += morePolicy
	Doomed(s.App.Issue)
	ReopenAsked(s.App.Pull)
	s.App.Issue(Ana, Ago(9)).AddPart(Ana, Ago(8), s.App.Issue(Ana, Ago(9)).Close(Ana, Ago(7)))
	long := s.App.Pull(Ana, Ago(300))
	for n := range 120 {
		long.Comment(Robot, Ago(200), "Built.").Reply(0, Robot, Ago(200), "Lint.").Reply(n, Robot, Ago(200), "Lint.")
		s.Hub.Repo("acme/bare").AddLabels(fmt.Sprint("area/", n))
	}
	sent := &traffic{lines: map[string]bool{}}
	var failing string    // the field for which GitHub times out
	var lacking *gh.Reply // that of a server without rulesets
	var hidesLinks bool
	s.Hub.Intercept(func(r *gh.Request, serve func() gh.Reply) gh.Reply {
		sent.note(r)
		if errs := misfits(r); errs != nil {
			return gh.Errors(errs...)
		}
		if lacking != nil && (r.Asks("rules") || r.Asks("rulesets")) {
			return *lacking
		}
		if r.Asks(failing) {
			return gh.BadGateway()
		}
		if hidesLinks {
			return serve().Null(gh.Holding("willCloseTarget", false))
		}
		return serve()
	})
	lacking = new(gh.Errors(gh.Error{Message: "Field 'rules' doesn't exist on type 'Ref'"}))
	s.List(s.Client(), tracker.Query{Branches: true, ClosedWithin: 7 * 24 * time.Hour})
	lacking = nil
	s.Hub.Repo("acme/spare")
	doctor := s.Client()
	_, err := doctor.Inspect(s.Context(), "acme/spare", true)
	s.Must(err)
	_, err = doctor.OpenIssue(s.Context(), "acme/spare", "A test", "")
	s.Must(err)
	assigned := s.Whole(doctor, s.IssueIn("spare/app").Assign(Maya, Ago(9), "bo").Comment(Ana, Ago(9), "/close"))
	comment := assigned.Events[1].ID
	_, err = doctor.Write(s.Context(), assigned, []step.Write{
		{Op: step.OpUnassign, Assignees: []string{"bo"}}, {Op: step.OpAssign, Assignees: []string{"bo"}},
		{Op: step.OpHideComment, CommentID: comment}, {Op: step.OpShowComment, CommentID: comment},
		{Op: step.OpLock, LockReason: "too-heated"}, {Op: step.OpUnlock},
	})
	s.Must(err)
	s.Must(doctor.ReadSupport(s.Context(), []tracker.Key{tracker.KeyOf(&assigned)}, func(tracker.Key, read.Support) {}))
	hidesLinks = true
	s.Whole(doctor, s.IssueIn("spare/app").Mention(Ana, Ago(9)))
	hidesLinks = false
	run := s.Run().Complete()
	check()
	s.Undo(run).Fails("will not reopen it") // the pull request whose branch was deleted

	s.Target("acme/app", "acme/bare#1")
	facts := s.Sweep().Policy.Needs() | policy.FactBase
	s.List(s.Client(), tracker.Query{Facts: facts, OptionalFacts: true, Closed: true})

	s.Target("acme", "acme/app")
	s.List(s.Client(), tracker.Query{UpdatedSince: DaysBack(1), Quick: true})

	s.Target("acme")
	s.App.Issue(Ana, Ago(300)).Close(Maya, Ago(200))
	locking := func(string, tracker.RepoFile) tracker.RepoNeeds {
		return tracker.RepoNeeds{Locks: []policy.LockSearch{{}}}
	}
	s.List(s.Client(), tracker.Query{RepoFile: "reaper.yaml", ForRepo: locking})
	s.List(s.Client(), tracker.Query{RepoFile: "reaper.yaml", UpdatedSince: DaysBack(1), Quick: true})

	s.Hub.Repo("other/huge").TooBigToSort()
	s.Target("other", "other/huge")
	s.Plan().Fails("other/huge: its listing broke off")

	failing = InListing
	s.Target("acme/bare")
	s.Plan().Fails("its history cannot be read")
	return sent
}

// missing goes through the packages' source for each call that sends a
// request, each GraphQL tag or text, and each mutation's input type.
func (tr *traffic) missing(t *testing.T, withFacts bool) (unsent []string) {
	files, err := filepath.Glob("*/*.go")
	if err != nil {
		t.Fatal(err)
	}
	positions, text, checked := token.NewFileSet(), tr.text.String(), 0
	files = slices.DeleteFunc(files, func(name string) bool {
		return strings.HasSuffix(name, "_test.go") || strings.HasPrefix(name, "githubtest")
	})
	for _, name := range files {
		file, err := parser.ParseFile(positions, name, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		ast.Inspect(file, func(node ast.Node) bool {
			if node == nil || !withFacts && name == "read/facts.go" {
				return false
			}
			line, needle := fmt.Sprintf("%s:%d", name, positions.Position(node.Pos()).Line), textOf(node)
			if sends(node) && !tr.lines[line] || !strings.Contains(text, needle) {
				unsent = append(unsent, line+" "+needle)
			}
			if sends(node) {
				checked++
			}
			return true
		})
	}
	if checked == 0 {
		t.Error("found no call that sends a request, so the check is blind")
	}
	return unsent
}

// sends reports whether the node calls mutate, or ask or one of its kin.
func sends(node ast.Node) bool {
	call, isCall := node.(*ast.CallExpr)
	if !isCall {
		return false
	}
	switch called := call.Fun.(type) {
	case *ast.Ident:
		return called.Name == "askEach"
	case *ast.IndexExpr:
		name, _ := called.X.(*ast.Ident)
		return name != nil && strings.HasPrefix(name.Name, "ask")
	case *ast.SelectorExpr:
		return called.Sel.Name == "mutate"
	}
	return false
}

// graphQLText matches a raw string that selects fields of fields.
var graphQLText = regexp.MustCompile("^`[^\"]*[{}][^\"]*`$")

// textOf returns what the node puts into a request's text, if anything.
func textOf(node ast.Node) string {
	if literal, ok := node.(*ast.CompositeLit); ok {
		if named, ok := literal.Type.(*ast.SelectorExpr); ok && strings.HasSuffix(named.Sel.Name, "Input") {
			return ":" + named.Sel.Name + "!"
		}
	}
	if literal, ok := node.(*ast.BasicLit); ok && graphQLText.MatchString(literal.Value) {
		return strings.Trim(literal.Value, "`")
	}
	return tagOf(node).Get("graphql")
}

func tagOf(node ast.Node) reflect.StructTag {
	if field, ok := node.(*ast.Field); ok && field.Tag != nil {
		return reflect.StructTag(strings.Trim(field.Tag.Value, "`"))
	}
	return ""
}
