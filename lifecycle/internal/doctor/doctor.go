// Package doctor checks whether a run would work, and names the remedy where it would not.
package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/read"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
)

// A Status is how a check came out.
type Status string

// The statuses. The write test reports assumptions, which are held or broken.
const (
	OK      Status = "ok"
	Warning Status = "warning"
	Failed  Status = "FAILED"
	Skipped Status = "skipped"
	Held    Status = "held"
	Broken  Status = "BROKEN"
)

// The checks.
const (
	Policy   = "policy"
	Token    = "token"
	Targets  = "targets"
	clock    = "clock"
	fields   = "fields"
	layers   = "layers"
	issues   = "issues"
	pulls    = "pull requests"
	commits  = "commits"
	Writing  = "writing"
	points   = "points"
	names    = "names"
	accounts = "accounts"

	writeTest = "write test"
)

// A Result is one line of the doctor's report.
type Result struct {
	Status      Status
	Check, Text string
}

func resultf(status Status, check, format string, args ...any) Result {
	return Result{status, check, fmt.Sprintf(format, args...)}
}

// Bad reports whether the result means that a run would not work.
func (r Result) Bad() bool { return r.Status == Failed || r.Status == Broken }

// An Examination is the doctor's work on one policy and scope.
type Examination struct {
	sweep  sweep.Sweep
	client *github.Client

	seen    *observer
	plan    *sweep.Plan
	repos   []read.Repo // those that were inspected
	results []Result    // what the plan and the inspections found, in no order
}

// Examine plans a sweep, which meets whatever a run would meet before its first write. It writes nothing.
func Examine(ctx context.Context, s sweep.Sweep, client *github.Client) *Examination {
	e := &Examination{sweep: s, client: client}
	planning, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	e.seen = &observer{
		Source: client, stop: stop,
		open: map[item.Kind]int{}, repos: map[string]int{}, labels: map[string]bool{},
		accounts: accountBook{s.Policy, map[string]*account{}},
		layers:   layerBook{top: s.Policy, byRepo: map[string]*policy.Policy{}},
	}
	s.SkipIgnoredKinds = true // only what a run needs is checked
	e.plan = s.Plan(planning, e.seen)
	problems := e.plan.Report.Errors
	if e.plan.Stopped == nil {
		problems = slices.Concat(problems, e.inspect(ctx))
	}
	if e.seen.survey.Self == "" && len(problems) == 0 {
		problems = []result.Problem{result.ProblemOf("", errAllExcluded)}
	}
	e.results = slices.Concat(failures(ctx, problems), planWarnings(e.plan.Warnings))
	return e
}

// Results returns at least one result for each check that applies, in the order of the checks.
func (e *Examination) Results() (all []Result) {
	answered, planned := e.seen.survey.Self != "", e.seen.survey.Self != "" && e.plan.Stopped == nil
	for _, check := range []struct {
		name     string
		possible bool
		run      func() []Result
	}{
		{Token, answered, e.checkToken},
		{clock, answered, e.checkClock},
		{fields, planned, e.checkFields},
		{Targets, planned, e.checkTargets},
		{layers, planned, e.checkLayers},
		{issues, planned, func() []Result { return e.checkKind(issues, item.Issue, "open issue") }},
		{pulls, planned, func() []Result { return e.checkKind(pulls, item.PullRequest, "open pull request") }},
		{commits, planned, e.checkCommits},
		{Writing, planned, e.checkWriting},
		{points, planned, e.checkPoints},
		{names, planned, e.checkNames},
		{accounts, planned, e.checkAccounts},
	} {
		if check.name == layers && e.sweep.Policy.ForRepo == nil {
			continue
		}
		own := slices.DeleteFunc(slices.Clone(e.results), func(r Result) bool { return r.Check != check.name })
		if check.possible {
			// A check that has already failed or warned is not also called sound.
			own = append(own, slices.DeleteFunc(check.run(), func(r Result) bool {
				return len(own) > 0 && (r.Status == OK || r.Status == Skipped)
			})...)
		}
		if len(own) == 0 {
			own = []Result{{Skipped, check.name, "another failure is in the way"}}
		}
		all = append(all, own...)
	}
	return all
}

func plural(count int, noun string) string {
	switch {
	case count == 1:
	case strings.HasSuffix(noun, "y"):
		noun = strings.TrimSuffix(noun, "y") + "ies"
	default:
		noun += "s"
	}
	return fmt.Sprint(count, " ", noun)
}
