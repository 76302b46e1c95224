package lifecycle_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/lifecycle-reaper/reaper/lifecycle"
)

func parsePolicy(tb testing.TB, text string) *lifecycle.Policy {
	tb.Helper()
	policy, err := lifecycle.ParsePolicy("sample", strings.NewReader(text))
	if err != nil {
		tb.Fatal(err)
	}
	return policy
}

func TestEachSelectorFitsWhatItNamesAndNothingElse(t *testing.T) {
	plain := lifecycle.Item{
		Repo: "acme/app", Kind: lifecycle.Issue, Author: actor("ana"), CreatedAt: dayZero,
		Labels: []string{"a"}, Upvotes: 9,
	}
	for selector, change := range map[string]func(*lifecycle.Item){
		`kind: pr`:                   func(i *lifecycle.Item) { i.Kind = lifecycle.PullRequest },
		`repos: [other]`:             func(i *lifecycle.Item) { i.Repo = "Other/app" },
		`repos: ["*/sdk-*"]`:         func(i *lifecycle.Item) { i.Repo = "acme/sdk-go" },
		`labels: [x, "area*ui"]`:     func(i *lifecycle.Item) { i.Labels = []string{"Area/web/UI"} },
		`all-labels: [a, b]`:         func(i *lifecycle.Item) { i.Labels = []string{"b", "a"} },
		`without-labels: ["*"]`:      func(i *lifecycle.Item) { i.Labels = nil },
		`authors: ["ana[bot]"]`:      func(i *lifecycle.Item) { i.Author = actor("ana[bot]") },
		`authors: ["@deps"]`:         func(i *lifecycle.Item) { i.Author = actor("deps[bot]") },
		`assignees: ["*"]`:           func(i *lifecycle.Item) { i.Assignees = []string{"bo"} },
		`milestones: ["*"]`:          func(i *lifecycle.Item) { i.Milestone = "v2" },
		`types: [epic]`:              func(i *lifecycle.Item) { i.Type = "Epic" },
		`base: ["release-*"]`:        func(i *lifecycle.Item) { i.Base = "release-1" },
		`draft: true`:                func(i *lifecycle.Item) { i.Draft = true },
		`pinned: true`:               func(i *lifecycle.Item) { i.Pinned = true },
		`linked-pr: true`:            func(i *lifecycle.Item) { i.LinkedPR = true },
		`auto-merge: true`:           func(i *lifecycle.Item) { i.AutoMerge = true },
		`opened-by: maintainers`:     func(i *lifecycle.Item) { i.Author = actor("maint") },
		`upvotes: 10`:                func(i *lifecycle.Item) { i.Upvotes = 10 },
		`created-before: 2030-01-01`: func(i *lifecycle.Item) { i.CreatedAt = dayZero.Add(-1) },
		`created-after: 2030-01-02`:  func(i *lifecycle.Item) { i.CreatedAt = dayZero.Add(day) },
		`waiting-on: author`:         func(i *lifecycle.Item) { i.Events = []lifecycle.Event{comment("maint", 0)} },
	} {
		policy, fitting := parsePolicy(t, "exempt: [{"+selector+"}]"), plain
		change(&fitting)
		if d := policy.Decide(plain, dayZero.Add(100*day)); d.Action != lifecycle.MarkStale {
			t.Errorf("%s fits a plain item: %s", selector, d.Reason)
		}
		if d := policy.Decide(fitting, dayZero.Add(100*day)); d.Cause != lifecycle.CauseExempt {
			t.Errorf("%s does not fit %+v", selector, fitting)
		}
	}
}

func TestAPolicyNeedsOnlyTheFactsThatItUses(t *testing.T) {
	for text, want := range map[string]lifecycle.Facts{
		"": 0,
		"exempt: [{labels: [a], draft: true, waiting-on: author}]": 0,
		"exempt: [{pinned: false}]\nignore: [{types: [a]}]":        lifecycle.FactPinned | lifecycle.FactType,
		"rules: [{match: {upvotes: 1, linked-pr: true}}]":          lifecycle.FactUpvotes | lifecycle.FactLinkedPR,
		"exempt: [{milestones: [a], assignees: [a]}]":              lifecycle.FactMilestone | lifecycle.FactAssignees,
		`close: {message: "{{range .Assignees}}@{{.}} {{end}}"}`:   lifecycle.FactAssignees,
	} {
		if got := parsePolicy(t, text).Needs(); got != want {
			t.Errorf("%q needs %b, want %b", text, got, want)
		}
	}
}

func comment(who string, days int) lifecycle.Event {
	return lifecycle.Event{Type: lifecycle.Commented, At: dayZero.AddDate(0, 0, days), Actor: actor(who)}
}

