// Package doctor checks whether a run would work, and names the remedy where it would not.
package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/read"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/transport"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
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

	Verbatim Status = "" // of a line of YAML for the policy, which belongs to the result before it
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
	brake    = "brake"
	names    = "names"
	roles    = "roles"
	accounts = "accounts"
	sparing  = "sparing"
	schedule = "schedule"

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

	seen  *observer
	plan  *sweep.Plan
	repos []read.Repo // those that were inspected

	roleErr error // nil if the token can see roles

	failures, warnings []Result // what the plan and the inspections found, in no order
	stopped            []Result // the warning of a schedule that has stopped, if there is one

	candidates    map[tracker.Key]*candidate
	candidatesErr error // why they were not all read
}

// Examine plans a sweep, which meets whatever a run would meet before its first write. It writes nothing.
func Examine(ctx context.Context, s sweep.Sweep, client *github.Client) *Examination {
	e := &Examination{sweep: s, client: client}
	planning, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	e.seen = &observer{
		Source: client, stop: stop,
		open: map[item.Kind]int{}, repos: map[string]int{}, labels: map[string]bool{},
		top: s.Policy, policies: map[string]*policy.Policy{}, accounts: map[string]*account{},
		keys: map[string]tracker.Key{}, moves: map[tracker.Key]policy.Party{},
	}
	s.SkipIgnoredKinds = true // only what a run needs is checked
	e.plan = s.Plan(planning, e.seen)
	problems := e.plan.Report.Errors
	if e.plan.Stopped == nil {
		problems = slices.Concat(problems, e.inspect(ctx))
		e.roleErr = e.tryRoles(ctx)
		if e.candidatesErr = e.readCandidates(ctx); ctx.Err() != nil {
			problems = append(problems, result.ProblemOf("", tracker.Stopped(ctx)))
		}
	}
	e.failures = failures(ctx, problems)
	if e.seen.survey.Self == "" && len(problems) == 0 {
		e.failures = one(Failed, Targets, "the policy excludes every target, so GitHub was not asked; name another")
	}
	for _, warning := range e.plan.Warnings {
		switch {
		case errors.As(warning, new(read.OverBudget)): // it has stopped the plan, and is among the failures
		case errors.As(warning, new(sweep.OtherAccounts)): // the check of the accounts names each
		case errors.As(warning, new(sweep.StoppedSchedule)):
			e.stopped = one(Warning, schedule, "%v", warning)
		case errors.As(warning, new(transport.Drift)):
			e.warnings = append(e.warnings, Result{Warning, clock, warning.Error()})
		default:
			e.warnings = append(e.warnings, Result{Warning, names, warning.Error()})
		}
	}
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
		{Token, answered, func() []Result { return one(OK, Token, "GitHub knows it as %s", e.seen.survey.Self) }},
		{clock, answered, e.checkClock},
		{fields, planned, e.checkFields},
		{Targets, planned, e.checkTargets},
		{layers, planned, e.checkLayers},
		{issues, planned, func() []Result { return e.checkKind(issues, item.Issue, "open issue") }},
		{pulls, planned, func() []Result { return e.checkKind(pulls, item.PullRequest, "open pull request") }},
		{commits, planned, e.checkCommits},
		{Writing, planned, e.checkWriting},
		{points, planned, e.checkPoints},
		{brake, planned, func() []Result { return one(OK, brake, "it would not hold a run back") }},
		{names, planned, e.checkNames},
		{roles, planned, e.checkRoles},
		{accounts, planned, e.checkAccounts},
		{sparing, planned, e.checkSparing},
	} {
		if check.name == layers && e.sweep.Policy.ForRepo == nil ||
			check.name == brake && e.sweep.Policy.Brake == nil {
			continue
		}
		ofOther := func(r Result) bool { return r.Check != check.name }
		own := capped(slices.DeleteFunc(slices.Clone(e.failures), ofOther))
		own = slices.DeleteFunc(append(own, e.warnings...), ofOther)
		if check.possible {
			own = append(own, check.run()...)
		}
		// A check that has failed or warned is not also called sound.
		if slices.ContainsFunc(own, func(r Result) bool { return r.Status == Failed || r.Status == Warning }) {
			own = slices.DeleteFunc(own, func(r Result) bool { return r.Status == OK || r.Status == Skipped })
		}
		if len(own) == 0 {
			own = []Result{{Skipped, check.name, "another failure is in the way"}}
		}
		all = append(all, own...)
	}
	return append(all, e.stopped...)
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

// An observer is a source that notes what a plan reads through it.
type observer struct {
	tracker.Source
	stop context.CancelCauseFunc

	query  tracker.Query
	survey tracker.Survey

	top      *policy.Policy
	policies map[string]*policy.Policy // by repository; the top for one that is left alone, which the plan reports
	files    int                       // repositories that have their own

	mu       sync.Mutex
	open     map[item.Kind]int
	repos    map[string]int // open items, by repository
	labels   map[string]bool
	keys     map[string]tracker.Key       // of the open items, by name
	moves    map[tracker.Key]policy.Party // see [plainMove]
	accounts map[string]*account
}

