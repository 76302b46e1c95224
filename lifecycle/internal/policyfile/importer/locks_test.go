package importer

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
)

func workflowUsing(action, inputs string) string {
	return daily + "jobs:\n  a:\n    steps:\n      - uses: " + action + "\n        with: {" + inputs + "}\n"
}

// lockOf returns the day on which an item that was closed on day 0 is locked, and the reason.
func lockOf(p *policy.Policy, it item.Item) (int, string) {
	it.Closed, it.Events = true, []item.Event{{At: opened, Type: item.WasClosed, Actor: item.Actor{Login: "ana"}}}
	for _, today := range []int{0, 1, 9, 10, 29, 30, 364, 365} {
		for _, write := range step.Decide(p, it, onDay(today)).Writes {
			if write.Op == step.OpLock {
				return today, write.LockReason
			}
		}
	}
	return neverLocked, ""
}

const neverLocked = 9999

// A modelLock is a step of lock-threads for one kind. Its days count from the close, and zero is not given.
type modelLock struct {
	days, before, after int
	all, anyOf, exclude []string
	reason, repo        string
	skipped             bool
}

func (m *modelLock) locks(it *item.Item) bool {
	return !m.skipped && (m.repo == "" || m.repo == it.Repo) && glob.MatchAll(it.Labels, m.all) &&
		(m.all != nil || m.anyOf == nil || anyMatches(it.Labels, m.anyOf)) && !anyMatches(it.Labels, m.exclude) &&
		(m.before == 0 || it.CreatedAt.After(onDay(m.before))) && (m.after == 0 || it.CreatedAt.Before(onDay(m.after)))
}

func (m *modelLock) inputs(kind item.Kind) string {
	date := func(day int) string {
		if day == 0 {
			return ""
		}
		return onDay(day).Format("2006-01-02")
	}
	return fmt.Sprintf("%[1]s-inactive-days: %[2]d, %[1]s-lock-reason: '%[3]s', include-all-%[1]s-labels: '%[4]s', "+
		"include-any-%[1]s-labels: '%[5]s', exclude-any-%[1]s-labels: '%[6]s', exclude-%[1]s-created-before: '%[7]s', "+
		"exclude-%[1]s-created-after: '%[8]s', ", kind, m.days, m.reason, strings.Join(m.all, ","),
		strings.Join(m.anyOf, ","), strings.Join(m.exclude, ","), date(m.before), date(m.after))
}

func TestLocksComeOnTheSameDayWhateverIsImportedBeside(t *testing.T) {
	seed(t)
	rapid.Check(t, func(t *rapid.T) {
		pick := func(days ...int) int { return rapid.SampledFrom(days).Draw(t, "days") }
		files := []File{
			{Path: "stale.yml", Text: []byte(workflowOf(inputsFor(drawStep(t, false), drawStep(t, false))))},
			{Path: "no-response.yml", Text: []byte("responseRequiredLabel: asked")},
		}[pick(0, 1):pick(1, 2)]
		steps := map[item.Kind][]modelLock{}
		for i := range pick(1, 1, 2, 3) {
			only := rapid.SampledFrom([]item.Kind{"", "", item.Issue, item.PullRequest}).Draw(t, "only")
			repo := rapid.SampledFrom([]string{"", "", "acme/app", "acme/lib"}).Draw(t, "repo")
			inputs := fmt.Sprintf("process-only: '%s', ", only)
			for _, kind := range kinds {
				m := modelLock{
					pick(1, 10, 30), pick(0, 0, -20), pick(0, 0, -10),
					someOf(t, 6, plainLabels...), someOf(t, 6, plainLabels...), someOf(t, 2, plainLabels...),
					rapid.SampledFrom([]string{"resolved", "resolved", "spam", ""}).Draw(t, "reason"),
					repo, only != "" && only != kind,
				}
				steps[kind], inputs = append(steps[kind], m), inputs+m.inputs(kind)
			}
			source := workflowUsing("dessant/lock-threads@v6", inputs)
			if repo != "" {
				source += "        if: github.repository == '" + repo + "'\n"
			}
			files = append(files, File{Path: fmt.Sprintf("lock%d.yml", i), Text: []byte(source)})
		}
		text, warnings, err := Convert(files...)
		if err != nil {
			t.Fatal(err)
		}
		p := check(t, text, warnings)
		for range 10 {
			it := drawItem(t)
			it.CreatedAt = onDay(pick(-25, -15, -5))
			it.Repo = rapid.SampledFrom([]string{"acme/app", "acme/lib", "other/tool"}).Draw(t, "in")
			want, wantReason := neverLocked, ""
			for _, m := range steps[it.Kind] {
				if m.locks(&it) && m.days < want {
					want, wantReason = m.days, m.reason
				}
			}
			if got, reason := lockOf(p, it); got != want || reason != wantReason {
				t.Fatalf("%s in %s, labelled %q, opened %s, is locked on day %d as %q, want %d as %q, by\n%s\n%+v",
					it.Kind, it.Repo, it.Labels, it.CreatedAt, got, reason, want, wantReason, text, steps[it.Kind])
			}
		}
	})
}

