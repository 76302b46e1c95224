package importer

import (
	"slices"

	"github.com/lifecycle-reaper/reaper/lifecycle"
)

// Steps work on each other through the labels that they set and remove, while
// an item has only one rule. This file folds those effects into each pass.
// Every function takes the passes of one kind, in the order of the file.

const (
	// answeredLabel stands for a comment under a stale label that the original left on.
	answeredLabel = "stale-answered"
	// mostPairs bounds the passes that are made up of two steps.
	mostPairs = 50
)

// spareAnswered handles a label that stays on. The original then closed no item
// with a later comment, until someone set the label again. Here the label comes
// off, and another keeps the item from the steps that the first kept it from.
func spareAnswered(passes []pass, notes *notebook) []pass {
	closing := slices.ContainsFunc(passes, func(p pass) bool { return p.closes() })
	keepers := filter(passes, func(p pass) bool { return p.keepsLabel && closing })
	var answered []string
	var relabelled []pass
	for i := range passes {
		p := &passes[i]
		exempts := slices.ContainsFunc(keepers, func(q pass) bool { return holds(p.scope.WithoutLabels, q.label) })
		if !exempts && (!closing || !p.keepsLabel || !p.marks()) {
			continue
		}
		answered = []string{answeredLabel}
		if !exempts && p.closes() {
			again := *p
			again.stale, again.staleRemoves, again.scope.AllLabels = never, nil, union(p.scope.AllLabels, answered)
			relabelled = append(relabelled, again)
		}
		p.scope.WithoutLabels = union(p.scope.WithoutLabels, answered)
	}
	passes = append(passes, filter(relabelled, func(p pass) bool { return possible(p.reach()) })...)
	for i := range passes {
		p := &passes[i]
		if !p.keepsLabel {
			continue
		}
		p.reviveAdds, p.reviveRemoves = answered, nil
		switch at := p.at.about(aboutRevive); {
		case !closing:
			p.reviveBy = lifecycle.ByCommand
		case answered == nil:
			notes.warn(at, "this step left %q on after a comment; here activity takes it off", p.label)
		default:
			notes.warn(at, "this step left %q on after a comment; here activity swaps it for %q, "+
				"which spares the item until someone labels it again", p.label, answeredLabel)
		}
	}
	return passes
}

// spareReplied stops a pass from closing if it selects by a label that people
// set and another step takes off on a reply: its own rule would leave that on.
// All holds the passes of the kind, with those that do nothing else.
func spareReplied(passes, all []pass, notes *notebook) {
	for _, q := range all {
		if q.keepsLabel || slices.ContainsFunc(passes, func(m pass) bool { return m.marks() && m.sharesLabel(&q) }) {
			continue
		}
		for i := range passes {
			if p := &passes[i]; p.selectsByLabelOf(&q) && overlap(p.scope, q.scope) {
				p.stopClosing(&q, notes)
			}
		}
	}
}

func (p *pass) selectsByLabelOf(q *pass) bool {
	return p.marks() && !p.sharesLabel(q) && needsAny(&p.scope, []string{q.label})
}

// shareRevivals gives a pass the label changes that would spare an item from it,
// when an earlier step with the same label would have made them on reviving the item.
func shareRevivals(passes []pass, notes *notebook) {
	for i := range passes {
		p := &passes[i]
		for _, q := range passes[:i] {
			adds := without(intersection(q.reviveAdds, p.scope.WithoutLabels), p.reviveAdds)
			removes := without(intersection(q.reviveRemoves, union(p.scope.AllLabels, p.scope.Labels)), p.reviveRemoves)
			if len(adds)+len(removes) > 0 && p.sharesLabel(&q) && overlap(p.scope, q.scope) {
				notes.warn(p.at.about(aboutRevive), "the step at line %d revived some of this step's %s, "+
					"so its label changes are made here too", q.at.line, plural(p.scope.Kind))
				p.reviveAdds, p.reviveRemoves = union(p.reviveAdds, adds), union(p.reviveRemoves, removes)
			}
		}
	}
}

// delayChains lengthens the wait of a pass that selects by another's stale
// label. The original counted from that label; the reaper's own are no activity.
func delayChains(passes []pass, notes *notebook) {
	visited := make([]bool, len(passes))
	var settle func(i int)
	settle = func(i int) {
		if visited[i] {
			return
		}
		visited[i] = true
		p := &passes[i]
		for j := range passes {
			if passes[j].marks() && p.selectsByLabelOf(&passes[j]) {
				settle(j)
				p.delay = max(p.delay, passes[j].stale)
			}
		}
		if p.delay > 0 {
			notes.warn(p.at.about(aboutStale), "this step waits for a label that another sets after %s, "+
				"so that time is added to its own %s", p.delay, p.stale)
			p.stale = min(sum(p.stale, p.delay), longestWait)
		}
	}
	for i := range passes {
		settle(i)
	}
}

// pairUp returns a pass for each step that only closes, joined with each that sets its label.
func pairUp(passes []pass, notes *notebook) []pass {
	var pairs []pass
	for _, marker := range passes {
		for _, closer := range passes {
			waitsForLabel := !closer.marks() || holds(closer.scope.Labels, closer.label)
			if !marker.marks() || !waitsForLabel || !marker.sharesLabel(&closer) ||
				closer.close >= marker.close || !overlap(marker.scope, closer.scope) {
				continue
			}
			pair, ok := join(marker, closer)
			if !ok || closer.marks() || len(pairs) == mostPairs {
				notes.warn(marker.at.about(aboutClose), "the step at line %d closed some %s that this one marks; "+
					"here they keep this step's wait", closer.at.line, plural(marker.scope.Kind))
				continue
			}
			pairs = append(pairs, pair)
		}
	}
	return pairs
}

func join(marker, closer pass) (pair pass, ok bool) {
	pair = marker
	pair.closer, pair.close, pair.closeMessage = closer.at.step, closer.close, closer.closeMessage
	pair.closeAdds, pair.completed, pair.deleteBranch = closer.closeAdds, closer.completed, closer.deleteBranch
	for f := range facetCount {
		pair.spares[f] = union(marker.spares[f], closer.spares[f])
	}
	pair.scope, ok = both(marker.scope, closer.scope)
	return pair, ok && !needsAny(&closer.scope, marker.staleRemoves)
}
