// Package preview finds every comment that a policy can post, by running the rules on sample items.
package preview

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// A situation is when a comment is posted.
type situation struct {
	layers   string // empty for the top of the policy
	rule     string // empty for the default one
	kind     item.Kind
	occasion string
}

func (s situation) String() string {
	text := s.occasion + ", on an issue"
	if s.kind == item.PullRequest {
		text = s.occasion + ", on a pull request"
	}
	if s.rule != "" {
		text += fmt.Sprintf(" under rule %q", s.rule)
	}
	if s.layers != "" {
		text += " (" + s.layers + ")"
	}
	return text
}

// A book holds the comment of each situation.
type book struct {
	order    []situation
	comments map[situation]comment
	// replaced holds the layers and kinds for which other rules take every item from the default one.
	replaced map[situation]bool
}

type comment struct {
	text  string
	shape string // the same for comments that differ only in their dates
}

func (b *book) add(s situation, c comment) {
	if _, known := b.comments[s]; !known {
		b.order, b.comments[s] = append(b.order, s), c
	}
}

// find returns what an item in that situation gets, also where the policy lacks its rule or its layer.
func (b *book) find(s situation, has func(situation) bool) comment {
	for _, in := range [][2]string{{s.layers, s.rule}, {"", s.rule}, {s.layers, ""}, {"", ""}} {
		if like := (situation{in[0], in[1], s.kind, ""}); has(like) {
			like.occasion = s.occasion
			return b.comments[like]
		}
	}
	return comment{}
}

// rulesOf returns a test of whether the book has any comment for a layer, rule and kind.
func (b *book) rulesOf() func(situation) bool {
	known := map[situation]bool{}
	for _, s := range b.order {
		s.occasion = ""
		known[s] = true
	}
	return func(s situation) bool { return known[s] }
}

func bookOf(top *policy.Policy, today time.Time) *book {
	b := &book{comments: map[situation]comment{}, replaced: map[situation]bool{}}
	sample := func(p *policy.Policy, repo, layers string) {
		for _, kind := range []item.Kind{item.Issue, item.PullRequest} {
			sampler{b, p, situation{layers: layers, kind: kind}, repo, today}.all()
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

// Comments returns each different comment that the policy can post, on sample items that are opened today.
func Comments(p *policy.Policy, today time.Time) (examples []result.Example) {
	b, seen := bookOf(p, today), map[string]bool{}
	for _, s := range b.order {
		if c := b.comments[s]; !seen[c.shape] {
			examples, seen[c.shape] = append(examples, result.Example{About: s.String(), Text: c.text}), true
		}
	}
	return examples
}

// Changes returns each comment that differs between two policies.
func Changes(from, to *policy.Policy, today time.Time) []result.CommentChange {
	was, is := bookOf(from, today), bookOf(to, today)
	wasKnown, isKnown := was.rulesOf(), is.rulesOf()
	changes, seen := []result.CommentChange{}, map[[2]string]bool{}
	for _, s := range slices.Concat(is.order, was.order) {
		whole := situation{layers: s.layers, kind: s.kind}
		isDefault := s.rule == "" && !strings.HasPrefix(s.occasion, aReminder)
		if isDefault && (was.replaced[whole] || is.replaced[whole]) {
			continue // The rule that replaces it is compared with it.
		}
		before, after := was.find(s, wasKnown), is.find(s, isKnown)
		if pair := [2]string{before.shape, after.shape}; before.text != after.text && !seen[pair] {
			seen[pair] = true
			changes = append(changes, result.CommentChange{About: s.String(), Before: before.text, After: after.text})
		}
	}
	return changes
}
