package sweep_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/commands/diff"
	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest/scene"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker/memory"
)

const askedOnly = "exempt: [{waiting-on: maintainers}]\n"

// A project is a tracker in memory that counts the roles asked. Logins that begin with "hal" are private members.
type project struct {
	*memory.Tracker
	now     time.Time
	asked   []string
	failing func(login string) error
}

func newProject() *project {
	p := &project{now: time.Date(2030, 6, 1, 0, 0, 0, 0, time.UTC), failing: func(string) error { return nil }}
	p.Tracker = &memory.Tracker{Self: item.Actor{Login: "reaper", App: true}, Now: func() time.Time { return p.now }}
	return p
}

func trueRole(login string) item.Role {
	return either(strings.HasPrefix(login, "hal") || login == "maya", item.Triager, item.Reader)
}

func (p *project) Role(_ context.Context, _, login string) (item.Role, error) {
	p.asked = append(p.asked, login)
	if err := p.failing(login); err != nil {
		return "", err
	}
	return trueRole(login), nil
}

// personCalled knows two members: maya, and rae, who may only read.
func personCalled(login string) item.Actor {
	return item.Actor{Login: login, Member: login == "maya" || login == "rae"}
}

// open adds an issue with comments such as "maya: Hello", all of them that many days old.
func (p *project) open(author string, daysAgo int, comments ...string) *item.Item {
	n, at := len(p.Items)+1, p.now.AddDate(0, 0, -daysAgo)
	it := &item.Item{
		ID: fmt.Sprint(n), Repo: "acme/app", Number: n, Kind: item.Issue, Author: personCalled(author), CreatedAt: at,
	}
	for _, comment := range comments {
		login, text, _ := strings.Cut(comment, ": ")
		it.Apply(item.Event{Type: item.Commented, At: at, Actor: personCalled(login), Text: item.ParseText(text)})
	}
	p.Items = append(p.Items, it)
	return it
}

func (p *project) plan(t rapid.TB, policy string) *sweep.Plan {
	p.asked = nil
	return sweep.Sweep{Policy: parsePolicy(t, policy), Now: p.Now}.Plan(context.Background(), p)
}

func withStatus(r *result.Report, status result.Status) (numbers []int) {
	for _, it := range r.Items {
		if it.Status == status {
			numbers = append(numbers, it.Number)
		}
	}
	slices.Sort(numbers)
	return numbers
}

var errDown = errors.New("it is down")

func TestAnUnknownRoleNeverLeadsToAStepThatItCouldHaveStopped(t *testing.T) {
	t.Parallel()
	people := []string{"ana", "bo", "cy", "hal", "hal-2", "maya", "rae"}
	words := []string{"Which version do you run?", "I am on it.", "/close", "/lifecycle stale", "/lifecycle frozen"}
	events := []item.EventType{item.Commented, item.Commented, item.Commented, item.Approved, item.Retitled}
	reached := tally{}
	rapid.Check(t, func(t *rapid.T) {
		text := pick(t, "policy", "{}", askedOnly, askedOnly+"limit: 1", "activity-by: [author, maintainers]",
			"exempt: [{approved: true}, {opened-by: maintainers}]")
		p, pol := newProject(), parsePolicy(t, text)
		pol.Self = p.Self.String()
		for range 2 {
			p.open(pick(t, "author", people...), 100).Kind = pick(t, "kind", item.Issue, item.PullRequest)
		}
		for range 5 {
			for range pick(t, "acts", 0, 1, 2, 4) {
				it := pick(t, "item", p.Items...)
				by := personCalled(pick(t, "by", people...))
				e := item.Event{Type: pick(t, "event", events...), At: p.now, Actor: by}
				if e.Type == item.Commented {
					e.Text = item.ParseText(pick(t, "words", words...))
				}
				it.Apply(e)
				p.now = p.now.Add(time.Hour)
			}
			p.now = p.now.AddDate(0, 0, pick(t, "days", 1, 31, 91))
			down := []string{pick(t, "down", people...), pick(t, "down", people...), pick(t, "down", people...)}
			p.failing = func(login string) error { return either(slices.Contains(down, login), errDown, nil) }
			due := map[int]item.Action{}
			for _, it := range p.Items {
				due[it.Number] = step.Decide(pol, it.WithRoles(trueRole), p.now).Action
			}
			plan := p.plan(t, text)
			planned := withStatus(plan.Report, result.Planned)
			plan.Apply(context.Background(), p)
			if done := withStatus(plan.Report, result.Done); !slices.Equal(planned, done) {
				t.Fatalf("planned %v, and did %v", planned, done)
			}
			for _, it := range plan.Report.Items {
				reached[string(it.Status)]++
				if it.Status == result.Done && it.Action.LeadsToClose() && it.Action != due[it.Number] {
					t.Fatalf("#%d: %s, but its true roles call for %s", it.Number, it.Action, due[it.Number])
				}
			}
			if asked := slices.Sorted(slices.Values(p.asked)); len(slices.Compact(asked)) != len(p.asked) {
				t.Fatalf("a role was asked twice: %v", p.asked)
			}
		}
	})
	reached.require(t, string(result.Done), string(result.Deferred))
}

