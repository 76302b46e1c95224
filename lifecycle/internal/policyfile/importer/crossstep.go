package importer

import (
	"slices"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policy"
)

// Steps work on each other through the labels that they set and remove, while
// an item has only one rule. This file writes those effects into each old rule.
// Every function takes the old rules of one kind, in the order of the file.

const (
	// answeredLabel stands for a comment under a stale label that the original left on.
	answeredLabel = "stale-answered"
	// mostPairs bounds the old rules that are made up of two steps.
	mostPairs = 50
)

// spareAnswered handles a stale label that stays on. The original then closed no
// item with a later comment, until someone set the label again. Here the stale label
// comes off, and answeredLabel keeps the item from being marked again.
func spareAnswered(oldRules []*oldRule) []*oldRule {
	closing := slices.ContainsFunc(oldRules, func(o *oldRule) bool { return o.closes() })
	keeping := filter(oldRules, func(o *oldRule) bool { return o.keepsLabel && closing })
	keptLabels := mapped(keeping, func(o *oldRule) string { return o.label })
	var answered []string
	var relabelled []*oldRule
	for _, o := range oldRules {
		exempts := holdsAny(o.scope.WithoutLabels, keptLabels)
		if !exempts && (!closing || !o.keepsLabel || !o.marks()) {
			continue
		}
		answered = []string{answeredLabel}
		if !exempts && o.closes() {
			again := *o
			again.stale, again.staleRemoves, again.scope.AllLabels = never, nil, union(o.scope.AllLabels, answered)
			relabelled = append(relabelled, &again)
		}
		o.scope.WithoutLabels = union(o.scope.WithoutLabels, answered)
	}
	oldRules = append(oldRules, filter(relabelled, func(o *oldRule) bool { return possible(o.actsOn()) })...)
	for _, o := range oldRules {
		if !o.keepsLabel {
			continue
		}
		o.reviveAdds, o.reviveRemoves = answered, nil
		switch {
		case !closing:
			o.reviveBy = policy.ByCommand
		case answered == nil:
			o.warn(aboutRevive, "this step left %q on after a comment; here activity takes it off", o.label)
		default:
			o.warn(aboutRevive, "this step left %q on after a comment; here activity swaps it for %q, "+
				"which spares the item until someone labels it again", o.label, answeredLabel)
		}
	}
	return oldRules
}

// spareReplied stops an old rule from closing if it selects by a label that people
// set, and that another step takes off after a reply. The policy would leave that label on.
// The list all also has the old rules that neither mark nor close.
func spareReplied(oldRules []*oldRule, all []oldRule) {
	for _, q := range all {
		setsLabel := func(m *oldRule) bool { return m.marks() && m.sharesLabel(&q) }
		if q.keepsLabel || slices.ContainsFunc(oldRules, setsLabel) {
			continue
		}
		for _, o := range oldRules {
			if o.selectsByLabelOf(&q) && overlap(o.scope, q.scope) {
				o.stopClosing(&q)
			}
		}
	}
}

func (o *oldRule) selectsByLabelOf(q *oldRule) bool {
	return o.marks() && !o.sharesLabel(q) && needsAny(&o.scope, []string{q.label})
}

// shareRevivals gives an old rule the label changes that would spare an item from it,
// when an earlier step with the same label would have made them on reviving the item.
func shareRevivals(oldRules []*oldRule) {
	for i, o := range oldRules {
		for _, q := range oldRules[:i] {
			adds := without(intersection(q.reviveAdds, o.scope.WithoutLabels), o.reviveAdds)
			removes := without(intersection(q.reviveRemoves, union(o.scope.AllLabels, o.scope.Labels)), o.reviveRemoves)
			if len(adds)+len(removes) > 0 && o.sharesLabel(q) && overlap(o.scope, q.scope) {
				o.warn(aboutRevive, "the step at line %d revived some of this step's %s, "+
					"so its label changes are made here too", q.at.line, plural(o.scope.Kind))
				o.reviveAdds, o.reviveRemoves = union(o.reviveAdds, adds), union(o.reviveRemoves, removes)
			}
		}
	}
}

// addLabelWaits lengthens the wait of an old rule that selects by another's stale
// label. The original counted from that label; the reaper's labels are not activity.
func addLabelWaits(oldRules []*oldRule) {
	visited := map[*oldRule]bool{}
	var visit func(o *oldRule)
	visit = func(o *oldRule) {
		if visited[o] {
			return
		}
		visited[o] = true
		for _, q := range oldRules {
			if q.marks() && o.selectsByLabelOf(q) {
				visit(q)
				o.delay = max(o.delay, q.stale)
			}
		}
		if o.delay > 0 {
			o.warn(aboutStale, "this step waits for a label that another sets after %s, "+
				"so that time is added to its own %s", o.delay, o.stale)
			o.stale = min(sum(o.stale, o.delay), longestWait)
		}
	}
	for _, o := range oldRules {
		visit(o)
	}
}

// joinMarkersAndClosers returns an old rule for each step that only closes, joined with each that sets its label.
func joinMarkersAndClosers(oldRules []*oldRule) []*oldRule {
	var pairs []*oldRule
	for _, marker := range oldRules {
		for _, closer := range oldRules {
			waitsForLabel := !closer.marks() || holds(closer.scope.Labels, closer.label)
			if !marker.marks() || !waitsForLabel || !marker.sharesLabel(closer) ||
				closer.close >= marker.close || !overlap(marker.scope, closer.scope) {
				continue
			}
			pair, ok := join(marker, closer)
			if !ok || closer.marks() || len(pairs) == mostPairs {
				marker.warn(aboutClose, "the step at line %d closed some %s that this one marks; "+
					"here they keep this step's wait", closer.at.line, plural(marker.scope.Kind))
				continue
			}
			pairs = append(pairs, &pair)
		}
	}
	return pairs
}

func join(marker, closer *oldRule) (pair oldRule, ok bool) {
	pair = *marker
	pair.closer, pair.close, pair.closeMessage = closer.at.step, closer.close, closer.closeMessage
	pair.closeAdds, pair.completed, pair.deleteBranch = closer.closeAdds, closer.completed, closer.deleteBranch
	for f := range attributeCount {
		pair.spares[f] = union(marker.spares[f], closer.spares[f])
	}
	pair.scope, ok = both(marker.scope, closer.scope)
	return pair, ok && !needsAny(&closer.scope, marker.staleRemoves)
}
