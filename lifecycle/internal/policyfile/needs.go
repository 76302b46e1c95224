package policyfile

import (
	"cmp"
	"slices"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// This file says what a policy needs of a sweep: which items must be read, and which can be passed over.

// IgnoredKinds returns the kinds of item that the policy ignores altogether, or while
// they are open if nothing can happen to a closed one. A layer might add a lock.
func IgnoredKinds(p *policy.Policy) []item.Kind {
	return slices.DeleteFunc([]item.Kind{item.Issue, item.PullRequest}, func(kind item.Kind) bool {
		leavesClosed := p.ForRepo == nil && p.Save == policy.Audience{} &&
			!slices.ContainsFunc(LockSearches(p), func(t policy.LockSearch) bool { return t.Kind == kind })
		return !ignoresAll(p, policy.Selector{Kind: kind}) &&
			(!leavesClosed || !ignoresAll(p, policy.Selector{Kind: kind, State: policy.Open}))
	})
}

func ignoresAll(p *policy.Policy, items policy.Selector) bool {
	return slices.ContainsFunc(p.Ignore, func(s policy.Selector) bool { return Covers(s, items) })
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
				ignoresAll(p, policy.Selector{Kind: kind, State: policy.Closed}) {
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

// Variants returns the policy and, for each entry of per-repo, the policy of the repositories that it names.
func Variants(p *policy.Policy) []*policy.Policy {
	all := []*policy.Policy{p}
	if p.ForRepo == nil { // it has no layers, or they have been applied
		return all
	}
	for _, pattern := range p.PerRepo {
		if variant, err := p.ForRepo(pattern, "", ""); err == nil { // a sweep reports the error for each repository
			all = append(all, variant)
		}
	}
	return all
}