func TestItemsThatTakeNoCommentAreSkipped(t *testing.T) {
	many := slices.Repeat([]lifecycle.Event{comment("bo", 0)}, 2500)
	for want, item := range map[lifecycle.Cause]lifecycle.Item{
		lifecycle.CauseArchived: {Archived: true, Locked: true},
		lifecycle.CauseFull:     {Events: many},
		lifecycle.CauseIdle:     {Events: many[1:]},
	} {
		d := parsePolicy(t, "").Decide(item, dayZero.Add(100*day))
		if d.Cause != want || (d.Writes != nil) != (want == lifecycle.CauseIdle) {
			t.Errorf("got %s with %d writes, want %s", d.Cause, len(d.Writes), want)
		}
	}
}

func TestAFullThreadIsLockedWithoutItsMessage(t *testing.T) {
	item := lifecycle.Item{Events: slices.Repeat([]lifecycle.Event{comment("bo", 0)}, 2500)}
	item.Apply(lifecycle.Event{Type: lifecycle.WasClosed, At: dayZero, Actor: actor("maint")})
	d := parsePolicy(t, "lock: {after: 7d, message: Locking.}").Decide(item, dayZero.Add(7*day))
	if len(d.Writes) != 1 || d.Writes[0].Op != lifecycle.OpLock {
		t.Errorf("got %+v, want only a lock", d.Writes)
	}
}

func TestWhatATailSettles(t *testing.T) {
	const issue, pull, considerate = lifecycle.Issue, lifecycle.PullRequest, "exempt: [{waiting-on: maintainers}]"
	now := dayZero.Add(100 * day)
	for name, c := range map[string]struct {
		policy  string
		kind    lifecycle.Kind
		tail    lifecycle.Event
		touched int
		settles bool
	}{
		"recent activity":               {"", issue, comment("bo", 50), 99, true},
		"a step is due":                 {"", issue, comment("bo", 10), 10, false},
		"under seven days":              {"", issue, comment("bo", 94), 94, false},
		"only robots":                   {"stale: 200d", issue, comment("ci[bot]", 50), 50, false},
		"only robots, but exempt":       {"exempt: [{}]", issue, comment("ci[bot]", 50), 50, false},
		"exempt, with an old reply":     {"exempt: [{}]", pull, comment("bo", 50), 60, true},
		"exempt, with a new reply":      {"exempt: [{}]", pull, comment("bo", 50), 99, false},
		"ignored":                       {"ignore: [{}]", issue, comment("bo", 99), 99, true},
		"an untouched pull request":     {"", pull, comment("bo", 50), 50, true},
		"a thread may have a reply":     {"", pull, comment("bo", 50), 60, false},
		"the last word is out of sight": {considerate, issue, comment("bo", 50), 50, false},
		"the last word is in sight":     {considerate, issue, comment("ana", 50), 50, true},
	} {
		item := lifecycle.Item{
			Kind: c.kind, Author: actor("ana"), CreatedAt: dayZero, UpdatedAt: dayZero.AddDate(0, 0, c.touched),
			Events: []lifecycle.Event{c.tail}, Partial: true, Horizon: c.tail.At,
		}
		if d := parsePolicy(t, c.policy).Decide(item, now); d.Unsettled == c.settles {
			t.Errorf("%s: unsettled is %v", name, d.Unsettled)
		}
	}
}

func TestATailDoesNotSettleThatAClosedItemIsIgnoredForALabelOfItsClose(t *testing.T) {
	reopen := comment("bo", 99)
	reopen.Text = lifecycle.ParseText("/reopen")
	item := lifecycle.Item{
		Closed: true, Labels: []string{"reaped"}, Events: []lifecycle.Event{reopen}, Partial: true, Horizon: reopen.At,
	}
	for closeLabel, unsettled := range map[string]bool{"reaped": true, "": false} {
		policy := parsePolicy(t, "{ignore: [{labels: [reaped]}], close: {add-labels: ["+closeLabel+"]}}")
		if d := policy.Decide(item, dayZero.Add(100*day)); d.Unsettled != unsettled {
			t.Errorf("with the close label %q, unsettled is %v", closeLabel, d.Unsettled)
		}
	}
}

func BenchmarkDecide(b *testing.B) {
	policy := parsePolicy(b, "")
	for _, events := range []int{10, 100, 1000} {
		item := lifecycle.Item{Kind: lifecycle.Issue, Author: actor("ana"), CreatedAt: dayZero}
		for i := range events {
			item.Events = append(item.Events, comment([]string{"bo", "ci[bot]"}[i%2], i))
		}
		b.Run(fmt.Sprint(events, " events"), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				policy.Decide(item, dayZero.AddDate(0, 0, events+30))
			}
		})
	}
}

func TestAnApprovalOfAnEarlierCommitIsNone(t *testing.T) {
	for outdated, want := range map[bool]lifecycle.Cause{false: lifecycle.CauseExempt, true: lifecycle.CauseIdle} {
		item := lifecycle.Item{Kind: lifecycle.PullRequest, CreatedAt: dayZero}
		item.Apply(lifecycle.Event{Type: lifecycle.Approved, At: dayZero, Actor: actor("maint"), Outdated: outdated})
		if d := parsePolicy(t, "exempt: [{approved: true}]").Decide(item, dayZero); d.Cause != want {
			t.Errorf("with Outdated %v the cause is %s, want %s", outdated, d.Cause, want)
		}
	}
}
