package importer

import (
	"reflect"
	"slices"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle"
)

// liftShared moves the conditions that all passes have to ignore and exempt, so that the policy states each once.
func (l *layout) liftShared(passes []pass) {
	for _, label := range liftList(passes, intersection, func(p *pass) *[]string { return &p.scope.AllLabels }) {
		l.ignore = append(l.ignore, lifecycle.Selector{WithoutLabels: []string{label}})
	}
	if labels, ok := liftValue(passes, func(p *pass) *[]string { return &p.scope.Labels }); ok {
		l.ignore = append(l.ignore, lifecycle.Selector{WithoutLabels: labels})
	}
	if start, ok := liftValue(passes, func(p *pass) *time.Time { return &p.scope.CreatedAfter }); ok {
		l.ignore = append(l.ignore, lifecycle.Selector{CreatedBefore: start})
	}
	labels := liftList(passes, intersection, func(p *pass) *[]string { return &p.scope.WithoutLabels })
	if labels != nil {
		l.exempt = append(l.exempt, lifecycle.Selector{Labels: labels})
	}
	l.liftFacets(passes, intersection)
	if _, ok := liftValue(passes, func(p *pass) **bool { return &p.scope.Draft }); ok {
		l.exempt = append(l.exempt, lifecycle.Selector{Draft: new(true)})
	}
}

// liftFacets exempts the milestones, assignees and types that combine makes of those that the passes spare.
func (l *layout) liftFacets(passes []pass, combine func(a, b []string) []string) {
	for f := range facetCount {
		if names := liftList(passes, combine, func(p *pass) *[]string { return &p.spares[f] }); names != nil {
			l.exempt = append(l.exempt, f.selector(names))
		}
	}
}

// liftList combines one list of every pass, and takes the result out of each.
func liftList(passes []pass, combine func(a, b []string) []string, list func(*pass) *[]string) []string {
	combined := *list(&passes[0])
	for i := range passes {
		combined = combine(combined, *list(&passes[i]))
	}
	for i := range passes {
		*list(&passes[i]) = without(*list(&passes[i]), combined)
	}
	return combined
}

// liftValue clears a condition in every pass, if all of them have it alike, and reports whether they did.
func liftValue[T any](passes []pass, condition func(*pass) *T) (T, bool) {
	var none T
	shared := *condition(&passes[0])
	differs := func(p pass) bool { return !reflect.DeepEqual(*condition(&p), shared) }
	if reflect.DeepEqual(shared, none) || slices.ContainsFunc(passes, differs) {
		return none, false
	}
	for i := range passes {
		*condition(&passes[i]) = none
	}
	return shared, true
}
