// Package demo sweeps a made-up repository each day for some months, and tells what happens.
package demo

import (
	"cmp"
	"context"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/memory"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
)

// A Story is some months of a sample repository, swept each day.
type Story struct {
	events []event
	notice string         // the first that was posted
	Plan   *result.Report // for the day after the story
}

// An event is a remark on a followed item, or a step that the reaper took on one.
type event struct {
	Day    int
	Remark *remark
	Step   *result.Item
}

// A noticeKeeper is the demo's tracker, which also keeps the first notice.
type noticeKeeper struct {
	memory.Tracker
	notice string
}

func (k *noticeKeeper) Write(ctx context.Context, i item.Item, ws []step.Write) ([]step.Write, error) {
	for _, w := range ws {
		if step.MarkerOf(w).Step == item.MarkStale {
			k.notice = cmp.Or(k.notice, w.Body)
		}
	}
	return k.Tracker.Write(ctx, i, ws)
}

// Play runs the real sweep each day of a story that ends at the given time.
func Play(ctx context.Context, p *policy.Policy, end time.Time) (*Story, error) {
	now := end.UTC().Truncate(time.Second).Add(-sampleDays * day)
	clock := func() time.Time { return now }
	tracker := &noticeKeeper{Tracker: memory.Tracker{Self: item.Actor{Login: "reaper", App: true}, Now: clock}}
	daily := sweep.Sweep{Policy: p, Now: clock}
	story := &Story{}
	for i, f := range followedItems {
		tracker.Items = append(tracker.Items, sampleItem(i+1, f.kind, f.title, now))
	}
	for today := 0; today < sampleDays; today, now = today+1, now.Add(day) {
		if today > 0 && (today%5 == 0 || today%7 == 0) {
			tracker.Items = append(tracker.Items, backlogItem(len(tracker.Items)+1, now))
		}
		for _, remark := range sampleRemarks {
			if remark.Day == today {
				tracker.Items[remark.Number-1].Apply(item.Event{
					Type: item.Commented, At: now, Actor: remark.Actor, Text: item.ParseText(remark.Says),
				})
				story.events = append(story.events, event{Day: today, Remark: &remark})
			}
		}
		run := daily.Plan(ctx, tracker)
		run.Apply(ctx, tracker)
		if run.Stopped != nil {
			return nil, run.Stopped
		}
		for _, it := range run.Report.Items {
			if it.Status == result.Done && it.Number <= len(followedItems) {
				story.events = append(story.events, event{Day: today, Step: it})
			}
		}
	}
	last := daily.Plan(ctx, tracker)
	story.notice, story.Plan = tracker.notice, last.Report
	story.Plan.Targets = []string{sampleRepo}
	return story, last.Stopped
}
