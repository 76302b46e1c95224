package doctor

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/target"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github"
	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
)

var (
	ana = gh.User("ana")
	ago = gh.DaysAgo
)

// A scene is acme/app with one idle issue and one active pull request, and the settings of a visit to it.
type scene struct {
	*testing.T
	hub         *gh.Server
	app         *gh.Repo
	issue, pull *gh.Item
	options     github.Options
	policy      string
	targets     []string
	ofSparing   bool // the test is about that check, which warns of any item that nobody has answered
}

func inFakeTime(t *testing.T, name string, play func(*scene)) {
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		synctest.Test(t, func(t *testing.T) {
			s := &scene{T: t, hub: gh.New(t), targets: []string{"acme/app"}}
			s.app = s.hub.Repo("acme/app")
			s.issue, s.pull = s.app.Issue(ana, ago(100)), s.app.Pull(ana, ago(5)).Push(ago(5))
			s.options = github.Options{
				URL: "https://api.github.example/graphql", Transport: s.hub, Token: gh.Token, MaxWait: 10 * time.Minute,
			}
			s.intercept(func(_ *gh.Request, serve func() gh.Reply) gh.Reply { return serve() })
			play(s)
		})
	})
}

// intercept also dates each reply that has no date.
func (s *scene) intercept(hook gh.Interceptor) {
	s.hub.Intercept(func(r *gh.Request, serve func() gh.Reply) gh.Reply {
		reply := hook(r, serve)
		if reply.Header.Get("Date") != "" {
			return reply
		}
		return dated(reply, 0)
	})
}

func dated(reply gh.Reply, ahead time.Duration) gh.Reply {
	return reply.With("Date", time.Now().Add(ahead).UTC().Format(http.TimeFormat))
}

func (s *scene) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *scene) examine(ctx context.Context) *Examination {
	builtin, err := os.ReadFile("../../../../policy.yaml")
	s.must(err)
	policy, err := policyfile.Parse("policy.yaml", strings.NewReader(s.policy), builtin)
	s.must(err)
	scope := target.Scope{Exclude: policy.Exclude}
	for _, name := range s.targets {
		t, err := target.Parse(name)
		s.must(err)
		scope.Targets = append(scope.Targets, t)
	}
	client, err := github.New(s.options)
	s.must(err)
	return Examine(ctx, sweep.Sweep{Policy: policy, Scope: scope, Now: client.Now}, client)
}

// want compares all but the sound and skipped results with lines in which "…" stands for any text.
func (s *scene) want(results []Result, lines ...string) {
	s.Helper()
	var got []string
	for _, r := range results {
		if r.Bad() || r.Status == Warning && (r.Check != sparing || s.ofSparing) {
			got = append(got, fmt.Sprintf("%s %s: %s", r.Status, r.Check, r.Text))
		}
	}
	fits := func(line, pattern string) bool { return glob.Match(strings.ReplaceAll(pattern, "…", "*"), line) }
	if !slices.EqualFunc(got, lines, fits) {
		s.Errorf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(lines, "\n"))
	}
}

func (s *scene) enterprise(lacks ...string) {
	s.hub.Enterprise(lacks...)
	s.options.URL = "https://git.example/api/graphql"
}

