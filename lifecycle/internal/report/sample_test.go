package report

import (
	"fmt"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
)

var sampleNow = time.Date(2030, time.March, 1, 3, 0, 0, 0, time.UTC)

func inDays(n int) time.Time { return sampleNow.AddDate(0, 0, n) }

func sampleRef(number int, title string) result.Ref {
	ref := result.Ref{Repo: "acme/app", Number: number, Kind: item.Issue, Title: title}
	ref.URL = fmt.Sprintf("https://github.example/acme/app/issues/%d", number)
	if number%2 == 0 {
		ref.Kind, ref.URL = item.PullRequest, fmt.Sprintf("https://github.example/acme/app/pull/%d", number)
	}
	return ref
}

// idleItem is fresh, and due to be marked stale if it has been idle for 90 days.
func idleItem(number, idle int) *result.Item {
	it := &result.Item{
		Ref: sampleRef(number, fmt.Sprintf("Sample item %d", number)), Rule: "default", Stage: item.Fresh,
		LastActivity: inDays(-idle), Action: item.None, Status: result.NoStatus, Cause: step.CauseIdle,
		Reason: fmt.Sprintf("idle %d days, since a comment by ana", idle),
		Next:   step.Due{Action: item.MarkStale, At: inDays(90 - idle)}, ClosesAt: inDays(150 - idle),
	}
	if idle >= 90 {
		it.Action, it.Status = item.MarkStale, result.Planned
		it.Next, it.ClosesAt = step.Due{Action: item.MarkRotten, At: inDays(30)}, inDays(60)
		it.Writes = []result.Write{
			{Op: step.OpAddLabels, Labels: []string{"lifecycle/stale"}},
			{Op: step.OpComment, Body: fmt.Sprintf("Quiet for %d days.\n\n<!-- reaper:v1 step=stale -->", idle)},
		}
	}
	return it
}

func deferredItem(number, idle int) *result.Item {
	it := idleItem(number, idle)
	it.Status, it.Writes = result.Deferred, nil
	it.Next, it.ClosesAt = step.Due{Action: item.MarkStale, At: inDays(1)}, inDays(61)
	return it
}

func emptyPlan() *result.Report {
	return &result.Report{
		Version: result.Version, Command: result.Sweep, DryRun: true, At: sampleNow, Complete: true,
		Origin: result.Origin{Targets: []string{"acme/app"}, Policy: "policy.yaml"},
		API:    result.Usage{Requests: 3, Points: 5, PointsLeft: new(4995)},
	}
}

// shortPlan has few enough items for all to be listed.
func shortPlan() *result.Report {
	r := emptyPlan()
	r.Items = []*result.Item{
		{
			Ref: sampleRef(7, "Crash when the settings file is empty"), Rule: "default", Stage: item.Stale,
			LastActivity: inDays(-1), Action: item.Revive, Status: result.Planned, Cause: step.CauseActivity,
			Reason: "a comment by ben on 2030-02-28",
			Next:   step.Due{Action: item.MarkStale, At: inDays(89)}, ClosesAt: inDays(149),
		},
		{
			Ref: sampleRef(2, "Rework the cache so that it survives a restart, "+
				"shares its entries between workers and never grows"),
			Rule: "needs-info", Stage: item.Rotten, LastActivity: inDays(-1150),
			Action: item.Close, Status: result.Planned, Cause: step.CauseIdle,
			Reason: "idle 1150 days, since triage/needs-information was added by a-maintainer; " +
				"rotten notice on 2030-01-30",
			Writes: []result.Write{
				{Op: step.OpComment, Body: "Goodbye, @ana.\n\nSay `/reopen` to go on.\n\n" +
					"<!-- reaper:v1 step=close -->"},
				{Op: step.OpClose}, {Op: step.OpDeleteBranch},
			},
		},
		idleItem(3, 115),
		idleItem(10, 40),
		{
			Ref: sampleRef(5, "Roadmap"), Rule: "default", Stage: item.Frozen,
			Action: item.None, Status: result.NoStatus,
			Cause: step.CauseFrozen, Reason: "frozen, so it never moves",
			Notes: []string{"/close from cy on 2030-02-20: refused, only the author and maintainers may use it"},
		},
	}
	r.Forecast = forecastOf(r)
	return r
}

// longPlan has a limit, and too many items to list.
func longPlan() *result.Report {
	r := shortPlan()
	r.Limit, r.Policy, r.Snapshot = new(3), "builtin", inDays(-1)
	r.Warnings = []string{"acme/old-name has moved to acme/app"}
	for i := range 22 {
		r.Items = append(r.Items, deferredItem(100+i, 112-i))
	}
	for i := range 8 {
		r.Items = append(r.Items, idleItem(200+i, 10*i))
	}
	r.Forecast = forecastOf(r)
	return r
}

