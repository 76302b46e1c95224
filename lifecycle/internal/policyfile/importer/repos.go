package importer

import (
	"cmp"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/glob"
)

// A workflow may test which repository it is in. Each test names a pattern,
// such as "acme/app" or "acme/*", and the workflow is read once for each
// pattern. That reading stands for the repositories that fit no narrower one.

const (
	anyRepo = "*/*"
	// mostRepos bounds the patterns that one workflow tests for.
	mostRepos = 100
)

// A scheduledRun is what is known of the run for which a workflow is being read.
type scheduledRun struct {
	repo      string   // a pattern
	tested    []string // the patterns that the workflow has tested for so far
	crons     []string
	hasCaller bool // it runs only for another workflow, which sets its inputs
}

var repoPattern = regexp.MustCompile(`^(?:[\w-]+\*?|\*)/(?:[\w.-]+\*?|\*)$`)

// isIn reports whether the repository or its owner has a name, or else starts with it.
func (r *scheduledRun) isIn(property, name string, prefix bool) truth {
	pattern := strings.ToLower(name)
	if prefix {
		pattern += "*"
	}
	if property == "github.repository_owner" || prefix && !strings.Contains(name, "/") {
		pattern += "/*"
	}
	if hasWildcard(name) || !repoPattern.MatchString(pattern) || strings.HasSuffix(pattern, ".git") {
		return no // no repository has such a name
	}
	if len(r.tested) <= mostRepos && !slices.Contains(r.tested, pattern) {
		r.tested = append(r.tested, pattern)
	}
	return truthOf(glob.Match(pattern, r.repo))
}

// A repoGroup is the repositories in which the original does the same.
type repoGroup struct {
	repos    []string // nil for all that are in no other group
	oldRules []oldRule
}

// groupRepos puts each pattern before the wider ones that it fits. The last group is for any repository.
func groupRepos(byRepo map[string][]oldRule) []repoGroup {
	patterns := slices.SortedFunc(maps.Keys(byRepo), func(a, b string) int {
		// A name without a wildcard has the index -1, which is the largest as a uint.
		return cmp.Or(cmp.Compare(uint(strings.Index(b, "*")), uint(strings.Index(a, "*"))), cmp.Compare(a, b))
	})
	var groups []repoGroup
	for i, pattern := range patterns {
		oldRules, later, last := byRepo[pattern], patterns[i+1:], len(groups)-1
		wider := slices.IndexFunc(later, func(other string) bool { return glob.Match(other, pattern) })
		switch {
		case wider >= 0 && reflect.DeepEqual(oldRules, byRepo[later[wider]]):
		case wider >= 0 && last >= 0 && reflect.DeepEqual(oldRules, groups[last].oldRules):
			groups[last].repos = append(groups[last].repos, pattern)
		default:
			groups = append(groups, repoGroup{withoutName([]string{pattern}, anyRepo), oldRules})
		}
	}
	return groups
}
