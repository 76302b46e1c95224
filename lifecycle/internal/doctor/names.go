package doctor

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/spelling"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/target"
)

func (e *Examination) checkNames() (results []Result) {
	if len(e.repos) == 0 {
		return one(Skipped, names, "there is no repository to compare the policy with")
	}
	for _, warning := range slices.Concat(e.labelWarnings(), e.repoWarnings()) {
		results = append(results, Result{Warning, names, warning})
	}
	if results == nil {
		return one(OK, names, "every label and repository that the policy selects by exists")
	}
	return results
}

func (e *Examination) labelWarnings() (warnings []string) {
	policy, labels := e.sweep.Policy, slices.Collect(maps.Keys(e.seen.labels))
	for _, repo := range e.repos {
		labels = append(labels, repo.Labels...)
	}
	written := spelling.WrittenLabels(policy)
	for _, label := range spelling.Unmatched(spelling.SelectedLabels(policy), labels) {
		// A run creates the labels that it puts on.
		if !glob.Listed(written, label) && !strings.EqualFold(label, lifecycle.FrozenLabel) {
			warnings = append(warnings, fmt.Sprintf("the policy's label %q matches none in %s%s",
				label, e.inspected(), suggestion(label, labels)))
		}
	}
	for _, label := range spelling.Unmatched(written, labels) {
		if hint := suggestion(label, labels); hint != "" {
			warnings = append(warnings, fmt.Sprintf("the policy's label %q would be a new one%s", label, hint))
		}
	}
	return warnings
}

func (e *Examination) repoWarnings() (warnings []string) {
	repos, targets := e.repoNames(), e.sweep.Scope.Targets
	for _, s := range spelling.Selectors(e.sweep.Policy) {
		for _, pattern := range s.Repos {
			if !slices.ContainsFunc(repos, func(repo string) bool { return glob.Repo(pattern, repo) }) {
				warning := fmt.Sprintf("the policy's repository %q matches none with open items here", pattern)
				warnings = append(warnings, warning+suggestion(pattern, repos))
			}
		}
	}
	// Where an owner's repositories are listed, the sweep itself checks exclude against all of them.
	for _, entry := range e.sweep.Scope.Exclude {
		owner, _, _ := strings.Cut(entry, "/")
		accounted := slices.ContainsFunc(targets, func(t target.Target) bool {
			return glob.Repo(entry, t.Repo()) || t.IsPattern() && glob.Match(owner, t.Owner)
		})
		if hint := suggestion(entry, repos); !accounted && hint != "" {
			warnings = append(warnings, fmt.Sprintf("exclude: %s matches none of the targets%s", entry, hint))
		}
	}
	return warnings
}

func suggestion(misspelt string, known []string) string {
	if near := spelling.Nearest(misspelt, known); near != "" {
		return `; did you mean "` + near + `"?`
	}
	return ""
}
