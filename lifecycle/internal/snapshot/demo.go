package snapshot

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
)

// A Demo is some months of a sample repository, swept each day.
type Demo struct {
	Followed []result.Ref // the items that the story follows
	Events   []DemoEvent
	Notice   string         // the first that was posted
	Plan     *result.Report // for the day after the story
}

// A DemoEvent is a remark on a followed item, or a step that the reaper took on one.
type DemoEvent struct {
	Day    int
	Remark *Remark
	Step   *result.Item
}

// A noticeKeeper is the demo's tracker, which also keeps the first notice.
type noticeKeeper struct {
	Memory
	notice string
}

func (k *noticeKeeper) Write(ctx context.Context, i lifecycle.Item, ws []lifecycle.Write) ([]lifecycle.Write, error) {
	for _, w := range ws {
		if strings.Contains(w.Body, "step=stale") {
			k.notice = cmp.Or(k.notice, w.Body)
		}
	}
	return k.Memory.Write(ctx, i, ws)
}

// PlayDemo runs the real sweep each day of a story that ends at the given time.
func PlayDemo(ctx context.Context, policy *lifecycle.Policy, end time.Time) (*Demo, error) {
	now := end.UTC().Truncate(time.Second).Add(-SampleDays * day)
	clock := func() time.Time { return now }
	tracker := &noticeKeeper{Memory: Memory{Self: lifecycle.Actor{Login: "reaper", App: true}, Now: clock}}
	daily := sweep.Sweep{Policy: policy, Now: clock}
	demo := &Demo{}
	for i, followed := range followedItems {
		item := sampleItem(i+1, followed.kind, followed.title, now)
		tracker.Items, demo.Followed = append(tracker.Items, item), append(demo.Followed, result.RefTo(item))
	}
	for today := 0; today < SampleDays; today, now = today+1, now.Add(day) {
		if today > 0 && (today%5 == 0 || today%7 == 0) {
			tracker.Items = append(tracker.Items, backlogItem(len(tracker.Items)+1, now))
		}
		for _, remark := range sampleRemarks {
			if remark.Day == today {
				tracker.Items[remark.Number-1].Apply(lifecycle.Event{
					Type: lifecycle.Commented, At: now, Actor: remark.Actor, Text: lifecycle.ParseText(remark.Says),
				})
				demo.Events = append(demo.Events, DemoEvent{Day: today, Remark: &remark})
			}
		}
		run := daily.Plan(ctx, tracker)
		run.Apply(ctx, tracker)
		if run.Stopped != nil {
			return nil, run.Stopped
		}
		for _, item := range run.Report.Items {
			if item.Status == result.Done && item.Number <= len(followedItems) {
				demo.Events = append(demo.Events, DemoEvent{Day: today, Step: item})
			}
		}
	}
	last := daily.Plan(ctx, tracker)
	demo.Notice, demo.Plan = tracker.notice, last.Report
	demo.Plan.Targets = []string{SampleRepo}
	return demo, last.Stopped
}
