package sweep_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/lifecycle-reaper/reaper/lifecycle"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
)

const day = 24 * time.Hour

var builtin []byte

// TestMain seeds the properties. Flags on the command line still override these.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "250", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	var err error
	if builtin, err = os.ReadFile("../../../policy.yaml"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func parsePolicy(t rapid.TB, text string) *lifecycle.Policy {
	t.Helper()
	policy, err := policyfile.Parse("test", strings.NewReader(text), builtin)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return policy
}

func pick[T any](t *rapid.T, label string, choices ...T) T {
	return rapid.SampledFrom(choices).Draw(t, label)
}

// A selector comes with a test of its own, so that no property takes the rules' word for what fits.
type selector struct {
	yaml string
	fits func(*subject) bool
}

func (s selector) GoString() string { return s.yaml }

var selectors = []selector{
	{"{labels: [keep]}", func(s *subject) bool { return s.HasLabel("keep") }},
	{`{labels: ["area/*"], without-labels: [keep]}`, func(s *subject) bool { return s.HasLabel("area/ui") && !s.HasLabel("keep") }},
	{"{kind: pr, draft: true}", func(s *subject) bool { return s.Draft }},
	{"{kind: pr}", func(s *subject) bool { return s.Kind == lifecycle.PullRequest }},
	{`{milestones: ["*"]}`, func(s *subject) bool { return s.Milestone != "" }},
	{"{assignees: [bo]}", func(s *subject) bool { return len(s.Assignees) > 0 }},
	{"{upvotes: 5, pinned: false}", func(s *subject) bool { return s.Upvotes >= 5 }},
	{"{waiting-on: author}", func(s *subject) bool { return s.Draft || s.askedOfAuthor }},
	{"{waiting-on: maintainers, kind: issue}", func(s *subject) bool { return s.Kind == lifecycle.Issue && !s.askedOfAuthor }},
}

// terms are the parts of a random policy that stay fixed while its waits change.
type terms struct {
	prow, freeze   bool
	activity       []string
	exempt, ignore []selector
	rules          []selector
	reviveBy       string
	reopen         string
	extras         bool // steps have labels and messages of their own
	ownLabels      bool // the first rule has its own stale label
	limit          string
}

func drawTerms(t *rapid.T) terms {
	some := func(label string, counts ...int) []selector {
		n := pick(t, label+"s", counts...)
		return rapid.SliceOfN(rapid.SampledFrom(selectors), n, n).Draw(t, label)
	}
	all := []string{"comment", "review", "push", "edit", "triage"}
	prow := pick(t, "prow", false, false, true)
	return terms{
		prow: prow, freeze: pick(t, "freeze", true, true, true, false),
		activity: pick(t, "activity", all, all, all[:1], all[1:], nil),
		exempt:   some("exempt", 0, 0, 1, 2), ignore: some("ignore", 0, 0, 0, 1), rules: some("rule", 0, 1, 2),
		reviveBy: pick(t, "revive", "anyone", "author", "command"), reopen: pick(t, "reopen", "", "author"),
		extras: rapid.Bool().Draw(t, "extras"), ownLabels: !prow && rapid.Bool().Draw(t, "own labels"), limit: "unlimited",
	}
}

func (c terms) drawPolicy(t *rapid.T) *lifecycle.Policy {
	waits := func(staleLabel string) string {
		stale, rotten := pick(t, "stale", "10d", "20d", "36h", "10d", "never"), pick(t, "rotten", "5d", "12d", "skip", "5d", "never")
		closes := pick(t, "close", "5d", "12d", "1h", "5d", "never")
		return fmt.Sprintf("stale: {after: %s%s}, rotten: %s, close: {after: %s", stale, staleLabel, rotten, closes)
	}
	list := func(selectors []selector) string {
		var entries []string
		for _, s := range selectors {
			entries = append(entries, s.yaml)
		}
		return "[" + strings.Join(entries, ", ") + "]"
	}
	var stale, closes, revive string
	if c.extras {
		stale, closes = ", add-labels: [quiet], remove-labels: [bug]", ", add-labels: [reaped], remove-labels: [quiet]"
		revive = ", message: Thanks., add-labels: [bug], remove-labels: [quiet]"
	}
	var rules []string
	for i, match := range c.rules {
		label := ""
		if i == 0 && c.ownLabels {
			label = ", label: dormant"
		}
		rules = append(rules, fmt.Sprintf("{match: %s, %s}}", match.yaml, waits(label)))
	}
	text := fmt.Sprintf("{%s%s}, revive: {by: %s%s}, mode: %s, freeze: %v, activity: [%s], reopen-on-comment: [%s], limit: %s, exempt: %s, ignore: %s, rules: [%s]}",
		waits(stale), closes, c.reviveBy, revive, map[bool]string{true: "prow", false: "direct"}[c.prow], c.freeze,
		strings.Join(c.activity, ", "), c.reopen, c.limit, list(c.exempt), list(c.ignore), strings.Join(rules, ", "))
	t.Logf("policy %s", text)
	return parsePolicy(t, text)
}

func anyFits(selectors []selector, s *subject) bool {
	return slices.ContainsFunc(selectors, func(sel selector) bool { return sel.fits(s) })
}

var (
	author     = lifecycle.Actor{Login: "ana"}
	stranger   = lifecycle.Actor{Login: "bo"}
	maintainer = lifecycle.Actor{Login: "maint", Member: true}
	robot      = lifecycle.Actor{Login: "ci", App: true}
	prow       = lifecycle.Actor{Login: "k8s-ci-robot", Member: true}
	reaper     = lifecycle.Actor{Login: "reaper", App: true}
)

// A deed is something that someone other than the reaper does.
type deed struct {
	who  lifecycle.Actor
	what lifecycle.EventType
	text string // what is said, or the label
	kind string // of activity, if a person does it
}

func drawDeed(t *rapid.T, s *subject) deed {
	who := pick(t, "who", author, stranger, maintainer, robot, lifecycle.Actor{})
	toggle := func(is bool, on, off lifecycle.EventType) lifecycle.EventType {
		return map[bool]lifecycle.EventType{false: on, true: off}[is]
	}
	relabel := func(label, kind string) deed {
		return deed{who, toggle(s.HasLabel(label), lifecycle.Labeled, lifecycle.Unlabeled), label, kind}
	}
	choices := []deed{
		{who, lifecycle.Commented, "Any news?", "comment"},
		{robot, lifecycle.Commented, "Build passed.", "comment"},
		{who, lifecycle.Commented, pick(t, "command", "/lifecycle frozen", "/lifecycle stale", "/lifecycle rotten", "/remove-lifecycle",
			"/remove-lifecycle frozen", "/close", "/reopen", "/reopen", "<!-- reaper:v1 step=rotten wait=1h -->"), "comment"},
		relabel(pick(t, "label", "keep", "area/ui", "bug"), "triage"),
		relabel(pick(t, "stage", "lifecycle/stale", "lifecycle/rotten", "lifecycle/frozen"), ""),
		pick(t, "rare",
			deed{who, lifecycle.Edited, "", "edit"},
			deed{who, toggle(s.Milestone != "", lifecycle.Milestoned, lifecycle.Demilestoned), "v2", "triage"},
			deed{who, toggle(len(s.Assignees) > 0, lifecycle.Assigned, lifecycle.Unassigned), "bo", "triage"},
			deed{maintainer, toggle(s.Locked, lifecycle.WasLocked, lifecycle.Unlocked), "", ""},
			deed{who, toggle(s.Closed, lifecycle.WasClosed, lifecycle.Reopened), "", ""}),
	}
	if s.Kind == lifecycle.PullRequest {
		choices = append(choices, pick(t, "on a pull request",
			deed{who, lifecycle.Replied, "Done.", "review"}, deed{who, lifecycle.Approved, "", "review"},
			deed{what: lifecycle.Committed, kind: "push"}, deed{what: lifecycle.Committed, text: "made long ago", kind: "push"},
			deed{who, lifecycle.ForcePushed, "", "push"}, deed{author, toggle(s.Draft, lifecycle.MadeDraft, lifecycle.MadeReady), "", "edit"}))
	}
	return pick(t, "deed", choices...)
}
