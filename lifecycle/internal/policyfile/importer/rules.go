package importer

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

const (
	never  = when.Never
	oneDay = when.Wait(when.Day)
)

var kinds = []item.Kind{item.Issue, item.PullRequest}

func plural(kind item.Kind) string { return kind.Noun() + "s" }

// An oldRule is what one step of the original does to one kind of item.
type oldRule struct {
	rule
	spares attributeLists // exemptions that no selector can negate

	keepsLabel bool // activity leaves the label on, and a comment prevents closing
	// delay is the part of the stale wait that passes before another step sets a label of the scope.
	delay when.Wait
}

// settings say what a rule does to the items that it matches.
type settings struct {
	stale, close when.Wait
	label        string

	staleMessage, closeMessage, reviveMessage string

	staleRemoves, closeAdds, reviveAdds, reviveRemoves []string

	completed, deleteBranch bool
	reviveBy                policy.Reviver // empty for anyone; with the author, nobody else's comments are activity

	lock lockTerms
}

// lockTerms are the keys of `lock`. The zero value never locks.
type lockTerms struct {
	after           when.Wait
	reason, message string
	adds            []string
}

// untouched is for an item that no step covers. It has the built-in label, so
// that such an item gets no notice if it has the original's label.
var untouched = settings{stale: never, close: never, label: policyfile.StaleLabel}

func (t *settings) marks() bool  { return t.stale != never }
func (t *settings) closes() bool { return t.close != never }

// markedAt is the idle time at which an item has the label. Where the old rule does
// not mark, the clock starts when a person sets it.
func (t *settings) markedAt() when.Wait {
	if !t.marks() {
		return 0
	}
	return t.stale
}

// deadline is the idle time at which an item is closed.
func (t *settings) deadline() when.Wait { return when.Sum(t.markedAt(), t.close) }

func (o *oldRule) sharesLabel(q *oldRule) bool { return strings.EqualFold(o.label, q.label) }

// longestWait is the most that a policy takes; a longer wait is as good as never.
const longestWait = 36500 * oneDay

// waitOf rounds days up to whole hours. A negative number means never.
func waitOf(days float64) when.Wait {
	if days < 0 || days > float64(longestWait/oneDay) {
		return never
	}
	const slack = 1e-9 // keeps an inexact float from costing an hour
	hours := max(math.Ceil(days*24-slack), math.Ceil(min(days, 1)))
	return when.Wait(time.Duration(hours) * time.Hour)
}

// normalize leaves an old rule in the one form that the later stages expect, and
// reports whether it still does anything.
func (o *oldRule) normalize() bool {
	switch {
	case !o.marks() && !o.closes():
		return false
	case !writable(o.label):
		o.at.warn("%q cannot be a stale label here, so %s are left alone; choose another and import again",
			o.at.excerpt(o.label), plural(o.scope.Kind))
		return false
	case !o.cleanSelectors():
		return false
	}
	s, own := &o.scope, []string{o.label}
	if len(s.Labels) == 1 {
		s.AllLabels = union(s.AllLabels, s.Labels)
	}
	if anyMatches(s.AllLabels, s.Labels) {
		s.Labels = nil
	}
	if glob.MatchAny(s.AllLabels, o.label) { // it sees only what is already marked
		o.stale, s.AllLabels = never, without(s.AllLabels, own)
	}
	if !o.marks() {
		o.staleRemoves = nil
		if glob.MatchAny(s.Labels, o.label) { // every item that it acts on has that one
			s.Labels = nil
		}
	}
	// A marked item may leave the scope, or lose its label: the action takes the closing label off every open item.
	drops := glob.Listed(slices.Concat(s.WithoutLabels, o.staleRemoves, o.closeAdds), o.label)
	if o.closes() && (drops || needsAny(s, o.staleRemoves)) {
		o.warn(aboutClose, "this step's own label changes kept it from closing %s "+
			"that it marked, so it closes none here", plural(s.Kind))
		o.close = never
	}
	if o.marks() && glob.Listed(s.WithoutLabels, o.label) { // left in, it would move a marked item to another rule
		o.warn(aboutStale, "this step exempts its own label %q; here activity takes that off", o.label)
		s.WithoutLabels = withoutExact(s.WithoutLabels, o.label)
	}
	if o.stale == 0 {
		o.warn(aboutStale, "a wait of 0 days marked an item at once; "+
			"the policy marks it after 1 day of silence instead (stale: 1d)")
		o.stale = oneDay
	}
	if o.close == 0 {
		o.warn(aboutClose, "a wait of 0 days closed an item at once; the policy closes it "+
			"1 day after the notice instead (close: 1d), so reword a stale message that says it is closed")
		o.close = oneDay
	}
	return (o.marks() || o.closes()) && policyfile.Possible(o.actsOn())
}

