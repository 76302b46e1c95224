package policyfile

import (
	"cmp"
	"reflect"
	"slices"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// This file compares selectors with each other, without an item at hand.

// Overlap reports whether an item may fit both selectors. Where that cannot be told, it may.
func Overlap(a, b policy.Selector) bool {
	differ := func(key policy.SelectorKey) bool {
		x, y := key.Field(&a), key.Field(&b)
		switch key.Name {
		case "labels", "all-labels", "without-labels", "assignees", "upvotes", "created-before", "created-after":
			return false // an item can fit two values of these
		}
		if list, isList := x.(*[]string); isList {
			return *list != nil && *y.(*[]string) != nil && !shareEntry(*list, *y.(*[]string), key.Name == "repos")
		}
		return !reflect.ValueOf(x).Elem().IsZero() && !reflect.ValueOf(y).Elem().IsZero() && !reflect.DeepEqual(x, y)
	}
	return !slices.ContainsFunc(selectorTable, differ) && Possible(narrowed(a, b)) && Possible(narrowed(b, a))
}

// Possible reports whether an item may fit the selector.
func Possible(s policy.Selector) bool { return contradiction(s) == "" }

// narrowed adds to a selector those keys of another that can contradict it.
func narrowed(s, by policy.Selector) policy.Selector {
	s.Kind, s.CreatedAfter = cmp.Or(s.Kind, by.Kind), when.Later(s.CreatedAfter, by.CreatedAfter)
	s.WithoutLabels = slices.Concat(s.WithoutLabels, by.WithoutLabels)
	return s
}

// shareEntry reports whether one name may fit both lists.
func shareEntry(a, b []string, areRepos bool) bool {
	match := glob.Match
	if areRepos {
		match = glob.Repo
	}
	return slices.ContainsFunc(a, func(x string) bool {
		return slices.ContainsFunc(b, func(y string) bool {
			return match(x, y) || match(y, x) || glob.IsPattern(x) && glob.IsPattern(y)
		})
	})
}

// Covers reports whether every item that fits narrow also fits wide.
func Covers(wide, narrow policy.Selector) bool {
	hasOneOf := func(patterns ...string) bool {
		return within(narrow.Labels, patterns) ||
			slices.ContainsFunc(narrow.AllLabels, func(entry string) bool { return glob.MatchAny(patterns, entry) })
	}
	if before := wide.CreatedBefore; wide.Labels != nil && !hasOneOf(wide.Labels...) ||
		slices.ContainsFunc(wide.AllLabels, func(entry string) bool { return !hasOneOf(entry) }) ||
		len(wide.WithoutLabels) > 0 && !within(wide.WithoutLabels, narrow.WithoutLabels) ||
		wide.Upvotes > narrow.Upvotes || narrow.CreatedAfter.Before(wide.CreatedAfter) ||
		!before.IsZero() && (narrow.CreatedBefore.IsZero() || narrow.CreatedBefore.After(before)) {
		return false
	}
	// Every other key must be the same in both, or a list of fewer entries.
	wide.Labels, wide.AllLabels, wide.WithoutLabels, wide.Upvotes = nil, nil, nil, 0
	wide.CreatedBefore, wide.CreatedAfter = time.Time{}, time.Time{}
	return !slices.ContainsFunc(selectorTable, func(key policy.SelectorKey) bool {
		w, n := key.Field(&wide), key.Field(&narrow)
		if list, isList := w.(*[]string); isList {
			return *list != nil && !within(*n.(*[]string), *list)
		}
		return !reflect.ValueOf(w).Elem().IsZero() && !reflect.DeepEqual(w, n)
	})
}

// AnyCovers reports whether one of the selectors covers the items.
func AnyCovers(selectors []policy.Selector, items policy.Selector) bool {
	return slices.ContainsFunc(selectors, func(s policy.Selector) bool { return Covers(s, items) })
}

// firstCovering returns for each rule the first that covers it, which is itself if no earlier one does.
func firstCovering(rules []policy.Rule) (first []int) {
	var earlier glob.Index
	for i, rule := range rules {
		// A rule covers another only if its first list, if it has any, fits one of the other's names.
		needs, names := []string{""}, []string{""}
		for _, key := range slices.Backward(selectorTable) {
			list, isList := key.Field(&rule.Match).(*[]string)
			if isList && len(*list) > 0 && key.Name != "without-labels" {
				needs, names = *list, append(names, *list...)
			}
		}
		candidates := append(earlier.Find(names...), i)
		first = append(first, candidates[slices.IndexFunc(candidates, func(j int) bool {
			return j == i || Covers(rules[j].Match, rule.Match)
		})])
		earlier.Add(i, needs...)
	}
	return first
}

// within reports whether there are entries and each fits one of the patterns.
func within(entries, patterns []string) bool {
	return len(entries) > 0 && glob.MatchAll(patterns, entries)
}

// contradiction says why no item can fit s, or returns "". Like [Covers], it errs towards
// silence: a warning is always right, but some selectors that can never match get none.
func contradiction(s policy.Selector) string {
	yes := func(flag *bool) bool { return flag != nil && *flag }
	isEmptyList := func(key policy.SelectorKey) bool { // all-labels and without-labels then fit everything
		list, isList := key.Field(&s).(*[]string)
		return isList && *list != nil && len(*list) == 0 && list != &s.AllLabels && list != &s.WithoutLabels
	}
	barred := func(entry string) bool { return glob.MatchAny(s.WithoutLabels, entry) }
	switch {
	case slices.ContainsFunc(selectorTable, isEmptyList):
		return "an empty list fits nothing"
	case yes(s.Draft) && s.Kind == item.Issue:
		return "only pull requests are drafts"
	case (yes(s.Approved) || s.Base != nil) && s.Kind == item.Issue:
		return "only pull requests are approved or have a base branch"
	case yes(s.AutoMerge) && s.Kind == item.Issue:
		return "only pull requests merge themselves"
	case (yes(s.Pinned) || yes(s.LinkedPR) || s.Types != nil) && (s.Kind == item.PullRequest || yes(s.Draft)):
		return "only issues are pinned, have a type or have a linked pull request"
	case within(s.Labels, s.WithoutLabels), slices.ContainsFunc(s.AllLabels, barred):
		return "it both needs and bars a label"
	case !s.CreatedBefore.IsZero() && !s.CreatedAfter.Before(s.CreatedBefore):
		return "created-after is not before created-before"
	}
	return ""
}

// What follows from that for a sweep: which items must be read, and which can be passed over.

// IgnoredKinds returns the kinds of item that the policy ignores altogether, or while
// they are open if nothing can happen to a closed one. A layer might add a lock.
func IgnoredKinds(p *policy.Policy) []item.Kind {
	return slices.DeleteFunc([]item.Kind{item.Issue, item.PullRequest}, func(kind item.Kind) bool {
		leavesClosed := p.ForRepo == nil && p.Save == policy.Audience{} &&
			!slices.ContainsFunc(LockSearches(p), func(t policy.LockSearch) bool { return t.Kind == kind })
		return !AnyCovers(p.Ignore, policy.Selector{Kind: kind}) &&
			(!leavesClosed || !AnyCovers(p.Ignore, policy.Selector{Kind: kind, State: policy.Open}))
	})
}

// DeletesBranches reports whether any close under the policy deletes a branch.
func DeletesBranches(p *policy.Policy) bool {
	return !p.Prow && p.AnyRule(func(r *policy.Rule) bool { return r.DeleteBranch })
}

// LockSearches returns terms that cover every item which the policy could lock, and few others.
func LockSearches(p *policy.Policy) (terms []policy.LockSearch) {
	for _, kind := range []item.Kind{item.Issue, item.PullRequest} {
		for _, rule := range slices.Backward(allRules(p)) { // the default rule first, since it covers the most
			if !locks(rule) || cmp.Or(rule.Match.Kind, kind) != kind || rule.Match.State == policy.Open ||
				AnyCovers(p.Ignore, policy.Selector{Kind: kind, State: policy.Closed}) {
				continue
			}
			term := policy.LockSearch{
				Kind: kind, ClosedFor: time.Duration(rule.Lock.After),
				Labels: neededLabels(rule.Match), Without: ignoredLabels(p, kind),
			}
			if !p.AnyRule(func(r *policy.Rule) bool { return !r.Freeze && cmp.Or(r.Match.Kind, kind) == kind }) {
				term.Without = append(term.Without, policy.FrozenLabel)
			}
			covered := slices.ContainsFunc(terms, func(t policy.LockSearch) bool {
				return t.Kind == kind && t.Labels == nil && t.ClosedFor <= term.ClosedFor
			})
			if !covered {
				terms = append(terms, term)
			}
		}
	}
	return terms
}

// neededLabels returns plain labels of which every item that fits has one, or nil if there are none such.
func neededLabels(s policy.Selector) []string {
	if s.Labels != nil && !slices.ContainsFunc(s.Labels, glob.IsPattern) {
		return s.Labels
	}
	if i := slices.IndexFunc(s.AllLabels, func(label string) bool { return !glob.IsPattern(label) }); i >= 0 {
		return []string{s.AllLabels[i]}
	}
	return nil
}

// ignoredLabels returns labels that are enough to have a closed item of that kind ignored.
func ignoredLabels(p *policy.Policy, kind item.Kind) (labels []string) {
	for _, s := range p.Ignore {
		if Covers(s, policy.Selector{Kind: kind, Labels: s.Labels, State: policy.Closed}) {
			labels = append(labels, s.Labels...)
		}
	}
	return slices.DeleteFunc(labels, func(label string) bool {
		addedByLock := func(r *policy.Rule) bool { return glob.Listed(r.Lock.AddLabels, label) } // which may break off
		return glob.IsPattern(label) || p.AnyRule(addedByLock)
	})
}
