package importer

import (
	"cmp"
	"slices"
)

// inOrder returns the passes of one kind in the order of their rules: the
// earliest deadline first, but each after any that must take an item from it.
func inOrder(passes []pass, notes *notebook) []pass {
	slices.SortStableFunc(passes, func(a, b pass) int {
		// The later link of a chain goes first, or the earlier would keep its items.
		return cmp.Or(cmp.Compare(a.deadline(), b.deadline()),
			cmp.Compare(b.delay, a.delay), cmp.Compare(a.stale, b.stale))
	})
	waitsFor := make([][]int, len(passes))
	for i := range passes {
		for j := range passes {
			switch p, q := &passes[i], &passes[j]; {
			case i == j:
			case q.snatchesFrom(p) && q.comesLate(passes):
				p.stopClosing(q, notes) // q may match only later, so no order protects its items
			case q.snatchesFrom(p) || q.marksFor(p):
				waitsFor[i] = append(waitsFor[i], j)
			}
		}
	}
	var ordered []pass
	placed := make([]bool, len(passes))
	unplaced := func(j int) bool { return !placed[j] }
	for range passes {
		next := 0
		for next < len(passes) && (placed[next] || slices.ContainsFunc(waitsFor[next], unplaced)) {
			next++
		}
		if next == len(passes) { // they wait for each other
			next = slices.Index(placed, false)
			passes[next].stopClosing(&passes[filter(waitsFor[next], unplaced)[0]], notes)
		}
		ordered, placed[next] = append(ordered, passes[next]), true
	}
	return ordered
}

// snatchesFrom reports whether marking by p can take an item out of q's scope before q is done with it.
func (p *pass) snatchesFrom(q *pass) bool {
	done := q.deadline()
	if !q.closes() {
		done = q.markedAt()
	}
	earliest := p.stale - p.delay // a label that p waits for may be on already
	if holds(p.scope.AllLabels, q.label) {
		earliest = sum(earliest, q.markedAt())
	}
	qIsFirst := cmp.Or(cmp.Compare(q.stale, earliest), cmp.Compare(q.at.step, p.at.step)) < 0
	return p.at.step != q.at.step && p.excludesFrom(q) && earliest <= done && (!qIsFirst || !q.excludesFrom(p)) &&
		overlap(p.scope, q.reach())
}

func (p *pass) excludesFrom(q *pass) bool {
	return p.marks() && (holds(q.scope.WithoutLabels, p.label) || needsAny(&q.scope, p.staleRemoves))
}

// comesLate reports whether another pass's marking can bring an item into p's scope.
func (p *pass) comesLate(passes []pass) bool {
	return p.delay > 0 || slices.ContainsFunc(passes, func(q pass) bool {
		return q.at.step != p.at.step && holdsAny(p.scope.WithoutLabels, q.staleRemoves)
	})
}

// marksFor reports whether p sets the label that q only waits for. Were q's
// rule first, p's items would change rules on being marked.
func (p *pass) marksFor(q *pass) bool {
	return p.marks() && !q.marks() && p.sharesLabel(q) && overlap(p.scope, q.scope)
}

func (p *pass) stopClosing(because *pass, notes *notebook) {
	if p.closes() {
		notes.warn(p.at.about(aboutClose), "the labels of the step at line %d spared some of this step's %s, "+
			"which a policy cannot tell apart; it closes none, instead of after %s",
			because.at.line, plural(p.scope.Kind), p.close)
		p.close = never
	}
}

// warnOfOverlaps says where a step that loses an item to another would still have acted on it sooner.
func warnOfOverlaps(ordered []pass, notes *notebook) {
	for i, winner := range ordered {
		for _, loser := range ordered[i+1:] {
			also := ""
			switch same := winner.sharesLabel(&loser); {
			case loser.at.step == winner.at.step, winner.delay > 0, !winner.marks(), !loser.marks():
			case loser.stale < winner.stale, !same && loser.stale < winner.deadline():
				also = "marked"
			case same && loser.close < winner.close:
				also = "closed"
			}
			if also != "" && overlap(winner.scope, loser.scope) {
				notes.warn(winner.at.about(aboutItems), "the step at line %d also %s some of this step's items; "+
					"here only this step's waits and label apply to them", loser.at.line, also)
				break // one is enough to send the reader to the right place
			}
		}
	}
}
