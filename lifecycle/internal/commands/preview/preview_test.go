package preview

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

var today = time.Date(2030, 1, 1, 9, 0, 0, 0, time.UTC)

func parse(t *testing.T, text string) *policy.Policy {
	t.Helper()
	builtin, err := os.ReadFile("../../../../policy.yaml")
	if err != nil {
		t.Fatal(err)
	}
	p, err := policyfile.Parse("test", strings.NewReader(text), builtin)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestEveryCommentThatCanBePostedIsFound(t *testing.T) {
	for text, want := range map[string]string{
		"stale: {message: 'X {{.CloseDate}}'}":                                      "X 2030-05-31",
		"stale: {after: never, message: X}":                                         "X",
		"rotten: {message: 'X {{if eq .Kind \"pr\"}}pull{{end}}'}":                  "X pull",
		"{stale: never, close: {message: X}}":                                       "X",
		"revive: {by: command, message: X}":                                         "X",
		"{close: never, lock: {after: 1d, message: X}}":                             "X",
		"{ignore: [{state: open}], lock: {after: 1d, message: X}}":                  "X",
		"{lock: 10d, messages: {lock-warning: 'X {{.LockDate}}'}}":                  "X 2030-06-10",
		"messages: {reopen-refused: X}":                                             "X",
		"{mode: prow, messages: {taken-back: X}}":                                   "X\n\n/reopen",
		"{mode: prow, close: {message: X}}":                                         "X\n\n/close",
		"{ignore: [{without-labels: [bug]}], close: {message: X}}":                  "X",
		"{exempt: [{waiting-on: maintainers}], close: {message: X}}":                "X",
		"exempt: [{waiting-on: maintainers}]":                                       "[this comment](https:",
		"ignore: [{waiting-on: maintainers}]":                                       "[this review](https:",
		"rules: [{match: {waiting-on: author}}]":                                    "As a draft, it is waiting",
		"rules: [{match: {waiting-on: maintainers}, stale: {message: X}}]":          "X",
		"stale: {message: 'X {{.AskedURL}}'}":                                       "X https://example.com/",
		"reminders: [{name: a, after: 9d, message: 'X {{.AskedURL}}'}]":             "X https://example.com/",
		"needs-info: {label: [a, b], message: 'X {{.CloseDate}}'}":                  "X 2030-01-15",
		"{needs-info: a, exempt: [{waiting-on: maintainers}]}":                      "answer. If none comes",
		"{needs-info: a, exempt: [{pinned: true}]}":                                 "answer. It will not be closed",
		"per-repo: {acme/app: {close: {message: 'X {{.Repo}}'}}}":                   "X acme/app",
		"rules: [{match: {approved: true, auto-merge: true}, close: {message: X}}]": "X",
		"rules: [{match: {authors: [dep-*]}, close: {message: 'X {{.Author}}'}}]":   "X dep-sample",
		"rules: [{match: {state: closed}, lock: {after: 2d, message: X}}]":          "X",
		"rules: [{match: {opened-by: others}}, {name: b, stale: {message: X}}]":     "X",
		"reminders: [{name: a, after: 400d, match: {upvotes: 9}, message: X}]":      "X",
		"reminders: [{name: a, after: 1d, repeat: 1d, message: a}, " +
			"{name: b, follows: a, after: 30d, message: X}]": "X",
	} {
		found := Comments(parse(t, text), today)
		if !slices.ContainsFunc(found, func(e result.Example) bool { return strings.Contains(e.Text, want) }) {
			t.Errorf("%s: none of %d comments says %q", text, len(found), want)
		}
	}
}

func TestACommentThatCannotBePostedIsNotShown(t *testing.T) {
	for _, text := range []string{
		"close: {after: never, message: XX}",
		"lock: {message: XX}",
		"{exempt: [{waiting-on: maintainers}], ignore: [{waiting-on: author}], stale: {message: XX}}",
		"{exempt: [{waiting-on: author}], stale: {message: '{{if .AskedURL}}XX{{end}} Hello.'}}",
		"messages: {taken-back: XX, lock-warning: XX}",
		"{ignore: [{kind: pr}], messages: {reopen-refused: XX}}",
		"{ignore: [{state: closed}], lock: {after: 9d, message: XX}, messages: {lock-warning: XX}}",
		"{ignore: [{state: open}], stale: {message: XX}}",
		"rules: [{match: {kind: pr}}, {match: {draft: true}, stale: {message: XX}}]",
		"reminders: [{name: a, after: never, message: XX}]",
	} {
		for _, e := range Comments(parse(t, text), today) {
			if strings.Contains(e.Text, "XX") {
				t.Errorf("%s: shows %+v", text, e)
			}
		}
	}
}

func TestOnlyTheCommentsThatDifferAreChanges(t *testing.T) {
	const rule = "rules: [{name: a, match: {labels: [a]}, lock: {after: 9d, message: Old.}}]"
	for _, c := range []struct {
		old, new string
		want     []string
	}{
		{rule, rule, nil},
		{"", "exempt: [{waiting-on: author}]", nil},
		{"", "rules: [{match: {kind: pr}}]", nil},
		{"", "rules: [{name: a, match: {labels: [a]}}]", nil},
		{rule, strings.Replace(rule, "Old", "New", 1), []string{"Old. to New."}},
		{"", "per-repo: {acme/app: {revive: {message: New.}}}", []string{" to New."}},
		{"reminders: [{name: r, after: 9d, message: Old.}]", "", []string{"Old. to "}},
	} {
		var got []string
		for _, change := range Changes(parse(t, c.old), parse(t, c.new), today) {
			got = append(got, change.Before+" to "+change.After)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("from %s to %s: got %q, want %q", c.old, c.new, got, c.want)
		}
	}
}

func TestACommentWithNothingNewIsLeftOut(t *testing.T) {
	for _, e := range Comments(parse(t, "{needs-info: a, exempt: [{pinned: true}]}"), today) {
		if strings.HasPrefix(e.About, "The rotten notice") && strings.Contains(e.About, "if exempt") {
			t.Errorf("shows %+v", e)
		}
	}
}
