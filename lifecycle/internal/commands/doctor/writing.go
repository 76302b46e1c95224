package doctor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/read"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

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
	return append(found.lines(),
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
	needs := needsOfWrite(p, repo.Labels)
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

// needsOfWrite says what the policy does, in a repository with those labels, that the role Triage may not.
func needsOfWrite(p *policy.Policy, labels []string) (needs []string) {
	missing := slices.DeleteFunc(addedLabels(p), func(label string) bool { return glob.Listed(labels, label) })
	if len(missing) > 0 {
		needs = append(needs, fmt.Sprintf("create the labels %q", missing))
	}
	if policyfile.LockSearches(p) != nil {
		needs = append(needs, "lock")
	}
	if policyfile.DeletesBranches(p) {
		needs = append(needs, "delete branches")
	}
	return needs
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
