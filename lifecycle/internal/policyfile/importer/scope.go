package importer

import (
	"slices"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policy"
)

// This file compares and combines the selectors of one kind of item. A scope's
// Draft is only ever false, and its Assignees only ever "has one".

// An attribute is a property by which an item can be spared, and which a selector
// can require but not rule out.
type attribute int

const (
	milestones attribute = iota
	assignees
	issueTypes
	attributeCount
)

// attributeLists holds a list of names for each attribute.
type attributeLists [attributeCount][]string

func (f attribute) in(s *policy.Selector) *[]string {
	return [...]*[]string{milestones: &s.Milestones, assignees: &s.Assignees, issueTypes: &s.Types}[f]
}

func (f attribute) selector(names []string) (s policy.Selector) {
	*f.in(&s) = names
	return s
}

// possible reports whether any item could have the labels that s asks for.
func possible(s policy.Selector) bool {
	return !holdsAny(s.WithoutLabels, s.AllLabels) && (s.Labels == nil || !holdsAll(s.WithoutLabels, s.Labels))
}

// overlap reports whether some item could fit both.
func overlap(a, b policy.Selector) bool {
	ruledOut := slices.Concat(a.WithoutLabels, b.WithoutLabels)
	a.WithoutLabels, b.WithoutLabels = ruledOut, ruledOut
	return possible(a) && possible(b) && (a.Types == nil || b.Types == nil || intersection(a.Types, b.Types) != nil)
}

// contains reports whether every item that fits inner is sure to fit outer.
func contains(outer, inner policy.Selector) bool {
	within := func(outer, inner []string) bool { return outer == nil || inner != nil && holdsAll(outer, inner) }
	for f := range attributeCount {
		if !within(*f.in(&outer), *f.in(&inner)) {
			return false
		}
	}
	return holdsAll(inner.AllLabels, outer.AllLabels) &&
		(within(outer.Labels, inner.Labels) || holdsAny(outer.Labels, inner.AllLabels)) &&
		(outer.Draft == nil || inner.Draft != nil) && !inner.CreatedAfter.Before(outer.CreatedAfter) &&
		holdsAll(inner.WithoutLabels, outer.WithoutLabels)
}

// both returns the selector for items that fit two overlapping ones. It fails
// where that takes two any-of lists of labels, or of assignees.
func both(a, b policy.Selector) (policy.Selector, bool) {
	a.AllLabels, a.WithoutLabels = union(a.AllLabels, b.AllLabels), union(a.WithoutLabels, b.WithoutLabels)
	if b.Draft != nil {
		a.Draft = b.Draft
	}
	if b.CreatedAfter.After(a.CreatedAfter) {
		a.CreatedAfter = b.CreatedAfter
	}
	a.Milestones, a.Types = oneOfBoth(a.Milestones, b.Milestones), oneOfBoth(a.Types, b.Types)
	var labelsFit, assigneesFit bool
	a.Labels, labelsFit = narrower(a.Labels, b.Labels)
	a.Assignees, assigneesFit = narrower(a.Assignees, b.Assignees)
	return a, labelsFit && assigneesFit
}

// oneOfBoth joins two conditions on something of which an item has one at most.
func oneOfBoth(a, b []string) []string {
	if a == nil || b == nil {
		return union(a, b)
	}
	return intersection(a, b)
}

// narrower joins two any-of lists, if one implies the other.
func narrower(a, b []string) ([]string, bool) {
	if b == nil || a != nil && holdsAll(b, a) {
		return a, true
	}
	return b, a == nil || holdsAll(a, b)
}

// needsAny reports whether an item may fit s only because of one of the labels.
func needsAny(s *policy.Selector, labels []string) bool {
	return holdsAny(s.AllLabels, labels) || holdsAny(s.Labels, labels)
}

func testedLabels(s policy.Selector) []string {
	return slices.Concat(s.AllLabels, s.Labels, s.WithoutLabels)
}
