package policyfile

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle"
)

// IgnoredKinds returns the kinds of item that the policy ignores altogether.
func IgnoredKinds(p *lifecycle.Policy) []lifecycle.Kind {
	return slices.DeleteFunc([]lifecycle.Kind{lifecycle.Issue, lifecycle.PullRequest}, func(kind lifecycle.Kind) bool {
		return !ignoresAll(p, lifecycle.Selector{Kind: kind})
	})
}

func ignoresAll(p *lifecycle.Policy, items lifecycle.Selector) bool {
	return slices.ContainsFunc(p.Ignore, func(s lifecycle.Selector) bool { return covers(s, items) })
}

// DeletesBranches reports whether any close under the policy deletes a branch.
func DeletesBranches(p *lifecycle.Policy) bool {
	return !p.Prow && slices.ContainsFunc(allRules(p), func(r lifecycle.Rule) bool { return r.DeleteBranch })
}

// A LockTerm says which closed items a policy may lock, and after how long.
type LockTerm struct {
	Kind      lifecycle.Kind
	ClosedFor time.Duration // at least
	Labels    []string      // unless it is nil, only items with one of these; none holds a "*"
	Without   []string      // no items with one of these
}

// LockTerms returns terms that cover every item which the policy could lock, and few others.
func LockTerms(p *lifecycle.Policy) (terms []LockTerm) {
	for _, kind := range []lifecycle.Kind{lifecycle.Issue, lifecycle.PullRequest} {
		for _, rule := range slices.Backward(allRules(p)) { // the default rule first, since it covers the most
			if !locks(rule) || cmp.Or(rule.Match.Kind, kind) != kind || ignoresAll(p, lifecycle.Selector{Kind: kind}) {
				continue
			}
			term := LockTerm{Kind: kind, ClosedFor: time.Duration(rule.Lock.After), Without: ignoredLabels(p, kind)}
			term.Labels = neededLabels(rule.Match)
			if !slices.ContainsFunc(allRules(p), func(r lifecycle.Rule) bool {
				return !r.Freeze && cmp.Or(r.Match.Kind, kind) == kind
			}) {
				term.Without = append(term.Without, lifecycle.FrozenLabel)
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
func neededLabels(s lifecycle.Selector) []string {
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
func ignoredLabels(p *lifecycle.Policy, kind lifecycle.Kind) (labels []string) {
	for _, s := range p.Ignore {
		if covers(s, lifecycle.Selector{Kind: kind, Labels: s.Labels}) {
			labels = append(labels, slices.DeleteFunc(slices.Clone(s.Labels), isPattern)...)
		}
	}
	return labels
}
