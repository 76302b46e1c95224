// Package spelling finds names in a policy that are probably misspelt.
package spelling

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// LabelWarnings names each label of the policy that matches none of those seen, but is near one of them.
func LabelWarnings(p *policy.Policy, seen []string) (warnings []string) {
	named := slices.Concat(SelectedLabels(p), WrittenLabels(p))
	// A label that the policy names as well is no correction of another.
	others := slices.DeleteFunc(slices.Clone(seen), func(label string) bool { return glob.Listed(named, label) })
	for _, label := range Unmatched(named, seen) {
		if near := Nearest(label, others); near != "" {
			warnings = append(warnings,
				fmt.Sprintf("the policy's label %q matches none that was seen; did you mean %q?", label, near))
		}
	}
	return warnings
}

// Selectors returns all of a policy's selectors.
func Selectors(p *policy.Policy) []policy.Selector {
	all := slices.Concat(p.Exempt, p.Ignore)
	for _, rule := range p.Rules {
		all = append(all, rule.Match)
	}
	for _, reminder := range p.Reminders {
		all = append(all, reminder.Match)
	}
	return all
}

// SelectedLabels returns the labels by which a policy selects items.
func SelectedLabels(p *policy.Policy) (labels []string) {
	for _, s := range Selectors(p) {
		labels = append(labels, slices.Concat(s.Labels, s.AllLabels, s.WithoutLabels)...)
	}
	return labels
}

// WrittenLabels returns the labels that a policy puts on or takes off.
func WrittenLabels(p *policy.Policy) (labels []string) {
	for _, reminder := range p.Reminders {
		labels = slices.Concat(labels, reminder.AddLabels, reminder.RemoveLabels)
	}
	for _, rule := range append([]policy.Rule{p.Default}, p.Rules...) {
		for _, step := range []policy.Step{rule.Stale, rule.Rotten, rule.Close, rule.Revive, rule.Lock} {
			labels = append(labels, slices.Concat(step.AddLabels, step.RemoveLabels, []string{step.Label})...)
		}
	}
	return slices.DeleteFunc(labels, func(label string) bool { return label == "" }) // a close or a revival has none
}

// Unmatched returns the patterns that fit none of the names, sorted and each once.
func Unmatched(patterns, names []string) []string {
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(patterns))), func(pattern string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return glob.Match(pattern, name) })
	})
}

// RepoHint suggests which repository a pattern that matches none of them was meant for, or returns "".
func RepoHint(pattern string, repos []string) string {
	for _, repo := range repos {
		// A bare word names an owner. It may have been meant as a repository's name.
		_, name, _ := strings.Cut(repo, "/")
		oneTypo := levenshtein.ComputeDistance(pattern, repo) == 1 && digits(pattern) == digits(repo)
		if strings.EqualFold(pattern, name+"/*") || oneTypo {
			return `; did you mean "` + repo + `"?`
		}
	}
	return Hint(pattern, repos)
}

// Hint suggests the nearest known name, or returns "".
func Hint(misspelt string, known []string) string {
	if near := Nearest(misspelt, known); near != "" {
		return `; did you mean "` + near + `"?`
	}
	return ""
}

// Nearest returns the known name that a misspelt one most likely stands for, or "" if none is near.
func Nearest(misspelt string, known []string) string {
	nearest, least := "", 0
	for _, name := range known {
		count, near := typos(misspelt, name)
		if near && (nearest == "" || count < least || count == least && name < nearest) {
			nearest, least = name, count
		}
	}
	return nearest
}

// typos counts the letters in which two names differ, apart from case and punctuation.
// Names of one series, such as size/S and size/M or v1.20 and v1.21, are not near.
func typos(a, b string) (count int, near bool) {
	wordsA, wordsB := words(a), words(b)
	for len(wordsA) > 1 && len(wordsB) > 1 && wordsA[0] == wordsB[0] {
		wordsA, wordsB = wordsA[1:], wordsB[1:]
	}
	a, b = strings.Join(wordsA, ""), strings.Join(wordsB, "")
	runesA, runesB := []rune(a), []rune(b)
	allowed := min(2, max(len(runesA), len(runesB))/4)
	if a == "" || b == "" || digits(a) != digits(b) || len(runesA) > len(runesB)+2 || len(runesB) > len(runesA)+2 {
		return 0, false
	}
	count = levenshtein.ComputeDistance(a, b)
	slices.Sort(runesA)
	slices.Sort(runesB)
	swapped := count == 2 && len(runesA) > 2 && slices.Equal(runesA, runesB)
	return count, count <= allowed || swapped
}

func words(name string) []string {
	separates := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return strings.FieldsFunc(strings.ToLower(name), separates)
}

func digits(name string) string {
	return strings.Join(strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsDigit(r) }), "")
}
