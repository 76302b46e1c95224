package importer

import (
	"slices"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle"
)

// untouched holds selectors for the items of one kind on which no pass acts.
type untouched struct {
	filtered []lifecycle.Selector // they lack what every pass asks for
	exempt   []lifecycle.Selector // they have what every pass spares
}

// liftShared takes the conditions that all passes have out of their scopes, so
// that the policy states each once.
func liftShared(passes []pass) untouched {
	var u untouched
	everyPass := func(test func(*pass) bool) bool {
		return !slices.ContainsFunc(passes, func(p pass) bool { return !test(&p) })
	}
	lift := func(list func(*pass) *[]string) []string {
		shared := *list(&passes[0])
		for i := range passes {
			shared = intersection(shared, *list(&passes[i]))
		}
		for i := range passes {
			*list(&passes[i]) = without(*list(&passes[i]), shared)
		}
		return shared
	}
	first := passes[0].scope
	drop := func(from func(*lifecycle.Selector)) {
		for i := range passes {
			from(&passes[i].scope)
		}
	}

	for _, label := range lift(func(p *pass) *[]string { return &p.scope.AllLabels }) {
		u.filtered = append(u.filtered, lifecycle.Selector{WithoutLabels: []string{label}})
	}
	if first.Labels != nil && everyPass(func(p *pass) bool { return slices.Equal(p.scope.Labels, first.Labels) }) {
		u.filtered = append(u.filtered, lifecycle.Selector{WithoutLabels: first.Labels})
		drop(func(s *lifecycle.Selector) { s.Labels = nil })
	}
	if start := first.CreatedAfter; !start.IsZero() && everyPass(func(p *pass) bool { return p.scope.CreatedAfter.Equal(start) }) {
		u.filtered = append(u.filtered, lifecycle.Selector{CreatedBefore: start})
		drop(func(s *lifecycle.Selector) { s.CreatedAfter = time.Time{} })
	}
	if labels := lift(func(p *pass) *[]string { return &p.scope.WithoutLabels }); labels != nil {
		u.exempt = append(u.exempt, lifecycle.Selector{Labels: labels})
	}
	for f := range facetCount {
		var s lifecycle.Selector
		if *f.in(&s) = lift(func(p *pass) *[]string { return &p.spares[f] }); *f.in(&s) != nil {
			u.exempt = append(u.exempt, s)
		}
	}
	if everyPass(func(p *pass) bool { return p.scope.Draft != nil }) {
		u.exempt = append(u.exempt, lifecycle.Selector{Draft: new(true)})
		drop(func(s *lifecycle.Selector) { s.Draft = nil })
	}
	return u
}

// liftAllFacets spares from every pass the milestones, assignees and types that any spares.
func liftAllFacets(passes []pass) []lifecycle.Selector {
	var exempt []lifecycle.Selector
	for f := range facetCount {
		var lists [][]string
		for i := range passes {
			lists, passes[i].spares[f] = append(lists, passes[i].spares[f]), nil
		}
		var s lifecycle.Selector
		if *f.in(&s) = union(lists...); *f.in(&s) != nil {
			exempt = append(exempt, s)
		}
	}
	return exempt
}
