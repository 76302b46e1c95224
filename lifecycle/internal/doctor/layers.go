package doctor

import (
	"fmt"
	"maps"
	"slices"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/spelling"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
)

// A layerBook notes the policy of each repository in scope, if the policy has layers.
type layerBook struct {
	top    *policy.Policy
	byRepo map[string]*policy.Policy // the top for one that is left alone, which the plan reports
	files  int
}

func (b *layerBook) note(repo string, file sweep.RepoFile) {
	b.byRepo[repo] = b.top
	if b.top.ForRepo == nil || file.Err != nil {
		return
	}
	var name string
	if file.Exists {
		name, b.files = b.top.RepoFile, b.files+1
	}
	if p, err := b.top.ForRepo(repo, name, file.Text); err == nil && len(p.Layers) > len(b.top.Layers) {
		b.byRepo[repo] = p
	}
}

func (e *Examination) checkLayers() (results []Result) {
	book, central := &e.seen.layers, policyfile.Warnings(e.sweep.Policy)
	layered := 0
	for _, repo := range slices.Sorted(maps.Keys(book.byRepo)) {
		if book.byRepo[repo] == book.top {
			continue
		}
		layered++
		for _, warning := range policyfile.Warnings(book.byRepo[repo]) {
			if !slices.Contains(central, warning) {
				results = append(results, Result{Warning, layers, repo + ": " + warning})
			}
		}
	}
	if results != nil {
		return capped(results)
	}
	text := fmt.Sprintf("all are valid; they apply to %d of %s", layered, plural(len(book.byRepo), "repository"))
	if book.top.RepoFile != "" {
		text += fmt.Sprintf("; %s was found in %d", book.top.RepoFile, book.files)
	}
	return []Result{{OK, layers, text}}
}

// layerWarnings compares what the layers name with the repositories that they are for.
func (e *Examination) layerWarnings() (warnings []Result) {
	book := &e.seen.layers
	central := slices.Concat(spelling.SelectedLabels(book.top), spelling.WrittenLabels(book.top))
	for _, repo := range e.repos {
		if p := book.byRepo[repo.Name]; p != nil {
			warnings = append(warnings, labelWarnings(p, central, repo.Labels, repo.Name)...)
		}
	}
	return warnings
}
