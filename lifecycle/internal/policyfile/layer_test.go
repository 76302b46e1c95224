package policyfile

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
)

const layered = `
stale: 90d
close: {after: 30d, delete-branch: true}
bots: [top-bot]
exempt: [{labels: [top]}]
rules: [{name: quick, match: {labels: [quick]}, stale: 5d}, {match: {kind: pr}, close: 9d}]
repo-file: own.yaml
per-repo:
  acme: {rotten: 11d, exempt: [{labels: [owner]}]}
  acme/app: {stale: 180d, rotten: 12d, bots: [app-bot], maintainers: [bo], rules: [{match: {labels: [x]}}]}
  acme/lib: {exempt: [{labels: [lib]}]}
`

func policyOf(t *testing.T, repo, own string) (*policy.Policy, error) {
	t.Helper()
	top, err := try(t, layered)
	if err != nil {
		t.Fatal(err)
	}
	return top.ForRepo(repo, "own.yaml", own)
}

func TestLayersReplaceTheLifecycleAndAddToTheRest(t *testing.T) {
	p, err := policyOf(t, "Acme/app",
		"close: 40d\nexempt: [{labels: [own]}]\nrules: [{name: quick, match: {draft: true}}]")
	if err != nil {
		t.Fatal(err)
	}
	got := slices.Concat(p.Layers, p.Bots[len(builtinBots):], p.Maintainers)
	for _, s := range p.Exempt {
		got = append(got, s.Labels...)
	}
	for _, r := range allRules(p) {
		got = append(got, fmt.Sprint(r.Name, " ", r.Stale.After, r.Rotten.After, r.Close.After))
	}
	want := []string{
		"per-repo acme/*", "per-repo acme/app", "own.yaml", "top-bot", "app-bot", "bo", "top", "owner", "own",
		"quick 180d 12d 40d", "rule-3 180d 12d 40d", "quick (policy.yaml) 5d 12d 40d", "rule-2 180d 12d 9d",
		"default 180d 12d 40d",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestOneRepositorysLayersDoNotReachAnother(t *testing.T) {
	top, err := try(t, layered)
	if err != nil {
		t.Fatal(err)
	}
	lib, _ := top.ForRepo("acme/lib", "", "")
	before := slices.Concat(Describe(top), Describe(lib))
	own := "stale: 1d\nbots: [x]\nexempt: [{}]\nignore: [{}]\nrules: [{}]\n" +
		"reminders: [{name: r, after: 1d, message: a}]"
	if _, err := top.ForRepo("acme/app", "own.yaml", own); err != nil {
		t.Fatal(err)
	}
	again, _ := top.ForRepo("acme/lib", "", "")
	for _, p := range []*policy.Policy{lib, again} {
		if diff := cmp.Diff(before, slices.Concat(Describe(top), Describe(p))); diff != "" {
			t.Error(diff)
		}
	}
}

func TestWhatARepositorysOwnFileCannotDo(t *testing.T) {
	const cannot = "a repository's own file cannot set this"
	refused := map[string]string{
		"# ours\nstael: 9d":                               `own.yaml:2: unknown key "stael"`,
		"maintainers: [me]":                               "own.yaml:1: maintainers: " + cannot,
		"close: {delete-branch: true}":                    "own.yaml:1: delete-branch: " + cannot,
		"rules: [{close: {delete-branch: true}}]":         "own.yaml:1: delete-branch: " + cannot,
		`stale: {label: "a\n/lgtm"}`:                      "own.yaml:1: label: a label cannot hold a line break",
		`stale: {message: '{{printf "%9d" 1}}'}`:          "own.yaml:1: message: a message in a repository's",
		"stale: {add-labels: [top]}":                      `own.yaml:1: add-labels: "top" is tested by a selector`,
		strings.Repeat("[", 40) + strings.Repeat("]", 40): "own.yaml:1: nesting",
		strings.Repeat("#", LargestFile+1):                "own.yaml: the file is over 1 MiB",
	}
	for _, key := range []string{"repos", "exclude", "limit", "mode", "reapers", "per-repo", "repo-file"} {
		refused[key+": a"] = "own.yaml:1: " + key + ": only the top"
	}
	for own, want := range refused {
		if _, err := policyOf(t, "acme/app", own); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.50q: got %v, want %s", own, err, want)
		}
	}
}

func TestNoLineOfARepositorysOwnMessageIsACommand(t *testing.T) {
	const message = `"/lgtm\r /approve\n{{if true}}\u00a0/{{end}}hold\nand/or"`
	for _, own := range []string{
		"stale: {after: 1d, message: " + message + "}", "rules: [{stale: {after: 1d, message: " + message + "}}]",
		"reminders: [{name: r, after: 1d, message: " + message + "}]",
	} {
		p, err := policyOf(t, "acme/app", own)
		if err != nil {
			t.Fatal(err)
		}
		opened := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
		writes := step.Decide(p, item.Item{Kind: item.Issue, CreatedAt: opened}, opened.AddDate(0, 0, 2)).Writes
		if body := writes[len(writes)-1].Body; !strings.HasPrefix(body, "`/lgtm`\n`/approve`\n`/hold`\nand/or\n") {
			t.Errorf("%s posts %q", own, body)
		}
	}
}

func TestLockTermsCoverWhatCanBeLocked(t *testing.T) {
	for text, want := range map[string]string{
		"": "[]",
		"{lock: 10d, ignore: [{kind: pr}, {labels: [a, b*]}]}":        "[{issue 240h0m0s [] [a lifecycle/frozen]}]",
		"rules: [{match: {kind: pr, labels: [x]}, lock: 7d}]":         "[{pr 168h0m0s [x] [lifecycle/frozen]}]",
		"{freeze: false, rules: [{match: {labels: [x*]}, lock: 7d}]}": "[{issue 168h0m0s [] []} {pr 168h0m0s [] []}]",
		"{lock: 8d, ignore: [{kind: pr}], freeze: false, " +
			"rules: [{lock: 9d}, {match: {all-labels: [y]}, lock: 7d}]}": "" +
			"[{issue 192h0m0s [] []} {issue 168h0m0s [y] []}]",
	} {
		p, err := try(t, text)
		if got := fmt.Sprint(LockSearches(p)); err != nil || got != want {
			t.Errorf("%s: got %s, %v", text, got, err)
		}
	}
}
