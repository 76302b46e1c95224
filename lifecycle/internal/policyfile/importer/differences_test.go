package importer

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
)

// jobOf returns a job with a condition, and one step with a flow mapping of inputs.
func jobOf(id, condition, inputs string) string {
	return fmt.Sprintf("  %s:\n    if: %q\n    steps: [{uses: actions/stale@v10, with: {%s}}]\n", id, condition, inputs)
}

func TestStepsForDifferentRepositoriesStayApart(t *testing.T) {
	const app, slow, quick = "github.repository == 'acme/app'", "days-before-stale: 90", "days-before-stale: 2"
	const none = notAtAll
	repos := [...]string{"acme/app", "acme/sandbox", "acme-labs/app", "other/tool"}
	for jobs, want := range map[string][len(repos)]int{
		jobOf("a", app, slow): {90, none, none, none},
		jobOf("a", app, slow) + jobOf("b", "github.repository == 'acme/sandbox'", quick):  {90, 2, none, none},
		jobOf("a", app, slow) + jobOf("b", "github.repository != 'acme/app'", quick):      {90, 2, 2, 2},
		jobOf("a", "true", slow) + jobOf("b", "github.repository_owner == 'acme'", quick): {2, 2, 90, 90},
		jobOf("a", "github.repository_owner != 'acme' || "+app, slow):                     {90, none, 90, 90},
		jobOf("a", "startsWith(github.repository, 'acme/s')", quick):                      {none, 2, none, none},

		jobOf("a", "startsWith(github.repository, 'acme') && github.repository_owner != 'acme'", quick): {
			none, none, 2, none,
		},
		// What is spared in one repository is not spared in another.
		jobOf("a", app, slow) + jobOf("b", "!("+app+")", "exempt-issue-labels: bug"): {90, none, none, none},
		jobOf("a", "true", `days-before-stale: "${{ `+app+` && 90 || 2 }}"`):         {90, 2, 2, 2},
		jobOf("a", "true", `debug-only: "${{ !(`+app+`) }}"`):                        {60, none, none, none},
		jobOf("a", app, slow) + jobOf("b", "true", quick) + "    needs: a\n":         {2, none, none, none},
		jobOf("a", app, slow) + jobOf("b", "always()", quick) + "    needs: [a]\n":   {2, 2, 2, 2},
	} {
		policy, text, warnings := mustConvert(t, "stale.yml", "jobs:\n"+jobs)
		for i, repo := range repos {
			it := item.Item{Repo: repo, Kind: item.Issue, CreatedAt: opened, Labels: []string{"bug"}}
			if got := underPolicy(policy, it, notAtAll).marked; got != want[i] {
				t.Errorf("%s is marked on day %d, want %d, by\n%s\n%s", repo, got, want[i], jobs, text)
			}
		}
		if all := strings.Join(warnings, "\n"); strings.Contains(all, "left out") {
			t.Errorf("a step that runs somewhere is said to be left out:\n%s\n%s", jobs, all)
		}
	}
}

func TestLabellingAnAnsweredItemAgainStartsANewWait(t *testing.T) {
	for _, inputs := range []string{"days-before-stale: -1", "days-before-stale: 10"} {
		policy, text, _ := mustConvert(t, "stale.yml", workflowOf(inputs+", remove-stale-when-updated: false"))
		it := item.Item{Kind: item.Issue, CreatedAt: opened, Labels: []string{"Stale"}}
		if got := underPolicy(policy, it, 3).closed; got != notAtAll {
			t.Errorf("the answered item is closed on day %d by\n%s", got, text)
		}
		labelled := item.Event{At: onDay(40), Type: item.Labeled, Name: "Stale"}
		if got := underPolicy(policy, it, 3, labelled).closed; got != 47 {
			t.Errorf("labelled again on day 40, it is closed on day %d, want 47, by\n%s", got, text)
		}
	}
}

func TestAStepThatTookOffTheLabelItSelectsByClosesNoRevivedItemSooner(t *testing.T) {
	for _, key := range []string{"only-labels: c", "any-of-labels: 'b, c'"} {
		policy, text, _ := mustConvert(t, "stale.yml", workflowOf(
			"days-before-stale: 3, days-before-close: -1, labels-to-remove-when-stale: c, "+key,
			"days-before-stale: -1, days-before-close: 7"))
		// The action marked it once, and never again after the comment.
		it := item.Item{Kind: item.Issue, CreatedAt: opened, Labels: []string{"c"}}
		if got := underPolicy(policy, it, 5).closed; got != notAtAll {
			t.Errorf("the answered item is closed on day %d by\n%s", got, text)
		}
	}
}

