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
	return utf8.RuneCountInString(label) <= longestLabel && !mistyped.MatchString(label) && !strings.EqualFold(label, lifecycle.FrozenLabel)
}

// cleanSelectors deals with names that a selector cannot hold as they are. It
// reports whether the pass can still select anything.
func (p *pass) cleanSelectors(notes *notebook) bool {
	s := &p.scope
	p.spares[assignees] = filter(p.spares[assignees], func(login string) bool {
		return !strings.ContainsAny(login, " /") && login != "@" // no account has such a name
	})
	for _, list := range []*[]string{&s.WithoutLabels, &p.spares[milestones], &p.spares[assignees], &p.spares[issueTypes]} {
		*list = slices.Clone(*list)
		for i, name := range *list {
			(*list)[i] = mistyped.ReplaceAllString(name, anyName) // a wildcard can only spare more
		}
	}
	inexact := func(name string) bool { return hasWildcard(name) || mistyped.MatchString(name) }
	for _, name := range filter(slices.Concat(s.AllLabels, s.Labels, s.Types), inexact) {
		notes.warn(p.at.about(aboutItems), "a selector cannot name %q exactly, so nothing is selected by it", notes.excerpt(name))
	}
	for _, anyOf := range []*[]string{&s.Labels, &s.Types} {
		listed := *anyOf != nil
		if *anyOf = filter(*anyOf, func(name string) bool { return !inexact(name) }); listed && *anyOf == nil {
			return false
		}
	}
	return !slices.ContainsFunc(s.AllLabels, inexact)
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
	// The action adds after it removes.
	p.reviveRemoves = filter(p.reviveRemoves, func(label string) bool { return !glob.Listed(p.reviveAdds, label) })
	for _, change := range []struct {
		labels *[]string
		about  topic
	}{{&p.staleRemoves, aboutStale}, {&p.closeAdds, aboutClose}, {&p.reviveAdds, aboutRevive}, {&p.reviveRemoves, aboutRevive}} {
		var kept []string
		for _, label := range *change.labels {
			switch {
			case strings.EqualFold(label, p.label): // the lifecycle itself sets and removes it
			case writable(label) && len(kept) < mostLabels:
				kept = append(kept, label)
			case change.about == aboutRevive && holds(testedLabels(&p.scope), label):
				notes.warn(p.at.about(aboutClose), "reviving cannot change %q here, which may have spared an item, so the step closes nothing", notes.excerpt(label))
				p.close = never
			default:
				notes.warn(p.at.about(change.about), "a step cannot change %q here, so that is left out", notes.excerpt(label))
			}
		}
		*change.labels = kept
	}
}

// keepTestedLabels stops marking from removing a label that selects items,
// which a policy may not do: the item would change rules in mid-cycle.
func (l *layout) keepTestedLabels(notes *notebook) {
	var lists [][]string
	for _, s := range slices.Concat(l.ignore, l.exempt) {
		lists = append(lists, testedLabels(&s))
	}
	for _, r := range l.rules {
		lists = append(lists, testedLabels(&r.match))
	}
	tested := union(lists...)
	for _, r := range l.allRules() {
		for _, label := range filter(r.staleRemoves, func(label string) bool { return holds(tested, label) }) {
			notes.warn(r.at.about(aboutStale), "marking does not remove %q, because the policy selects items by it", label)
		}
		r.staleRemoves = without(r.staleRemoves, tested)
	}
}

// usesRottenLabel reports whether the original has its own use for the label of the stage that is skipped.
func (l *layout) usesRottenLabel() bool {
	return slices.ContainsFunc(l.allRules(), func(r *rule) bool {
		return glob.Listed(slices.Concat([]string{r.label}, r.staleRemoves, r.closeAdds, r.reviveAdds, testedLabels(&r.match)), rottenLabel)
	})
}
