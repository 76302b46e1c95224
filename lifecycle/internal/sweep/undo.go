package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/target"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/undo"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// PlanUndoSince plans to take back every step of a time, which it works out from the source's clock.
func (s Sweep) PlanUndoSince(
	ctx context.Context, source tracker.Source, since, until func(now time.Time) time.Time, only undo.Filter,
) *Plan {
	var taken undo.Taken
	p := s.planUndo(ctx, source, task{
		query: tracker.Query{Scope: s.Scope, UpdatedSince: since},
		// The policy may have been changed to ignore the very items that are to be saved.
		everyKind: true,
		begin: func(now time.Time) {
			taken.From, taken.By = since(now).Truncate(time.Second), until(now)
		},
		decide: func(p *policy.Policy, it item.Item, now time.Time) step.Decision {
			return undo.Decide(p, it, now, only, undo.Run{Taken: taken})
		},
		reports: func(_ *item.Item, d *step.Decision) bool { return d.Cause != "" },
	})
	p.checkNames(only, nil)
	return p
}

// planUndo lifts the limits, since each run had its own. It fails the steps that cannot be taken back.
func (s Sweep) planUndo(ctx context.Context, source tracker.Source, t task) *Plan {
	pol := *s.Policy
	pol.Limit, pol.StepLimits, pol.Brake = policy.Unlimited, nil, nil
	s.Policy, t.command, t.query.Facts = &pol, result.Undo, policy.FactAssignees
	p := s.plan(ctx, source, t)
	r := p.Report
	for _, t := range s.Scope.Targets {
		excluded := result.Problem{Target: t.Repo(), Message: "the policy excludes it; undo with the run's own policy"}
		if s.Scope.Excludes(t.Repo()) && !slices.Contains(r.Errors, excluded) {
			r.Errors = append(r.Errors, excluded)
		}
	}
	for _, e := range p.entries {
		if e.Cause != step.CauseNotUndone {
			continue
		}
		e.Error, r.Errors = e.Reason, append(r.Errors, result.Problem{Target: e.Name(), Message: e.Reason})
		if !e.hasStep() { // or else it takes back what it can
			e.Status = result.Failed
		}
	}
	if slices.ContainsFunc(p.entries, (*entry).hasStep) {
		r.Warnings = append(r.Warnings, "mail that GitHub has already sent cannot be taken back",
			"mend the policy before the next run; an item that was marked or closed has a whole new wait")
	}
	p.conclude(source)
	return p
}

const (
	// clockSlack allows for reports that the first release timed by the machine's clock. They name no account.
	clockSlack = 5 * time.Minute
	// longestRun stands in for the end of a run whose report does not give it.
	longestRun = 6 * time.Hour
)

// An Undoing is the steps of earlier runs that are to be taken back, as their reports give them.
type Undoing struct {
	steps    map[int][]*reportedStep  // by the item's number, which survives the renaming of its repository
	byName   map[string]*reportedStep // the same, by the name in lower case
	items    []target.Target          // those of the steps, in order of number
	accounts []string
	mode     result.Mode
	only     undo.Filter
	rules    []string // that the reports name
}

// A reportedStep is all that the runs did to one item.
type reportedStep struct {
	runs []undo.Run
	repo string
}

// NewUndoing picks out what the runs did that can be taken back. It refuses reports of which none is a real run's.
func NewUndoing(only undo.Filter, runs ...*result.Report) (*Undoing, error) {
	u := &Undoing{
		only: only, rules: rulesIn(runs), steps: map[int][]*reportedStep{}, byName: map[string]*reportedStep{},
	}
	refusal := errors.New("this is the report of an undo; the next run marks again whatever is due")
	for _, run := range runs {
		if run.DryRun {
			refusal = errors.New("this is the report of a dry run, which changed nothing; " +
				"undo takes the JSON report of `reaper run`")
		}
		if run.DryRun || run.Command == result.Undo {
			continue
		}
		u.mode, u.accounts = cmp.Or(run.Mode, u.mode), append(u.accounts, run.Account)
		for _, it := range run.Items {
			if err := u.add(run, it); err != nil {
				return nil, err
			}
		}
	}
	if u.accounts == nil {
		return nil, refusal
	}
	slices.Sort(u.accounts)
	u.accounts = slices.DeleteFunc(slices.Compact(u.accounts), func(account string) bool { return account == "" })
	slices.SortStableFunc(u.items, func(a, b target.Target) int { return a.Number - b.Number })
	return u, nil
}

