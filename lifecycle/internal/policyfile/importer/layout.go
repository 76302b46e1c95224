package importer

import (
	"reflect"
	"slices"

	"github.com/lifecycle-reaper/reaper/lifecycle"
)

// A layout is the parts of the policy that say which item gets what.
type layout struct {
	ignore, exempt []lifecycle.Selector
	rules          []rule
	base           rule // for the items that no rule matches
}

// layOut gives each group of repositories its own rules.
func layOut(from original, notes *notebook) layout {
	groups := groupRepos(from.passes)
	// What stands under ignore or exempt holds in every repository, so only a single group can use them.
	lift := len(filter(groups, func(g repoGroup) bool { return g.passes != nil })) == 1
	var l layout
	for i, group := range groups {
		part := layOutGroup(group.passes, lift, notes)
		if i < len(groups)-1 {
			part.rules = append(part.rules, part.base)
			for j := range part.rules {
				part.rules[j].match.Repos = group.repos
			}
		}
		l = layout{append(l.ignore, part.ignore...), append(l.exempt, part.exempt...), append(l.rules, part.rules...), part.base}
	}
	for l.base.spares() && len(l.rules) > 0 && l.rules[len(l.rules)-1].spares() {
		l.rules = l.rules[:len(l.rules)-1]
	}
	if l.base.spares() && len(l.rules) == 0 {
		notes.warn(place{}, "nothing is left that marks or closes an item")
	}
	if !from.unmarksExempt {
		l.ignore, l.exempt = append(l.ignore, l.exempt...), nil
	}
	l.keepTestedLabels(notes)
	l.warnOfNewNotices(notes)
	return l
}

// layOutGroup works out each kind of item by itself, and then says once what the two share.
func layOutGroup(group []pass, lift bool, notes *notebook) layout {
	var layouts [2]layout
	var idle []int
	for i, kind := range kinds {
		var passes, all []pass
		for _, p := range group {
			if p.scope.Kind != kind {
				continue
			}
			if all = append(all, p); p.normalize(notes) {
				passes = append(passes, p)
			}
		}
		spareReplied(passes, all, notes)
		if passes == nil {
			layouts[i].base.treatment, idle = spared, append(idle, i)
		} else {
			layouts[i] = layOutKind(passes, lift, notes)
		}
	}
	if len(idle) != 1 || !lift {
		return merge(layouts[0], layouts[1])
	}
	l := layouts[1-idle[0]]
	l.ignore = slices.Insert(l.ignore, 0, lifecycle.Selector{Kind: kinds[idle[0]]})
	return l
}

func layOutKind(passes []pass, lift bool, notes *notebook) layout {
	kind := passes[0].scope.Kind
	passes = spareAnswered(passes, notes)
	shareRevivals(passes, notes)
	for i := range passes {
		passes[i].cleanLabelChanges(notes)
	}
	delayChains(passes, notes)
	ordered := inOrder(append(pairUp(passes, notes), passes...), notes)
	ordered = dropShadowed(ordered, notes)
	warnOfOverlaps(ordered, notes)
	for i, p := range ordered { // the action took its close label off an item that was open again
		ordered[i].reviveRemoves = union(p.reviveRemoves, without(p.closeAdds, p.reviveAdds))
	}

	var u untouched
	if lift {
		u = liftShared(ordered)
	}
	rules, few := rulesFor(ordered, notes)
	if !few {
		notes.warn(place{}, "the steps spare too many different milestones, assignees or types of %s to keep apart; what one spares, all do", plural(kind))
		u.exempt = append(u.exempt, liftAllFacets(ordered)...)
		rules, _ = rulesFor(ordered, notes)
	}
	return layout{u.filtered, u.exempt, rules[:len(rules)-1], rules[len(rules)-1]}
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
		joined := slices.ContainsFunc(kept, func(q pass) bool { return q.closer != 0 && (q.at.step == p.at.step || q.closer == p.at.step) })
		if q.at.step != p.at.step && (p.marks() || !joined) && !reflect.DeepEqual(p.treatment, q.treatment) {
			notes.warn(p.at, "this step has no rule for %s: the step at line %d covers them all, and comes first", plural(p.scope.Kind), q.at.line)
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

func merge(issues, pulls layout) layout {
	l := layout{
		ignore: mergeSelectors(issues.ignore, pulls.ignore),
		exempt: mergeSelectors(issues.exempt, pulls.exempt),
		rules:  issues.rules,
		base:   issues.base,
	}
	same := func(a, b rule) bool {
		return reflect.DeepEqual(a.match, b.match) && reflect.DeepEqual(a.treatment, b.treatment)
	}
	if !slices.EqualFunc(issues.rules, pulls.rules, same) {
		l.rules = slices.Concat(onlyFor(lifecycle.Issue, issues.rules...), onlyFor(lifecycle.PullRequest, pulls.rules...))
	}
	switch {
	case same(issues.base, pulls.base):
	case pulls.base.spares(): // the top of the policy is for what no step covers, where there is any
		l.base, l.rules = pulls.base, append(l.rules, onlyFor(lifecycle.Issue, issues.base)...)
	default:
		l.rules = append(l.rules, onlyFor(lifecycle.PullRequest, pulls.base)...)
		l.base.match.Kind = lifecycle.Issue
	}
	return l
}

func onlyFor(kind lifecycle.Kind, rules ...rule) []rule {
	for i := range rules {
		rules[i].match.Kind = kind
	}
	return rules
}

func mergeSelectors(issues, pulls []lifecycle.Selector) []lifecycle.Selector {
	var merged []lifecycle.Selector
	for _, s := range issues {
		if i := slices.IndexFunc(pulls, func(t lifecycle.Selector) bool { return reflect.DeepEqual(s, t) }); i >= 0 {
			pulls = slices.Delete(pulls, i, i+1)
		} else {
			s.Kind = lifecycle.Issue
		}
		merged = append(merged, s)
	}
	for _, s := range pulls {
		s.Kind = lifecycle.PullRequest
		merged = append(merged, s)
	}
	return merged
}

func (l *layout) allRules() []*rule {
	all := []*rule{&l.base}
	for i := range l.rules {
		all = append(all, &l.rules[i])
	}
	return all
}

func (l *layout) warnOfNewNotices(notes *notebook) {
	if slices.ContainsFunc(l.allRules(), func(r *rule) bool { return !r.spares() && r.staleMessage == "" }) {
		notes.warn(place{}, "a step without a stale message posts the built-in notice here, which people are notified of")
	}
}
