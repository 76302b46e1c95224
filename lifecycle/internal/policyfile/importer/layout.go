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

// layOut works out each kind of item by itself, and then says once what the two share.
func layOut(from original, notes *notebook) layout {
	var layouts []layout
	var active []lifecycle.Kind
	for _, kind := range kinds {
		var passes, all []pass
		for _, p := range from.passes {
			if p.scope.Kind != kind {
				continue
			}
			if all = append(all, p); p.normalize(notes) {
				passes = append(passes, p)
			}
		}
		spareReplied(passes, all, notes)
		if passes != nil {
			layouts, active = append(layouts, layOutKind(passes, from.unmarksExempt, notes)), append(active, kind)
		}
	}
	var l layout
	switch len(active) {
	case 0:
		notes.warn(place{}, "nothing is left that marks or closes an item")
		l = layout{base: rule{treatment: spared}}
	case 1:
		l = layouts[0]
		other := kinds[1-slices.Index(kinds, active[0])]
		l.ignore = slices.Insert(l.ignore, 0, lifecycle.Selector{Kind: other})
	default:
		l = merge(layouts[0], layouts[1])
	}
	l.keepTestedLabels(notes)
	l.warnOfNewNotices(notes)
	return l
}

func layOutKind(passes []pass, unmarksExempt bool, notes *notebook) layout {
	kind := passes[0].scope.Kind
	spareAnswered(passes, notes)
	shareRevivals(passes, notes)
	for i := range passes {
		passes[i].cleanLabelChanges(notes)
	}
	delayChains(passes, notes)
	ordered := inOrder(append(pairUp(passes, notes), passes...), notes)
	ordered = dropShadowed(ordered, notes)
	warnOfOverlaps(ordered, notes)

	u := liftShared(ordered)
	rules, few := rulesFor(ordered, notes)
	if !few {
		notes.warn(place{}, "the steps spare too many different milestones, assignees or types of %s to keep apart; what one spares, all do", plural(kind))
		u.exempt = append(u.exempt, liftAllFacets(ordered)...)
		rules, _ = rulesFor(ordered, notes)
	}
	l := layout{ignore: u.filtered, rules: rules[:len(rules)-1], base: rules[len(rules)-1]}
	if unmarksExempt {
		l.exempt = u.exempt
	} else {
		l.ignore = append(l.ignore, u.exempt...)
	}
	return l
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
	if slices.ContainsFunc(l.allRules(), func(r *rule) bool {
		return !r.spares() && r.staleMessage == "" || r.closes() && r.closeMessage == ""
	}) {
		notes.warn(place{}, "the reaper never marks or closes in silence; a step with no message here posts the built-in notice")
	}
}