func (u *Undoing) add(run *result.Report, it *result.Item) error {
	askedFor := it.Action.IsRescue() && !mayThaw(it) || it.Action == item.Close && it.Cause == step.CauseCommand
	// Only the history has a reminder's name.
	wanted := u.only.Admits(it.Action, it.Rule) || it.Action == item.Remind && u.only.AdmitsAction(item.Remind) ||
		mayThaw(it) && u.only.Admits(undo.Thaw, it.Rule)
	if !it.Status.WasTried() || it.Action == item.None || askedFor || !wanted {
		return nil
	}
	t, err := target.Parse(it.Name())
	if err != nil {
		return fmt.Errorf("the report names an item wrongly: %w", err)
	}
	name := strings.ToLower(it.Name())
	if u.byName[name] == nil {
		u.byName[name] = &reportedStep{repo: t.Repo()}
		u.steps[t.Number], u.items = append(u.steps[t.Number], u.byName[name]), append(u.items, t)
	}
	u.byName[name].runs = append(u.byName[name].runs, runOn(run, it))
	return nil
}

// mayThaw reports whether the step may have thawed the item. A mark or a reopening does that on the way.
func mayThaw(it *result.Item) bool {
	return it.Action == undo.Thaw && it.Cause == step.CausePolicy ||
		it.Action != item.Freeze && glob.Listed(it.Labels, policy.FrozenLabel)
}

// runOn returns what a report says of its run's step on one item.
func runOn(report *result.Report, it *result.Item) undo.Run {
	slack := time.Second // times on GitHub are whole seconds
	if report.Account == "" {
		slack = clockSlack
	}
	run := undo.Run{Rule: it.Rule}
	run.Action, run.By = it.Action, cmp.Or(report.Finished, report.At.Add(longestRun)).Add(slack)
	for _, w := range it.Writes {
		run.Writes = append(run.Writes, step.Write{Op: w.Op, Labels: w.Labels, Assignees: w.Assignees})
	}
	made := func(ops ...step.Op) bool {
		return slices.ContainsFunc(it.Writes, func(w result.Write) bool { return slices.Contains(ops, w.Op) })
	}
	switch {
	case it.Status == result.Done && it.Writes == nil && it.Action == item.Lock: // a report need not list them
		run.Writes = []step.Write{{Op: step.OpLock}}
	case it.Status == result.Done && it.Writes == nil:
		run.Noticed = !mayThaw(it)
	case it.Status == result.Done && !mayThaw(it) && made(step.OpComment, step.OpClose, step.OpLock):
		run.Noticed = made(step.OpComment)
	default:
		// A write of unknown fate may have been made, so the history of that time must tell.
		run.From = report.At.Add(-slack)
	}
	return run
}

// PlanUndo plans to take the steps back. The sweep's targets, if it has any, narrow them.
func (s Sweep) PlanUndo(ctx context.Context, source tracker.Source, u *Undoing) *Plan {
	policy, narrow := *s.Policy, s.Scope.Targets
	policy.Reapers = slices.Concat(policy.Reapers, u.accounts)
	policy.Prow = u.mode == result.Prow || u.mode == "" && policy.Prow
	s.Policy, s.Scope.Targets = &policy, u.itemsFor(narrow)
	p := s.planUndo(ctx, source, task{
		query: tracker.Query{Scope: s.Scope}, decide: u.decide,
		reports: func(it *item.Item, _ *step.Decision) bool {
			return target.Cover(narrow, it.Repo, it.Number) ||
				target.Cover(narrow, u.stepsOf(it)[0].repo, it.Number)
		},
	})
	p.checkNames(u.only, u.rules)
	if u.items == nil && (u.only.Actions != nil || u.only.Names != nil) {
		p.Report.Warnings = append(p.Report.Warnings, "the report has no step that fits --action and --rule")
	}
	for _, t := range narrow {
		if !slices.ContainsFunc(p.entries, func(e *entry) bool { return t.Covers(e.Repo, e.Number) }) && !u.names(t) {
			p.Report.Warnings = append(p.Report.Warnings, "the report has no step to take back in "+t.String())
		}
	}
	return p
}

