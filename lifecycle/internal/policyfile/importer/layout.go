package importer

import (
	"reflect"
	"slices"

	"github.com/lifecycle-reaper/reaper/lifecycle"
)

// A layout is the parts of the policy that say which item gets what.
type layout struct {
	ignore, exempt []lifecycle.Selector
	rules          []rule // the last matches every item, and is printed at the top of the policy
}

// layOut gives each group of repositories its own rules.
func layOut(from original, notes *notebook) layout {
	groups := groupRepos(from.passes)
	// What stands under ignore or exempt holds in every repository, so only a single group can use them.
	lift := len(filter(groups, func(g repoGroup) bool { return g.passes != nil })) == 1
	var l layout
	for _, group := range groups {
		issues := layOutKind(group, lifecycle.Issue, lift, notes)
		part := merge(issues, layOutKind(group, lifecycle.PullRequest, lift, notes))
		l.ignore, l.exempt = append(l.ignore, part.ignore...), append(l.exempt, part.exempt...)
		for _, r := range part.rules {
			r.match.Repos = group.repos
			l.rules = append(l.rules, r)
		}
	}
	for n := len(l.rules); n > 1 && l.rules[n-1].spares() && l.rules[n-2].spares(); n-- {
		l.rules = slices.Delete(l.rules, n-2, n-1)
	}
	if len(l.rules) == 1 && l.rules[0].spares() {
		notes.warn(place{}, "nothing is left that marks or closes an item")
	}
	if from.tool != probotStale { // the other tools left the stale label on an exempt item
		l.ignore, l.exempt = append(l.ignore, l.exempt...), nil
	}
	l.keepTestedLabels(notes)
	if slices.ContainsFunc(l.rules, func(r rule) bool { return !r.spares() && r.staleMessage == "" }) {
		notes.warn(place{},
			"a step without a stale message posts the built-in notice here, which people are notified of")
	}
	return l
}

// layOutKind returns a layout without rules if the kind of item is to be ignored as a whole.
func layOutKind(group repoGroup, kind lifecycle.Kind, lift bool, notes *notebook) (l layout) {
	all := filter(group.passes, func(p pass) bool { return p.scope.Kind == kind })
	var passes []pass
	for _, p := range all {
		if p.normalize(notes) {
			passes = append(passes, p)
		}
	}
	if passes == nil && lift {
		return l
	}
	spareReplied(passes, all, notes)
	passes = spareAnswered(passes, notes)
	shareRevivals(passes, notes)
	for i := range passes {
		passes[i].cleanLabelChanges(notes)
	}
	delayChains(passes, notes)
	passes = dropShadowed(inOrder(append(pairUp(passes, notes), passes...), notes), notes)
	warnOfOverlaps(passes, notes)
	for i, p := range passes { // the action took its close label off an item that was open again
		passes[i].reviveRemoves = union(p.reviveRemoves, without(p.closeAdds, p.reviveAdds))
	}
	if lift {
		l.liftShared(passes)
	}
	rules, few := rulesFor(passes, notes)
	if !few {
		notes.warn(place{}, "the steps spare too many different milestones, assignees or types of %s to keep apart; "+
			"what one spares, all do", plural(kind))
		l.liftFacets(passes, func(a, b []string) []string { return union(a, b) })
		rules, _ = rulesFor(passes, notes)
	}
	return layout{l.ignore, l.exempt, rules}
}

// dropShadowed leaves out each pass from which an earlier one takes every item.
func dropShadowed(ordered []pass, notes *notebook) []pass {
	var kept []pass
	for _, p := range ordered {
		i := slices.IndexFunc(kept, func(q pass) bool { return q.shadows(&p) })
		if i < 0 {
			kept = append(kept, p)
			continue
		}
		q := &kept[i]
		joined := slices.ContainsFunc(kept, func(q pass) bool {
			return q.closer != 0 && (q.at.step == p.at.step || q.closer == p.at.step)
		})
		if q.at.step != p.at.step && (p.marks() || !joined) && !reflect.DeepEqual(p.treatment, q.treatment) {
			notes.warn(p.at, "this step has no rule for %s: the step at line %d covers them all, and comes first",
				plural(p.scope.Kind), q.at.line)
		}
	}
	return kept
}

func (p *pass) shadows(q *pass) bool {
	for f := range facetCount {
		if !holdsAll(q.spares[f], p.spares[f]) {
			return false
		}
	}
	return contains(p.reach(), q.reach())
}

// merge says once what the two kinds of item share.
func merge(issues, pulls layout) layout {
	switch {
	case issues.rules == nil && pulls.rules == nil:
		return layout{rules: []rule{{name: "spared", treatment: spared}}}
	case issues.rules == nil:
		pulls.ignore = slices.Insert(pulls.ignore, 0, lifecycle.Selector{Kind: lifecycle.Issue})
		return pulls
	case pulls.rules == nil:
		issues.ignore = slices.Insert(issues.ignore, 0, lifecycle.Selector{Kind: lifecycle.PullRequest})
		return issues
	}
	same := func(a, b rule) bool {
		return reflect.DeepEqual(a.match, b.match) && reflect.DeepEqual(a.treatment, b.treatment)
	}
	rules, last := splitLast(issues.rules)
	pullRules, lastPull := splitLast(pulls.rules)
	if !slices.EqualFunc(rules, pullRules, same) {
		rules = slices.Concat(onlyFor(lifecycle.Issue, rules...), onlyFor(lifecycle.PullRequest, pullRules...))
	}
	switch {
	case same(last, lastPull):
		rules = append(rules, last)
	case lastPull.spares(): // the top of the policy is for what no step covers, where there is any
		rules = append(rules, onlyFor(lifecycle.Issue, last)[0], lastPull)
	default:
		rules = slices.Concat(rules, onlyFor(lifecycle.PullRequest, lastPull), onlyFor(lifecycle.Issue, last))
	}
	return layout{mergeSelectors(issues.ignore, pulls.ignore), mergeSelectors(issues.exempt, pulls.exempt), rules}
}

func onlyFor(kind lifecycle.Kind, rules ...rule) []rule {
	for i := range rules {
		rules[i].match.Kind = kind
	}
	return rules
}

func mergeSelectors(issues, pulls []lifecycle.Selector) []lifecycle.Selector {
	for i, s := range issues {
		if j := slices.IndexFunc(pulls, func(t lifecycle.Selector) bool { return reflect.DeepEqual(s, t) }); j >= 0 {
			pulls = slices.Delete(pulls, j, j+1)
		} else {
			issues[i].Kind = lifecycle.Issue
		}
	}
	for i := range pulls {
		pulls[i].Kind = lifecycle.PullRequest
	}
	return append(issues, pulls...)
}
