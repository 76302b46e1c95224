package lifecycle_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
)

func TestEachSelectorFitsWhatItNamesAndNothingElse(t *testing.T) {
	plain := item.Item{
		Repo: "acme/app", Kind: item.Issue, Author: actor("ana"), CreatedAt: dayZero,
		Labels: []string{"a"}, Upvotes: 9,
	}
	for selector, change := range map[string]func(*item.Item){
		`kind: pr`:                   func(i *item.Item) { i.Kind = item.PullRequest },
		`repos: [other]`:             func(i *item.Item) { i.Repo = "Other/app" },
		`repos: ["*/sdk-*"]`:         func(i *item.Item) { i.Repo = "acme/sdk-go" },
		`labels: [x, "area*ui"]`:     func(i *item.Item) { i.Labels = []string{"Area/web/UI"} },
		`all-labels: [a, b]`:         func(i *item.Item) { i.Labels = []string{"b", "a"} },
		`without-labels: ["*"]`:      func(i *item.Item) { i.Labels = nil },
		`authors: ["ana[bot]"]`:      func(i *item.Item) { i.Author = actor("ana[bot]") },
		`authors: ["@deps"]`:         func(i *item.Item) { i.Author = actor("deps[bot]") },
		`assignees: ["*"]`:           func(i *item.Item) { i.Assignees = []string{"bo"} },
		`milestones: ["*"]`:          func(i *item.Item) { i.Milestone = "v2" },
		`types: [epic]`:              func(i *item.Item) { i.Type = "Epic" },
		`base: ["release-*"]`:        func(i *item.Item) { i.Base = "release-1" },
		`draft: true`:                func(i *item.Item) { i.Draft = true },
		`pinned: true`:               func(i *item.Item) { i.Pinned = true },
		`linked-pr: true`:            func(i *item.Item) { i.LinkedPR = true },
		`auto-merge: true`:           func(i *item.Item) { i.AutoMerge = true },
		`opened-by: maintainers`:     func(i *item.Item) { i.Author = actor("maint") },
		`upvotes: 10`:                func(i *item.Item) { i.Upvotes = 10 },
		`created-before: 2030-01-01`: func(i *item.Item) { i.CreatedAt = dayZero.Add(-1) },
		`created-after: 2030-01-02`:  func(i *item.Item) { i.CreatedAt = dayZero.Add(day) },
		`waiting-on: author`:         func(i *item.Item) { i.Events = []item.Event{question("maint", 0)} },
	} {
		p, fitting := storyPolicy(t, "exempt: [{"+selector+"}]"), plain
		change(&fitting)
		if d := step.Decide(p, plain, dayZero.Add(100*day)); d.Action != item.MarkStale {
			t.Errorf("%s fits a plain item: %s", selector, d.Reason)
		}
		if d := step.Decide(p, fitting, dayZero.Add(100*day)); d.Cause != step.CauseExempt {
			t.Errorf("%s does not fit %+v", selector, fitting)
		}
	}
}

func TestAPolicyNeedsOnlyTheFactsThatItUses(t *testing.T) {
	for text, want := range map[string]policy.Facts{
		"":                                     0,
		"exempt: [{labels: [a], draft: true}]": 0,
		"exempt: [{waiting-on: author}]":       policy.FactAsks,
		"exempt: [{pinned: false}]\nignore: [{types: [a]}]":      policy.FactPinned | policy.FactType,
		"rules: [{match: {upvotes: 1, linked-pr: true}}]":        policy.FactUpvotes | policy.FactLinkedPR,
		"exempt: [{milestones: [a], assignees: [a]}]":            policy.FactMilestone | policy.FactAssignees,
		`close: {message: "{{range .Assignees}}@{{.}} {{end}}"}`: policy.FactAssignees,
	} {
		if got := storyPolicy(t, text).Needs(); got != want {
			t.Errorf("%q needs %b, want %b", text, got, want)
		}
	}
}

func comment(who string, days int) item.Event {
	return item.Event{Type: item.Commented, At: dayZero.AddDate(0, 0, days), Actor: actor(who)}
}

