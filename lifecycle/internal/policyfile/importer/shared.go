package importer

import (
	"reflect"
	"slices"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policy"
)

// moveShared moves the conditions that all old rules have to ignore and exempt, so that the policy states each once.
func (l *layout) moveShared(oldRules []*oldRule) {
	required := extractList(oldRules, intersection, func(o *oldRule) *[]string { return &o.scope.AllLabels })
	for _, label := range required {
		l.ignore = append(l.ignore, policy.Selector{WithoutLabels: []string{label}})
	}
	if labels, ok := extractValue(oldRules, func(o *oldRule) *[]string { return &o.scope.Labels }); ok {
		l.ignore = append(l.ignore, policy.Selector{WithoutLabels: labels})
	}
	if start, ok := extractValue(oldRules, func(o *oldRule) *time.Time { return &o.scope.CreatedAfter }); ok {
		l.ignore = append(l.ignore, policy.Selector{CreatedBefore: start})
	}
	labels := extractList(oldRules, intersection, func(o *oldRule) *[]string { return &o.scope.WithoutLabels })
	if labels != nil {
		l.exempt = append(l.exempt, policy.Selector{Labels: labels})
	}
	l.exemptAttributes(oldRules, intersection)
	if _, ok := extractValue(oldRules, func(o *oldRule) **bool { return &o.scope.Draft }); ok {
		l.exempt = append(l.exempt, policy.Selector{Draft: new(true)})
	}
}

// exemptAttributes exempts the milestones, assignees and types that combine makes of those that the old rules spare.
func (l *layout) exemptAttributes(oldRules []*oldRule, combine func(a, b []string) []string) {
	for f := range attributeCount {
		if names := extractList(oldRules, combine, func(o *oldRule) *[]string { return &o.spares[f] }); names != nil {
			l.exempt = append(l.exempt, f.selector(names))
		}
	}
}

// extractList combines one list of every old rule, and takes the result out of each.
func extractList(oldRules []*oldRule, combine func(a, b []string) []string, list func(*oldRule) *[]string) []string {
	combined := *list(oldRules[0])
	for _, o := range oldRules {
		combined = combine(combined, *list(o))
	}
	for _, o := range oldRules {
		*list(o) = without(*list(o), combined)
	}
	return combined
}

// extractValue clears a condition in every old rule, if all of them have it alike, and reports whether they did.
func extractValue[T any](oldRules []*oldRule, condition func(*oldRule) *T) (T, bool) {
	var none T
	shared := *condition(oldRules[0])
	differs := func(o *oldRule) bool { return !reflect.DeepEqual(*condition(o), shared) }
	if reflect.DeepEqual(shared, none) || slices.ContainsFunc(oldRules, differs) {
		return none, false
	}
	for _, o := range oldRules {
		*condition(o) = none
	}
	return shared, true
}
