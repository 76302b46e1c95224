package importer

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/lifecycle-reaper/reaper/lifecycle"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/glob"
)

// This file keeps out of the policy the names that it would refuse or misread.

const (
	builtinLabel = "lifecycle/stale"
	rottenLabel  = "lifecycle/rotten"

	longestLabel = 50  // GitHub's limit
	mostLabels   = 100 // GitHub's limit for one item
)

// mistyped finds what a policy takes for a slip of the keyboard.
var mistyped = regexp.MustCompile(`^[“”‘’„]|\x{a0}`)

// writable reports whether a policy may have the reaper add or remove a label.
func writable(label string) bool {
	return utf8.RuneCountInString(label) <= longestLabel && !mistyped.MatchString(label) &&
		!strings.EqualFold(label, lifecycle.FrozenLabel)
}

// cleanSelectors deals with names that a selector cannot hold as they are. It
// reports whether the pass can still select anything.
func (p *pass) cleanSelectors(notes *notebook) bool {
	s := &p.scope
	p.spares[assignees] = filter(p.spares[assignees], func(login string) bool {
		return !strings.ContainsAny(login, " /") && login != "@" // no account has such a name
	})
	widen := func(name string) string { return mistyped.ReplaceAllString(name, anyName) } // which can only spare more
	s.WithoutLabels = mapped(s.WithoutLabels, widen)
	for f := range facetCount {
		p.spares[f] = mapped(p.spares[f], widen)
	}
	inexact := func(name string) bool { return hasWildcard(name) || mistyped.MatchString(name) }
	exact := func(name string) bool { return !inexact(name) }
	for _, name := range filter(slices.Concat(s.AllLabels, s.Labels, s.Types), inexact) {
		notes.warn(p.at.about(aboutItems), "a selector cannot name %q exactly, so nothing is selected by it",
			notes.excerpt(name))
	}
	hadLabels, hadTypes := s.Labels != nil, s.Types != nil
	s.Labels, s.Types = filter(s.Labels, exact), filter(s.Types, exact)
	return hadLabels == (s.Labels != nil) && hadTypes == (s.Types != nil) && !slices.ContainsFunc(s.AllLabels, inexact)
}

// warnOfWildcards is for a list of exemptions, in which the original took "*" literally.
func warnOfWildcards(notes *notebook, at place, exemptions []string) {
	for _, name := range filter(exemptions, hasWildcard) {
		notes.warn(at, `the "*" in %q is a wildcard here, so it may spare more than it did`, notes.excerpt(name))
	}
}

// cleanLabelChanges drops the changes that a policy may not make. Where one of
// them would have spared an item, the pass stops closing.
func (p *pass) cleanLabelChanges(notes *notebook) {
	clean := func(labels []string, t topic) (kept []string) {
		for _, label := range withoutName(labels, p.label) { // the lifecycle itself sets and removes that one
			switch shown := notes.excerpt(label); {
			case writable(label) && len(kept) < mostLabels:
				kept = append(kept, label)
			case t == aboutRevive && holds(testedLabels(p.scope), label):
				notes.warn(p.at.about(aboutClose),
					"reviving cannot change %q here, which may have spared an item, so the step closes nothing", shown)
				p.close = never
			default:
				notes.warn(p.at.about(t), "a step cannot change %q here, so that is left out", shown)
			}
		}
		return kept
	}
	p.reviveRemoves = withoutName(p.reviveRemoves, p.reviveAdds...) // the action adds after it removes
	p.staleRemoves, p.closeAdds = clean(p.staleRemoves, aboutStale), clean(p.closeAdds, aboutClose)
	p.reviveAdds, p.reviveRemoves = clean(p.reviveAdds, aboutRevive), clean(p.reviveRemoves, aboutRevive)
}

// keepTestedLabels stops marking from removing a label that selects items,
// which a policy may not do: the item would change rules in mid-cycle.
func (l *layout) keepTestedLabels(notes *notebook) {
	selectors := slices.Concat(l.ignore, l.exempt, mapped(l.rules, func(r rule) lifecycle.Selector { return r.match }))
	tested := union(mapped(selectors, testedLabels)...)
	for i, r := range l.rules {
		for _, label := range filter(r.staleRemoves, func(label string) bool { return holds(tested, label) }) {
			notes.warn(r.at.about(aboutStale),
				"marking does not remove %q, because the policy selects items by it", label)
		}
		l.rules[i].staleRemoves = without(r.staleRemoves, tested)
	}
}

// usesRottenLabel reports whether the original has its own use for the label of the stage that is skipped.
func (l *layout) usesRottenLabel() bool {
	return slices.ContainsFunc(l.rules, func(r rule) bool {
		labels := slices.Concat([]string{r.label}, r.staleRemoves, r.closeAdds, r.reviveAdds, testedLabels(r.match))
		return glob.Listed(labels, rottenLabel)
	})
}
