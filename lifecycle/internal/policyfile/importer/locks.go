package importer

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// This file lays out what is done to closed items. Its rules have `state: closed`, so open items never meet them.

// lockTerms are the keys of `lock`. The zero value never locks.
type lockTerms struct {
	after           when.Wait
	reason, message string
	adds            []string
}

func (from *original) addLock(s *oldStep, terms lockTerms, scopes ...policy.Selector) {
	at := s.at.about(aboutLock)
	if terms.after < oneDay {
		at.warn("a lock comes at least 1 day after the close, so a shorter wait becomes 1d")
		terms.after = oneDay
	}
	for _, scope := range scopes {
		o := oldRule{rule: rule{name: "lock", at: at, scope: scope, settings: settings{lock: terms}}}
		inTime := scope.CreatedBefore.IsZero() || scope.CreatedAfter.Before(scope.CreatedBefore)
		if o.cleanSelectors() && possible(o.scope) && inTime {
			from.locks[s.repo] = append(from.locks[s.repo], o.rule)
		}
	}
}

// addLocks puts the lock for most items at the top of the policy, and rules for the others before all other rules.
func (l *layout) addLocks(from *original) {
	groups := groupRepos(from.locks)
	share := len(filter(groups, func(g repoGroup[rule]) bool { return g.rules != nil })) == 1
	var locks []rule
	for _, group := range groups {
		// An ignored issue could not be reopened by its author.
		issues := lockKind(group.rules, item.Issue, share && group.rules != nil && !from.reopens)
		part := merge(issues, lockKind(group.rules, item.PullRequest, share && group.rules != nil))
		for _, s := range part.ignore {
			s.State = policy.Closed
			l.ignore = append(l.ignore, s)
		}
		for _, r := range part.rules {
			r.scope.Repos, r.scope.State = group.repos, policy.Closed
			r.name, r.lock.adds = "lock", l.lockLabels(&r)
			locks = append(locks, r)
		}
	}
	_, last := splitLast(locks)
	l.locker = last.at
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
		shields := slices.ContainsFunc(kept, func(later rule) bool {
			return r.scope.Kind == "" || later.scope.Kind == "" || r.scope.Kind == later.scope.Kind
		})
		if terms := r.lock; shields || !reflect.DeepEqual(terms, top.lock) {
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
func lockKind(all []rule, kind item.Kind, mayIgnore bool) (l layout) {
	locks := filter(all, func(r rule) bool { return r.scope.Kind == kind })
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
	kept := filter(withoutName(lock.lock.adds, stages...), writable)
	kept = kept[:min(len(kept), policyfile.MostLabels)]
	for _, label := range withoutName(lock.lock.adds, kept...) {
		lock.warn(aboutLock, "a lock cannot add %q here, so that is left out", lock.at.excerpt(label))
	}
	return kept
}
