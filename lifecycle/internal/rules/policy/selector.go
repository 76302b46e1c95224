package policy

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
)

// A Selector fits an item when all of the keys that it sets do. A list fits
// when any entry does; entries ignore letter case and may hold "*".
type Selector struct {
	Kind item.Kind

	Repos, Labels, Authors, Assignees, Milestones, Types, Base []string

	AllLabels     []string // has every one
	WithoutLabels []string // has none

	Draft, Pinned, LinkedPR, Approved, AutoMerge *bool

	Upvotes int // at least

	CreatedBefore time.Time // exclusive
	CreatedAfter  time.Time // inclusive

	WaitingOn Party
	OpenedBy  Opener
	State     State
}

// An Opener says who opened an item.
type Opener string

// The openers.
const (
	AMaintainer Opener = "maintainers"
	SomeoneElse Opener = "others"
)

// A State says whether an item is open. A merged one is closed.
type State string

// The states.
const (
	Open   State = "open"
	Closed State = "closed"
)

// Facts is a set of things that cost extra to read about an item.
type Facts uint

// The facts that only some policies use.
const (
	FactAssignees Facts = 1 << iota
	FactMilestone
	FactType
	FactPinned
	FactLinkedPR
	FactUpvotes
	FactBase
	FactReviews // which reviews request changes, and which approvals are outdated
	FactAutoMerge
	FactAsks // which comments and reviews ask something, and their addresses
)

// FactsWithoutHistory are known only as they are now, since no event shows when they changed.
const FactsWithoutHistory = FactType | FactPinned | FactLinkedPR | FactUpvotes | FactBase | FactAutoMerge

// A SelectorKey is one key of a [Selector].
type SelectorKey struct {
	Name  string // as a policy file spells it
	Needs Facts
	// Field returns a pointer to the key's field, whose type says what the key takes.
	Field func(*Selector) any

	isSet func(*Selector) bool
	fits  func(*Selector, *Subject) bool
	says  func(*Selector) string
}

// SelectorKeys returns every key that a selector can set.
func SelectorKeys() []SelectorKey { return slices.Clone(selectorKeys) }

// selectorKeys is in the order in which [Selector.String] says them.
var selectorKeys = []SelectorKey{
	valueKey("kind", 0, func(s *Selector) *item.Kind { return &s.Kind },
		func(kind item.Kind, i *Subject) bool { return i.Kind == kind }, func(item.Kind) string { return "" }),
	listKey("repos", 0, func(s *Selector) *[]string { return &s.Repos }, "in", "in any repository",
		func(entry string, i *Subject) bool { return glob.Repo(entry, i.Repo) }),
	listKey("labels", 0, func(s *Selector) *[]string { return &s.Labels }, "labelled", "with a label", hasLabel),
	newKey("all-labels", 0, func(s *Selector) *[]string { return &s.AllLabels }, isList,
		func(all []string, i *Subject) bool {
			return !anyEntry(all, i, func(entry string, i *Subject) bool { return !hasLabel(entry, i) })
		}, sayList("labelled", "and", "with a label")),
	newKey("without-labels", 0, func(s *Selector) *[]string { return &s.WithoutLabels }, isList,
		func(none []string, i *Subject) bool { return !anyEntry(none, i, hasLabel) },
		sayList("not labelled", "or", "with no label")),
	listKey("authors", 0, func(s *Selector) *[]string { return &s.Authors },
		"opened by", "whose author still has an account", func(entry string, i *Subject) bool {
			return i.Author.Login != "" && matches(entry, i.Author.Login, i.Author.String())
		}),
	listKey("assignees", FactAssignees, func(s *Selector) *[]string { return &s.Assignees }, "assigned to",
		"with an assignee", func(entry string, i *Subject) bool {
			return slices.ContainsFunc(i.Assignees, func(name string) bool {
				return matches(entry, name, strings.TrimSuffix(name, item.AppSuffix))
			})
		}),
	listKey("milestones", FactMilestone, func(s *Selector) *[]string { return &s.Milestones }, "in milestone",
		"in a milestone", func(entry string, i *Subject) bool { return matches(entry, i.Milestone) }),
	listKey("types", FactType, func(s *Selector) *[]string { return &s.Types }, "of type", "with a type",
		func(entry string, i *Subject) bool { return matches(entry, i.Type) }),
	listKey("base", FactBase, func(s *Selector) *[]string { return &s.Base }, "into the branch", "into any branch",
		func(entry string, i *Subject) bool { return matches(entry, i.Base) }),
	flagKey("approved", FactReviews, func(s *Selector) **bool { return &s.Approved },
		"that are approved", "that are not approved",
		func(i *Subject) bool { return !i.ApprovedAt.IsZero() }),
	flagKey("draft", 0, func(s *Selector) **bool { return &s.Draft },
		"that are drafts", "that are not drafts", func(i *Subject) bool { return i.Draft }),
	flagKey("pinned", FactPinned, func(s *Selector) **bool { return &s.Pinned },
		"that are pinned", "that are not pinned", func(i *Subject) bool { return i.Pinned }),
	flagKey("linked-pr", FactLinkedPR, func(s *Selector) **bool { return &s.LinkedPR },
		"with a linked pull request", "with no linked pull request", func(i *Subject) bool { return i.LinkedPR }),
	valueKey("upvotes", FactUpvotes, func(s *Selector) *int { return &s.Upvotes },
		func(least int, i *Subject) bool { return i.Upvotes >= least },
		func(least int) string { return fmt.Sprintf("with %d or more upvotes", least) }),
	valueKey("created-before", 0, func(s *Selector) *time.Time { return &s.CreatedBefore },
		func(t time.Time, i *Subject) bool { return i.CreatedAt.Before(t) },
		func(t time.Time) string { return "opened before " + when.Date(t) }),
	valueKey("created-after", 0, func(s *Selector) *time.Time { return &s.CreatedAfter },
		func(t time.Time, i *Subject) bool { return !i.CreatedAt.Before(t) },
		func(t time.Time) string { return "opened on or after " + when.Date(t) }),
	valueKey("waiting-on", FactAsks, func(s *Selector) *Party { return &s.WaitingOn },
		func(party Party, i *Subject) bool { return i.WaitsOn() == party },
		func(party Party) string { return "waiting on the " + string(party) }),
	valueKey("opened-by", 0, func(s *Selector) *Opener { return &s.OpenedBy },
		func(who Opener, i *Subject) bool { return i.ByMaintainer == (who == AMaintainer) },
		func(who Opener) string {
			return "opened by " + strings.Replace(string(who), "others", "non-maintainers", 1)
		}),
	flagKey("auto-merge", FactAutoMerge, func(s *Selector) **bool { return &s.AutoMerge },
		"that will merge themselves", "that will not merge themselves", func(i *Subject) bool { return i.AutoMerge }),
	valueKey("state", 0, func(s *Selector) *State { return &s.State },
		func(state State, i *Subject) bool { return i.Closed == (state == Closed) },
		func(state State) string { return "that are " + string(state) }),
}

