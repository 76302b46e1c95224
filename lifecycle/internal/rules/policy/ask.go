package policy

import (
	"slices"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
)

// A Party is one side of the conversation on an item.
type Party string

// The parties that an item can be waiting on.
const (
	TheAuthor      Party = "author"
	TheMaintainers Party = "maintainers"
)

// An Ask is something that an item's author owes an answer to. The zero Ask is none.
type Ask struct {
	How AskKind
	By  item.Actor
	At  time.Time
	URL string // of the comment or the review; empty for a label or a draft
}

// An AskKind says how the author was asked.
type AskKind string

// The kinds of ask.
const (
	InWords  AskKind = "words"
	InReview AskKind = "review" // a request for changes, or a review thread
	ByLabel  AskKind = "label"  // needs-info
	AsDraft  AskKind = "draft"
)

// A Talk is where the conversation between the author and the maintainers stands. The history keeps it.
type Talk struct {
	Asked         Ask       // in words or in a review, while that stands
	Labelled      Ask       // by the latest needs-info label, whether or not that is still on
	AskingLabels  []string  // the needs-info labels that events have put on, and not taken off
	LabelAnswered bool      // the author has answered since
	Noticed       bool      // the reaper has posted a notice since
	DraftedAt     time.Time // when it last became a draft

	Settled  time.Time // the latest act that made or ended an ask, so that no earlier one matters
	Passed   time.Time // a review thread that is no later than this belongs to a review that asks nothing
	LastWord time.Time // the latest comment, review or push of either side

	AnsweredAt      time.Time // when the author answered an ask; zero once a maintainer has spoken again
	ApprovedAt      time.Time // by a maintainer; zero after a push, or a request for changes
	MaintainerSpoke bool      // one who is not the author has
}

// Ask returns the ask that stands, or the zero Ask. This alone says whose move it is.
func (s *Subject) Ask() Ask {
	switch {
	case s.Asked.How != "":
		return s.Asked
	case s.HasNeedsInfo() && !s.LabelAnswered:
		return s.Labelled
	case s.Draft && !s.ByMaintainer:
		return Ask{How: AsDraft, By: s.Author, At: s.DraftedAt}
	}
	return Ask{}
}

// WaitsOn returns whose move it is: the author's only while an ask stands.
func (s *Subject) WaitsOn() Party {
	if s.Ask().How != "" {
		return TheAuthor
	}
	return TheMaintainers
}

// HasNeedsInfo reports whether the item has a label of the key needs-info.
func (s *Subject) HasNeedsInfo() bool { return slices.ContainsFunc(s.needsInfo, s.HasLabel) }

// SelectsByMove reports whether any selector tests waiting-on.
func (p *Policy) SelectsByMove() bool {
	return p.AnySelector(func(s Selector) bool { return s.WaitingOn != "" })
}

// NeedsInfo is the key of that name: labels with which someone asks the author a question.
type NeedsInfo struct {
	Labels  []string
	Close   when.Wait
	Message *Message
}

// Rules returns a rule for each label, to go before all others. What the key does not say comes from base.
func (n NeedsInfo) Rules(base Rule) (rules []Rule) {
	base.SkipRotten, base.Close.After, base.NeedsInfo = true, n.Close, true
	base.Activity = []item.Activity{item.Comments, item.Reviews, item.Pushes, item.Edits, item.Triage}
	base.ActivityBy, base.ReviveBy = []Group{Author, Maintainers}, ByAuthor
	for _, label := range n.Labels {
		rule := base
		if rule.Name = "needs-info"; len(n.Labels) > 1 {
			rule.Name += " (" + label + ")"
		}
		rule.Match = Selector{Labels: []string{label}}
		rule.Stale = Step{After: when.Never, Label: label, Message: n.Message}
		if !glob.Listed(n.Labels, base.Stale.Label) {
			rule.Stale.RemoveLabels = []string{base.Stale.Label} // the question replaces an earlier mark
		}
		spared := rule
		spared.Close.After, rule.IfExempt = when.Never, &spared
		rules = append(rules, rule)
	}
	return rules
}
