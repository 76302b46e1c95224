// Package sweep lists items, decides on each, puts the steps in order, and
// writes each one after reading its item afresh.
package sweep

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/target"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile/spelling"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// A Sweep is one policy over one scope.
type Sweep struct {
	Policy *policy.Policy
	Scope  target.Scope
	// Now is the source's clock. It is right only once the source has answered.
	Now func() time.Time
	// Recent, unless it is 0, keeps the sweep to items updated in that time, and to the steps that people caused.
	Recent     time.Duration
	ExtraFacts policy.Facts // to be read for the report, besides those that the policy needs
	// Writes says that the plan is going to be applied, so that reading must leave points for its steps.
	Writes bool
	// Ahead says that Now is a later day than the source's, on which no run is expected to have come.
	Ahead bool
	// SkipIgnoredKinds leaves out a kind of item that the policy ignores altogether, even if the token may read it.
	SkipIgnoredKinds bool
	Progress         Progress     // nil is silent
	Log              *slog.Logger // nil is silent
}

// A Plan is a dry run's report, and all that a real run needs besides.
type Plan struct {
	Report *result.Report
	// Stopped is the error that cut the work short, if one did. The report names it too.
	Stopped error
	// Warnings are those of the report that come of the survey and of the entries of per-repo.
	Warnings []error

	sweep    Sweep
	policies *Policies
	roles    *Roles
	task     task
	now      time.Time // that items are decided for
	quota    quota     // of the whole run
	brake    *int
	reading  *reading
	entries  []*entry // in the report's order
	wrote    bool
}

// A task is what a plan is for: a sweep, or an undo.
type task struct {
	command   result.Command
	query     tracker.Query
	everyKind bool
	begin     func(now time.Time) // nil if the task need not know when the source has answered
	decide    func(*policy.Policy, item.Item, time.Time) step.Decision
	reports   func(*item.Item, *step.Decision) bool
}

type entry struct {
	result.Item
	course step.Course
	key    tracker.Key
	writes []step.Write

	askedAt   time.Time // when a person asked for its step, if one did
	points    int       // that its step costs
	estimated bool      // from its last events, so its step cannot be taken yet
	replaced  bool      // by the entry from its whole history, or from a role

	lacksRoles bool // that could stop its step, and that have not been asked yet
	held       bool // such a role could not be asked, so the step is left for the next run
}

// isUnsure reports whether more must be read or asked before the step is taken.
func (e *entry) isUnsure() bool { return e.estimated || e.lacksRoles }

func (e *entry) hasStep() bool { return e.Action != item.None }

// Plan decides on every item, and writes nothing: a Source cannot.
func (s Sweep) Plan(ctx context.Context, source tracker.Source) *Plan {
	q := tracker.Query{Scope: s.Scope, Facts: s.ExtraFacts}
	AskForClosed(&q, s.Policy)
	t := task{command: result.Sweep, query: q, decide: step.Decide, reports: s.isReported}
	t.everyKind = s.Recent == 0 && !s.SkipIgnoredKinds // a full report says why for every item
	if s.Recent != 0 {
		t.decide, t.query.Quick = decideAnswer, true
		t.query.UpdatedSince = func(now time.Time) time.Time { return now.Add(-s.Recent) }
	}
	p := s.plan(ctx, source, t)
	weeks, warnings := p.forecast(p.Report.At, result.Planned)
	p.Report.Waits, p.Report.Forecast = result.WaitsOf(s.Policy), weeks
	if s.Recent != 0 {
		p.Report.Recent, p.Report.Forecast = s.Recent, nil // weeks would mislead, with most items left out
	} else {
		p.Report.Warnings = append(p.Report.Warnings, warnings...)
	}
	return p
}

// plan needs no access to a kind of item that a policy ignores altogether: if that is refused, it does without.
func (s Sweep) plan(ctx context.Context, source tracker.Source, t task) *Plan {
	p := s.planOnce(ctx, source, t)
	refused := func(e result.Problem) bool { return errors.As(e.Err, new(tracker.Denied)) }
	if t.everyKind && slices.ContainsFunc(p.Report.Errors, refused) && p.policies.ignoreAKind() {
		t.everyKind = false
		return s.planOnce(ctx, source, t)
	}
	return p
}

