// Package demo sweeps a made-up repository each day for some months, and tells what happens.
package demo

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker/memory"
)

// ownPolicy adds to the built-in policy what that leaves off.
const ownPolicy = `reminders: [{name: review, match: {kind: pr}, after: 30d, message: "Any reviewer?"}]
per-repo: {sample/app: {lock: 7d}}`

const storyForm = `A made-up repository, %s, is swept each day for %d days. These are opened on day 0:

%s
Reminders and locks are off unless you ask for them. Here the policy says:

%s

Each mark comes with a notice, and the next waits its full time after it. The first was:

%s

See your own repository, with nothing written: reaper plan OWNER/REPO`

// Play runs the real sweep each day of a story that ends at the given time.
// It returns the story as lines of text, and the plan for the day after.
func Play(ctx context.Context, builtin []byte, end time.Time) ([]string, *result.Report, error) {
	p, err := policyfile.Parse("demo", strings.NewReader(ownPolicy), builtin)
	if err != nil {
		return nil, nil, err
	}
	now := end.UTC().Truncate(time.Second).Add(-sampleDays * when.Day)
	host := &memory.Tracker{Self: item.Actor{Login: "reaper", App: true}, Now: func() time.Time { return now }}
	daily := sweep.Sweep{Policy: p, Now: host.Now}
	var diary, firstNotice string
	for i, f := range followedItems {
		host.Items = append(host.Items, sampleItem(i+1, f.Kind, f.Title, now))
		diary += fmt.Sprintf("  #%d  %-5s  %s\n", i+1, f.Kind, f.Title)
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
		for _, it := range run.Report.Items {
			if it.Status != result.Planned || it.Number > len(followedItems) {
				continue
			}
			why, sinceClose, _ := strings.Cut(it.Reason, "; ")
			if it.Action == item.Lock {
				why = sinceClose + " the close"
			}
			happened = append(happened, fmt.Sprintf("#%d %s: %s", it.Number, stepWords[it.Action], why))
			for _, w := range it.Writes {
				if it.Action == item.MarkStale {
					firstNotice = cmp.Or(firstNotice, result.Words(w.Body))
				}
			}
		}
		if run.Apply(ctx, host); run.Stopped != nil {
			return nil, nil, run.Stopped
		}
		if happened != nil {
			diary += fmt.Sprintf("\nday %-4d %s\n", today, strings.Join(happened, "\n         "))
		}
	}
	last := daily.Plan(ctx, host)
	last.Report.Targets, last.Report.Policy = []string{sampleRepo}, "the demo's policy"
	wrapped := strings.NewReplacer(". If", ".\nIf", " and closed", "\nand closed").Replace(firstNotice)
	story := fmt.Sprintf(storyForm, sampleRepo, sampleDays, diary, indent("  ", ownPolicy), indent("  | ", wrapped))
	return strings.Split(story, "\n"), last.Report, last.Stopped
}

func indent(margin, text string) string { return margin + strings.ReplaceAll(text, "\n", "\n"+margin) }

var stepWords = map[item.Action]string{
	item.MarkStale: "goes stale", item.MarkRotten: "goes rotten", item.Close: "is closed",
	item.Revive: "is saved", item.Freeze: "is frozen", item.Reopen: "is reopened",
	item.Remind: "gets a reminder", item.Lock: "is locked",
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
	followedItems = []item.Item{
		{Kind: item.Issue, Title: "Typo in a log message"},
		{Kind: item.Issue, Title: "Crash when the disk is full"},
		{Kind: item.Issue, Title: "Roadmap: plugin API"},
		{Kind: item.PullRequest, Title: "Try a faster parser"},
		{Kind: item.Issue, Title: "Dark mode for the settings page"},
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