func question(who string, days int) item.Event {
	e := comment(who, days)
	e.Text = item.ParseText("Which version do you run?")
	return e
}

func TestItemsThatTakeNoCommentAreSkipped(t *testing.T) {
	many := slices.Repeat([]item.Event{comment("bo", 0)}, 2500)
	for want, it := range map[step.Cause]item.Item{
		step.CauseArchived: {Archived: true, Locked: true},
		step.CauseFull:     {Events: many},
		step.CauseIdle:     {Events: many[1:]},
	} {
		d := step.Decide(storyPolicy(t, ""), it, dayZero.Add(100*day))
		if d.Cause != want || (d.Writes != nil) != (want == step.CauseIdle) {
			t.Errorf("got %s with %d writes, want %s", d.Cause, len(d.Writes), want)
		}
	}
}

func TestAFullThreadIsLockedWithoutItsMessage(t *testing.T) {
	it := item.Item{Events: slices.Repeat([]item.Event{comment("bo", 0)}, 2500)}
	it.Apply(item.Event{Type: item.WasClosed, At: dayZero, Actor: actor("maint")})
	d := step.Decide(storyPolicy(t, "lock: {after: 7d, message: Locking.}"), it, dayZero.Add(7*day))
	if len(d.Writes) != 1 || d.Writes[0].Op != step.OpLock {
		t.Errorf("got %+v, want only a lock", d.Writes)
	}
}

func TestWhatATailSettles(t *testing.T) {
	const issue, pull, considerate = item.Issue, item.PullRequest, "exempt: [{waiting-on: maintainers}]"
	const orApproved = "exempt: [{waiting-on: maintainers}, {approved: true}]"
	now := dayZero.Add(100 * day)
	for name, c := range map[string]struct {
		policy  string
		kind    item.Kind
		tail    item.Event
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
		"an approval would decide":      {"exempt: [{approved: true}]", pull, comment("ana", 50), 50, false},
		"exempt, approved or not":       {orApproved, pull, comment("ana", 50), 50, true},
		"an approval would pick a rule": {
			orApproved + "\nrules: [{match: {approved: true}}]", pull, comment("ana", 50), 50, false,
		},
	} {
		it := item.Item{
			Kind: c.kind, Author: actor("ana"), CreatedAt: dayZero, UpdatedAt: dayZero.AddDate(0, 0, c.touched),
			Events: []item.Event{c.tail}, Partial: true, Horizon: c.tail.At,
		}
		if d := step.Decide(storyPolicy(t, c.policy), it, now); d.Unsettled == c.settles {
			t.Errorf("%s: unsettled is %v", name, d.Unsettled)
		}
	}
}

func TestATailDoesNotSettleThatNobodyHasAskedWhereAnAskMayShareASecond(t *testing.T) {
	p, crowd := storyPolicy(t, "exempt: [{waiting-on: maintainers}]"), comment("bo", 0)
	review := item.Event{Type: item.Reviewed, At: dayZero, Actor: actor("maint")}
	for name, it := range map[string]item.Item{
		"behind the tail":    {Kind: item.Issue, Events: []item.Event{crowd}, Horizon: dayZero},
		"in a review thread": {Kind: item.PullRequest, Events: []item.Event{review}},
	} {
		it.Author, it.CreatedAt, it.UpdatedAt, it.Partial = actor("ana"), dayZero, dayZero, true
		if !step.Decide(p, it, dayZero.Add(100*day)).Unsettled {
			t.Errorf("an ask may be %s, but the decision is settled", name)
		}
	}
}

func TestATailDoesNotSettleThatAClosedItemStaysSoForBeingIgnored(t *testing.T) {
	p := storyPolicy(t, "ignore: [{}]")
	for days, unsettled := range map[int]bool{99: true, 90: false} {
		reopen := comment("bo", days)
		reopen.Text = item.ParseText("/reopen")
		it := item.Item{Closed: true, Partial: true, Horizon: reopen.At}
		if it.Apply(reopen); step.Decide(p, it, dayZero.Add(100*day)).Unsettled != unsettled {
			t.Errorf("after a /reopen on day %d, want unsettled to be %v", days, unsettled)
		}
	}
}