func (u *Undoing) names(t target.Target) bool {
	return slices.ContainsFunc(u.items, func(it target.Target) bool { return t.Covers(it.Repo(), it.Number) })
}

// itemsFor returns the items to read. A target that the reports do not name may be a repository's new name.
func (u *Undoing) itemsFor(narrow []target.Target) []target.Target {
	unknown := slices.DeleteFunc(slices.Clone(narrow), u.names)
	return slices.DeleteFunc(slices.Clone(u.items), func(it target.Target) bool {
		mayBeRenamed := func(t target.Target) bool { return t.Number == 0 || t.Number == it.Number }
		return !target.Cover(narrow, it.Repo(), it.Number) && !slices.ContainsFunc(unknown, mayBeRenamed)
	})
}

// stepsOf returns the item's step or, if its repository has a new name, each step on an item of its number.
func (u *Undoing) stepsOf(it *item.Item) []*reportedStep {
	if step := u.byName[strings.ToLower(result.RefTo(it).Name())]; step != nil {
		return []*reportedStep{step}
	}
	return u.steps[it.Number]
}

func (u *Undoing) decide(p *policy.Policy, it item.Item, now time.Time) step.Decision {
	d := step.NoStep("", "")
	for _, st := range u.stepsOf(&it) {
		d = undo.Decide(p, it, now, u.only, st.runs...)
		if d.Cause != "" && d.Cause != step.CauseNotUndone {
			break
		}
	}
	if d.Cause == "" {
		d.Cause, d.Reason = step.CauseUndo, "the step left nothing to take back"
	}
	return d
}

// CheckNames refuses a name that no rule or reminder has, in the policy or in the reports.
// Where repositories have files of their own, only a plan can tell.
func CheckNames(only undo.Filter, p *policy.Policy, reports ...*result.Report) error {
	if p.RepoFile != "" {
		return nil
	}
	return unknownName(only, policyfile.Variants(p), rulesIn(reports))
}

// checkNames does the same once the repositories' own files are read.
func (p *Plan) checkNames(only undo.Filter, reported []string) {
	if p.sweep.Policy.RepoFile == "" || p.Stopped != nil {
		return
	}
	policies := policyfile.Variants(p.sweep.Policy)
	for _, own := range p.policies.byRepo {
		policies = append(policies, own)
	}
	if err := unknownName(only, policies, reported); err != nil {
		p.Stopped = tracker.Classed(tracker.ErrSetup, err)
	}
}

func rulesIn(reports []*result.Report) (names []string) {
	for _, r := range reports {
		for _, it := range r.Items {
			if it.Action != item.None {
				names = append(names, it.Rule)
			}
		}
	}
	slices.Sort(names)
	return slices.Clone(slices.Compact(names))
}

func unknownName(only undo.Filter, policies []*policy.Policy, reported []string) error {
	known := slices.Clone(reported)
	for _, p := range policies {
		known = append(known, p.Default.Name)
		for _, r := range p.Rules {
			known = append(known, r.Name)
		}
		for _, r := range p.Reminders {
			known = append(known, r.Name)
		}
	}
	slices.Sort(known)
	known = slices.DeleteFunc(slices.Compact(known), func(name string) bool { return name == "" })
	for _, name := range only.Names {
		if !glob.Listed(known, name) {
			return fmt.Errorf("--rule: no rule or reminder is named %q; choose from %s, "+
				"or give the policy that the run had", name, strings.Join(known, ", "))
		}
	}
	return nil
}