func TestOnlyRolesThatCouldChangeAStepWithinTheLimitAreAsked(t *testing.T) {
	p := newProject()
	p.open("ana", 300, "maya: Can you send a log?", "hal: I see it too.") // hal takes the ask back
	p.open("bo", 200, "maya: Can you send a log?")
	p.open("cy", 150, "maya: Can you send a log?")      // beyond the limit
	p.open("di", 100, "ed: Can you send a log?")        // would be beyond it
	p.open("flo", 10, "gus: Can you send a log?")       // not due either way
	p.open("ida", 400, "jo: The same here.", "kit: +1") // nobody asks
	r := p.plan(t, askedOnly+"limit: 1").Report
	scene.Same(t, "planned", withStatus(r, result.Planned), []int{2})
	scene.Same(t, "asked", p.asked, []string{"ana", "hal", "bo"})
	p.plan(t, "{}")
	scene.Same(t, "asked under the built-in policy", p.asked, nil)
}

func TestARoleIsAskedThatMayBringAnyStepToAMarkedItem(t *testing.T) {
	w := newWorld(t)
	w.policy, w.tail = parsePolicy(t, "{rotten: skip, revive: command}"), 1
	s := w.open("acme/app", item.Issue)
	s.Author = insider
	w.runAfter(90 * day)
	w.do(s, says(insider, statement))
	w.policy = parsePolicy(t, "{rotten: skip, revive: command, ignore: [{opened-by: others}], limit: {stale: 0}}")
	if w.runAfter(30 * day); !s.Closed {
		t.Errorf("it is %s", s.looks())
	}
}

func TestARevivalWaitsForARoleThatMayMakeTheItemIgnored(t *testing.T) {
	w := newWorld(t)
	w.policy = parsePolicy(t, "ignore: [{waiting-on: author}]")
	s := w.open("acme/app", item.Issue)
	w.runAfter(90 * day)
	w.pass(day)
	w.do(s, says(insider, askOfAna))
	w.rolesFail = true
	if w.runAfter(day); len(w.written) > 0 {
		t.Errorf("the run wrote %v", w.written)
	}
}

func TestStepsThatARoleStopsDoNotTripTheBrake(t *testing.T) {
	p := newProject()
	p.open("ana", 300, "maya: Can you send a log?")
	for range 3 {
		p.open("hal", 200, "maya: Can you send a log?")
	}
	r := p.plan(t, askedOnly+"limit: 1\nbrake: 2").Report
	scene.Same(t, "planned", withStatus(r, result.Planned), []int{1})
}

func TestAtMost20RolesAreAskedForOneItem(t *testing.T) {
	p, comments := newProject(), []string{"maya: Can you send a log?"}
	for n := range 30 {
		comments = append(comments, fmt.Sprintf("user-%d: The same here.", n))
	}
	p.open("ana", 100, comments...)
	scene.Same(t, "planned", withStatus(p.plan(t, askedOnly).Report, result.Planned), []int{1})
	got := fmt.Sprint(len(p.asked), p.asked[:2], p.asked[19:])
	scene.Same(t, "count, first and last", got, "20 [ana user-29] [user-11]")
}

