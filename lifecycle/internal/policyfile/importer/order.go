package importer

import (
	"cmp"
	"slices"
)

// inOrder returns the old rules of one kind in the order of their rules: the
// earliest deadline first, but each after any that must take an item from it.
func inOrder(oldRules []*oldRule) []*oldRule {
	slices.SortStableFunc(oldRules, func(a, b *oldRule) int {
		// A step that waits for another's label goes first, or the other would keep its items.
		return cmp.Or(cmp.Compare(a.deadline(), b.deadline()),
			cmp.Compare(b.delay, a.delay), cmp.Compare(a.stale, b.stale))
	})
	waitsFor := map[*oldRule][]*oldRule{}
	for _, o := range oldRules {
		for _, q := range oldRules {
			switch {
			case o == q:
			case q.takesItemsFrom(o) && q.matchesAfterMarking(oldRules):
				o.stopClosing(q) // q may match only later, so no order protects its items
			case q.takesItemsFrom(o) || q.marksFor(o):
				waitsFor[o] = append(waitsFor[o], q)
			}
		}
	}
	var ordered []*oldRule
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
	if holds(o.scope.AllLabels, q.label) {
		earliest = sum(earliest, q.markedAt())
	}
	qIsFirst := cmp.Or(cmp.Compare(q.stale, earliest), cmp.Compare(q.at.step, o.at.step)) < 0
	return o.at.step != q.at.step && o.excludesFrom(q) && earliest <= done && (!qIsFirst || !q.excludesFrom(o)) &&
		overlap(o.scope, q.actsOn())
}

func (o *oldRule) excludesFrom(q *oldRule) bool {
	return o.marks() && (holds(q.scope.WithoutLabels, o.label) || needsAny(&q.scope, o.staleRemoves))
}

// matchesAfterMarking reports whether another old rule's marking can bring an item into o's scope.
func (o *oldRule) matchesAfterMarking(oldRules []*oldRule) bool {
	return o.delay > 0 || slices.ContainsFunc(oldRules, func(q *oldRule) bool {
		return q.at.step != o.at.step && holdsAny(o.scope.WithoutLabels, q.staleRemoves)
	})
}

// marksFor reports whether o sets the label that q only waits for. Were q's
// rule first, o's items would change rules on being marked.
func (o *oldRule) marksFor(q *oldRule) bool {
	return o.marks() && !q.marks() && o.sharesLabel(q) && overlap(o.scope, q.scope)
}

func (o *oldRule) stopClosing(because *oldRule) {
	if o.closes() {
		o.warn(aboutClose, "the labels of the step at line %d spared some of this step's %s, "+
			"which a policy cannot tell apart; it closes none, instead of after %s",
			because.at.line, plural(o.scope.Kind), o.close)
		o.close = never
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
			if also != "" && overlap(winner.scope, loser.scope) {
				winner.warn(aboutItems, "the step at line %d also %s some of this step's items; "+
					"here only this step's waits and label apply to them", loser.at.line, also)
				break // one is enough to send the reader to the right place
			}
		}
	}
}