func TestEachVersionOfLockThreadsIsReadAsItRan(t *testing.T) {
	const hash, stopped = "0123456789abcdef0123456789abcdef01234567", "does nothing with this"
	action := func(version, inputs string) File {
		return File{Path: "w.yml", Text: []byte(workflowUsing("dessant/lock-threads@"+version, inputs))}
	}
	app := func(source string) File { return File{Path: "lock.yml", Text: []byte(source)} }
	for _, c := range []struct {
		file  File
		day   int // on which an issue from 2024 with the label "a b" is locked
		warns string
	}{
		{action("v2", "issue-lock-inactive-days: 10"), 10, ""},
		{action("v2", "issue-exclude-labels: a b"), neverLocked, ""},
		{action("v2", "issue-inactive-days: 10"), 365, "version 2 of the action has no input"},
		{action("v3", "issue-lock-inactive-days: 10"), 365, "version 3 of the action has no input"},
		{action(hash, "issue-lock-inactive-days: 10"), 10, "version 2 is assumed"},
		{action(hash+" # 4.0.1", "issue-lock-inactive-days: 10"), 365, "version 4"},
		{action("main", "issue-inactive-days: 0"), 1, "becomes 1d"},
		{action("v5", "issue-inactive-days: 9.5"), 10, "no discussions"},
		{action("v5", `exclude-any-issue-labels: '"a b", c'`), neverLocked, ""},
		{action("v5.0.0", "exclude-any-issue-labels: a b"), neverLocked, "may have misread"},
		{action("v4", "process-only: 'issues, prs'"), neverLocked, stopped},
		{action("v5", "process-only: 'issues, prs'"), 365, ""},
		{action("v5", "process-only: discussions"), neverLocked, "nothing is left that locks"},
		{action("v5", "pr-inactive-days: 3651"), neverLocked, stopped},
		{action("v5", "pr-lock-reason: too-heated"), neverLocked, stopped},
		{action("v5", "exclude-pr-closed-before: 01/02/2020"), neverLocked, "write a date as"},
		{action("v5", "issue-inactive-days: '${{ vars.DAYS }}'"), neverLocked, "cannot be imported"},
		{action("v5", "exclude-any-issue-labels: '${{ vars.KEEP }}'"), neverLocked, "cannot be imported"},
		{action("v5", "exclude-issue-created-between: 2024-01-01/2025-01-01"), neverLocked, ""},
		{action("v5", "exclude-issue-created-between: 2020-01-01/2021-01-01, "+
			"exclude-issue-created-after: 2020-01-01"), 365, ""},
		{action("v5", "exclude-issue-closed-before: 2020-01-01"), 365, "opened from 2020-01-01"},
		{action("v5", "exclude-issue-closed-between: 2020-01-01/2025-06-01"), neverLocked, "opened from 2025-06-01"},
		{action("v5", "exclude-issue-closed-after: 2020-01-01"), neverLocked, "locks no issues"},
		{action("v5", "remove-issue-labels: a, add-issue-labels: lifecycle/stale"), 365, "cannot add"},
		{app(""), 365, "a text of its own"},
		{app("{daysUntilLock: 30, issues: {daysUntilLock: 10}}"), 10, ""},
		{app("exemptLabels: a b"), neverLocked, ""},
		{app("{exemptLabels: [a b], issues: {exemptLabels: []}}"), 365, ""},
		{app("skipCreatedBefore: 2025-01-01"), neverLocked, ""},
		{app("exemptLabels: a\u00a0b"), neverLocked, "no-break space"},
		{app("only: pulls"), neverLocked, ""},
		{app("{daysUntilLock: 10, _extends: other}"), neverLocked, "nothing is locked"},
		{app("{daysUntilLock: 10, lockReason: spam}"), neverLocked, stopped},
		{app("daysUntilLock: 0"), neverLocked, stopped},
	} {
		p, text, warnings := mustConvert(t, c.file.Path, string(c.file.Text))
		got, _ := lockOf(p, item.Item{Kind: item.Issue, CreatedAt: onDay(-100), Labels: []string{"a b"}})
		if got != c.day || !strings.Contains(strings.Join(warnings, "\n"), c.warns) {
			t.Errorf("%s\nlocks on day %d, want %d and the warning %q, by\n%s", c.file.Text, got, c.day, c.warns, text)
		}
		open := item.Item{Kind: item.Issue, CreatedAt: opened, Labels: []string{"lifecycle/rotten"}}
		if writes := step.Decide(p, open, onDay(999)).Writes; len(writes) > 0 {
			t.Errorf("an open item gets %+v by\n%s", writes, text)
		}
	}
}

