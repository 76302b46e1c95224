package doctor

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/target"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile/spelling"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

func (e *Examination) checkNames() []Result {
	if len(e.repos) == 0 {
		return one(Skipped, names, "there is no repository to compare the policy with")
	}
	labels := slices.Collect(maps.Keys(e.seen.labels))
	central := slices.Concat(spelling.SelectedLabels(e.seen.top), spelling.WrittenLabels(e.seen.top))
	var ofLayers []Result // What the layers name is compared with the repositories that they are for.
	for _, repo := range e.repos {
		labels = append(labels, repo.Labels...)
		if p := e.seen.policies[repo.Name]; p != nil {
			ofLayers = append(ofLayers, labelWarnings(p, central, repo.Labels, repo.Name)...)
		}
	}
	return slices.Concat(labelWarnings(e.sweep.Policy, nil, labels, e.inspected()), e.repoWarnings(),
		capped(ofLayers), one(OK, names, "none in the policy looks misspelt"))
}

// labelWarnings compares the policy's labels, less those that are checked elsewhere, with the labels of a place.
func labelWarnings(p *policy.Policy, checked, labels []string, place string) (warnings []Result) {
	unmatched := func(named []string) []string {
		isChecked := func(label string) bool { return slices.Contains(checked, label) }
		return slices.DeleteFunc(spelling.Unmatched(named, labels), isChecked)
	}
	written := spelling.WrittenLabels(p)
	for _, label := range unmatched(spelling.SelectedLabels(p)) {
		// A run creates the labels that it puts on.
		if !glob.Listed(written, label) && !strings.EqualFold(label, policy.FrozenLabel) {
			warnings = append(warnings, resultf(Warning, names,
				"the policy's label %q matches none in %s%s", label, place, suggestion(label, labels)))
		}
	}
	for _, label := range unmatched(written) {
		if hint := suggestion(label, labels); hint != "" {
			warnings = append(warnings, resultf(Warning, names,
				"the policy's label %q would be a new one%s", label, hint))
		}
	}
	return warnings
}

func (e *Examination) repoWarnings() (warnings []Result) {
	repos, targets := e.repoNames(), e.sweep.Scope.Targets
	for _, s := range spelling.Selectors(e.sweep.Policy) {
		for _, pattern := range s.Repos {
			if !slices.ContainsFunc(repos, func(repo string) bool { return glob.Repo(pattern, repo) }) {
				warning := fmt.Sprintf("the policy's repository %q matches none with open items here", pattern)
				warnings = append(warnings, Result{Warning, names, warning + suggestion(pattern, repos)})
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
			warnings = append(warnings, resultf(Warning, names,
				"exclude: %s matches none of the targets%s", entry, hint))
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

func (o *observer) notePolicy(repo string, file tracker.RepoFile) {
	o.policies[repo] = o.top
	if o.top.ForRepo == nil || file.Err != nil {
		return
	}
	var name string
	if file.Exists {
		name, o.files = o.top.RepoFile, o.files+1
	}
	if p, err := o.top.ForRepo(repo, name, file.Text); err == nil && len(p.Layers) > len(o.top.Layers) {
		o.policies[repo] = p
	}
}

func (e *Examination) checkLayers() (results []Result) {
	central, layered := policyfile.AllWarnings(e.sweep.Policy), 0
	for _, repo := range slices.Sorted(maps.Keys(e.seen.policies)) {
		if e.seen.policies[repo] == e.seen.top {
			continue
		}
		layered++
		for _, warning := range policyfile.AllWarnings(e.seen.policies[repo]) {
			if !slices.Contains(central, warning) {
				results = append(results, Result{Warning, layers, repo + ": " + warning})
			}
		}
	}
	text := fmt.Sprintf("all are valid; they apply to %d of %s", layered, plural(len(e.seen.policies), "repository"))
	if e.seen.top.RepoFile != "" {
		text += fmt.Sprintf("; %s was found in %d", e.seen.top.RepoFile, e.seen.files)
	}
	return append(capped(results), Result{OK, layers, text})
}
