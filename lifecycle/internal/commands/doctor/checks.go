package doctor

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/target"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/read"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// These checks find whether a run would work.

// mostInspected bounds the repositories that get a request of their own.
const mostInspected = 20

func one(status Status, check, format string, args ...any) []Result {
	return []Result{resultf(status, check, format, args...)}
}

// repoNames returns the repositories that have open items, busiest first, and then the others
// in which a step is due or that targets name.
func (e *Examination) repoNames() []string {
	counts := e.seen.repos
	repos := slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b))
	})
	for _, it := range e.plan.Report.Items {
		if counts[it.Repo] == 0 && !slices.Contains(repos, it.Repo) {
			repos = append(repos, it.Repo)
		}
	}
	for _, t := range e.sweep.Scope.Targets {
		failed := slices.ContainsFunc(e.plan.Report.Errors, func(p result.Problem) bool {
			return strings.EqualFold(p.Target, t.String())
		})
		if !t.IsPattern() && !failed && !e.sweep.Scope.Excludes(t.Repo()) && !glob.Listed(repos, t.Repo()) {
			repos = append(repos, t.Repo())
		}
	}
	return repos
}

// inspect finds what no listing shows: labels that no open item has, the account's role, and access to commits.
func (e *Examination) inspect(ctx context.Context) (problems []result.Problem) {
	repos := e.repoNames()
	for _, name := range repos[:min(len(repos), mostInspected)] {
		repo, err := e.client.Inspect(ctx, name, e.seen.query.Wants(item.PullRequest))
		if err == nil {
			e.repos = append(e.repos, repo)
		}
		if problem := cmp.Or(err, repo.NoCommits); problem != nil {
			problems = append(problems, result.ProblemOf(name, problem))
		}
		if tracker.Fatal(err) {
			break
		}
	}
	return problems
}

// inspected names the repositories for which a check speaks.
func (e *Examination) inspected() string {
	switch {
	case len(e.repos) == 1:
		return e.repos[0].Name
	case len(e.repoNames()) > mostInspected:
		return "the " + plural(len(e.repos), "busiest repository")
	}
	return plural(len(e.repos), "repository")
}

func (e *Examination) checkClock() []Result {
	if !e.client.KnowsTime() {
		return one(Warning, clock, "GitHub's replies have no Date, so this machine's clock decides; keep it right")
	}
	return one(OK, clock, "this machine's agrees with GitHub's")
}

func (e *Examination) checkFields() (results []Result) {
	for _, key := range policy.SelectorKeys() {
		if e.seen.survey.Lacking&key.Needs != 0 {
			results = append(results, resultf(Failed, fields,
				"this server is too old for %q; take that key out of the policy, or upgrade the server", key.Name))
		}
	}
	return append(results, Result{OK, fields, "the server has every field that the policy needs"})
}

func (e *Examination) checkTargets() []Result {
	return one(OK, Targets, "%s: open items in %s",
		strings.Join(e.sweep.Scope.Names(), ", "), plural(len(e.seen.repos), "repository"))
}

func (e *Examination) checkKind(check string, kind item.Kind, noun string) []Result {
	switch count := e.seen.open[kind]; {
	case !e.seen.query.Wants(kind):
		return one(Skipped, check, "the policy ignores them all, so they are not read")
	case count == 0 && !e.plan.Report.Complete:
		return nil
	default:
		return one(OK, check, "can be read: %s", plural(count, noun))
	}
}

func (e *Examination) checkCommits() []Result {
	switch {
	case !e.seen.query.Wants(item.PullRequest):
		return one(Skipped, commits, "the policy ignores every pull request, so they are not read")
	case len(e.repos) == 0:
		return one(Skipped, commits, "there is no repository to try")
	}
	return one(OK, commits, "can be read in %s", e.inspected())
}

func (e *Examination) checkPoints() []Result {
	const more = "wait for the next hour, lower the policy's limit, or sign in as a GitHub App, which gets more"
	usage, need := e.client.Usage(), e.plan.Report.API.Points
	for _, it := range e.plan.Report.Items {
		if it.Status == result.Planned {
			need += 2 * len(it.Writes) // at most a read and a request for each write
		}
	}
	if usage.PointsLeft == nil {
		return one(OK, points, "a run needs about %d, and this server sets no limit", need)
	}
	// An App has points for each owner, and only the lowest count is known.
	oneOwner := !slices.ContainsFunc(e.sweep.Scope.Targets, func(t target.Target) bool {
		return !strings.EqualFold(t.Owner, e.sweep.Scope.Targets[0].Owner)
	})
	switch left := *usage.PointsLeft; {
	case need <= left:
		return one(OK, points, "a run needs about %d, and %d are left this hour", need, left)
	case need > left+usage.Points && oneOwner:
		return one(Failed, points, "a run needs about %d, and %d are left this hour; %s", need, left, more)
	default:
		return one(Warning, points, "a run needs about %d, and these checks have left %d; wait an hour", need, left)
	}
}

