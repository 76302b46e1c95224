package policyfile

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policy"
)

// IgnoredKinds returns the kinds of item that the policy ignores altogether.
func IgnoredKinds(p *policy.Policy) []item.Kind {
	return slices.DeleteFunc([]item.Kind{item.Issue, item.PullRequest}, func(kind item.Kind) bool {
		return !ignoresAll(p, policy.Selector{Kind: kind})
	})
}

func ignoresAll(p *policy.Policy, items policy.Selector) bool {
	return slices.ContainsFunc(p.Ignore, func(s policy.Selector) bool { return covers(s, items) })
}

// DeletesBranches reports whether any close under the policy deletes a branch.
func DeletesBranches(p *policy.Policy) bool {
	return !p.Prow && slices.ContainsFunc(allRules(p), func(r policy.Rule) bool { return r.DeleteBranch })
}

// A LockTerm says which closed items a policy may lock, and after how long.
type LockTerm struct {
	Kind      item.Kind
	ClosedFor time.Duration // at least
	Labels    []string      // unless it is nil, only items with one of these; none holds a "*"
	Without   []string      // no items with one of these
}

// LockTerms returns terms that cover every item which the policy could lock, and few others.
func LockTerms(p *policy.Policy) (terms []LockTerm) {
	for _, kind := range []item.Kind{item.Issue, item.PullRequest} {
		for _, rule := range slices.Backward(allRules(p)) { // the default rule first, since it covers the most
			if !locks(rule) || cmp.Or(rule.Match.Kind, kind) != kind || ignoresAll(p, policy.Selector{Kind: kind}) {
				continue
			}
			term := LockTerm{Kind: kind, ClosedFor: time.Duration(rule.Lock.After), Without: ignoredLabels(p, kind)}
			term.Labels = neededLabels(rule.Match)
			if !slices.ContainsFunc(allRules(p), func(r policy.Rule) bool {
				return !r.Freeze && cmp.Or(r.Match.Kind, kind) == kind
			}) {
				term.Without = append(term.Without, policy.FrozenLabel)
			}
			covered := slices.ContainsFunc(terms, func(t LockTerm) bool {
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
	if s.Labels != nil && !slices.ContainsFunc(s.Labels, isPattern) {
		return s.Labels
	}
	for _, label := range s.AllLabels {
		if !isPattern(label) {
			return []string{label}
		}
	}
	return nil
}

func isPattern(entry string) bool { return strings.Contains(entry, "*") }

// ignoredLabels returns labels that are enough to have an item of that kind ignored.
func ignoredLabels(p *policy.Policy, kind item.Kind) (labels []string) {
	for _, s := range p.Ignore {
		if covers(s, policy.Selector{Kind: kind, Labels: s.Labels}) {
			labels = append(labels, slices.DeleteFunc(slices.Clone(s.Labels), isPattern)...)
		}
	}
	return labels
}