func (s Sweep) planOnce(ctx context.Context, source tracker.Source, t task) *Plan {
	s.Progress, s.Log = cmp.Or[Progress](s.Progress, Silent{}), cmp.Or(s.Log, slog.New(slog.DiscardHandler))
	r := &result.Report{Version: result.Version, Command: t.command, DryRun: true, Mode: result.Direct}
	if s.Policy.Prow {
		r.Mode = result.Prow
	}
	p := &Plan{Report: r, sweep: s, policies: NewPolicies(s.Policy), roles: NewRoles(source), task: t, now: s.Now()}
	p.quota, p.brake = quotaOf(s.Policy), s.Policy.Brake
	p.reading = p.newReading(source)
	traces := p.followTraces()
	r.Errors, p.Stopped = p.reading.run(ctx)
	p.Warnings = append(slices.DeleteFunc(traces.Warnings(p.now), func(warning error) bool {
		return (s.Writes || s.Ahead) && errors.As(warning, new(StoppedSchedule))
	}), p.Warnings...)
	r.At, r.Warnings = p.now.UTC().Truncate(time.Second), append(result.Texts(p.Warnings), p.reading.Warnings...)
	if t.command == result.Sweep {
		r.Warnings = append(r.Warnings, slices.Compact(slices.Sorted(slices.Values(p.policies.doubts)))...)
	}
	if t.query.UpdatedSince == nil && t.command == result.Sweep { // with few items, few names are seen
		unmatched := p.policies.unmatchedEntries(s.Scope)
		p.Warnings, r.Warnings = append(p.Warnings, unmatched...), append(r.Warnings, result.Texts(unmatched)...)
		labels := slices.Collect(maps.Keys(p.reading.labels))
		r.Warnings = append(r.Warnings, spelling.LabelWarnings(s.Policy, labels)...)
	}
	p.order()
	p.conclude(source)
	return p
}

// followTraces notes what each item that a sweep reads shows of earlier runs.
func (p *Plan) followTraces() *Traces {
	traces, take := &Traces{}, p.reading.Take
	if p.task.command == result.Sweep {
		p.reading.Take = func(it *item.Item) bool {
			traces.See(p.policies.For(it.Repo), new(p.roles.Known(*it)), p.now)
			return take(it)
		}
	}
	return traces
}

// isReported leaves out closed items, unless there is something to say or they were asked for by number.
func (s Sweep) isReported(it *item.Item, d *step.Decision) bool {
	return !it.Closed || d.Action != item.None || len(d.Notes) > 0 || d.Cause == step.CauseUnanswered ||
		d.Cause == step.CauseProtest ||
		slices.ContainsFunc(s.Scope.Targets, func(t target.Target) bool { return t.Number == it.Number })
}

func newEntry(it *item.Item, d *step.Decision) *entry {
	e := &entry{course: d.Course, askedAt: d.AskedAt, key: tracker.KeyOf(it), Item: result.Item{
		Ref: result.RefTo(it), Rule: d.Rule, Stage: d.Stage, LastActivity: d.LastActivity,
		Author: it.Author.String(), Labels: it.Labels, Assignees: it.Assignees,
		Action: d.Action, Status: result.NoStatus, Cause: d.Cause, Reason: d.Reason, Notes: d.Notes,
	}}
	if e.hasStep() {
		e.writes, e.Writes = d.Writes, reported(d.Writes)
	}
	for i, w := range e.writes {
		if w.Op == step.OpComment {
			e.Writes[i].Body = w.Body
		}
	}
	return e
}

func reported(writes []step.Write) (listed []result.Write) {
	for _, w := range writes {
		listed = append(listed, result.Write{Op: w.Op, Labels: w.Labels, Assignees: w.Assignees})
	}
	return listed
}

func (p *Plan) conclude(source tracker.Source) {
	r := p.Report
	r.Items = make([]*result.Item, len(p.entries))
	for i, e := range p.entries {
		r.Items[i] = &e.Item
		for n := 0; n < len(e.Writes) && e.Status == result.Deferred; n++ {
			e.Writes[n].Body = "" // a later run will name other dates
		}
	}
	stopped := func(e result.Problem) bool { return errors.Is(e.Err, p.Stopped) }
	if p.Stopped != nil && !slices.ContainsFunc(r.Errors, stopped) {
		r.Errors = append(r.Errors, result.ProblemOf("", p.Stopped))
	}
	for _, warning := range p.roles.warnings("so the steps that they could stop or bring about wait for a later run") {
		if !slices.Contains(r.Warnings, warning) {
			r.Warnings = append(r.Warnings, warning)
		}
	}
	r.Complete, r.API = len(r.Errors) == 0, source.Usage()
}

// decideAnswer decides as a full sweep does, but drops a step that nobody asked for or caused.
func decideAnswer(p *policy.Policy, it item.Item, now time.Time) step.Decision {
	d := step.Decide(p, it, now)
	// Another workflow may share the reaper's account, so its label looks like the reaper's own.
	labelLacksNotice := string(d.Action) == string(d.Stage) && d.Cause == step.CauseIdle
	if isForIdleness(d.Action, d.Cause) && !labelLacksNotice {
		d.Action, d.Writes, d.Reason = item.None, nil, d.Reason+"; its step waits for a full sweep"
		d.Estimate = step.Unknown
	}
	return d
}
