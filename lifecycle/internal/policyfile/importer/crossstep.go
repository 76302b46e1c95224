package importer

import (
	"cmp"
	"slices"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// Steps work on each other through the labels that they set and remove, while
// an item has only one rule. This file writes those effects into the old rules and their order.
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
	closing := slices.ContainsFunc(oldRules, (*oldRule).closes)
	keeping := filter(oldRules, func(o *oldRule) bool { return o.keepsLabel && closing })
	keptLabels := mapped(keeping, func(o *oldRule) string { return o.label })
	var answered []string
	var relabelled []*oldRule
	for _, o := range oldRules {
		exempts := anyMatches(o.scope.WithoutLabels, keptLabels)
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
	oldRules = append(oldRules, filter(relabelled, func(o *oldRule) bool { return policyfile.Possible(o.actsOn()) })...)
	for _, o := range filter(oldRules, func(o *oldRule) bool { return o.keepsLabel }) {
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
			if o.selectsByLabelOf(&q) && policyfile.Overlap(o.scope, q.scope) {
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
			if len(adds)+len(removes) > 0 && o.sharesLabel(q) && policyfile.Overlap(o.scope, q.scope) {
				o.warn(aboutRevive, "the step at %s revived some of this step's %s, "+
					"so its label changes are made here too", q.at.seenFrom(o.at), plural(o.scope.Kind))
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
			o.stale = when.Sum(o.stale, o.delay)
		}
	}
	for _, o := range oldRules {
		visit(o)
	}
}

// joinMarkersAndClosers returns an old rule for each step that only closes, joined with each that sets its label.
func joinMarkersAndClosers(oldRules []*oldRule) (pairs []*oldRule) {
	for _, marker := range oldRules {
		for _, closer := range oldRules {
			waitsForLabel := !closer.marks() || glob.MatchAny(closer.scope.Labels, closer.label)
			if !marker.marks() || !waitsForLabel || !marker.sharesLabel(closer) ||
				closer.close >= marker.close || !policyfile.Overlap(marker.scope, closer.scope) {
				continue
			}
			scope, ok := both(marker.scope, closer.scope)
			if !ok || needsAny(&scope, marker.staleRemoves) || closer.marks() || len(pairs) == mostPairs {
				marker.warn(aboutClose, "the step at %s closed some %s that this one marks; "+
					"here they keep this step's wait", closer.at.seenFrom(marker.at), plural(marker.scope.Kind))
				continue
			}
			if lost := union(withoutExact(closer.reviveAdds, marker.reviveAdds...),
				withoutExact(closer.reviveRemoves, marker.reviveRemoves...)); lost != nil {
				marker.warn(aboutRevive, "the step at %s changed %q after a reply; "+
					"that is lost where this step has marked the item", closer.at.seenFrom(marker.at), lost[0])
			}
			pair := *marker
			pair.scope, pair.closer = scope, closer.at
			pair.close, pair.closeMessage = closer.close, closer.closeMessage
			pair.closeAdds, pair.completed, pair.deleteBranch = closer.closeAdds, closer.completed, closer.deleteBranch
			for f := range attributeCount {
				pair.spares[f] = union(marker.spares[f], closer.spares[f])
			}
			pairs = append(pairs, &pair)
		}
	}
	return pairs
}

// inOrder returns the old rules of one kind in the order of their rules: the
// earliest deadline first, but each after any that must take an item from it.
func inOrder(oldRules []*oldRule) (ordered []*oldRule) {
	slices.SortStableFunc(oldRules, func(a, b *oldRule) int {
		// A step that waits for another's label goes first, or the other would keep its items.
		return cmp.Or(cmp.Compare(a.deadline(), b.deadline()),
			cmp.Compare(b.delay, a.delay), cmp.Compare(a.stale, b.stale))
	})
	waitsFor := map[*oldRule][]*oldRule{}
	for _, o := range oldRules {
		for _, q := range oldRules {
			bringsIntoQ := func(m *oldRule) bool {
				return m.at.step != q.at.step && anyMatches(q.scope.WithoutLabels, m.staleRemoves)
			}
			switch {
			case o == q:
			case q.takesItemsFrom(o) && (q.delay > 0 || slices.ContainsFunc(oldRules, bringsIntoQ)):
				o.stopClosing(q) // q may match only after another's marking, so no order protects its items
			// If q sets the label that o only waits for, and o were first, marking would change an item's rule.
			case q.takesItemsFrom(o),
				q.marks() && !o.marks() && q.sharesLabel(o) && policyfile.Overlap(q.scope, o.scope):
				waitsFor[o] = append(waitsFor[o], q)
			}
		}
	}
	unplaced := func(o *oldRule) bool { return !slices.Contains(ordered, o) }
	for len(oldRules) > 0 {
		next := slices.IndexFunc(oldRules, func(o *oldRule) bool { return !slices.ContainsFunc(waitsFor[o], unplaced) })
		if next < 0 { // they wait for each other
			next = 0
			oldRules[0].stopClosing(filter(waitsFor[oldRules[0]], unplaced)[0])
		}
		ordered = append(ordered, oldRules[next])
		oldRules = slices.Delete(oldRules, next, next+1)
	}
	return ordered
}

// takesItemsFrom reports whether marking by o can take an item out of q's scope before q is done with it.
func (o *oldRule) takesItemsFrom(q *oldRule) bool {
	done := q.deadline()
	if !q.closes() {
		done = q.markedAt()
	}
	earliest := o.stale - o.delay // a label that o waits for may be on already
	if glob.MatchAny(o.scope.AllLabels, q.label) {
		earliest = when.Sum(earliest, q.markedAt())
	}
	qIsFirst := cmp.Or(cmp.Compare(q.stale, earliest), cmp.Compare(q.at.step, o.at.step)) < 0
	return o.at.step != q.at.step && o.excludesFrom(q) && earliest <= done && (!qIsFirst || !q.excludesFrom(o)) &&
		policyfile.Overlap(o.scope, q.actsOn())
}

func (o *oldRule) excludesFrom(q *oldRule) bool {
	return o.marks() && (glob.MatchAny(q.scope.WithoutLabels, o.label) || needsAny(&q.scope, o.staleRemoves))
}

func (o *oldRule) stopClosing(because *oldRule) {
	if o.closes() {
		o.warn(aboutClose, "the labels of the step at %s spared some of this step's %s, "+
			"which a policy cannot tell apart; it closes none, instead of after %s",
			because.at.seenFrom(o.at), plural(o.scope.Kind), o.close)
		o.close = never
	}
}

// warnOfChains says what is lost where one step marks an item, and so hands it to the rule of another.
func warnOfChains(ordered []*oldRule) {
	for i, later := range ordered {
		for _, first := range ordered[i+1:] {
			takesOver := needsAny(&later.scope, []string{first.label}) && !later.sharesLabel(first)
			if !takesOver || !first.marks() || !policyfile.Overlap(first.scope, later.scope) {
				continue
			}
			lost := "a reply does not take that label off"
			if first.closes() || first.reviveMessage != "" || len(first.reviveAdds)+len(first.reviveRemoves) > 0 {
				lost += ", and what this step did after marking is lost, with its labels and messages"
			}
			first.warn(aboutRevive, "an item with %q follows the step at %s, so %s",
				first.label, later.at.seenFrom(first.at), lost)
		}
	}
}

// warnOfOverlaps says where a step that loses an item to another would still have acted on it sooner.
func warnOfOverlaps(ordered []*oldRule) {
	for i, winner := range ordered {
		for _, loser := range ordered[i+1:] {
			also := ""
			switch same := winner.sharesLabel(loser); {
			case loser.at.step == winner.at.step, winner.delay > 0, !winner.marks(), !loser.marks():
			case loser.stale < winner.stale, !same && loser.stale < winner.deadline():
				also = "marked"
			case same && loser.close < winner.close:
				also = "closed"
			}
			if also != "" && policyfile.Overlap(winner.scope, loser.scope) {
				winner.warn(aboutItems, "the step at %s also %s some of this step's items; "+
					"here only this step's waits and label apply to them", loser.at.seenFrom(winner.at), also)
				break // one is enough to send the reader to the right place
			}
		}
	}
}
