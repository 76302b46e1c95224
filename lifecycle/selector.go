package lifecycle

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/glob"
)

// A Selector fits an item when all of the keys that it sets do. A list fits
// when any entry does; entries ignore letter case and may hold "*".
type Selector struct {
	Kind Kind

	Repos, Labels, Authors, Assignees, Milestones, Types []string

	AllLabels     []string // has every one
	WithoutLabels []string // has none

	Draft, Pinned, LinkedPR *bool

	Upvotes int // at least

	CreatedBefore time.Time // exclusive
	CreatedAfter  time.Time // inclusive

	WaitingOn Party
}

func (p *Policy) fits(s *Selector, item *subject, has func(label string) bool) bool {
	return (s.Kind == "" || s.Kind == item.Kind) &&
		(s.Labels == nil || slices.ContainsFunc(s.Labels, has)) &&
		!slices.ContainsFunc(s.AllLabels, func(entry string) bool { return !has(entry) }) &&
		!slices.ContainsFunc(s.WithoutLabels, has) &&
		(s.Repos == nil || slices.ContainsFunc(s.Repos, func(entry string) bool { return glob.Repo(entry, item.Repo) })) &&
		(s.Authors == nil || item.Author.Login != "" && listFits(s.Authors, item.Author.Login, item.Author.String())) &&
		listFits(s.Assignees, item.Assignees...) &&
		listFits(s.Milestones, item.Milestone) &&
		listFits(s.Types, item.Type) &&
		flagFits(s.Draft, item.Draft) && flagFits(s.Pinned, item.Pinned) && flagFits(s.LinkedPR, item.LinkedPR) &&
		item.Upvotes >= s.Upvotes &&
		(s.CreatedBefore.IsZero() || item.CreatedAt.Before(s.CreatedBefore)) &&
		(s.CreatedAfter.IsZero() || !item.CreatedAt.Before(s.CreatedAfter)) &&
		(s.WaitingOn == "" || s.WaitingOn == item.waitingOn())
}

// ignoredAs takes every label at face value, since leaving an item alone is always safe.
func (p *Policy) ignoredAs(item *subject) *Selector {
	for i := range p.Ignore {
		if p.fits(&p.Ignore[i], item, func(entry string) bool { return listFits([]string{entry}, item.Labels...) }) {
			return &p.Ignore[i]
		}
	}
	return nil
}

func listFits(entries []string, values ...string) bool {
	return entries == nil || slices.ContainsFunc(values, func(value string) bool {
		return value != "" && slices.ContainsFunc(entries, func(entry string) bool { return glob.Match(entry, value) })
	})
}

func flagFits(want *bool, is bool) bool { return want == nil || *want == is }

func (p *Policy) exemptAs(item *subject) *Selector {
	for i := range p.Exempt {
		if p.fits(&p.Exempt[i], item, item.hasLabel) {
			return &p.Exempt[i]
		}
	}
	return nil
}

func (p *Policy) ruleFor(item *subject) *Rule {
	for i := range p.Rules {
		if p.fits(&p.Rules[i].Match, item, item.hasLabel) {
			return &p.Rules[i]
		}
	}
	return &p.Default
}

func (s *Selector) needs() Facts {
	var needs Facts
	for fact, used := range map[Facts]bool{
		FactAssignees: s.Assignees != nil, FactMilestone: s.Milestones != nil, FactType: s.Types != nil,
		FactPinned: s.Pinned != nil, FactLinkedPR: s.LinkedPR != nil, FactUpvotes: s.Upvotes > 0,
	} {
		if used {
			needs |= fact
		}
	}
	return needs
}

// String says in words which items fit: `issues labelled "bug" or "flake"`.
func (s *Selector) String() string {
	var clauses []string
	add := func(when bool, clause string) {
		if when {
			clauses = append(clauses, clause)
		}
	}
	list := func(entries []string, lead, joint, anyAtAll string) {
		if slices.Equal(entries, []string{"*"}) {
			add(true, anyAtAll)
			return
		}
		add(len(entries) > 0, lead+` "`+strings.Join(entries, `" `+joint+` "`)+`"`)
	}
	flag := func(want *bool, yes, no string) {
		add(want != nil && *want, yes)
		add(want != nil && !*want, no)
	}
	list(s.Repos, "in", "or", "in any repository")
	list(s.Labels, "labelled", "or", "with a label")
	list(s.AllLabels, "labelled", "and", "with a label")
	list(s.WithoutLabels, "not labelled", "or", "with no label")
	list(s.Authors, "opened by", "or", "whose author still has an account")
	list(s.Assignees, "assigned to", "or", "with an assignee")
	list(s.Milestones, "in milestone", "or", "in a milestone")
	list(s.Types, "of type", "or", "with a type")
	flag(s.Draft, "that are drafts", "that are not drafts")
	flag(s.Pinned, "that are pinned", "that are not pinned")
	flag(s.LinkedPR, "with a linked pull request", "with no linked pull request")
	add(s.Upvotes > 0, fmt.Sprintf("with %d or more upvotes", s.Upvotes))
	add(!s.CreatedBefore.IsZero(), "opened before "+date(s.CreatedBefore))
	add(!s.CreatedAfter.IsZero(), "opened on or after "+date(s.CreatedAfter))
	add(s.WaitingOn != "", "waiting on the "+string(s.WaitingOn))

	subject := "items"
	if s.Kind != "" {
		subject = s.Kind.noun() + "s"
	}
	if len(clauses) == 0 {
		return "all " + subject
	}
	return subject + " " + strings.Join(clauses, ", ")
}