func TestCloseReasonIsKept(t *testing.T) {
	step := func(version, inputs string) string { return strings.Replace(workflowOf(inputs), "v10", version, 1) }
	for source, completed := range map[string]bool{
		step("v4", "close-issue-reason: not_planned"): true,
		step("v5", ""): true,
		step("v5", "close-issue-reason: not_planned"): false,
		step("v6", ""):                               false,
		step("v10", "close-issue-reason: ''"):        true,
		step("v10", "close-issue-reason: completed"): true,
		"daysUntilStale: 30":                         true,
	} {
		if _, text, _ := mustConvert(t, "stale.yml", source); strings.Contains(text, "reason: completed") != completed {
			t.Errorf("want completed to be %t for\n%s\n%s", completed, source, text)
		}
	}
}

func TestALimitForOneKindCapsNoOther(t *testing.T) {
	const builtinLimit = 100
	for source, want := range map[string]int{
		"pulls: {limitPerRun: 1}":                           builtinLimit,
		"issues: {limitPerRun: 1}":                          builtinLimit,
		"{only: pulls, pulls: {limitPerRun: 1}}":            1,
		"{only: issues, pulls: {limitPerRun: 1}}":           builtinLimit,
		"limitPerRun: 10":                                   10,
		"{limitPerRun: 10, pulls: {limitPerRun: 1}}":        11,
		workflowOf("operations-per-run: 2, only-labels: a"): builtinLimit,
	} {
		if policy, _, _ := mustConvert(t, "stale.yml", source); policy.Limit != want {
			t.Errorf("%s gives limit: %d, want %d", source, policy.Limit, want)
		}
	}
}

func TestNoBreakSpacesAreNamed(t *testing.T) {
	const source = "jobs:\n  tidy:\n    steps:\n      - uses: actions/stale@v10\n" +
		"        with:\n          only-labels: a\n"
	for _, c := range []struct{ plain, typed, want string }{
		{"  ", "\u00a0\u00a0", "stale.yml:2: this line has a no-break space"},
		{"  ", "\u00a0 ", "no-break space"},
		{"  ", " \u00a0", "no-break space"},
		{" ", "\u00a0", "no-break space"},
		{"          only", "\u00a0\u00a0only", "stale.yml:6: this line has a no-break space"},
		{"uses: ", "uses:\u00a0", "stale.yml:4: this line has a no-break space"},
		{": a\n", ":\u00a0a\n", "line 6 is not an input; its colon needs a plain space"},
	} {
		_, _, err := Convert(File{Path: "stale.yml", Text: []byte(strings.ReplaceAll(source, c.plain, c.typed))})
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %q for %q, got %v, want %q", c.typed, c.plain, err, c.want)
		}
	}
}

func TestCloseLabelComesOffWhenAPersonReopens(t *testing.T) {
	reaper, ana := item.Actor{Login: "reaper", App: true}, item.Actor{Login: "ana"}
	unmarked := item.Event{At: onDay(70), Actor: ana, Type: item.Unlabeled, Name: "Stale"}
	relabelled := item.Event{At: onDay(70), Actor: ana, Type: item.Labeled, Name: "expired"}
	for _, c := range []struct {
		inputs, labels, want string
		then                 []item.Event
	}{
		{"", "Stale expired", "", nil},
		{"", "expired", "", []item.Event{unmarked}},
		{"", "expired", "expired", []item.Event{unmarked, relabelled}},
		{"exempt-issue-labels: expired", "expired", "expired", []item.Event{unmarked}},
	} {
		policy, text, _ := mustConvert(t, "stale.yml", workflowOf("close-issue-label: expired, "+c.inputs))
		policy.Self = "reaper[bot]"
		it := item.Item{Kind: item.Issue, CreatedAt: opened, Labels: strings.Fields(c.labels)}
		it.Events = append([]item.Event{
			{At: onDay(60), Actor: reaper, Type: item.Labeled, Name: "Stale"},
			{At: onDay(67), Actor: reaper, Type: item.Labeled, Name: "expired"},
			{At: onDay(67), Actor: reaper, Type: item.WasClosed},
			{At: onDay(70), Actor: ana, Type: item.Reopened},
		}, c.then...)
		for _, write := range step.Decide(policy, it, onDay(71)).Writes {
			if write.Op == step.OpRemoveLabels {
				it.Labels = without(it.Labels, write.Labels)
			}
		}
		if got := strings.Join(it.Labels, " "); got != c.want {
			t.Errorf("after %+v, %q stays on, want %q, by\n%s", c.then, got, c.want, text)
		}
	}
}

