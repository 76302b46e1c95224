package importer

import (
	"slices"

	"github.com/lifecycle-reaper/reaper/lifecycle"
)

// mostRules bounds the rules for one kind of item. Steps that spare different
// milestones, assignees and types multiply them.
const mostRules = 200

// A rule gives the items that it matches the treatment of one pass.
type rule struct {
	name  string
	match lifecycle.Selector
	// at and closer are those of its pass, whose notes stand here.
	at     place
	closer int
	treatment
}

// spares reports whether the rule is for items that no step covers.
func (r *rule) spares() bool { return r.at.step == 0 }

// A ruleList builds the rules for one kind of item.
type ruleList struct {
	rules    []rule
	attempts int
	notes    *notebook
}

// rulesFor returns rules of which the last matches everything, and false if they would be too many.
func rulesFor(ordered []pass, notes *notebook) ([]rule, bool) {
	list := ruleList{notes: notes}
	list.cover(lifecycle.Selector{}, facets{}, ordered)
	return list.rules, list.attempts <= mostRules
}

// cover adds rules for every item within a selector, given that earlier rules
// have taken the items with a facet in taken. No selector says "not in this
// milestone", so what a pass spares is handed to the later passes before its own rule.
func (l *ruleList) cover(within lifecycle.Selector, taken facets, passes []pass) {
	for i := range passes {
		p := &passes[i]
		if l.attempts > mostRules {
			return
		}
		if !overlap(p.scope, within) || p.sparesAll(within) {
			continue
		}
		for f := range facetCount {
			names := without(p.spares[f], taken[f])
			if names == nil {
				continue
			}
			exempt, ok := both(within, f.selector(names))
			if !ok {
				l.notes.warn(p.at.about(aboutItems), "steps spare different assignees, and a rule cannot ask for two; "+
					"what another step spares by assignee is spared here too")
				l.add(rule{name: "spared", match: within, treatment: spared})
				return
			}
			if *f.in(&exempt) != nil {
				l.cover(exempt, taken, passes[i+1:])
			}
			taken[f] = union(taken[f], p.spares[f])
		}
		match := p.scope
		if i+1 < len(passes) { // a later pass needs the items that this one does not act on
			match = p.reach()
		}
		match.Kind = ""
		match, _ = both(match, within) // cannot fail: a scope names no assignee
		match.WithoutLabels = filter(match.WithoutLabels, func(label string) bool { return !l.takes(match, label) })
		l.add(rule{p.name, match, p.at, p.closer, p.treatment})
		if contains(match, within) {
			return
		}
	}
	l.add(rule{name: "spared", match: within, treatment: spared})
}

// takes reports whether an earlier rule has every item that s rules out by a label.
func (l *ruleList) takes(s lifecycle.Selector, label string) bool {
	s.AllLabels, s.WithoutLabels = union(s.AllLabels, []string{label}), nil
	return slices.ContainsFunc(l.rules, func(earlier rule) bool {
		return needsAny(&earlier.match, []string{label}) && contains(earlier.match, s)
	})
}

// add leaves out a rule that could never match.
func (l *ruleList) add(r rule) {
	l.attempts++
	if !slices.ContainsFunc(l.rules, func(earlier rule) bool { return contains(earlier.match, r.match) }) {
		l.rules = append(l.rules, r)
	}
}

func (p *pass) sparesAll(s lifecycle.Selector) bool {
	for f := range facetCount {
		if names := *f.in(&s); names != nil && holdsAll(p.spares[f], names) {
			return true
		}
	}
	return false
}