func TestEachFaultIsNamedWithItsRemedy(t *testing.T) {
	for name, c := range map[string]struct {
		arrange func(*scene)
		lines   []string
	}{
		"none": {func(*scene) {}, nil},
		"a wrong token": {
			func(s *scene) { s.options.Token = "wrong" },
			[]string{"FAILED token: GitHub refused the credentials; check the token…"},
		},
		"an App that one owner lacks": {
			func(s *scene) {
				s.options.AppID, s.options.AppKey = gh.AppID, s.hub.InstallApp("acme")
				s.targets = []string{"acme", "other/tool"}
			},
			[]string{"FAILED token: other/tool: the App is not installed for other; install it there"},
		},
		"a wrong clock": {
			func(s *scene) {
				s.intercept(func(_ *gh.Request, serve func() gh.Reply) gh.Reply { return dated(serve(), time.Hour) })
			},
			[]string{"warning clock: this machine's clock is 60 minutes behind GitHub's…"},
		},
		"no date": {func(s *scene) { s.hub.Intercept(nil) }, []string{"warning clock: …have no Date…"}},
		"an old server": {
			func(s *scene) {
				s.enterprise("issueType", "isPinned")
				s.policy = "exempt: [{types: [Bug]}, {pinned: true}]"
			},
			[]string{`FAILED fields: …too old for "types"; take…`, `FAILED fields: …too old for "pinned"; take…`},
		},
		"an old server that will do": {func(s *scene) { s.enterprise("issueType") }, nil},
		"a repository that is not there": {
			func(s *scene) { s.targets = append(s.targets, "acme/nothing") },
			[]string{"FAILED targets: acme/nothing: Could not resolve…; check the name, and that the token can see it"},
		},
		"a repository that is not there, and is named like another fault": {
			func(s *scene) { s.targets = []string{"acme/SAML-toolkit"} },
			[]string{"FAILED targets: acme/SAML-toolkit: Could not resolve…; check the name, and that the token…"},
		},
		"only excluded targets": {
			func(s *scene) { s.policy = "exclude: [acme/app]" },
			[]string{"FAILED targets: the policy excludes every target…", "warning names: acme/app is excluded…"},
		},
		"no access to issues": {
			func(s *scene) { s.app.Withhold("issues") },
			[]string{`FAILED issues: acme/app: …give it "issues: read"…`},
		},
		"no access to issues, which are ignored": {
			func(s *scene) { s.app.Withhold("issues"); s.policy = "ignore: [{kind: issue}]" }, nil,
		},
		"no access to pull requests": {
			func(s *scene) { s.app.Withhold("pull-requests") },
			[]string{`FAILED pull requests: acme/app: …give it "pull-requests: read"…`},
		},
		"no access to commits, and none is listed": {
			func(s *scene) { s.app.Withhold("contents"); s.pull.Delete() },
			[]string{`FAILED commits: acme/app: …give it "contents: read"`},
		},
		"no access to commits, and pull requests are ignored": {
			func(s *scene) { s.app.Withhold("contents", "pull-requests"); s.policy = "ignore: [{kind: pr}]" }, nil,
		},
		"an account that may only read": {
			func(s *scene) { s.hub.ActAs(gh.User("bo")); s.app.Deny("addLabelsToLabelable") },
			[]string{"FAILED writing: acme/app: bo may not create the labels …; give it the role Write"},
		},
		"such an account beside Prow": {
			func(s *scene) {
				s.hub.ActAs(gh.User("bo"))
				s.app.Deny("addLabelsToLabelable")
				s.policy = "mode: prow"
			}, nil,
		},
		"too few points to list": {
			func(s *scene) { s.open(500, 1); s.hub.SetBudget(5) },
			[]string{"FAILED points: listing 502 items takes about…; sign in as a GitHub App…"},
		},
		"too few points to write": {
			func(s *scene) { s.open(50, 100); s.hub.SetBudget(100) },
			[]string{"FAILED points: a run needs about 2…sign in as a GitHub App…"},
		},
		"names that match nothing": {
			func(s *scene) {
				s.app.AddLabels("help wanted", "On No Item", "wontfix")
				s.policy = `
exempt: [{labels: [help-wanted, on no item, epic, lifecycle/frozen]}, {repos: [acme/apps, "acme/a*"]}]
close: {add-labels: [wont-fix, reaped]}`
			},
			[]string{
				`warning names: the policy's label "epic" matches none in acme/app`,
				`warning names: the policy's label "help-wanted" matches none in acme/app; did you mean "help wanted"?`,
				`warning names: the policy's label "wont-fix" would be a new one; did you mean "wontfix"?`,
				`warning names: the policy's repository "acme/apps" matches none…; did you mean "acme/app"?`,
			},
		},
		"a misspelt exclude, under an owner": {
			func(s *scene) { s.targets, s.policy = []string{"acme"}, "exclude: [acme/pap, acne/app, other/app]" },
			[]string{
				"warning names: exclude: acme/pap matches no repository…acme/app",
				`warning names: exclude: acne/app matches none of the targets; did you mean "acme/app"?`,
			},
		},
		"a label on a later page": {
			func(s *scene) {
				for n := range 150 {
					s.app.AddLabels(fmt.Sprint("area/", n))
				}
				s.policy = "exempt: [{labels: [area/149]}]"
			}, nil,
		},
		"unlisted accounts": {
			(*scene).addAccounts,
			[]string{
				"warning accounts: deploy-bot looks like a robot…list it under bots",
				"warning accounts: old[bot] marks items as stale…list it under reapers…",
				"warning accounts: stale[bot] marks items as stale…list it under reapers…",
			},
		},
		"a token that may not see roles": {
			func(s *scene) {
				s.hub.RefuseRoles()
				s.issue.Label(gh.User("bo"), ago(98), "area/net").Comment(gh.User("bo"), ago(98), "Sorted.")
			},
			[]string{
				"warning roles: the token may not see roles in acme/app…list such people under maintainers",
				"warning accounts: bo sets labels…list it under maintainers",
			},
		},
		"such a token, and listed maintainers": {
			func(s *scene) { s.hub.RefuseRoles(); s.policy = "maintainers: [bo]" }, nil,
		},
		"labels for needs-info": {
			func(s *scene) {
				s.app.AddLabels("ask", "needs repro", "status: more information needed")
				s.policy = "needs-info: [ask, needs-repro]"
			},
			[]string{`warning names: …"needs-repro" is not in acme/app; did you mean "needs repro"?`},
		},
		"another name for needs-info": {
			func(s *scene) {
				s.app.AddLabels("infrastructure", "status: more information needed")
				s.policy = "needs-info: needs-info"
			},
			[]string{`warning names: …"needs-info" is not…did you mean "status: more information needed"?`},
		},
		"no label for needs-info": {
			func(s *scene) { s.policy = "needs-info: needs-info" },
			[]string{`warning names: the needs-info label "needs-info" is not in acme/app; create it…`},
		},
		"listed accounts": {
			func(s *scene) {
				s.addAccounts()
				s.policy = `{maintainers: [Bo], bots: [deploy-bot], reapers: [old, "stale[bot]"]}`
			}, nil,
		},
		"an earlier reaper beside Prow": {
			func(s *scene) {
				s.issue.Comment(gh.User("triage-robot"), ago(9), "/lifecycle stale").
					Label(gh.User("prow-robot"), ago(9), "lifecycle/stale")
				s.policy = "{mode: prow, bots: [triage-robot, prow-robot]}"
			},
			[]string{"warning accounts: triage-robot marks items as stale…"},
		},
	} {
		inFakeTime(t, name, func(s *scene) {
			c.arrange(s)
			results := s.examine(s.Context()).Results()
			s.want(results, c.lines...)
			checks := slices.CompactFunc(results, func(a, b Result) bool { return a.Check == b.Check })
			if len(checks) != 13 || slices.ContainsFunc(s.hub.Requests(), (*gh.Request).Writes) {
				s.Errorf("it wrote, or left out a check: %v", checks)
			}
		})
	}
}

