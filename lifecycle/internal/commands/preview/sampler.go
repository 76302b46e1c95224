package preview

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// A sampler makes the sample items of one kind for one policy, and lets each live its life.
// A selector can ask for more than a sample shows, so each sample gets a policy in which it is sure to
// reach its rule or reminder. That policy differs from the real one only in its selectors.
type sampler struct {
	book   *book
	policy *policy.Policy
	where  situation
	repo   string
	today  time.Time
}

func (s sampler) all() {
	s.book.replaced[s.where] = slices.ContainsFunc(s.policy.Rules, func(r policy.Rule) bool {
		return policyfile.Covers(r.Match, policy.Selector{Kind: s.where.kind})
	})
	s.rule(s.policy.Default, s.policy.Rules)
	for i := range s.policy.Reminders {
		s.reminder(i)
	}
	for i, rule := range s.policy.Rules {
		s.where.rule = rule.Name
		s.rule(rule, s.policy.Rules[:i])
	}
}

// narrow returns the items of a selector that are of the sample's kind and in that state, and whether there are any.
func (s sampler) narrow(match policy.Selector, state policy.State, ahead []policy.Selector) (policy.Selector, bool) {
	only := policy.Selector{Kind: s.where.kind, State: state}
	if !policyfile.Overlap(match, only) {
		return match, false
	}
	match.Kind, match.State = only.Kind, only.State
	takesAll := func(other policy.Selector) bool { return policyfile.Covers(other, match) }
	return match, !slices.ContainsFunc(ahead, takesAll) && !slices.ContainsFunc(s.policy.Ignore, takesAll)
}

func (s sampler) rule(rule policy.Rule, earlier []policy.Rule) {
	var ahead []policy.Selector
	for _, r := range earlier {
		ahead = append(ahead, r.Match)
	}
	if match, some := s.narrow(rule.Match, policy.Open, slices.Concat(ahead, s.policy.Exempt)); some {
		s.lifeUnder(rule, s.item(match)).playCycle()
	}
	if match, some := s.narrow(rule.Match, policy.Closed, ahead); some {
		l := s.life(s.policy, s.item(match))
		l.act(maintainer, item.WasClosed, "")
		s.lifeUnder(rule, l.item).playClosed()
	}
}

// lifeUnder keeps, of the other selectors, only those that take the item over once it is closed.
func (s sampler) lifeUnder(rule policy.Rule, it item.Item) *life {
	p := *s.policy
	now := p.NewSubject(it)
	closed := now.After(&rule.Close)
	closed.Closed = true
	standsAside := func(other policy.Selector) bool { return now.Fits(&other) || !closed.Fits(&other) }
	p.Exempt, p.Reminders, p.Rules = nil, nil, nil
	p.Ignore = slices.DeleteFunc(slices.Clone(p.Ignore), standsAside)
	passed := false
	for _, r := range s.policy.Rules {
		if r.Name == rule.Name {
			r.Match, passed = fitted(&now, r.Match), true
			p.Rules = append(p.Rules, r)
		} else if !standsAside(r.Match) || passed && closed.Fits(&r.Match) && !closed.Fits(&rule.Match) {
			p.Rules = append(p.Rules, r)
		}
	}
	return s.life(&p, it)
}

// fitted returns the selector, or a wider one if the sample does not fit it.
func fitted(sample *policy.Subject, match policy.Selector) policy.Selector {
	if sample.Fits(&match) {
		return match
	}
	return policy.Selector{State: match.State}
}

// reminder plays a reminder together with those that it follows.
func (s sampler) reminder(index int) {
	p := *s.policy
	last := p.Reminders[index]
	match, some := s.narrow(last.Match, policy.Open, nil)
	if !some {
		return
	}
	it := s.item(match)
	p.Ignore, p.Reminders = nil, nil
	for i := index; i >= 0; i = s.policy.ReminderIndex(s.policy.Reminders[i].Follows) {
		r := s.policy.Reminders[i]
		r.Match, r.Repeat = policy.Selector{}, 0
		p.Reminders = slices.Insert(p.Reminders, 0, r)
	}
	for _, exempt := range [][]policy.Selector{p.Exempt, {{}}} { // what goes stale first is reminded only if exempt
		p.Exempt = exempt
		l := s.life(&p, it)
		l.only = occasionOf(item.Marker{Step: item.Remind, Name: last.Name})
		l.wait()
	}
}

// item returns a new item with what its comments can show of a selector: its repository, people and labels.
func (s sampler) item(match policy.Selector) item.Item {
	it := item.Item{
		Repo: example(match.Repos, s.repo), Number: 123, Kind: match.Kind, CreatedAt: s.today, UpdatedAt: s.today,
		Author: item.Actor{
			Login: example(match.Authors, "sample-author"), Member: match.OpenedBy == policy.AMaintainer,
		},
		Assignees: []string{example(match.Assignees, "sample-assignee")},
	}
	if !strings.Contains(it.Repo, "/") {
		it.Repo += "/repo"
	}
	if it.Kind == item.PullRequest {
		it.Head = "0123456789ab"
	}
	for _, label := range append(slices.Clone(match.AllLabels), example(match.Labels, "")) {
		if label != "" {
			it.Labels = glob.Toggled(it.Labels, example([]string{label}, ""), true)
		}
	}
	return it
}

// example returns a name that fits the first of the entries.
func example(entries []string, otherwise string) string {
	if len(entries) == 0 {
		return otherwise
	}
	if entries[0] == "*" {
		return cmp.Or(otherwise, "sample")
	}
	return strings.ReplaceAll(entries[0], "*", "sample")
}
