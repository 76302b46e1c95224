package importer

import (
	"slices"

	"github.com/lifecycle-reaper/reaper/lifecycle"
)

// mostRules bounds the rules for one kind of item. Steps that spare different
// milestones, assignees and types multiply them.
const mostRules = 200

// A rule gives the items that it matches the settings of one old rule.
type rule struct {
	name  string
	match lifecycle.Selector
	// at and closer are those of its old rule, whose warnings stand here.
	at     location
	closer int
	settings
}

// spares reports whether the rule is for items that no step covers.
func (r *rule) spares() bool { return r.at.step == 0 }

// A ruleList builds the rules for one kind of item.
type ruleList struct {
	rules    []rule
	attempts int
	warnings *warningList
}

// rulesFor returns rules of which the last matches everything, and false if they would be too many.
func rulesFor(ordered []oldRule, warnings *warningList) ([]rule, bool) {
	list := ruleList{warnings: warnings}
	list.addRulesFor(lifecycle.Selector{}, attributeLists{}, ordered)
	return list.rules, list.attempts <= mostRules
}

// addRulesFor adds rules for every item within a selector, given that earlier rules
// have taken the items with an attribute in taken. No selector says "not in this
// milestone", so what an old rule spares is handed to the later old rules before its own rule.
func (l *ruleList) addRulesFor(within lifecycle.Selector, taken attributeLists, oldRules []oldRule) {
	for i := range oldRules {
		o := &oldRules[i]
		if l.attempts > mostRules {
			return
		}
		if !overlap(o.scope, within) || o.sparesAll(within) {
			continue
		}
		for f := range attributeCount {
			names := without(o.spares[f], taken[f])
			if names == nil {
				continue
			}
			exempt, ok := both(within, f.selector(names))
			if !ok {
				l.warnings.add(o.at.about(aboutItems), "steps spare different assignees, "+
					"and a rule cannot ask for two; what another step spares by assignee is spared here too")
				l.add(rule{name: "spared", match: within, settings: untouched})
				return
			}
			if *f.in(&exempt) != nil {
				l.addRulesFor(exempt, taken, oldRules[i+1:])
			}
			taken[f] = union(taken[f], o.spares[f])
		}
		match := o.scope
		if i+1 < len(oldRules) { // a later old rule needs the items that this one does not act on
			match = o.actsOn()
		}
		match.Kind = ""
		match, _ = both(match, within) // cannot fail: a scope names no assignee
		needed := func(label string) bool { return !l.takenEarlier(match, label) }
		match.WithoutLabels = filter(match.WithoutLabels, needed)
		l.add(rule{o.name, match, o.at, o.closer, o.settings})
		if contains(match, within) {
			return
		}
	}
	l.add(rule{name: "spared", match: within, settings: untouched})
}

// takenEarlier reports whether an earlier rule has every item that s rules out by a label.
func (l *ruleList) takenEarlier(s lifecycle.Selector, label string) bool {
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

func (o *oldRule) sparesAll(s lifecycle.Selector) bool {
	for f := range attributeCount {
		if names := *f.in(&s); names != nil && holdsAll(o.spares[f], names) {
			return true
		}
	}
	return false
}