func (s *scene) open(count int, idleDays float64) {
	for range count {
		s.app.Issue(ana, ago(idleDays))
	}
}

func (s *scene) addAccounts() {
	bo, maya := gh.User("bo"), gh.Member("maya")
	s.issue.Label(ana, ago(100), "bug").Comment(ana, ago(99), "Set by the form.").
		Label(bo, ago(98), "area/net").Comment(bo, ago(98), "Sorted.").
		Label(maya, ago(97), "area/db").Comment(maya, ago(97), "Sorted.")
	s.pull.Comment(gh.User("deploy-bot"), ago(4), "Deployed.").Comment(gh.Bot("ci"), ago(4), "Built.")
	s.app.Issue(ana, ago(100)).Label(gh.Bot("stale"), ago(9), "lifecycle/stale")
	s.app.Issue(ana, ago(100)).MarkStale(gh.Bot("old"), ago(9))
	s.app.Issue(ana, ago(100)).MarkStale(gh.Bot("reaper"), ago(7))
}

func TestAFaultOfManyRepositoriesTakesOneLine(t *testing.T) {
	inFakeTime(t, "contents", func(s *scene) {
		for n := range 30 {
			s.hub.Repo(fmt.Sprintf("big/lib-%02d", n)).Withhold("contents").Issue(ana, ago(1))
		}
		s.targets = []string{"big"}
		s.want(s.examine(s.Context()).Results(), "FAILED commits: big/lib-00 and 19 more: …")
	})
}
