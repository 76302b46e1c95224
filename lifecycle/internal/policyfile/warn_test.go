package policyfile

import (
	"strings"
	"testing"
)

func TestWarnings(t *testing.T) {
	for _, c := range []struct{ policy, want string }{
		{`reminders: [{name: r, after: 90d, message: a}]`, `the reminder "r" is never given: its items go stale first`},
		{`{exempt: [{pinned: true}], reminders: [{name: r, after: 90d, message: a}]}`, ""},
		{`{mode: prow, reminders: [{name: r, after: 9d, message: a, unassign: true}]}`, "put Prow's commands in"},
		{`{mode: prow, reminders: [{name: r, after: 9d, message: /unassign, unassign: true}]}`, ""},
		{`lock: {reason: resolved}`, "lock has no after"},
		{`{lock: {reason: resolved}, rules: [{match: {kind: pr}, lock: 9d}]}`, ""},
		{`{mode: prow, stale: {remove-labels: [Lifecycle/Active]}}`, ""},
		{`{mode: prow, rotten: {remove-labels: [lifecycle/active, bug]}}`, "do nothing with mode: prow"},
		{`{mode: prow, hide-old-notices: true}`, "hide-old-notices does nothing"},
		{`exempt: [{kind: issue, approved: true}]`, "only pull requests are approved"},
		{`rules: [{match: {base: [main]}}, {match: {base: [dev]}}, {match: {approved: true}}]`, ""},
		{`rules: [{name: a, match: {kind: pr}}, {name: b, match: {kind: pr, draft: true}}]`,
			`rule "b" can never match: rule "a" comes first`},
		{`rules: [{name: a}, {name: b, match: {upvotes: 3}}]`, `rule "b" can never match: rule "a" comes first`},
		{`rules: [{name: a, match: {labels: ["p/*"]}}, {name: b, match: {all-labels: [x, P/1]}}]`,
			`rule "b" can never match: rule "a" comes first`},
		{`rules: [{name: a, match: {repos: [acme]}}, {name: b, match: {repos: [acme/app]}}]`,
			`rule "b" can never match: rule "a" comes first`},
		{`{ignore: [{kind: pr}], rules: [{match: {kind: pr}}]}`, "all of its items are ignored"},
		{`{exempt: [{labels: [a, b]}], rules: [{match: {labels: [a]}}]}`, "all of its items are exempt"},
		{`rules: [{match: {kind: issue, draft: true}}]`, "only pull requests are drafts"},
		{`rules: [{match: {kind: pr, types: [Bug]}}]`, "only issues"},
		{`rules: [{match: {labels: []}}]`, "an empty list fits nothing"},
		{`rules: [{match: {labels: [a], without-labels: [A]}}]`, "both needs and bars a label"},
		{`exempt: [{created-after: 2021-01-01, created-before: 2020-01-01}]`, "can never match: created-after"},
		{`exempt: [{labels: [lifecycle/stale]}]`, "which exempts them"},
		{`{mode: prow, close: {delete-branch: true}}`, "do nothing with mode: prow"},
		{`{commands: {save: []}, close: {message: "Say /reopen."}}`, "use /reopen, which is turned off"},
		{`{commands: {advance: []}, stale: {message: "Say /close."}}`, "use /close, which is turned off"},
		{`{stale: {message: "/lifecycle frozen"}, rules: [{name: a, freeze: false}]}`,
			`rule "a" has a message that tells people to use /lifecycle frozen`},

		{`rules: [{match: {kind: pr, draft: true}}, {match: {kind: pr}}]`, ""},
		{`rules: [{match: {labels: [a]}}, {match: {labels: [a, b]}}]`, ""},
		{`rules: [{match: {labels: [a, b], without-labels: [a]}}]`, ""},
		{`{commands: {advance: []}, stale: {message: "example.com/close it"}}`, ""},
		{`{commands: {advance: []}, stale: {message: "Say /remove-lifecycle"}}`, ""},
	} {
		text, want := c.policy, c.want
		got := strings.Join(Warnings(parse(t, text)), "\n")
		if !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}
