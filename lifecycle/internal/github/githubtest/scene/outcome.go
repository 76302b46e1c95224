package scene

import (
	"context"
	"slices"
	"strings"
	"time"

	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
)

// An Outcome is a plan or a run that is over.
type Outcome struct {
	*sweep.Plan
	Scene *Scene
	Took  time.Duration
}

// Plan makes a dry run.
func (s *Scene) Plan() Outcome {
	start := time.Now()
	return Outcome{s.Sweep().Plan(s.Context(), s.Client()), s, time.Since(start)}
}

// Run plans and writes.
func (s *Scene) Run() Outcome { return s.RunUntil(s.Context()) }

// RunUntil is Run with a context that may end it.
func (s *Scene) RunUntil(ctx context.Context) Outcome {
	start, c := time.Now(), s.Client()
	run := s.Sweep()
	run.Writes = true
	p := run.Plan(ctx, c)
	p.Apply(ctx, c)
	return Outcome{p, s, time.Since(start)}
}

// Complete wants no errors.
func (o Outcome) Complete() Outcome {
	o.Scene.Helper()
	if !o.Report.Complete {
		o.Scene.Fatalf("the run is incomplete: %v", o.Report.Errors)
	}
	return o
}

// Fails wants one error for each phrase, whose "target: message" holds it.
func (o Outcome) Fails(phrases ...string) Outcome {
	o.Scene.Helper()
	holds := func(p result.Problem, phrase string) bool { return strings.Contains(p.Target+": "+p.Message, phrase) }
	if o.Report.Complete || !slices.EqualFunc(o.Report.Errors, phrases, holds) {
		o.Scene.Errorf("got the errors %q, want %q", o.Report.Errors, phrases)
	}
	return o
}

// Warns wants one warning for each phrase, which holds it.
func (o Outcome) Warns(phrases ...string) Outcome {
	o.Scene.Helper()
	if !slices.EqualFunc(o.Report.Warnings, phrases, strings.Contains) {
		o.Scene.Errorf("got the warnings %q, want %q", o.Report.Warnings, phrases)
	}
	return o
}

// Of returns an item's entry in the report.
func (o Outcome) Of(item *gh.Item) *result.Item {
	o.Scene.Helper()
	i := slices.IndexFunc(o.Report.Items, func(listed *result.Item) bool { return listed.Name() == item.String() })
	if i < 0 {
		o.Scene.Fatalf("%s is not in the report; its errors are %v", item, o.Report.Errors)
	}
	return o.Report.Items[i]
}

// Lists wants exactly these items in the report, in any order.
func (o Outcome) Lists(items ...*gh.Item) Outcome {
	o.Scene.Helper()
	var got, want []string
	for _, item := range o.Report.Items {
		got = append(got, item.Name())
	}
	for _, item := range items {
		want = append(want, item.String())
	}
	slices.Sort(got)
	slices.Sort(want)
	Same(o.Scene, "the items", got, want)
	return o
}