func TestAnImportCanBeBuiltOn(t *testing.T) {
	_, text, _ := mustConvert(t, "stale.yml", workflowOf("days-before-pr-stale: 30, any-of-labels: 'a,b'"))
	p := check(t, []byte(text+"lock: 30d\nper-repo: {acme/app: {close: 50d}}\n"), nil)
	if got, _ := lockOf(p, item.Item{Kind: item.PullRequest, CreatedAt: opened}); got != 30 {
		t.Errorf("what the stale bot ignored is locked on day %d, want 30, by\n%s", got, text)
	}
	p, err := p.ForRepo("acme/app", "", "")
	if err != nil {
		t.Fatal(err)
	}
	pull := item.Item{Kind: item.PullRequest, CreatedAt: opened, Labels: []string{"a"}}
	if got := underPolicy(p, pull, notAtAll); got != (fate{30, 80}) {
		t.Errorf("got %+v, want the rule's 30 days and then the layer's 50, by\n%s", got, text)
	}
}

func TestALockBesideABotThatDidNothingLeavesOpenItemsAlone(t *testing.T) {
	lock := File{Path: "workflows/lock.yml", Text: []byte(workflowUsing("dessant/lock-threads@v5", "")), Found: true}
	for stale, warning := range map[string]string{
		workflowOf("debug-only: true"):                             "this step is left out",
		workflowOf("days-before-stale: -1, days-before-close: -1"): "nothing is left that marks",
		daily + "jobs: {a: {steps: {uses: actions/stale@v9}}}":     "stale.yml: this file is left out: no step",
	} {
		text, warnings, err := Convert(lock, File{Path: "workflows/stale.yml", Text: []byte(stale), Found: true})
		if err != nil {
			t.Fatal(err)
		}
		ignored := check(t, text, warnings).Ignore
		if !reflect.DeepEqual(ignored, []policy.Selector{{State: policy.Open}}) ||
			!strings.Contains(strings.Join(warnings, "\n"), warning) {
			t.Errorf("%s\ngave %q and\n%s", stale, warnings, text)
		}
	}
}

func TestAKindThatIsNeverTouchedIsNotRead(t *testing.T) {
	_, text, _ := mustConvert(t, "stale.yml", "only: issues")
	for added, want := range map[string][]item.Kind{
		"": {item.PullRequest}, "lock: 30d": nil, "repo-file: .github/reaper.yaml": nil,
	} {
		if got := policyfile.IgnoredKinds(check(t, []byte(text+added), nil)); !slices.Equal(got, want) {
			t.Errorf("with %q added, %q are left out, want %q", added, got, want)
		}
	}
}

func TestARepositoryThatWasSkippedIsNotLocked(t *testing.T) {
	p, text, _ := mustConvert(t, "w.yml", workflowUsing("dessant/lock-threads@v6", "")+
		"        if: github.repository_owner == 'acme' && github.repository != 'acme/app'\n")
	for repo, want := range map[string]int{"acme/app": neverLocked, "acme/lib": 365, "other/tool": neverLocked} {
		if got, _ := lockOf(p, item.Item{Repo: repo, Kind: item.Issue, CreatedAt: opened}); got != want {
			t.Errorf("in %s it is locked on day %d, want %d, by\n%s", repo, got, want, text)
		}
	}
}