func TestPast500RolesAStepWaits(t *testing.T) {
	p := newProject()
	p.open("ana", 300, "hal: Can you send a log?") // hal could only bring a step about
	for n := range 510 {
		p.open(fmt.Sprint("user-", n), 100, "maya: Can you send a log?")
	}
	r := p.plan(t, askedOnly+"limit: unlimited").Report
	got := []int{len(p.asked), len(withStatus(r, result.Planned)), len(withStatus(r, result.Deferred)), len(r.Warnings)}
	scene.Same(t, "asked, planned, deferred and warnings", got, []int{500, 500, 10, 1})
	scene.Same(t, "hal was asked", slices.Contains(p.asked, "hal"), false)
}

func TestEachRoleThatCouldBringAStepAboutGetsItsDay(t *testing.T) {
	p, asked := newProject(), map[string]bool{}
	for n := range 1000 {
		p.open("ana", 100, fmt.Sprintf("user-%d: Can you send a log?", n))
	}
	for range 4 {
		p.plan(t, askedOnly)
		for _, login := range p.asked {
			asked[login] = true
		}
		p.now = p.now.Add(day)
	}
	scene.Same(t, "roles asked in four days", len(asked), 1000)
}

func TestARoleThatComesToMatterAfterThePlanIsAskedBeforeTheWrite(t *testing.T) {
	for _, failure := range []error{nil, errDown} {
		p := newProject()
		it := p.open("ana", 100)
		plan := p.plan(t, "activity-by: [author, maintainers]")
		it.Apply(item.Event{Type: item.Commented, At: p.now, Actor: personCalled("hal")})
		p.failing = func(string) error { return failure }
		plan.Apply(t.Context(), p)
		scene.Same(t, "changed", withStatus(plan.Report, result.Changed), []int{1})
		scene.Same(t, "labels", it.Labels, nil)
	}
}

func TestARefusalGoesByMembership(t *testing.T) {
	p := newProject()
	p.failing = func(string) error { return tracker.ErrNoRoles }
	for _, login := range []string{"maya", "hal", "rae"} {
		p.open("ana", 1, login+": /close")
	}
	r := p.plan(t, "{}").Report
	scene.Same(t, "planned", withStatus(r, result.Planned), []int{1, 3})
	if len(p.asked) != 1 || len(r.Warnings) != 1 || !strings.Contains(r.Warnings[0], `"maintainers"`) || !r.Complete {
		t.Errorf("asked %v; warnings %q; errors %v", p.asked, r.Warnings, r.Errors)
	}
}

func TestWhatComesOfAMembersCloseForEachReplyAboutTheRole(t *testing.T) {
	type reply struct {
		gh.Reply
		want  result.Status
		warns string
	}
	role := func(body string) gh.Reply { return gh.Raw(http.StatusOK, body) }
	const later, byMembership = "wait for a later run", `"maintainers"`
	spent := gh.Status(http.StatusForbidden, "API rate limit exceeded").With("X-Ratelimit-Remaining", "0")
	scene.EachInFakeTime(t, map[string]reply{
		"triage":         {role(`{"permission":"read","role_name":"triage"}`), result.Done, ""},
		"read":           {role(`{"permission":"read","role_name":"read"}`), result.NoStatus, ""},
		"custom, writes": {role(`{"permission":"write","role_name":"porter"}`), result.Done, ""},
		"custom, triages": {
			role(`{"permission":"read","role_name":"porter","user":{"permissions":{"triage":true}}}`), result.Done, "",
		},
		"REST's last request": {role(`{"permission":"admin"}`).With("X-Ratelimit-Remaining", "0"), result.Done, ""},
		"no user":             {gh.Status(http.StatusNotFound, "maya is not a user"), result.NoStatus, ""},
		"refused":             {gh.Status(http.StatusForbidden, "No push access"), result.Done, byMembership},
		"a long limit":        {spent.With("Retry-After", "3600"), result.Deferred, later},
		"an endless limit":    {gh.SecondaryLimit(time.Second), result.Deferred, later},
		"an outage":           {gh.BadGateway(), result.Deferred, later},
		"a proxy's page":      {role("<html>"), result.Deferred, later},
		"an echo":             {gh.Status(http.StatusGone, gh.Token), result.Deferred, "***"},
	}, func(s *scene.Scene, c reply) {
		asked := s.App.Issue(scene.Ana, scene.Ago(5)).Comment(scene.Maya, scene.Ago(1), "/close")
		idle := scene.Idle(s.App, 1)[0]
		s.Hub.Intercept(func(r *gh.Request, serve func() gh.Reply) gh.Reply {
			if r.AsksRole() {
				return c.Reply
			}
			return serve()
		})
		run := s.Run().Complete()
		scene.Same(s, "status", run.Of(asked).Status, c.want)
		scene.Same(s, "status of a step that needs no role", run.Of(idle).Status, result.Done)
		warnings := strings.Join(run.Report.Warnings, "\n")
		if !strings.Contains(warnings, c.warns) || c.warns == "" && warnings != "" {
			s.Errorf("warnings %q, want %q", warnings, c.warns)
		}
	})
}

