package importer

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/glob"
)

const (
	never  = lifecycle.Never
	oneDay = lifecycle.Wait(24 * time.Hour)
)

var kinds = []lifecycle.Kind{lifecycle.Issue, lifecycle.PullRequest}

func plural(kind lifecycle.Kind) string {
	if kind == lifecycle.PullRequest {
		return "pull requests"
	}
	return "issues"
}

// A pass is what one step of the original does to one kind of item.
type pass struct {
	name string
	at   place
	// closer is the step that does the closing, where another does the marking.
	closer int

	scope  lifecycle.Selector
	spares facets // exemptions that no selector can negate
	treatment

	keepsLabel bool // activity leaves the label on, and a comment prevents closing for good
	// delay is the part of the stale wait that passes before another step sets a label of the scope.
	delay lifecycle.Wait
}

// A treatment is what a rule does to the items that it matches.
type treatment struct {
	stale, close lifecycle.Wait
	label        string

	staleMessage, closeMessage, reviveMessage string

	staleRemoves, closeAdds, reviveAdds, reviveRemoves []string

	completed, deleteBranch bool
	reviveBy                lifecycle.Reviver // empty for anyone
}

// spared is the treatment of an item that no step covers. Its label is the
// built-in one, so that the original's label earns no notice.
var spared = treatment{stale: never, close: never, label: builtinLabel}

func (t *treatment) marks() bool  { return t.stale != never }
func (t *treatment) closes() bool { return t.close != never }

// markedAt is the idle time at which an item has the label. Where the pass does
// not mark, the clock starts when a person sets it.
func (t *treatment) markedAt() lifecycle.Wait {
	if !t.marks() {
		return 0
	}
	return t.stale
}

// deadline is the idle time at which an item is closed.
func (t *treatment) deadline() lifecycle.Wait { return sum(t.markedAt(), t.close) }

func (p *pass) sharesLabel(q *pass) bool { return strings.EqualFold(p.label, q.label) }

// longestWait is the most that a policy takes; a longer wait is as good as never.
const longestWait = 36500 * oneDay

func sum(a, b lifecycle.Wait) lifecycle.Wait {
	if a == never || b == never || a+b > longestWait {
		return never
	}
	return a + b
}

// waitOf rounds days up to whole hours. A negative number means never.
func waitOf(days float64) lifecycle.Wait {
	if days < 0 || days > float64(longestWait/oneDay) {
		return never
	}
	const slack = 1e-9 // keeps an inexact float from costing an hour
	hours := max(math.Ceil(days*24-slack), math.Ceil(min(days, 1)))
	return lifecycle.Wait(time.Duration(hours) * time.Hour)
}

// normalize leaves a pass in the one form that the later stages expect, and
// reports whether it still does anything.
func (p *pass) normalize(notes *notebook) bool {
	if !p.marks() && !p.closes() {
		return false
	}
	if !writable(p.label) {
		notes.warn(p.at, "%q cannot be a stale label here, so %s are left alone; choose another and import again",
			notes.excerpt(p.label), plural(p.scope.Kind))
		return false
	}
	if !p.cleanSelectors(notes) {
		return false
	}
	s, own := &p.scope, []string{p.label}
	if len(s.Labels) == 1 {
		s.AllLabels = union(s.AllLabels, s.Labels)
	}
	if holdsAny(s.AllLabels, s.Labels) {
		s.Labels = nil
	}
	if holds(s.AllLabels, p.label) { // it sees only what is already marked
		p.stale, s.AllLabels = never, without(s.AllLabels, own)
	}
	if !p.marks() {
		p.staleRemoves = nil
		if holds(s.Labels, p.label) { // every item that it acts on has that one
			s.Labels = nil
		}
	}
	if p.closes() && p.defeatsItself() {
		notes.warn(p.at.about(aboutClose),
			"this step's own label changes kept it from closing %s that it marked, so it closes none here", plural(s.Kind))
		p.close = never
	}
	if p.marks() && glob.Listed(s.WithoutLabels, p.label) { // or a marked item would change rules
		notes.warn(p.at.about(aboutStale), "this step exempts its own label %q; here activity takes that off", p.label)
		s.WithoutLabels = withoutName(s.WithoutLabels, p.label)
	}
	if p.stale == 0 {
		notes.warn(p.at.about(aboutStale), "a wait of 0 days marked an item at once; "+
			"the policy marks it after 1 day of silence instead (stale: 1d)")
		p.stale = oneDay
	}
	if p.close == 0 {
		notes.warn(p.at.about(aboutClose), "a wait of 0 days closed an item at once; the policy closes it 1 day after "+
			"the notice instead (close: 1d), so reword a stale message that says it is closed")
		p.close = oneDay
	}
	return (p.marks() || p.closes()) && possible(p.reach())
}

// defeatsItself reports whether a marked item leaves the pass's scope, or loses
// its label: the action takes the closing label off every open item.
func (p *pass) defeatsItself() bool {
	return glob.Listed(slices.Concat(p.scope.WithoutLabels, p.staleRemoves, p.closeAdds), p.label) ||
		needsAny(&p.scope, p.staleRemoves)
}

// reach returns the items on which the pass acts: without marking, only those with its label.
func (p *pass) reach() lifecycle.Selector {
	s := p.scope
	if !p.marks() {
		s.AllLabels = union(s.AllLabels, []string{p.label})
	}
	return s
}
