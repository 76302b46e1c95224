package snapshot

import (
	"context"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/report"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
)

// A Demo is some months of a sample repository, swept each day.
type Demo struct {
	Leads  []report.Ref // the items that the story follows
	Scenes []Scene
	Notice string         // the first that was posted
	Plan   *report.Report // for the day after the story
}

// A Scene is a remark on one of the leads, or a step that the reaper took on one.
type Scene struct {
	Day    int
	Remark *Remark
	Step   *report.Item
}

// A stage is the demo's tracker, which also keeps the first notice.
type stage struct {
	Memory
	notice string
}

func (s *stage) Write(ctx context.Context, item lifecycle.Item, writes []lifecycle.Write) ([]lifecycle.Write, error) {
	for _, w := range writes {
		if w.Op == lifecycle.OpComment && s.notice == "" {
			s.notice = w.Body
		}
	}
	return s.Memory.Write(ctx, item, writes)
}

// PlayDemo runs the real sweep each day of a story that ends at the given time.
func PlayDemo(ctx context.Context, policy *lifecycle.Policy, end time.Time) (*Demo, error) {
	now := end.UTC().Truncate(time.Second).Add(-SampleDays * day)
	clock := func() time.Time { return now }
	tracker := &stage{Memory: Memory{Self: lifecycle.Actor{Login: "reaper", App: true}, Now: clock}}
	daily := sweep.Sweep{Policy: policy, Now: clock}
	demo := &Demo{}
	for i, lead := range sampleLeads {
		item := sampleItem(i+1, lead.kind, lead.title, now)
		tracker.Items, demo.Leads = append(tracker.Items, item), append(demo.Leads, report.RefTo(item))
	}
	for today := 0; today < SampleDays; today, now = today+1, now.Add(day) {
		if item, opens := sampleCrowd(today, now, len(tracker.Items)+1); opens {
			tracker.Items = append(tracker.Items, item)
		}
		for _, remark := range sampleRemarks {
			if remark.Day == today {
				Happen(tracker.Items[remark.Number-1], lifecycle.Event{Type: lifecycle.Commented, At: now, Actor: remark.Actor, Text: lifecycle.ParseText(remark.Says)})
				demo.Scenes = append(demo.Scenes, Scene{Day: today, Remark: &remark})
			}
		}
		run := daily.Plan(ctx, tracker)
		if run.Apply(ctx, tracker); run.Stopped != nil {
			return nil, run.Stopped
		}
		for _, item := range run.Report.Items {
			if item.Status == report.Done && item.Number <= len(sampleLeads) {
				demo.Scenes = append(demo.Scenes, Scene{Day: today, Step: item})
			}
		}
	}
	last := daily.Plan(ctx, tracker)
	demo.Notice, demo.Plan = tracker.notice, last.Report
	demo.Plan.Targets = []string{SampleRepo}
	return demo, last.Stopped
}