// orgPlan has 12 repositories. Repository N holds N of the items, which are numbered from 100 times N.
func orgPlan() *result.Report {
	r := emptyPlan()
	r.Targets, r.Limit = []string{"acme"}, new(100)
	r.Waits = []result.Waits{
		{Rule: "default", Stale: "90d", Rotten: "30d", Close: "30d"},
		{Rule: "important", Stale: "90d", Rotten: "skip", Close: "never"},
	}
	for repo := 1; repo <= 12; repo++ {
		for i := range repo {
			it := idleItem(100*repo+i, 8*i+repo)
			it.Repo, it.Author = fmt.Sprint("acme/repo-", repo), "ana"
			r.Items = append(r.Items, it)
		}
	}
	r.Forecast = forecastOf(r)
	return r
}

func sampleDigest() *result.Report {
	r := orgPlan()
	r.Items[len(r.Items)-1].Assignees = []string{"ben", "cy"}
	r.KeepClosingWithin(60 * day)
	return r
}

func bigPlan(items int) *result.Report {
	r := emptyPlan()
	for i := range items {
		r.Items = append(r.Items, idleItem(i+1, i*7%1200))
	}
	r.Forecast = forecastOf(r)
	return r
}

// forecastOf is rough: it counts only each item's action, next step and close.
func forecastOf(r *result.Report) []result.Week {
	weeks := make([]result.Week, 26)
	for i := range weeks {
		weeks[i].Start = inDays(7 * i)
	}
	for _, it := range r.Items {
		steps := []step.Due{it.Next, {Action: item.Close, At: it.ClosesAt}}
		if it.Status == result.Planned {
			steps = append(steps, step.Due{Action: it.Action, At: r.At})
		}
		for _, step := range steps {
			if step.At.IsZero() {
				continue
			}
			w := &weeks[step.At.Sub(r.At)/(7*day)]
			counts := map[item.Action]*int{
				item.MarkStale: &w.Stale, item.MarkRotten: &w.Rotten, item.Close: &w.Close,
			}
			if n := counts[step.Action]; n != nil {
				*n++
			}
		}
	}
	return weeks
}

func sampleRun() *result.Report {
	r := shortPlan()
	r.DryRun, r.Forecast, r.Finished = false, nil, sampleNow.Add(time.Minute)
	r.Account = "reaper[bot]"
	r.WayBack.Args = []string{
		"reaper", "undo", "--since", "2030-03-01T03:00:00Z", "--until", "2030-03-01T03:01:01Z", "acme/app",
		"--policy", "policy.yaml",
	}
	for _, it := range r.Items[:3] {
		it.Status = result.Done
	}
	return r
}

func cutShortRun() *result.Report {
	r := sampleRun()
	r.Complete, r.Limit = false, new(100)
	failed, changed := idleItem(11, 300), deferredItem(12, 200)
	failed.Status, failed.Writes, failed.Error = result.Failed, failed.Writes[:1], "GitHub answered 502 four times"
	changed.Status = result.Changed
	changed.Notes = []string{"it changed since it was listed, and is left for the next run"}
	unread := &result.Item{
		Ref: sampleRef(14, "Sample item 14"), Stage: item.Fresh, Action: item.None, Status: result.Failed,
		Cause: result.CauseUnread, Reason: "its history could not be read", Error: "the reply was partial",
	}
	r.Items = append(r.Items, failed, changed, deferredItem(13, 100), unread)
	r.Errors = []result.Problem{
		{Target: "acme/gone", Message: "no such repository, or the token cannot see it"},
		{Target: "acme/app#11", Message: failed.Error},
		{Target: "", Message: "the rate limit resets in 48m, which is past --max-wait"},
	}
	return r
}

func sampleUndo() *result.Report {
	r := emptyPlan()
	r.Command, r.DryRun = result.Undo, false
	r.Items = []*result.Item{
		{
			Ref: sampleRef(3, "Sample item 3"), Stage: item.Stale, Action: item.Revive, Status: result.Done,
			Cause: step.CauseUndo, Reason: "takes back the stale step of 2030-02-28",
		},
		{
			Ref: sampleRef(2, "Sample item 2"), Stage: item.Closed, Action: item.Reopen, Status: result.Done,
			Cause: step.CauseUndo, Reason: "takes back the close step of 2030-02-28",
			Notes: []string{"its deleted branch cannot be taken back"},
		},
		{
			Ref: sampleRef(9, "Sample item 9"), Stage: item.Closed,
			Action: item.None, Status: result.NoStatus,
			Cause: step.CauseActivity, Reason: "left alone: ben acted on 2030-02-28",
		},
	}
	r.Warnings = []string{"mail that GitHub has sent cannot be taken back"}
	return r
}