func newKey[T any](name string, needs Facts, field func(*Selector) *T,
	isSet func(T) bool, fits func(T, *Subject) bool, says func(T) string,
) SelectorKey {
	return SelectorKey{
		Name: name, Needs: needs, Field: func(s *Selector) any { return field(s) },
		isSet: func(s *Selector) bool { return isSet(*field(s)) },
		fits:  func(s *Selector, i *Subject) bool { return fits(*field(s), i) },
		says:  func(s *Selector) string { return says(*field(s)) },
	}
}

// valueKey is a key that is set unless its field is zero.
func valueKey[T comparable](name string, needs Facts, field func(*Selector) *T,
	fits func(T, *Subject) bool, says func(T) string,
) SelectorKey {
	return newKey(name, needs, field, func(value T) bool { return value != *new(T) }, fits, says)
}

func flagKey(name string, needs Facts, field func(*Selector) **bool,
	yes, no string, is func(*Subject) bool,
) SelectorKey {
	return valueKey(name, needs, field, func(want *bool, i *Subject) bool { return is(i) == *want },
		func(want *bool) string { return map[bool]string{true: yes, false: no}[*want] })
}

// listKey is a key that fits when any of its entries does.
func listKey(name string, needs Facts, field func(*Selector) *[]string,
	lead, wildcard string, fits func(string, *Subject) bool,
) SelectorKey {
	return newKey(name, needs, field, isList,
		func(entries []string, i *Subject) bool { return anyEntry(entries, i, fits) }, sayList(lead, "or", wildcard))
}

func isList(entries []string) bool { return entries != nil }

func anyEntry(entries []string, i *Subject, fits func(string, *Subject) bool) bool {
	return slices.ContainsFunc(entries, func(entry string) bool { return fits(entry, i) })
}

func matches(entry string, values ...string) bool {
	return slices.ContainsFunc(values, func(value string) bool { return value != "" && glob.Match(entry, value) })
}

func sayList(lead, joint, wildcard string) func([]string) string {
	return func(entries []string) string {
		switch {
		case len(entries) == 0:
			return ""
		case slices.Equal(entries, []string{"*"}):
			return wildcard
		}
		return lead + ` "` + strings.Join(entries, `" `+joint+` "`) + `"`
	}
}

// Fits reports whether the subject passes every key that the selector sets.
func (s *Subject) Fits(selector *Selector) bool {
	for i := range selectorKeys {
		if key := &selectorKeys[i]; key.isSet(selector) && !key.fits(selector, s) {
			return false
		}
	}
	return true
}

// String says in words which items fit: `issues labelled "bug" or "flake"`.
func (s *Selector) String() string {
	items := "items"
	if s.Kind != "" {
		items = s.Kind.Noun() + "s"
	}
	var clauses []string
	for _, key := range selectorKeys {
		if key.isSet(s) && key.says(s) != "" {
			clauses = append(clauses, key.says(s))
		}
	}
	if len(clauses) == 0 {
		return "all " + items
	}
	return items + " " + strings.Join(clauses, ", ")
}
