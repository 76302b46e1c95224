// Package demo sweeps a made-up repository each day for some months, and tells what happens.
package demo

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker/memory"
)

// A Story is some months of a sample repository, swept each day.
type Story struct {
	diary  string         // the remarks on the followed items, and the steps that the reaper took on them
	notice string         // the first that was posted
	Plan   *result.Report // for the day after the story
}

// A noticeKeeper is the demo's tracker, which also keeps the first notice.
type noticeKeeper struct {
	memory.Tracker
	notice string
}

func (k *noticeKeeper) Write(ctx context.Context, i item.Item, ws []step.Write) ([]step.Write, error) {
	for _, w := range ws {
		if w.Marker().Step == item.MarkStale {
			k.notice = cmp.Or(k.notice, w.Body)
		}
	}
	return k.Tracker.Write(ctx, i, ws)
}

// Play runs the real sweep each day of a story that ends at the given time.
func Play(ctx context.Context, p *policy.Policy, end time.Time) (*Story, error) {
	now := end.UTC().Truncate(time.Second).Add(-sampleDays * when.Day)
	clock := func() time.Time { return now }
	host := &noticeKeeper{Tracker: memory.Tracker{Self: item.Actor{Login: "reaper", App: true}, Now: clock}}
	daily := sweep.Sweep{Policy: p, Now: clock}
	story := &Story{}
	for i, f := range followedItems {
		host.Items = append(host.Items, sampleItem(i+1, f.kind, f.title, now))
	}
	for today := 0; today < sampleDays; today, now = today+1, now.Add(when.Day) {
		if today > 0 && (today%5 == 0 || today%7 == 0) {
			host.Items = append(host.Items, backlogItem(len(host.Items)+1, now))
		}
		var happened []string
		for _, r := range sampleRemarks {
			if r.day == today {
				comment := item.Event{Type: item.Commented, At: now, Actor: r.actor, Text: item.ParseText(r.says)}
				host.Items[r.number-1].Apply(comment)
				happened = append(happened, fmt.Sprintf("#%d %s says %q", r.number, r.actor, r.says))
			}
		}
		run := daily.Plan(ctx, host)
		run.Apply(ctx, host)
		if run.Stopped != nil {
			return nil, run.Stopped
		}
		for _, it := range run.Report.Items {
			if it.Status == result.Done && it.Number <= len(followedItems) {
				why, sinceClose, _ := strings.Cut(it.Reason, "; ")
				if it.Action == item.Lock {
					why = sinceClose + " the close"
				}
				happened = append(happened, fmt.Sprintf("#%d %s: %s", it.Number, stepWords[it.Action], why))
			}
		}
		if happened != nil {
			story.diary += fmt.Sprintf("\nday %-4d %s\n", today, strings.Join(happened, "\n         "))
		}
	}
	last := daily.Plan(ctx, host)
	story.notice, story.Plan = host.notice, last.Report
	story.Plan.Targets = []string{sampleRepo}
	return story, last.Stopped
}

// Policy adds to the built-in policy what that leaves off.
const Policy = `reminders: [{name: review, match: {kind: pr}, after: 30d, message: "Any reviewer?"}]
per-repo: {sample/app: {lock: 7d}}`

var stepWords = map[item.Action]string{
	item.MarkStale: "goes stale", item.MarkRotten: "goes rotten", item.Close: "is closed",
	item.Revive: "is saved", item.Freeze: "is frozen", item.Reopen: "is reopened",
	item.Remind: "gets a reminder", item.Lock: "is locked",
}

// Lines tells the story as text.
func (s *Story) Lines() []string {
	const opening = "A made-up repository, %s, is swept each day for %d days. These are opened on day 0:"
	lines := []string{fmt.Sprintf(opening, sampleRepo, sampleDays), ""}
	for i, followed := range followedItems {
		lines = append(lines, fmt.Sprintf("  #%d  %-5s  %s", i+1, followed.kind, followed.title))
	}
	lines = append(lines, strings.Split(s.diary, "\n")...)
	lines = append(lines, "Reminders and locks are off unless you ask for them. Here the policy says:", "")
	for line := range strings.SplitSeq(Policy, "\n") {
		lines = append(lines, "  "+line)
	}
	const aboutNotices = "Each mark comes with a notice, and the next waits its full time after it. The first was:"
	lines = append(lines, "", aboutNotices, "")
	wrapped := strings.NewReplacer(". If", ".\nIf", " and closed", "\nand closed").Replace(s.notice)
	for line := range strings.SplitSeq(wrapped, "\n") {
		lines = append(lines, strings.TrimRight("  | "+line, " "))
	}
	return append(lines, "", "See your own repository, with nothing written: reaper plan OWNER/REPO")
}

const (
	sampleRepo = "sample/app"
	sampleDays = 160 // how long the story runs
)

var (
	reporter   = item.Actor{Login: "sample-reporter"}
	passerby   = item.Actor{Login: "sample-user"}
	maintainer = item.Actor{Login: "sample-maintainer", Member: true}
	robot      = item.Actor{Login: "sample-ci", App: true}
)

// The first items each show one part of the lifecycle.
var (
	followedItems = []struct {
		kind  item.Kind
		title string
	}{
		{item.Issue, "Typo in a log message"},
		{item.Issue, "Crash when the disk is full"},
		{item.Issue, "Roadmap: plugin API"},
		{item.PullRequest, "Try a faster parser"},
		{item.Issue, "Dark mode for the settings page"},
	}
	sampleRemarks = []struct {
		day, number int
		actor       item.Actor
		says        string
	}{
		{85, 4, robot, "Build passed."},
		{97, 2, reporter, "Still happens on the latest release."},
		{104, 3, maintainer, "/lifecycle frozen"},
		{140, 4, robot, "This needs a rebase."},
		{156, 5, passerby, "/reopen"},
	}
)

func sampleItem(number int, kind item.Kind, title string, opened time.Time) *item.Item {
	return &item.Item{
		ID: fmt.Sprint(number), Repo: sampleRepo, Number: number, Kind: kind, Title: title,
		URL:    fmt.Sprintf("https://example.com/%s/%d", sampleRepo, number),
		Author: reporter, CreatedAt: opened, UpdatedAt: opened,
	}
}

// backlogItem makes up an item, to give the demo's report a backlog to show.
func backlogItem(number int, opened time.Time) *item.Item {
	faults := []string{
		"Slow start-up in", "Unclear error from", "Flaky test for", "Document", "Add retries to",
		"Memory growth in", "Tidy up",
	}
	parts := []string{
		"the importer", "the scheduler", "the web console", "the cache",
		"search", "the installer", "sign-in", "exports",
	}
	kind := item.Issue
	if number%4 == 0 {
		kind = item.PullRequest
	}
	return sampleItem(number, kind, faults[number%len(faults)]+" "+parts[number%len(parts)], opened)
}
