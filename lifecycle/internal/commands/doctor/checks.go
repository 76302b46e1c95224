package doctor

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/target"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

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

var robotName = regexp.MustCompile(
	`(?i)bot\d*$|(^|[-_])((ro)?bot|ci|automation|jenkins|bors|codecov|coveralls|claassistant)([-_]|$)`)

// An account is what one login was seen to do.
type account struct {
	item.Actor        // Member is set if GitHub ever called it one
	spoke      bool   // so GitHub has said whether it is a member
	noticed    bool   // it posted a notice with the reaper's marker
	marked     bool   // it put on a stale or rotten label, or asked Prow to
	triaged    string // what it did to another's item that takes a role in the repository
}

var fieldsSet = map[item.EventType]string{item.Labeled: "labels", item.Milestoned: "milestones"}

func (o *observer) noteAccounts(it *item.Item) {
	for _, e := range it.Events {
		if e.Actor.Login == "" {
			continue
		}
		a := o.accounts[e.Actor.String()]
		if a == nil {
			a = &account{Actor: e.Actor}
			o.accounts[e.Actor.String()] = a
		}
		a.Member = a.Member || e.Actor.Member
		if e.TakesRole(it.Author) {
			a.triaged = cmp.Or(fieldsSet[e.Type], a.triaged)
		}
		switch e.Type {
		case item.Commented, item.Reviewed, item.Approved, item.Replied:
			said := e.Text
			a.spoke = true
			a.noticed = a.noticed || said.Marker != nil
			a.marked = a.marked || o.top.Prow && slices.ContainsFunc(said.Commands, item.Command.Marks)
		case item.Labeled:
			a.marked = a.marked || !o.top.Prow && o.top.Marks(e.Name)
		default:
		}
	}
}

func (a *account) in(list ...string) bool {
	return glob.Listed(list, a.Login) || glob.Listed(list, a.Login+"[bot]")
}

// warning returns "" if the policy treats the account as what it seems to be.
func (a *account) warning(p *policy.Policy) string {
	knownRobot := a.App || a.in(p.Bots...)
	robot := knownRobot || robotName.MatchString(a.Login)
	switch {
	case a.in(p.Reapers...):
	case a.noticed, a.marked && robot:
		return "marks items as stale, like an earlier reaper; list it under reapers to carry on from its work"
	case robot && !knownRobot:
		return "looks like a robot, and what it does keeps items fresh; if it is one, list it under bots"
	case !robot && a.triaged != "" && a.spoke && !p.IsMaintainer(a.Actor):
		return "sets " + a.triaged + ", but GitHub shows this token no membership; " +
			"if it is a maintainer, list it under maintainers"
	}
	return ""
}

func (e *Examination) checkAccounts() (results []Result) {
	all := e.seen.accounts
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if warning := all[name].warning(e.sweep.Policy); warning != "" && !all[name].in(e.seen.survey.Self) {
			results = append(results, Result{Warning, accounts, name + " " + warning})
		}
	}
	const sound = "none looks like an unlisted robot, maintainer or earlier reaper"
	return append(capped(results), Result{OK, accounts, sound})
}
