package importer

import (
	"slices"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// mostRules bounds the rules for one kind of item. Steps that spare different
// milestones, assignees and types multiply them.
const mostRules = 200

// A rule gives its settings to the items in its scope.
type rule struct {
	name  string
	scope policy.Selector
	at    location
	// closer is the step that does the closing, where another does the marking.
	closer int
	settings
}

// spared returns the rule for items that no step covers.
func spared(scope policy.Selector) rule {
	return rule{name: "spared", scope: scope, settings: untouched}
}

func (r *rule) isSpared() bool { return r.at.step == 0 }

func (r *rule) warn(t topic, format string, args ...any) { r.at.about(t).warn(format, args...) }

// A ruleList builds the rules for one kind of item.
type ruleList struct {
	rules    []rule
	attempts int
}

// rulesFor returns rules of which the last matches everything, and false if they would be too many.
func rulesFor(ordered []*oldRule) ([]rule, bool) {
	var list ruleList
	list.addRulesFor(policy.Selector{}, attributeLists{}, ordered)
	return list.rules, list.attempts <= mostRules
}

// addRulesFor adds rules for every item within a selector, given that earlier rules
// have taken the items with an attribute in taken. No selector says "not in this
// milestone", so what an old rule spares is handed to the later old rules before its own rule.
func (l *ruleList) addRulesFor(within policy.Selector, taken attributeLists, oldRules []*oldRule) {
	for i, o := range oldRules {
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
				o.warn(aboutItems, "steps spare different assignees, "+
					"and a rule cannot ask for two; what another step spares by assignee is spared here too")
				l.add(spared(within))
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
		match.WithoutLabels = filter(match.WithoutLabels, func(label string) bool {
			s := match // no need to rule out the items that an earlier rule has
			s.AllLabels, s.WithoutLabels = union(s.AllLabels, []string{label}), nil
			return !slices.ContainsFunc(l.rules, func(earlier rule) bool {
				return needsAny(&earlier.scope, []string{label}) && policyfile.Covers(earlier.scope, s)
			})
		})
		l.add(rule{o.name, match, o.at, o.closer, o.settings})
		if policyfile.Covers(match, within) {
			return
		}
	}
	l.add(spared(within))
}

// add leaves out a rule that could never match.
func (l *ruleList) add(r rule) {
	l.attempts++
	if !slices.ContainsFunc(l.rules, func(earlier rule) bool { return policyfile.Covers(earlier.scope, r.scope) }) {
		l.rules = append(l.rules, r)
	}
}

func (o *oldRule) sparesAll(s policy.Selector) bool {
	for f := range attributeCount {
		if names := *f.in(&s); names != nil && holdsAll(o.spares[f], names) {
			return true
		}
	}
	return false
}
