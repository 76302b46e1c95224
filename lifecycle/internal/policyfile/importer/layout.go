package importer

import (
	"reflect"
	"slices"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// A layout is the parts of the policy that say which item gets what.
type layout struct {
	ignore, exempt []policy.Selector
	rules          []rule   // the last matches every item, and is printed at the top of the policy
	locker         location // of the step whose lock is at the top
}

// layOut lays out what was done to open items, and then what was done to closed ones.
func layOut(from *original) layout {
	l := layout{rules: []rule{spared(policy.Selector{})}, ignore: []policy.Selector{{}}}
	switch {
	case from.has(marking):
		l = layOutOpen(from.oldRules, from.whole(marking))
		// Only this app took the stale label off an item that it spared.
		isOther := func(s *oldStep) bool { return s.tool.duty == marking && s.tool.name != probotStale }
		if slices.ContainsFunc(from.live, isOther) {
			l.ignore, l.exempt = append(l.ignore, l.exempt...), nil
		}
		l.putAsksFirst(from.asks)
	case from.has(asking):
		l = layOutOpen(from.asks, from.whole(asking))
	}
	if from.has(locking) && len(l.rules) == 1 && l.rules[0].isSpared() {
		l.ignore, l.exempt = []policy.Selector{{}}, nil // or a stage's label would still bring a notice
	}
	for i := range l.ignore {
		l.ignore[i].State = policy.Open
	}
	if from.has(marking) || from.has(asking) {
		l.warnOfOpen(from.whole(marking, asking))
	}
	if from.has(locking) {
		l.addLocks(from)
	}
	l.keepTestedLabels()
	return l
}

// layOutOpen gives each group of repositories its own rules.
func layOutOpen(byRepo map[string][]oldRule, whole location) (l layout) {
	groups := groupRepos(byRepo)
	// What stands under ignore or exempt holds in every repository, so only a single group can use them.
	share := len(filter(groups, func(g repoGroup[oldRule]) bool { return g.rules != nil })) == 1
	for _, group := range groups {
		part := merge(layOutKind(group, item.Issue, share, whole), layOutKind(group, item.PullRequest, share, whole))
		l.ignore, l.exempt = append(l.ignore, part.ignore...), append(l.exempt, part.exempt...)
		for _, r := range part.rules {
			r.scope.Repos = group.repos
			l.rules = append(l.rules, r)
		}
	}
	for n := len(l.rules); n > 1 && l.rules[n-1].isSpared() && l.rules[n-2].isSpared(); n-- {
		l.rules = slices.Delete(l.rules, n-2, n-1)
	}
	return l
}

func (l *layout) warnOfOpen(whole location) {
	if len(l.rules) == 1 && l.rules[0].isSpared() {
		whole.warn("nothing is left that marks or closes an item")
	}
	if slices.ContainsFunc(l.rules, func(r rule) bool { return !r.isSpared() && r.staleMessage == "" }) {
		whole.warn("a step without a stale message posts the built-in notice here, which people are notified of")
	}
}

// keepTestedLabels stops marking from removing a label that selects items: the item would change rules in mid-cycle.
func (l *layout) keepTestedLabels() {
	selectors := slices.Concat(l.ignore, l.exempt, mapped(l.rules, func(r rule) policy.Selector { return r.scope }))
	tested := union(mapped(selectors, testedLabels)...)
	for i, r := range l.rules {
		for _, label := range filter(r.staleRemoves, func(label string) bool { return holds(tested, label) }) {
			if r.scope.State != policy.Closed {
				r.warn(aboutStale, "marking does not remove %q, because the policy selects items by it", label)
			}
		}
		l.rules[i].staleRemoves = without(r.staleRemoves, tested)
	}
}

// layOutKind returns a layout without rules if the kind of item is to be ignored as a whole.
func layOutKind(group repoGroup[oldRule], kind item.Kind, share bool, whole location) (l layout) {
	all := filter(group.rules, func(o oldRule) bool { return o.scope.Kind == kind })
	var oldRules []*oldRule
	for _, o := range all {
		if o.normalize() {
			oldRules = append(oldRules, &o)
		}
	}
	if oldRules == nil && share {
		return l
	}
	spareReplied(oldRules, all)
	oldRules = spareAnswered(oldRules)
	shareRevivals(oldRules)
	for _, o := range oldRules {
		o.cleanLabelChanges()
	}
	addLabelWaits(oldRules)
	oldRules = append(joinMarkersAndClosers(oldRules), oldRules...)
	oldRules = dropUnreachable(inOrder(oldRules))
	warnOfOverlaps(oldRules)
	warnOfChains(oldRules)
	for _, o := range oldRules { // the action took its close label off an item that was open again
		o.reviveRemoves = union(o.reviveRemoves, without(o.closeAdds, o.reviveAdds))
	}
	if share {
		l.moveShared(oldRules)
	}
	rules, few := rulesFor(oldRules)
	if !few {
		whole.warn("the steps spare too many different milestones, assignees or types of %s "+
			"to keep apart; what one spares, all do", plural(kind))
		l.exemptAttributes(oldRules, func(a, b []string) []string { return union(a, b) })
		rules, _ = rulesFor(oldRules)
	}
	return layout{ignore: l.ignore, exempt: l.exempt, rules: rules}
}

// dropUnreachable leaves out each old rule from which an earlier one takes every item.
func dropUnreachable(ordered []*oldRule) (kept []*oldRule) {
	for _, o := range ordered {
		i := slices.IndexFunc(kept, func(q *oldRule) bool {
			return slices.EqualFunc(o.spares[:], q.spares[:], holdsAll) && policyfile.Covers(q.actsOn(), o.actsOn())
		})
		if i < 0 {
			kept = append(kept, o)
			continue
		}
		q := kept[i]
		joined := slices.ContainsFunc(kept, func(q *oldRule) bool {
			return q.closer != 0 && (q.at.step == o.at.step || q.closer == o.at.step)
		})
		if q.at.step != o.at.step && (o.marks() || !joined) && !reflect.DeepEqual(o.settings, q.settings) {
			o.at.warn("this step has no rule for %s: the step at %s covers them all, and comes first",
				plural(o.scope.Kind), q.at.seenFrom(o.at))
		}
	}
	return kept
}

// merge says once what the two kinds of item share.
func merge(issues, pulls layout) layout {
	switch {
	case issues.rules == nil && pulls.rules == nil:
		return layout{rules: []rule{spared(policy.Selector{})}}
	case issues.rules == nil:
		pulls.ignore = slices.Insert(pulls.ignore, 0, policy.Selector{Kind: item.Issue})
		return pulls
	case pulls.rules == nil:
		issues.ignore = slices.Insert(issues.ignore, 0, policy.Selector{Kind: item.PullRequest})
		return issues
	}
	same := func(a, b rule) bool {
		return reflect.DeepEqual(a.scope, b.scope) && reflect.DeepEqual(a.settings, b.settings)
	}
	rules, last := splitLast(issues.rules)
	pullRules, lastPull := splitLast(pulls.rules)
	if !slices.EqualFunc(rules, pullRules, same) {
		rules = slices.Concat(onlyFor(item.Issue, rules...), onlyFor(item.PullRequest, pullRules...))
	}
	switch {
	case same(last, lastPull):
		rules = append(rules, last)
	case lastPull.isSpared(): // the top of the policy is for what no step covers, where there is any
		rules = append(rules, onlyFor(item.Issue, last)[0], lastPull)
	default:
		rules = slices.Concat(rules, onlyFor(item.PullRequest, lastPull), onlyFor(item.Issue, last))
	}
	return layout{
		ignore: mergeSelectors(issues.ignore, pulls.ignore), exempt: mergeSelectors(issues.exempt, pulls.exempt),
		rules: rules,
	}
}

func onlyFor(kind item.Kind, rules ...rule) []rule {
	for i := range rules {
		rules[i].scope.Kind = kind
	}
	return rules
}

func mergeSelectors(issues, pulls []policy.Selector) []policy.Selector {
	for i, s := range issues {
		if j := slices.IndexFunc(pulls, func(t policy.Selector) bool { return reflect.DeepEqual(s, t) }); j >= 0 {
			pulls = slices.Delete(pulls, j, j+1)
		} else {
			issues[i].Kind = item.Issue
		}
	}
	for i := range pulls {
		pulls[i].Kind = item.PullRequest
	}
	return append(issues, pulls...)
}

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