func (e *Examination) policyOf(repo string) *policy.Policy {
	return cmp.Or(e.seen.policies[repo], e.sweep.Policy)
}

// checkWriting goes by an App's permissions and a person's role. Nothing else shows without a write.
func (e *Examination) checkWriting() []Result {
	found := findings{places: map[Result][]string{}}
	repos := e.repoNames()
	if len(repos) == 0 { // an App's permissions are the same for all of an owner's
		repos = e.sweep.Scope.Names()
	}
	for _, repo := range repos {
		found.add(repo, e.checkPermissions(repo)...)
	}
	for _, repo := range e.repos {
		if !repo.Archived && !e.sweep.Policy.Prow {
			found.add(repo.Name, e.checkRole(repo)...)
		}
	}
	return append(capped(found.lines()),
		Result{Skipped, Writing, "only a write shows whether the token may write; try --write-test OWNER/REPO"})
}

func (e *Examination) checkPermissions(repo string) []Result {
	p := e.policyOf(repo)
	ignored := policyfile.IgnoredKinds(p)
	var lacking []string
	for permission, needed := range map[string]bool{
		"issues":        !slices.Contains(ignored, item.Issue),
		"pull-requests": !slices.Contains(ignored, item.PullRequest),
		"contents":      !slices.Contains(ignored, item.PullRequest) && policyfile.DeletesBranches(p),
	} {
		if needed && e.client.MayNotWrite(repo, permission) {
			lacking = append(lacking, `"`+permission+`: write"`)
		}
	}
	if lacking == nil {
		return nil
	}
	slices.Sort(lacking)
	return one(Failed, Writing, "the App may not make every write; give it %s, and accept that in the installation",
		strings.Join(lacking, " and "))
}

func (e *Examination) checkRole(repo read.Repo) []Result {
	p, self := e.policyOf(repo.Name), e.seen.survey.Self
	var needs []string // what the policy does there that the role Triage may not
	missing := slices.DeleteFunc(addedLabels(p), func(label string) bool { return glob.Listed(repo.Labels, label) })
	if len(missing) > 0 {
		needs = append(needs, fmt.Sprintf("create the labels %q", missing))
	}
	if policyfile.LockSearches(p) != nil {
		needs = append(needs, "lock")
	}
	if policyfile.DeletesBranches(p) {
		needs = append(needs, "delete branches")
	}
	switch {
	case repo.Role != read.RoleRead && repo.Role != read.RoleTriage:
	case needs != nil:
		return one(Failed, Writing, "%s may not %s there; give it the role Write", self, strings.Join(needs, ", or "))
	case repo.Role == read.RoleRead:
		return one(Failed, Writing, "%s may not label or close there; give it the role Triage or higher", self)
	case p.Save != policy.Audience{} && p.AnyRule(func(r *policy.Rule) bool { return r.Freeze }) &&
		!glob.Listed(repo.Labels, policy.FrozenLabel):
		return one(Warning, Writing, "%s may not create the label %q when someone asks for it; "+
			"create it, or give the account the role Write", self, policy.FrozenLabel)
	}
	return nil
}

// addedLabels returns the labels that the policy's steps put on, sorted and each once.
func addedLabels(p *policy.Policy) (labels []string) {
	add := func(step policy.Step, taken bool) {
		if taken && step.After != when.Never {
			labels = append(append(labels, step.Label), step.AddLabels...)
		}
	}
	for _, rule := range append([]policy.Rule{p.Default}, p.Rules...) {
		add(rule.Stale, true)
		add(rule.Rotten, !rule.SkipRotten)
		add(rule.Close, true)
		add(rule.Revive, true)
		add(rule.Lock, rule.Lock.After != 0)
	}
	for _, reminder := range p.Reminders {
		add(reminder.Step, true)
	}
	slices.Sort(labels)
	return slices.DeleteFunc(slices.Compact(labels), func(label string) bool { return label == "" })
}
