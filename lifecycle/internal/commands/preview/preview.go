// Package preview finds every comment that a policy can post, by running the rules on sample items.
package preview

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// A situation is when a comment is posted.
type situation struct {
	layers   string // empty for the top of the policy
	rule     string // empty for the default one
	kind     item.Kind
	move     string // the words of a [move]
	occasion string
}

// A move is one way in which a sample is somebody's move.
type move struct {
	words string
	items policy.Selector // that it stands for
	ask   item.Event      // unless it has no type
}

const (
	afterQuestion = " with an open question"
	sampleURL     = "https://example.com/sample-question"
)

// moves are told apart only for a policy that can tell them apart.
var moves = []move{
	{items: policy.Selector{WaitingOn: policy.TheMaintainers}},
	{afterQuestion, policy.Selector{WaitingOn: policy.TheAuthor}, item.Event{
		Type: item.Commented, URL: sampleURL, Text: item.Text{Question: item.Question{OfReader: true}},
	}},
	{" with an open review", policy.Selector{WaitingOn: policy.TheAuthor, Kind: item.PullRequest}, item.Event{
		Type: item.Reviewed, URL: sampleURL, AsksChanges: true,
	}},
	{" that is a draft", policy.Selector{WaitingOn: policy.TheAuthor, Draft: new(true)}, item.Event{
		Type: item.MadeDraft,
	}},
}

func (s situation) String() string {
	text := s.occasion + ", on an issue"
	if s.kind == item.PullRequest {
		text = s.occasion + ", on a pull request"
	}
	if text += s.move; s.rule != "" {
		text += fmt.Sprintf(" under rule %q", s.rule)
	}
	if s.layers != "" {
		text += " (" + s.layers + ")"
	}
	return text
}

// A catalog holds the comment of each situation.
type catalog struct {
	order    []situation
	comments map[situation]comment
	// sampled holds each layer, rule and kind that has any comment.
	sampled map[situation]bool
	// replaced holds the layers and kinds for which other rules take every item from the default one.
	replaced map[situation]bool
}

type comment struct {
	text  string
	shape string // the same for comments that differ only in their dates
}

// find returns what an item in that situation gets, also where the policy lacks its rule or its layer.
func (b *catalog) find(s situation) comment {
	for _, in := range [][2]string{{s.layers, s.rule}, {"", s.rule}, {s.layers, ""}, {"", ""}} {
		for _, move := range []string{s.move, "", afterQuestion} {
			if like := (situation{in[0], in[1], s.kind, move, ""}); b.sampled[like] {
				like.occasion = s.occasion
				return b.comments[like]
			}
		}
	}
	return comment{}
}

func catalogOf(top *policy.Policy, today time.Time) *catalog {
	b := &catalog{comments: map[situation]comment{}, sampled: map[situation]bool{}, replaced: map[situation]bool{}}
	sample := func(p *policy.Policy, repo, layers string) {
		told := moves[:1]
		if p.Needs()&policy.FactAsks != 0 {
			told = moves
		}
		for _, kind := range []item.Kind{item.Issue, item.PullRequest} {
			for _, m := range told {
				where := situation{layers: layers, kind: kind, move: m.words}
				sampler{b, p, where, m, repo, today, p.TestsState()}.all()
			}
		}
	}
	sample(top, "owner/repo", "")
	for i := 0; i < len(top.PerRepo) && top.ForRepo != nil; i++ {
		if p, err := top.ForRepo(top.PerRepo[i], "", ""); err == nil { // a repository with an error is left alone
			sample(p, example(top.PerRepo[i:], ""), "per-repo "+top.PerRepo[i])
		}
	}
	return b
}

// Comments returns the comments that the policy can post, on sample items that are opened today.
// It leaves out one that has only sentences and waits of those before it.
func Comments(p *policy.Policy, today time.Time) (examples []result.Example) {
	b, seen := catalogOf(p, today), map[string]bool{}
	for _, s := range b.order {
		c, known := b.comments[s], len(seen)
		for _, part := range sentenceEnd.Split(c.shape, -1) {
			seen[part] = true
		}
		if len(seen) > known {
			examples = append(examples, result.Example{About: s.String(), Text: c.text})
		}
	}
	return examples
}

var sentenceEnd = regexp.MustCompile(`\.\s+|\n`)