func TestASwitchIsNoMessage(t *testing.T) {
	for _, word := range []string{"false", "'False'", "true", "'${{ 1 == 2 }}'"} {
		sources := []string{
			workflowOf("stale-issue-message: " + word + ", close-pr-message: " + word),
			workflowUsing("dessant/lock-threads@v5", "issue-comment: "+word),
			workflowUsing("lee-dohm/no-response@v0", "closeComment: "+word),
		}
		if !strings.Contains(word, "$") {
			sources = append(sources, "{markComment: "+word+", unmarkComment: "+word+"}")
		}
		for _, source := range sources {
			if _, text, _ := mustConvert(t, "stale.yml", source); strings.Contains(text, "message:") {
				t.Errorf("%s\ngave\n%s", source, text)
			}
		}
	}
}

func TestTheWorstWarningIsFirstAndTheGeneralOneLast(t *testing.T) {
	_, warnings, err := folder{
		"a.yml": workflowUsing("dessant/lock-threads@v4", "pr-inactive-days: 0"),
		"b.yml": scheduled("uses: acme/bots/.github/workflows/lock.yml@main"),
		"c.yml": "on: workflow_dispatch\njobs: {a: {steps: [{uses: lee-dohm/no-response@v0, if: false}]}}",
	}.convert()
	want := []string{
		"has no schedule", "lock.yml", "nothing is left", "step is left out", "at least 1 day", "docs/migrating.md",
	}
	if err != nil || !slices.EqualFunc(warnings, want, strings.Contains) {
		t.Errorf("got %v and\n%s\nwant %q", err, strings.Join(warnings, "\n"), want)
	}
}

func TestAnEmptyRuleIsExplained(t *testing.T) {
	_, text, _ := mustConvert(t, "stale.yml", workflowOf("only-labels: a, exempt-milestones: m", "only-labels: b"))
	const want = "    match: {milestones: [m]}\n    # These items follow the top of the policy, and no rule below.\n"
	if !strings.Contains(text, want) {
		t.Errorf("got\n%s", text)
	}
}

func TestNamesKeepTheirMeaning(t *testing.T) {
	for _, name := range []string{"priority #1", "C#", "a - b", "- a", "a: b", "a  b", "[a]", "1.0", "~", "à étudier"} {
		p, text, _ := mustConvert(t, "stale.yml", workflowOf(fmt.Sprintf(
			"stale-issue-label: 'x %[1]s', stale-pr-label: 'x %[1]s', exempt-issue-labels: '%[1]s'", name)))
		if p.Default.Stale.Label != "x "+name || !slices.Equal(p.Ignore[0].Labels, []string{name}) {
			t.Errorf("%q became\n%s", name, text)
		}
	}
}

func TestAnExemptionThatYAMLMisreadsGetsAWarning(t *testing.T) {
	const action = "jobs:\n  a:\n    steps:\n      - uses: actions/stale@v10\n        with:\n          "
	const app, more = "daysUntilStale: 60\n", "\n            "
	for file, wantAt := range map[string]string{
		action + "exempt-issue-labels: priority #1":                  "stale.yml:6",
		action + "exempt-pr-labels: pinned" + more + "security":      "stale.yml:6",
		action + "exempt-milestones: >-" + more + "v1" + more + "v2": "stale.yml:6",
		app + "exemptLabels:\n  pinned\n  security":                  "stale.yml:3",
		app + "pulls:\n  exemptLabels:\n  - pinned\n    - security":  "stale.yml:4",

		action + "exempt-issue-labels: pinned," + more + "security":           "",
		action + "exempt-issue-labels: |" + more + "pinned" + more + "bug":    "",
		action + "exempt-issue-labels: ${{ inputs.a" + more + "|| 'bug' }}":   "",
		action + "exempt-issue-labels: 'priority #1' #why":                    "",
		action + "exempt-all-milestones: true #why":                           "",
		action + "stale-issue-message: It has been quiet" + more + "of late.": "",
		app + "exemptLabels:\n  - pinned # why\n  - security":                 "",
	} {
		_, _, warnings := mustConvert(t, "stale.yml", file+"\n")
		var at string
		for _, warning := range warnings {
			if before, _, found := strings.Cut(warning, ": YAML joins"); found {
				at = before
			}
		}
		if at != wantAt {
			t.Errorf("the warning is at %q, want %q, for\n%s", at, wantAt, file)
		}
	}
}
