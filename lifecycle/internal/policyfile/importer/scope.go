package importer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// This file compares and combines the selectors of one kind of item, and their lists.
// A scope's Draft is only ever false, and its Assignees only ever "has one".

// An attribute is a property by which an item can be spared, and which a selector
// can require but not rule out.
type attribute int

const (
	milestones attribute = iota
	assignees
	issueTypes
	attributeCount
)

type attributeLists [attributeCount][]string

func (f attribute) in(s *policy.Selector) *[]string {
	return [...]*[]string{milestones: &s.Milestones, assignees: &s.Assignees, issueTypes: &s.Types}[f]
}

func (f attribute) selector(names []string) (s policy.Selector) {
	*f.in(&s) = names
	return s
}

// both returns the selector for items that fit two overlapping ones. It fails
// where that takes two any-of lists of labels, or of assignees.
func both(a, b policy.Selector) (policy.Selector, bool) {
	a.AllLabels, a.WithoutLabels = union(a.AllLabels, b.AllLabels), union(a.WithoutLabels, b.WithoutLabels)
	a.Draft, a.CreatedAfter = cmp.Or(b.Draft, a.Draft), when.Later(a.CreatedAfter, b.CreatedAfter)
	oneOfBoth := func(a, b []string) []string { // an item has one milestone and one type at most
		if a == nil || b == nil {
			return union(a, b)
		}
		return intersection(a, b)
	}
	a.Milestones, a.Types = oneOfBoth(a.Milestones, b.Milestones), oneOfBoth(a.Types, b.Types)
	var labelsFit, assigneesFit bool
	a.Labels, labelsFit = narrower(a.Labels, b.Labels)
	a.Assignees, assigneesFit = narrower(a.Assignees, b.Assignees)
	return a, labelsFit && assigneesFit
}

// narrower joins two any-of lists, if one implies the other.
func narrower(a, b []string) ([]string, bool) {
	if b == nil || a != nil && glob.MatchAll(b, a) {
		return a, true
	}
	return b, a == nil || glob.MatchAll(a, b)
}

// needsAny reports whether an item may fit s only because of one of the labels.
func needsAny(s *policy.Selector, labels []string) bool {
	return anyMatches(s.AllLabels, labels) || anyMatches(s.Labels, labels)
}

func testedLabels(s policy.Selector) []string {
	return slices.Concat(s.AllLabels, s.Labels, s.WithoutLabels)
}

// Lists of labels, logins and titles are sets that ignore letter case. None of
// these functions changes its arguments, so lists may be shared.

const (
	// anyName is the selector entry that fits whatever an item has.
	anyName = "*"
	// longestList bounds the work of comparing every step's lists with every other's.
	longestList = 200
)

// anyMatches reports whether one of the names fits an entry of list, as it would in a selector.
func anyMatches(list, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return glob.MatchAny(list, name) })
}

// filter returns nil when it keeps nothing, since a selector reads nil as "no condition".
func filter[T any](list []T, keep func(T) bool) (kept []T) {
	for _, entry := range list {
		if keep(entry) {
			kept = append(kept, entry)
		}
	}
	return kept
}

func first[T any](list []*T, fits func(*T) bool) *T { return cmp.Or(filter(list, fits)...) }

func mapped[T, U any](list []T, change func(T) U) (changed []U) {
	for _, entry := range list {
		changed = append(changed, change(entry))
	}
	return changed
}

func splitLast[T any](list []T) ([]T, T) { return list[:len(list)-1], list[len(list)-1] }

// nonBlank trims the names, and drops those that are then empty.
func nonBlank(names []string) []string {
	return filter(mapped(names, strings.TrimSpace), func(name string) bool { return name != "" })
}

func without(names, unwanted []string) []string {
	return filter(names, func(name string) bool { return !glob.MatchAny(unwanted, name) })
}

// withoutExact is [without] for names in which "*" is not special.
func withoutExact(names []string, unwanted ...string) []string {
	return filter(names, func(name string) bool { return !glob.Listed(unwanted, name) })
}

func union(lists ...[]string) []string {
	seen := map[string]bool{}
	return filter(slices.Concat(lists...), func(name string) bool {
		first := !seen[strings.ToLower(name)]
		seen[strings.ToLower(name)] = true
		return first
	})
}

func intersection(a, b []string) []string {
	return filter(union(a, b), func(name string) bool { return glob.MatchAny(a, name) && glob.MatchAny(b, name) })
}