// Changes returns each comment that differs between two policies.
func Changes(from, to *policy.Policy, today time.Time) []result.CommentChange {
	was, is := catalogOf(from, today), catalogOf(to, today)
	changes, seen := []result.CommentChange{}, map[[2]string]bool{}
	for _, s := range slices.Concat(is.order, was.order) {
		whole := situation{layers: s.layers, kind: s.kind}
		isDefault := s.rule == "" && !strings.HasPrefix(s.occasion, aReminder)
		if isDefault && (was.replaced[whole] || is.replaced[whole]) {
			continue // The rule that replaces it is compared with it.
		}
		before, after := was.find(s), is.find(s)
		if pair := [2]string{before.shape, after.shape}; before.text != after.text && !seen[pair] {
			seen[pair] = true
			changes = append(changes, result.CommentChange{About: s.String(), Before: before.text, After: after.text})
		}
	}
	return changes
}

// A sampler makes the sample items of one kind for one policy, and lets each live its life.
// A selector can ask for more than a sample shows, so each sample gets a policy in which it is sure to
// reach its rule or reminder. That policy differs from the real one only in its selectors.
type sampler struct {
	catalog *catalog
	policy  *policy.Policy
	where   situation
	move    move
	repo    string
	today   time.Time

	testsState bool // the policy does
}

func (s sampler) all() {
	var matches []policy.Selector
	for _, rule := range s.policy.Rules {
		matches = append(matches, rule.Match)
	}
	s.catalog.replaced[s.where] = policyfile.AnyCovers(matches, policy.Selector{Kind: s.where.kind})
	s.rule(s.policy.Default, matches)
	for i := range s.policy.Reminders {
		s.reminder(i)
	}
	for i, rule := range s.policy.Rules {
		s.where.rule = rule.Name
		s.rule(rule, matches[:i])
		if exempt := s; rule.IfExempt != nil && len(s.policy.Exempt) > 0 {
			exempt.where.move += ", if exempt,"
			exempt.rule(*rule.IfExempt, matches[:i])
		}
	}
}

// narrow returns the items of a selector that are like the sample and in that state, and whether there are any.
func (s sampler) narrow(match policy.Selector, state policy.State, ahead []policy.Selector) (policy.Selector, bool) {
	only := policy.Selector{Kind: s.where.kind, State: state}
	if !policyfile.Overlap(match, only) || !policyfile.Overlap(match, s.move.items) ||
		!policyfile.Overlap(only, s.move.items) {
		return match, false
	}
	match.Kind, match.State = only.Kind, only.State
	match.WaitingOn, match.Draft = s.move.items.WaitingOn, cmp.Or(s.move.items.Draft, match.Draft)
	return match, !policyfile.AnyCovers(ahead, match) && !policyfile.AnyCovers(s.policy.Ignore, match)
}

// near leaves out the selectors whose names do not fit the sample of match. They cannot cover it, and
// asking that of each pair of rules would take most of the time.
func (s sampler) near(match policy.Selector, selectors []policy.Selector) (near []policy.Selector) {
	sample := s.policy.NewSubject(s.item(match))
	var names policy.Selector
	for i := range selectors {
		other := &selectors[i]
		names.Repos, names.Authors = other.Repos, other.Authors
		names.Labels, names.AllLabels = other.Labels, other.AllLabels
		if sample.Fits(&names) {
			near = append(near, *other)
		}
	}
	return near
}

func (s sampler) rule(rule policy.Rule, ahead []policy.Selector) {
	ahead = s.near(rule.Match, ahead)
	spared := ahead
	if !rule.NeedsInfo { // which asks on an exempt item too
		spared = slices.Concat(ahead, s.policy.Exempt)
	}
	if match, some := s.narrow(rule.Match, policy.Open, spared); some {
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
	if s.policy.SelectsByMove() { // This fits nothing, but the notices still link to the question.
		p.Exempt = []policy.Selector{{WaitingOn: policy.TheMaintainers, Labels: []string{}}}
	}
	p.Ignore = slices.DeleteFunc(slices.Clone(p.Ignore), standsAside)
	others, passed := s.policy.Rules, false
	if !s.testsState && !rule.RelabelsAtClose() { // closing moves the item to no other rule
		others = []policy.Rule{rule}
	}
	for i := range others {
		if r := &others[i]; r.Name == rule.Name {
			if !now.Fits(&rule.Match) { // it asks for more than the sample shows
				rule.Match = policy.Selector{State: rule.Match.State}
			}
			p.Rules, passed = append(p.Rules, rule), true
		} else if closed.Fits(&r.Match) && (!now.Fits(&r.Match) || passed && !closed.Fits(&rule.Match)) {
			p.Rules = append(p.Rules, *r)
		}
	}
	return s.life(&p, it)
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