// List goes on where the server lacks a field, so that all such fields can be named.
// It does not go on if that would spend the last of the hour's points.
func (o *observer) List(ctx context.Context, query tracker.Query, sink tracker.Sink) error {
	query.OptionalFacts = true
	o.query = query
	if forRepo := query.ForRepo; forRepo != nil {
		query.ForRepo = func(repo string, file tracker.RepoFile) tracker.RepoNeeds {
			o.notePolicy(repo, file)
			return forRepo(repo, file)
		}
	}
	observed := sink
	observed.Begin = func(survey tracker.Survey) {
		o.survey = survey
		for _, warning := range survey.Warnings {
			if errors.As(warning, new(read.OverBudget)) {
				o.stop(warning)
			}
		}
		sink.Begin(survey)
	}
	observed.Item = func(it item.Item) {
		o.note(&it, true)
		sink.Item(it)
	}
	return o.Source.List(ctx, query, observed)
}

// Read notes each whole history.
func (o *observer) Read(ctx context.Context, keys []tracker.Key, reserve tracker.Reserve, found tracker.Found) error {
	return o.Source.Read(ctx, keys, reserve, func(key tracker.Key, it item.Item, err error) {
		if err == nil {
			o.note(&it, false)
		}
		found(key, it, err)
	})
}

func (o *observer) note(it *item.Item, listed bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if listed && !it.Closed {
		o.open[it.Kind]++
		o.repos[it.Repo]++
		o.keys[result.RefTo(it).Name()] = tracker.KeyOf(it)
	}
	for _, label := range it.Labels {
		o.labels[label] = true
	}
	o.moves[tracker.KeyOf(it)] = plainMove(cmp.Or(o.policies[it.Repo], o.top), it)
	o.noteAccounts(it)
}

// mostLines bounds the lines of one kind, since an organisation can have the same fault many times over.
const mostLines = 10

// An advice gives a problem to a check.
type advice struct {
	check  string
	remedy string // empty if the problem names its own
}

var byCause = map[transport.Cause]advice{
	transport.BadSignIn:   {Token, ""},
	transport.NeedsSSO:    {Token, "authorise the token for the organisation"},
	transport.Unreachable: {Token, "check --graphql-url and the network"},
	transport.TooOld:      {fields, "upgrade the server, or take that key out of the policy"},
	transport.RateLimited: {points, "wait for the limit to end, or sign in as a GitHub App, which gets more points"},
	transport.NotFound:    {Targets, "check the name, and that the token can see it"},
}

var deniedChecks = map[tracker.Denied]string{
	tracker.DeniedIssues: issues, tracker.DeniedPulls: pulls,
	tracker.DeniedLinkedPulls: pulls, tracker.DeniedCommits: commits,
}

// adviceFor takes the context of the examination, to tell whether its time has run out.
func adviceFor(ctx context.Context, err error) advice {
	var cause transport.Cause
	var denied tracker.Denied
	switch {
	case errors.As(err, new(sweep.LeftAlone)):
		return advice{layers, ""}
	case errors.As(err, &cause):
		return byCause[cause]
	case errors.As(err, &denied):
		return advice{cmp.Or(deniedChecks[denied], Targets), ""}
	case errors.As(err, new(read.OverBudget)):
		return advice{points, ""}
	case errors.Is(err, sweep.ErrBrake):
		return advice{brake, ""}
	case errors.Is(ctx.Err(), context.DeadlineExceeded) && errors.Is(err, context.Cause(ctx)):
		return advice{Targets, "allow more time, or name fewer targets"}
	}
	return advice{Targets, "check the name and try again, or leave it out of the targets"}
}

// failures gives each problem to its check, with the remedy.
func failures(ctx context.Context, problems []result.Problem) []Result {
	found := findings{places: map[Result][]string{}}
	for _, p := range problems {
		a, text := adviceFor(ctx, p.Err), p.Message
		if a.remedy != "" {
			text = strings.TrimSuffix(text, ".") + "; " + a.remedy
		}
		found.add(p.Target, Result{Failed, a.check, text})
	}
	return found.lines()
}

// findings gives one line to a result that was found in many places.
type findings struct {
	distinct []Result
	places   map[Result][]string
}

func (f *findings) add(place string, results ...Result) {
	for _, r := range results {
		if f.places[r] == nil {
			f.distinct = append(f.distinct, r)
		}
		f.places[r] = append(f.places[r], place)
	}
}

func (f *findings) lines() (lines []Result) {
	for _, r := range f.distinct {
		where := f.places[r][0]
		if others := len(f.places[r]) - 1; others > 0 {
			where += fmt.Sprintf(" and %d more", others)
		}
		if where != "" {
			r.Text = where + ": " + r.Text
		}
		lines = append(lines, r)
	}
	return lines
}

// capped keeps the first lines of one check, and counts the rest.
func capped(results []Result) []Result {
	if len(results) <= mostLines {
		return results
	}
	next := results[mostLines]
	return append(results[:mostLines], resultf(next.Status, next.Check, "and %d more", len(results)-mostLines))
}
