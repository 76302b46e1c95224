package importer

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policy"
)

// This file keeps out of the policy the names that it would refuse or misread.

const (
	builtinLabel = "lifecycle/stale"
	rottenLabel  = "lifecycle/rotten"

	longestLabel = 50  // GitHub's limit
	mostLabels   = 100 // GitHub's limit for one item
)

// mistyped finds the characters that a policy refuses as typing mistakes.
var mistyped = regexp.MustCompile(`^[“”‘’„]|\x{a0}`)

// writable reports whether a policy may have the reaper add or remove a label.
func writable(label string) bool {
	return utf8.RuneCountInString(label) <= longestLabel && !mistyped.MatchString(label) &&
		!strings.EqualFold(label, policy.FrozenLabel)
}

// cleanSelectors deals with names that a selector cannot hold as they are. It
// reports whether the old rule can still select anything.
func (o *oldRule) cleanSelectors() bool {
	s := &o.scope
	o.spares[assignees] = filter(o.spares[assignees], func(login string) bool {
		return !strings.ContainsAny(login, " /") && login != "@" // no account has such a name
	})
	widen := func(name string) string { return mistyped.ReplaceAllString(name, anyName) } // which can only spare more
	s.WithoutLabels = mapped(s.WithoutLabels, widen)
	for f := range attributeCount {
		o.spares[f] = mapped(o.spares[f], widen)
	}
	inexact := func(name string) bool { return hasWildcard(name) || mistyped.MatchString(name) }
	exact := func(name string) bool { return !inexact(name) }
	for _, name := range filter(slices.Concat(s.AllLabels, s.Labels, s.Types), inexact) {
		o.warn(aboutItems, "a selector cannot name %q exactly, so nothing is selected by it", o.at.excerpt(name))
	}
	hadLabels, hadTypes := s.Labels != nil, s.Types != nil
	s.Labels, s.Types = filter(s.Labels, exact), filter(s.Types, exact)
	return hadLabels == (s.Labels != nil) && hadTypes == (s.Types != nil) && !slices.ContainsFunc(s.AllLabels, inexact)
}

// warnOfWildcards is for a list of exemptions, in which the original took "*" literally.
func warnOfWildcards(at location, exemptions []string) {
	for _, name := range filter(exemptions, hasWildcard) {
		at.warn(`the "*" in %q is a wildcard here, so it may spare more than it did`, at.excerpt(name))
	}
}

// cleanLabelChanges drops the changes that a policy may not make. Where one of
// them would have spared an item, the old rule stops closing.
func (o *oldRule) cleanLabelChanges() {
	clean := func(labels []string, t topic) (kept []string) {
		for _, label := range withoutName(labels, o.label) { // the lifecycle itself sets and removes that one
			switch shown := o.at.excerpt(label); {
			case writable(label) && len(kept) < mostLabels:
				kept = append(kept, label)
			case t == aboutRevive && holds(testedLabels(o.scope), label):
				o.warn(aboutClose,
					"reviving cannot change %q here, which may have spared an item, so the step closes nothing", shown)
				o.close = never
			default:
				o.warn(t, "a step cannot change %q here, so that is left out", shown)
			}
		}
		return kept
	}
	o.reviveRemoves = withoutName(o.reviveRemoves, o.reviveAdds...) // the action adds after it removes
	o.staleRemoves, o.closeAdds = clean(o.staleRemoves, aboutStale), clean(o.closeAdds, aboutClose)
	o.reviveAdds, o.reviveRemoves = clean(o.reviveAdds, aboutRevive), clean(o.reviveRemoves, aboutRevive)
}

// keepTestedLabels stops marking from removing a label that selects items,
// which a policy may not do: the item would change rules in mid-cycle.
func (l *layout) keepTestedLabels() {
	selectors := slices.Concat(l.ignore, l.exempt, mapped(l.rules, func(r rule) policy.Selector { return r.scope }))
	tested := union(mapped(selectors, testedLabels)...)
	for i, r := range l.rules {
		for _, label := range filter(r.staleRemoves, func(label string) bool { return holds(tested, label) }) {
			r.warn(aboutStale, "marking does not remove %q, because the policy selects items by it", label)
		}
		l.rules[i].staleRemoves = without(r.staleRemoves, tested)
	}
}

// usesRottenLabel reports whether the original has its own use for the label of the stage that is skipped.
func (l *layout) usesRottenLabel() bool {
	return slices.ContainsFunc(l.rules, func(r rule) bool {
		labels := slices.Concat([]string{r.label}, r.staleRemoves, r.closeAdds, r.reviveAdds, testedLabels(r.scope))
		return glob.Listed(labels, rottenLabel)
	})
}
