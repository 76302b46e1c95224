package importer

import (
	"cmp"
	"reflect"
	"slices"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// A layout is the parts of the policy that say which item gets what.
type layout struct {
	ignore, exempt []policy.Selector
	rules          []rule   // the last matches every item, and is printed at the top of the policy
	lockAt         location // of the step whose lock is at the top
}

// layOut lays out what was done to open items, and then what was done to closed ones.
func (from *original) layOut() layout {
	l := layout{rules: []rule{spared(policy.Selector{})}, ignore: []policy.Selector{{}}}
	switch {
	case from.has(marking):
		l = from.layOutGroups(marking, from.layOutKind)
		// Only this app took the stale label off an item that it spared.
		isOther := func(s *oldStep) bool { return s.tool.duty == marking && s.tool.name != probotStale }
		if slices.ContainsFunc(from.live, isOther) {
			l.ignore, l.exempt = append(l.ignore, l.exempt...), nil
		}
		l.putAsksFirst(from.groupRepos(asking))
	case from.has(asking):
		l = from.layOutGroups(asking, from.layOutKind)
	}
	idle := len(l.rules) == 1 && l.rules[0].isSpared()
	if idle && from.has(locking) {
		l.ignore, l.exempt = []policy.Selector{{}}, nil // or a stage's label would still bring a notice
	}
	for i := range l.ignore {
		l.ignore[i].State = policy.Open
	}
	if idle && from.has(marking, asking) {
		from.whole(marking, asking).warn("nothing is left that marks or closes an item")
	}
	if from.has(locking) {
		l.addLocks(from)
	}
	l.keepTestedLabels()
	return l
}

// layOutGroups gives each group of repositories its own rules, out of a layout for each kind of item.
func (from *original) layOutGroups(d duty, forKind func(all []oldRule, kind item.Kind, share bool) layout) (l layout) {
	groups := from.groupRepos(d)
	acting := filter(groups, func(g repoGroup) bool { return g.rules != nil })
	for _, group := range groups {
		// Since ignore and exempt hold everywhere, a group can use them only if no other has rules.
		share := len(acting) == 1 && group.rules != nil
		only := func(kind item.Kind) layout {
			return forKind(filter(group.rules, func(o oldRule) bool { return o.scope.Kind == kind }), kind, share)
		}
		part := merge(only(item.Issue), only(item.PullRequest))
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

// keepTestedLabels stops marking from removing a label that selects items: the item would change rules in mid-cycle.
func (l *layout) keepTestedLabels() {
	selectors := slices.Concat(l.ignore, l.exempt, mapped(l.rules, func(r rule) policy.Selector { return r.scope }))
	tested := union(mapped(selectors, testedLabels)...)
	for i, r := range l.rules {
		for _, label := range filter(r.staleRemoves, func(label string) bool { return glob.MatchAny(tested, label) }) {
			if r.scope.State != policy.Closed {
				r.warn(aboutStale, "marking does not remove %q, because the policy selects items by it", label)
			}
		}
		l.rules[i].staleRemoves = without(r.staleRemoves, tested)
	}
}

// layOutKind returns a layout without rules if the kind of item is to be ignored as a whole.
func (from *original) layOutKind(all []oldRule, kind item.Kind, share bool) (l layout) {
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
		from.whole(marking).warn("the steps spare too many different milestones, assignees or types of %s "+
			"to keep apart; what one spares, all do", plural(kind))
		l.exemptAttributes(oldRules, func(a, b []string) []string { return union(a, b) })
		rules, _ = rulesFor(oldRules)
	}
	l.rules = rules
	return l
}

// dropUnreachable leaves out each old rule from which an earlier one takes every item.
func dropUnreachable(ordered []*oldRule) (kept []*oldRule) {
	for _, o := range ordered {
		q := first(kept, func(q *oldRule) bool {
			return slices.EqualFunc(o.spares[:], q.spares[:], glob.MatchAll) &&
				policyfile.Covers(q.actsOn(), o.actsOn())
		})
		if q == nil {
			kept = append(kept, o)
			continue
		}
		joined := slices.ContainsFunc(kept, func(q *oldRule) bool {
			return q.closer.step != 0 && (q.at.step == o.at.step || q.closer.step == o.at.step)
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

// The rest lays out what is done to closed items. Those rules have `state: closed`, so open items never meet them.

// addLocks puts the lock for most items at the top of the policy, and rules for the others before all other rules.
func (l *layout) addLocks(from *original) {
	closed := from.layOutGroups(locking, from.lockKind)
	for _, s := range closed.ignore {
		s.State = policy.Closed
		l.ignore = append(l.ignore, s)
	}
	locks := closed.rules
	for i, r := range locks {
		locks[i].name, locks[i].scope.State, locks[i].lock.adds = "lock", policy.Closed, l.lockLabels(&r)
	}
	_, last := splitLast(locks)
	l.lockAt = last.at
	if !slices.ContainsFunc(locks, func(r rule) bool { return !r.isSpared() }) {
		from.whole(locking).warn("nothing is left that locks an item")
	}
	if slices.ContainsFunc(locks, func(r rule) bool { return !r.isSpared() && r.lock.reason == "" }) {
		last.lock.reason = "" // a rule cannot take a reason away
	}
	for i := range l.rules {
		l.rules[i].lock = last.lock
	}
	_, top := splitLast(l.rules)
	var kept []rule
	for _, r := range slices.Backward(locks) {
		keepsFromLater := slices.ContainsFunc(kept, func(later rule) bool {
			return r.scope.Kind == "" || later.scope.Kind == "" || r.scope.Kind == later.scope.Kind
		})
		if terms := r.lock; keepsFromLater || !reflect.DeepEqual(terms, top.lock) {
			r.settings = top.settings
			if r.lock.after = 0; terms.after != 0 {
				r.lock = terms
			}
			kept = slices.Insert(kept, 0, r)
		}
	}
	l.rules = append(kept, l.rules...)
}

// lockKind lays out the locks of one kind of item, the shortest wait first. It has no rules if the kind is ignored.
func (from *original) lockKind(all []oldRule, kind item.Kind, share bool) (l layout) {
	// An ignored issue could not be reopened by its author.
	mayIgnore := share && (kind != item.Issue || !from.reopens)
	locks := mapped(all, func(o oldRule) rule { return o.rule })
	slices.SortStableFunc(locks, func(a, b rule) int { return cmp.Compare(a.lock.after, b.lock.after) })
	if mayIgnore && locks == nil {
		return l
	}
	if mayIgnore && len(locks) == 1 && locks[0].scope.Labels == nil && locks[0].scope.AllLabels == nil {
		s := locks[0].scope
		l.ignore = filter([]policy.Selector{
			{Labels: s.WithoutLabels}, {CreatedBefore: s.CreatedAfter}, {CreatedAfter: s.CreatedBefore},
		}, func(s policy.Selector) bool { return !reflect.DeepEqual(s, policy.Selector{}) })
		locks[0].scope = policy.Selector{}
	}
	var list ruleList
	for _, r := range append(locks, spared(policy.Selector{})) {
		r.scope.Kind = ""
		list.add(r)
	}
	l.rules = list.rules
	return l
}

// lockLabels returns those of a lock's labels that a policy may have it add.
func (l *layout) lockLabels(lock *rule) []string {
	stages := append(mapped(l.rules, func(r rule) string { return r.label }), policyfile.RottenLabel)
	kept := filter(withoutExact(lock.lock.adds, stages...), writable)
	kept = kept[:min(len(kept), policyfile.MostLabels)]
	for _, label := range withoutExact(lock.lock.adds, kept...) {
		lock.warn(aboutLock, "a lock cannot add %q here, so that is left out", lock.at.excerpt(label))
	}
	return kept
}
