package github

import (
	"context"
	"slices"
	"strings"
	"time"

	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/githubtest"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
)

// An outcome is a plan or a run that is over.
type outcome struct {
	*sweep.Plan
	scene *scene
	took  time.Duration
}

func (s *scene) plan() outcome {
	start := time.Now()
	return outcome{s.sweep().Plan(s.Context(), s.client()), s, time.Since(start)}
}

func (s *scene) run() outcome { return s.runUntil(s.Context()) }

func (s *scene) runUntil(ctx context.Context) outcome {
	start, c := time.Now(), s.client()
	p := s.sweep().Plan(ctx, c)
	p.Apply(ctx, c)
	return outcome{p, s, time.Since(start)}
}

func (o outcome) complete() outcome {
	o.scene.Helper()
	if !o.Report.Complete {
		o.scene.Fatalf("the run is incomplete: %v", o.Report.Errors)
	}
	return o
}

// fails wants one error for each phrase, whose "target: message" holds it.
func (o outcome) fails(phrases ...string) outcome {
	o.scene.Helper()
	holds := func(p result.Problem, phrase string) bool { return strings.Contains(p.Target+": "+p.Message, phrase) }
	if o.Report.Complete || !slices.EqualFunc(o.Report.Errors, phrases, holds) {
		o.scene.Errorf("got the errors %q, want %q", o.Report.Errors, phrases)
	}
	return o
}

func (o outcome) warns(phrases ...string) outcome {
	o.scene.Helper()
	if !slices.EqualFunc(o.Report.Warnings, phrases, strings.Contains) {
		o.scene.Errorf("got the warnings %q, want %q", o.Report.Warnings, phrases)
	}
	return o
}

func (o outcome) of(item *gh.Item) *result.Item {
	o.scene.Helper()
	i := slices.IndexFunc(o.Report.Items, func(listed *result.Item) bool { return listed.Name() == item.String() })
	if i < 0 {
		o.scene.Fatalf("%s is not in the report; its errors are %v", item, o.Report.Errors)
	}
	return o.Report.Items[i]
}

// lists wants exactly these items in the report, in any order.
func (o outcome) lists(items ...*gh.Item) outcome {
	o.scene.Helper()
	var got, want []string
	for _, item := range o.Report.Items {
		got = append(got, item.Name())
	}
	for _, item := range items {
		want = append(want, item.String())
	}
	slices.Sort(got)
	slices.Sort(want)
	same(o.scene, "the items", got, want)
	return o
}