func TestATailDoesNotSettleALockThatAnActMayHaveCrossed(t *testing.T) {
	p := storyPolicy(t, "lock: 7d")
	p.Self = "reaper[bot]"
	for who, unsettled := range map[string]bool{"bo": true, "ci[bot]": false} {
		it := item.Item{Closed: true, Partial: true, Horizon: dayZero}
		for _, e := range []item.Event{comment("ana", 0), comment(who, 9)} {
			it.Apply(e)
		}
		it.Apply(item.Event{Type: item.WasLocked, At: it.UpdatedAt, Actor: actor(p.Self)})
		if step.Decide(p, it, dayZero.Add(10*day)).Unsettled != unsettled {
			t.Errorf("after a comment by %s, want unsettled to be %v", who, unsettled)
		}
	}
}

func TestACrossedLockIsFoundBeforeTheReviewThreadsAreRead(t *testing.T) {
	p := storyPolicy(t, "rules: [{match: {state: closed}, lock: 7d}]")
	p.Self = "github-actions[bot]"
	it, crossing := item.Item{Kind: item.PullRequest, CreatedAt: dayZero, Closed: true, Partial: true}, comment("bo", 9)
	it.Events = []item.Event{
		{Type: item.WasClosed, At: dayZero, Actor: actor("maint")},
		crossing, {Type: item.WasLocked, At: crossing.At, Actor: actor(p.Self)},
	}
	if it.Locked = true; !step.Decide(p, it, dayZero.Add(10*day)).Unsettled {
		t.Error("it is settled that the lock stays")
	}
}

func TestATailSettlesNothingThatMayFollowFromAnEarlierStep(t *testing.T) {
	own := func(day int, what item.EventType, name, marker string) item.Event {
		return item.Event{
			Type: what, At: dayZero.AddDate(0, 0, day), Actor: actor("reaper[bot]"), Name: name,
			Text: item.ParseText("<!-- reaper:v1 " + marker + " -->"),
		}
	}
	byProw := own(80, item.Unlabeled, "lifecycle/stale", "")
	byProw.Actor = actor("prow[bot]")
	merge := item.Event{Type: item.FixMerged, At: dayZero.Add(81 * day)}
	command := comment("ci[bot]", 92)
	command.Text = item.ParseText("/remove-lifecycle")
	for name, c := range map[string]struct {
		policy string
		locked bool
		tail   []item.Event
	}{
		"its lock, under a policy that locks no more": {"", true, []item.Event{comment("bo", 50)}},
		"the comment that a reminder hides": {
			"{hide-old-notices: true, reminders: [{name: a, after: 30d, message: Hi}]}", false,
			[]item.Event{comment("bo", 50), own(99, item.Commented, "", "step=remind name=a hides=1")},
		},
		"the silence that an act beside the label ended": {"", false, []item.Event{
			own(50, item.Unlabeled, "lifecycle/stale", ""), comment("bo", 90),
			own(90, item.Labeled, "lifecycle/stale", ""), own(90, item.Commented, "", "step=stale"),
		}},
		"the activity that makes a command void": {"", false, []item.Event{command}},
		"the answer to needs-info, while it is frozen": {"needs-info: ask", false, []item.Event{
			own(50, item.Labeled, "ask", ""), own(50, item.Labeled, "lifecycle/frozen", ""), comment("bo", 60),
		}},
		"the close whose label made it ignored": {
			"{ignore: [{labels: [gone]}], close: {add-labels: [gone]}}", false, []item.Event{
				own(50, item.Labeled, "lifecycle/rotten", ""), own(80, item.Labeled, "gone", ""), comment("bo", 81),
			},
		},
		"the answer that crossed a notice": {"", false, []item.Event{
			own(80, item.Commented, "", "step=stale"), own(80, item.Labeled, "lifecycle/stale", ""), merge,
		}},
		"the lock that it took off": {"", false, []item.Event{comment("bo", 50), own(60, item.Unlocked, "", "")}},
		"the close whose label gave it another rule": {
			"{rules: [{match: {labels: [gone]}, stale: {after: never, label: old}}], close: {add-labels: [gone]}}",
			false, []item.Event{
				own(50, item.Labeled, "lifecycle/stale", ""), own(80, item.Labeled, "gone", ""), comment("bo", 81),
			},
		},
		"a reminder in the silence that a change of rule did not end": {
			"{rules: [{match: {labels: [keep]}, stale: 1y}], reminders: [{name: a, after: 30d, message: Hi}]}",
			false, []item.Event{{Type: item.Labeled, At: merge.At, Actor: actor("ci[bot]"), Name: "keep"}},
		},
		"the close whose label is left on a frozen item": {"close: {add-labels: [gone]}", false, []item.Event{
			own(50, item.Labeled, "lifecycle/frozen", ""), own(50, item.Labeled, "gone", ""), comment("bo", 60),
		}},
		"the activity for which Prow revived it": {"{mode: prow, stale: 10d}", false, []item.Event{byProw}},
	} {
		p := storyPolicy(t, c.policy)
		p.Self = "reaper[bot]"
		it := item.Item{Kind: item.Issue, CreatedAt: dayZero, Locked: c.locked, Partial: true, Horizon: c.tail[0].At}
		for _, e := range c.tail {
			it.Apply(e)
		}
		if d := step.Decide(p, it, dayZero.Add(100*day)); !d.Unsettled || d.Estimate != step.Unknown {
			t.Errorf("%s may be out of sight, but unsettled is %v, and the estimate %v", name, d.Unsettled, d.Estimate)
		}
	}
}

