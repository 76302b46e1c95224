package sweep

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/report"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/target"
)

// A Sweep is one policy over one scope.
type Sweep struct {
	Policy *lifecycle.Policy
	Scope  target.Scope
	// Now is the source's clock. It is right only once the source has answered.
	Now func() time.Time
	// Recent, unless it is 0, keeps the sweep to items updated in that time, and to the steps that people caused.
	Recent     time.Duration
	ExtraFacts lifecycle.Facts // to be read for the report, besides those that the policy needs
	Progress   Progress        // nil is silent
	Log        *slog.Logger    // nil is silent
}

// A Plan is a dry run's report, and all that a real run needs besides.
type Plan struct {
	Report *report.Report
	// Stopped is the error that cut the work short, if one did. The report names it too.
	Stopped error

	sweep    Sweep
	policies *Policies
	decide   decider
	entries  []*entry // in the report's order
	wrote    bool
}

// A decider is [lifecycle.Policy.Decide], or its counterpart for an undo.
type decider func(*lifecycle.Policy, lifecycle.Item, time.Time) lifecycle.Decision

type entry struct {
	report.Item
	course lifecycle.Course
	step   *step // nil when there is nothing to do
}

type step struct {
	key    Key
	writes []lifecycle.Write
}

// Plan decides on every item, and writes nothing: a Source cannot.
func (s Sweep) Plan(ctx context.Context, source Source) *Plan {
	query, now := Query{Scope: s.Scope, Facts: s.Policy.Needs() | s.ExtraFacts}, s.Now()
	query.Kind, query.Branches = policyfile.OnlyKind(s.Policy), policyfile.DeletesBranches(s.Policy)
	if since, reopens := s.Policy.ReopensSince(now); reopens || query.Branches {
		query.ClosedWithin = now.Sub(since)
	}
	if s.Recent != 0 {
		p := s.plan(ctx, source, query, report.Sweep, decideAnswer)
		p.forecast(p.Report.At, report.Planned) // weeks would mislead, with most items left out
		return p
	}
	p := s.plan(ctx, source, query, report.Sweep, (*lifecycle.Policy).Decide)
	p.Report.Forecast = p.forecast(p.Report.At, report.Planned)
	return p
}

func (s Sweep) plan(ctx context.Context, source Source, query Query, command report.Command, decide decider) *Plan {
	s.Progress, s.Log = cmp.Or[Progress](s.Progress, Silent{}), cmp.Or(s.Log, slog.New(slog.DiscardHandler))
	now := s.Now()
	r := &report.Report{Version: report.Version, Command: command, DryRun: true}
	if command == report.Sweep {
		r.Waits = report.WaitsOf(s.Policy)
	}
	p := &Plan{Report: r, sweep: s, decide: decide}
	var mu sync.Mutex
	add := func(e *entry) {
		mu.Lock()
		defer mu.Unlock()
		p.entries = append(p.entries, e)
	}
	gathering := Gathering{
		Source: source, Progress: s.Progress, Query: query,
		Begin: func(survey Survey) {
			now, p.policies, r.Warnings = s.Now(), NewPolicies(s.Policy, survey), survey.Warnings
		},
		Take: func(item *lifecycle.Item) bool {
			if s.Recent != 0 && now.Sub(item.UpdatedAt) > s.Recent {
				return true
			}
			d := decide(p.policies.For(item.Repo), *item, now)
			if !d.Unsettled && s.isReported(item, &d) {
				add(newEntry(item, &d))
			}
			return !d.Unsettled
		},
		Miss: func(item lifecycle.Item, err error) {
			shown := p.policies.For(item.Repo).Decide(item, now)
			add(&entry{Item: report.Item{
				Ref: report.RefTo(&item), Rule: shown.Rule, Stage: shown.Stage, Action: lifecycle.None,
				Status: report.Failed, Cause: report.CauseUnread,
				Reason: "nothing is decided without its whole history", Error: fmt.Sprint(err),
			}})
		},
	}
	r.Errors, p.Stopped = gathering.Run(ctx)
	r.At = now.UTC().Truncate(time.Second)
	p.order()
	p.conclude(source)
	return p
}

// isReported leaves out closed items, unless there is something to say or they were asked for by number.
func (s Sweep) isReported(item *lifecycle.Item, d *lifecycle.Decision) bool {
	return !item.Closed || d.Action != lifecycle.None || len(d.Notes) > 0 || d.Cause == lifecycle.CauseUnanswered ||
		slices.ContainsFunc(s.Scope.Targets, func(t target.Target) bool { return t.Number == item.Number })
}

func newEntry(item *lifecycle.Item, d *lifecycle.Decision) *entry {
	e := &entry{course: d.Course, Item: report.Item{
		Ref: report.RefTo(item), Rule: d.Rule, Stage: d.Stage, LastActivity: d.LastActivity,
		Author: item.Author.String(), Labels: item.Labels, Assignees: item.Assignees,
		Action: d.Action, Status: report.NoStatus, Cause: d.Cause, Reason: d.Reason, Notes: d.Notes,
	}}
	if d.Action != lifecycle.None {
		e.step, e.Writes = &step{KeyOf(item), d.Writes}, reported(d.Writes)
	}
	return e
}

func reported(writes []lifecycle.Write) []report.Write {
	var listed []report.Write
	for _, w := range writes {
		listed = append(listed, report.Write{Op: w.Op, Labels: w.Labels})
	}
	return listed
}

// urgency puts rescues first, since their wait costs a person; then what was promised soonest.
func urgency(action lifecycle.Action) int {
	switch action {
	case lifecycle.Revive, lifecycle.Freeze, lifecycle.Reopen:
		return 0
	case lifecycle.Close:
		return 1
	case lifecycle.MarkRotten:
		return 2
	case lifecycle.MarkStale:
		return 3
	default:
		return 4
	}
}

// A turn is a step's place in the queue for the limit.
type turn struct {
	action lifecycle.Action
	idle   time.Time
	ref    *report.Ref
}

func (a turn) compare(b turn) int {
	return cmp.Or(urgency(a.action)-urgency(b.action), a.idle.Compare(b.idle),
		cmp.Compare(a.ref.Repo, b.ref.Repo), a.ref.Number-b.ref.Number)
}

func (e *entry) turn() turn {
	if e.step == nil {
		return turn{action: lifecycle.None, ref: &e.Ref}
	}
	return turn{e.Action, e.course.IdleSince(), &e.Ref}
}

// order sorts the entries and applies the limit.
func (p *Plan) order() {
	slices.SortFunc(p.entries, func(a, b *entry) int { return a.turn().compare(b.turn()) })
	limit := p.sweep.Policy.Limit
	if limit != lifecycle.Unlimited {
		p.Report.Limit = &limit
	}
	p.Report.Items = make([]*report.Item, len(p.entries))
	for i, e := range p.entries {
		p.Report.Items[i] = &e.Item
		if e.step != nil && i < limit {
			e.Status = report.Planned
		} else if e.step != nil {
			e.Status = report.Deferred
		}
	}
}

func (p *Plan) conclude(source Source) {
	r := p.Report
	if p.Stopped != nil && !slices.ContainsFunc(r.Errors, func(e report.Problem) bool { return e.Target == "" }) {
		r.Errors = append(r.Errors, report.Problem{Message: p.Stopped.Error()})
	}
	r.Complete, r.API = len(r.Errors) == 0, source.Usage()
}
