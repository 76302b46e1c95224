package importer

import (
	"cmp"
	"math"
	"slices"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// The app probot/no-response, and the action that was made from it.

const daysToAnswer, askedLabel = 14, "more-information-needed"

var (
	noResponseInputs = []string{"daysUntilClose", "responseRequiredLabel", "responseRequiredColor", "closeComment"}
	noResponseKeys   = slices.Concat(noResponseInputs, []string{"perform", "_extends"})
)

func readNoResponseApp(s *oldStep, into *original) {
	r := readProbot(s)
	wait := r.wait("daysUntilClose", aboutClose, daysToAnswer)
	label, message := r.label("responseRequiredLabel", askedLabel), r.message("closeComment", aboutClose)
	if r.unsure {
		wait = never
	}
	s.addAsk(wait, label, message)
	into.reopens = true
}

func readNoResponseAction(s *oldStep, into *original) {
	r := inputReader{oldStep: s, kind: item.Issue}
	days, label := r.input("daysuntilclose", aboutClose), r.input("responserequiredlabel", aboutStale)
	if !s.mayWrite(item.Issue) || r.warnIfUnresolved(label, leftOut) {
		return
	}
	wait := waitOf(daysToAnswer)
	switch n, isNumber := number(days.text); {
	case r.warnIfUnresolved(days, "the wait is never; "+writeOut), s.mayNotRun(aboutClose, "closes"):
		wait = never
	case !s.started.runsOn("schedule") && !s.started.needsCaller():
		s.at.about(aboutClose).warn("the action closed only on a schedule, and this workflow has none; " +
			"so the step closes nothing")
		wait = never
	case isNumber && n >= 0:
		wait = waitOf(math.Trunc(n))
	case !days.blank():
		days.at.warn("%s is not a number of days, so the wait is never", days.name)
		wait = never
	}
	if !s.inputs[s.tool.token].given() {
		s.at.alert("this step has no token, so the action may have failed; it is imported all the same")
	}
	if s.started.runsOn("issue_comment") {
		into.reopens = true
	} else {
		s.at.about(aboutRevive).warn("without an issue_comment trigger, the action closed an issue even after " +
			"its author answered; here the answer takes the label off")
	}
	s.addAsk(wait, cmp.Or(label.text, askedLabel), r.message("closecomment", aboutClose))
}

func (s *oldStep) addAsk(wait when.Wait, label, message string) {
	s.rules = append(s.rules, oldRule{rule: rule{
		at: s.at, scope: policy.Selector{Kind: item.Issue},
		settings: settings{
			stale: never, close: wait, label: label, closeMessage: message,
			completed: true, reviveBy: policy.ByAuthor,
		},
	}})
}

// putAsksFirst gives an issue whose author was asked a rule of its own. What the stale tools spared, they did not.
func (l *layout) putAsksFirst(groups []repoGroup) {
	var asks, elsewhere ruleList
	for i, group := range groups {
		ordered := slices.Clone(group.rules)
		slices.SortStableFunc(ordered, func(a, b oldRule) int { return cmp.Compare(a.close, b.close) })
		for _, o := range ordered {
			if !o.normalize() {
				continue
			}
			// A rule cannot leave out a repository, and the rules behind it are the stale tools'.
			if slices.ContainsFunc(groups[:i], func(narrower repoGroup) bool {
				return (group.repos == nil || anyMatches(group.repos, narrower.repos)) &&
					!slices.ContainsFunc(narrower.rules, func(q oldRule) bool { return q.at.step == o.at.step })
			}) {
				o.at.warn("this step is left out: no rule can skip some repositories as its `if:` does; " +
					"remove the condition and import again")
				continue
			}
			o.warn(aboutItems, "an issue with %q follows only this rule; no stale step marks it", o.label)
			o.scope.Repos, o.scope.Labels = group.repos, []string{o.label}
			l.ignore, l.exempt = unlessAsked(l.ignore, o.label), unlessAsked(l.exempt, o.label)
			asks.add(o.rule)
			o.scope.Repos = nil // in other repositories too, such an issue has lost its exemptions
			elsewhere.add(spared(o.scope))
		}
	}
	for _, r := range elsewhere.rules {
		asks.add(r)
	}
	l.rules = append(asks.rules, l.rules...)
}

// unlessAsked keeps the selectors from fitting an issue that has the label.
func unlessAsked(selectors []policy.Selector, label string) (narrowed []policy.Selector) {
	for _, s := range selectors {
		issues, pulls := s, s
		issues.Kind, pulls.Kind = item.Issue, item.PullRequest
		issues.WithoutLabels, issues.Labels = union(s.WithoutLabels, []string{label}), withoutExact(s.Labels, label)
		covered := policyfile.AnyCovers(narrowed, issues)
		if s.Kind != item.PullRequest && s.Draft == nil && (issues.Labels != nil) == (s.Labels != nil) && !covered {
			narrowed = append(narrowed, issues)
		}
		if s.Kind != item.Issue && s.Types == nil {
			narrowed = append(narrowed, pulls)
		}
	}
	return narrowed
}