func TestAnOldReplyInAThreadMayAnswerNeedsInfoOnAFrozenPullRequest(t *testing.T) {
	it := item.Item{
		Kind: item.PullRequest, CreatedAt: dayZero, UpdatedAt: dayZero.Add(60 * day), Partial: true,
		Labels: []string{"ask", "lifecycle/frozen"},
	}
	if d := step.Decide(storyPolicy(t, "needs-info: ask"), it, dayZero.Add(100*day)); !d.Unsettled {
		t.Errorf("it is settled without its review threads: %s", d.Reason)
	}
}

func TestAMarkIsNoEstimateWhereAReminderUnderAnotherLimitMayBeDue(t *testing.T) {
	const reminders = "reminders: [{name: ping, after: 3d, message: Hi.}]"
	for text, want := range map[string]step.Estimate{
		reminders: step.Doubtful, reminders + "\nlimit: {stale: 0}": step.Unknown,
	} {
		it := item.Item{Kind: item.Issue, CreatedAt: dayZero, Partial: true, Horizon: dayZero.Add(80 * day)}
		it.Apply(comment("ci[bot]", 80))
		if got := step.Decide(storyPolicy(t, text), it, dayZero.Add(100*day)).Estimate; got != want {
			t.Errorf("under %q the estimate is %v, want %v", text, got, want)
		}
	}
}

func BenchmarkDecide(b *testing.B) {
	p := storyPolicy(b, "")
	for _, events := range []int{10, 100, 1000} {
		it := item.Item{Kind: item.Issue, Author: actor("ana"), CreatedAt: dayZero}
		for i := range events {
			it.Events = append(it.Events, comment([]string{"bo", "ci[bot]"}[i%2], i))
		}
		b.Run(fmt.Sprint(events, " events"), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				step.Decide(p, it, dayZero.AddDate(0, 0, events+30))
			}
		})
	}
}

func TestAnApprovalOfAnEarlierCommitIsNone(t *testing.T) {
	for outdated, want := range map[bool]step.Cause{false: step.CauseExempt, true: step.CauseIdle} {
		it := item.Item{Kind: item.PullRequest, CreatedAt: dayZero}
		it.Apply(item.Event{Type: item.Approved, At: dayZero, Actor: actor("maint"), Outdated: outdated})
		if d := step.Decide(storyPolicy(t, "exempt: [{approved: true}]"), it, dayZero); d.Cause != want {
			t.Errorf("with Outdated %v the cause is %s, want %s", outdated, d.Cause, want)
		}
	}
}