// actsOn returns the items on which the old rule acts: without marking, only those with its label.
func (o *oldRule) actsOn() policy.Selector {
	s := o.scope
	if !o.marks() {
		s.AllLabels = union(s.AllLabels, []string{o.label})
	}
	return s
}

// What follows keeps out of the policy the names that it would refuse or misread.

// mistyped finds the characters that a policy refuses as typing mistakes.
var mistyped = regexp.MustCompile(`^[“”‘’„]|\x{a0}`)

// writable reports whether a policy may have the reaper add or remove a label.
func writable(label string) bool {
	return utf8.RuneCountInString(label) <= policyfile.LongestLabel && !mistyped.MatchString(label) &&
		!strings.EqualFold(label, policy.FrozenLabel)
}

// cleanSelectors deals with names that a selector cannot hold as they are. It
// reports whether the old rule can still select anything.
func (o *oldRule) cleanSelectors() bool {
	s := &o.scope
	o.spares[assignees] = filter(o.spares[assignees], func(login string) bool {
		return !strings.ContainsAny(login, " /") && login != "@" // no account has such a name
	})
	widen := func(name string) string { // which can only spare more
		if mistyped.MatchString(name) {
			o.warn(aboutItems, `%q has a no-break space or a curly quote; a "*" stands for it here`, o.at.excerpt(name))
		}
		return mistyped.ReplaceAllString(name, anyName)
	}
	s.WithoutLabels = mapped(s.WithoutLabels, widen)
	for f := range attributeCount {
		o.spares[f] = mapped(o.spares[f], widen)
	}
	inexact := func(name string) bool { return glob.IsPattern(name) || mistyped.MatchString(name) }
	exact := func(name string) bool { return !inexact(name) }
	for _, name := range filter(slices.Concat(s.AllLabels, s.Labels, s.Types), inexact) {
		o.warn(aboutItems, "a selector cannot name %q exactly, so nothing is selected by it", o.at.excerpt(name))
	}
	hadLabels, hadTypes := s.Labels != nil, s.Types != nil
	s.Labels, s.Types = filter(s.Labels, exact), filter(s.Types, exact)
	return hadLabels == (s.Labels != nil) && hadTypes == (s.Types != nil) && !slices.ContainsFunc(s.AllLabels, inexact)
}

// warnOfWildcards is for a list of exemptions, in which the original took "*" literally.
func warnOfWildcards(at location, exemptions []string) {
	for _, name := range filter(exemptions, glob.IsPattern) {
		at.warn(`the "*" in %q is a wildcard here, so it may spare more than it did`, at.excerpt(name))
	}
}

// cleanLabelChanges drops the changes that a policy may not make. Where one of
// them would have spared an item, the old rule stops closing.
func (o *oldRule) cleanLabelChanges() {
	clean := func(labels []string, t topic) (kept []string) {
		for _, label := range withoutExact(labels, o.label) { // the lifecycle itself sets and removes that one
			switch shown := o.at.excerpt(label); {
			case writable(label) && len(kept) < policyfile.MostLabels:
				kept = append(kept, label)
			case t == aboutRevive && glob.MatchAny(testedLabels(o.scope), label):
				o.warn(aboutClose,
					"reviving cannot change %q here, which may have spared an item, so the step closes nothing", shown)
				o.close = never
			default:
				o.warn(t, "a step cannot change %q here, so that is left out", shown)
			}
		}
		return kept
	}
	o.reviveRemoves = withoutExact(o.reviveRemoves, o.reviveAdds...) // the action adds after it removes
	o.staleRemoves, o.closeAdds = clean(o.staleRemoves, aboutStale), clean(o.closeAdds, aboutClose)
	o.reviveAdds, o.reviveRemoves = clean(o.reviveAdds, aboutRevive), clean(o.reviveRemoves, aboutRevive)
}

// mostRules bounds the rules for one kind of item. Steps that spare different
// milestones, assignees and types multiply them.
const mostRules = 200

// The rest makes the policy's rules out of old rules.

// A rule gives its settings to the items in its scope.
type rule struct {
	name  string
	scope policy.Selector
	at    location
	// closer is the step that does the closing, where another does the marking.
	closer location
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
		if !policyfile.Overlap(o.scope, within) || o.sparesAll(within) {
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
		if names := *f.in(&s); names != nil && glob.MatchAll(o.spares[f], names) {
			return true
		}
	}
	return false
}