func TestAPrivateMemberIsFoundHoweverTheReaperSignsIn(t *testing.T) {
	scene.EachInFakeTime(t, map[string]func(*scene.Scene){
		"a token": func(*scene.Scene) {},
		"an App": func(s *scene.Scene) {
			s.Options.Token, s.Options.AppID, s.Options.AppKey = "", gh.AppID, s.Hub.InstallApp("acme")
		},
		"Enterprise Server": func(s *scene.Scene) {
			s.Hub.Enterprise()
			s.Options.URL = "https://github.example/api/graphql"
		},
	}, func(s *scene.Scene, signIn func(*scene.Scene)) {
		signIn(s)
		const login = "hal?x=#y" // stays one part of the path
		s.Hub.Grant(login, "triage")
		s.Policy = askedOnly
		asked := s.App.Issue(scene.Ana, scene.Ago(200)).Comment(gh.User(login), scene.Ago(100), "Can you send a log?")
		s.Run().Complete()
		s.Is(asked, gh.Open, 1, scene.Stale)
	})
}

func TestExplainAsksRoles(t *testing.T) {
	p := newProject()
	p.open("ana", 10, "hal: Can you send a log?")
	e, err := sweep.Sweep{Policy: parsePolicy(t, askedOnly), Now: p.Now}.Explain(t.Context(), p)
	if err != nil || len(e.Steps) != 3 {
		t.Errorf("got %+v, %v; want three steps to come", e, err)
	}
}

func TestDiffAsksRoles(t *testing.T) {
	p := newProject()
	p.open("ana", 10, "hal: Can you send a log?")
	p.open("ana", 10, "bo: Can you send a log?")
	under := func(policy string) sweep.Sweep { return sweep.Sweep{Policy: parsePolicy(t, policy), Now: p.Now} }
	d, err := diff.Comparison{Old: under("{}"), New: under(askedOnly)}.Run(t.Context(), p)
	if err != nil || len(d.Items) != 1 || d.Items[0].Number != 2 {
		t.Errorf("got %+v, %v; want only #2 to be spared", d, err)
	}
}

func TestADoubtfulEstimateSaysAtLeast(t *testing.T) {
	now := time.Date(2030, 6, 1, 0, 0, 0, 0, time.UTC)
	it := item.Item{
		ID: "1", Repo: "acme/app", Number: 1, Kind: item.Issue, CreatedAt: now.Add(-313 * day),
		Partial: true, Horizon: now.Add(-100 * day),
	}
	s := sweep.Sweep{Policy: parsePolicy(t, "limit: 0"), Now: func() time.Time { return now }}
	r := s.Plan(t.Context(), carelessSource{items: []item.Item{it}}).Report
	scene.Same(t, "reason", r.Items[0].Reason, "idle at least 313 days, since it was opened by a deleted account")
}
