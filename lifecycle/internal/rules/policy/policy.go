// Package policy holds a policy, and says which of its rules fits an item and who is who under it.
package policy

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
)

// A Policy says which items age, how fast, and who may intervene. It must not
// change while it is in use, and is then safe for concurrent use.
type Policy struct {
	Repos   []string // what to sweep by default
	Exclude []string

	Limit      int                 // items changed in one run
	StepLimits map[item.Action]int // within that, for those of the [LimitedSteps] that have one
	Brake      *int                // with more items than this due for idleness, a run takes none; nil for no brake

	Self        string // the account that the reaper acts as
	Bots        []string
	Reapers     []string
	Maintainers []string

	Save            Audience // may freeze, revive and reopen by command
	Advance         Audience // may mark, close and unfreeze by command
	ReopenOnComment Audience

	Prow bool // only comment, and let Prow act

	NeedsInfo NeedsInfo // its rules are the first of Rules

	Default Rule
	Rules   []Rule // the first that matches replaces Default
	Exempt  []Selector
	Ignore  []Selector

	Reminders      []Reminder // the first that is due is given
	HideOldNotices bool
	Messages       Messages

	PerRepo  []string // the patterns of the repositories that have layers of their own
	RepoFile string   // the path of each repository's own layer; "" for none
	// ForRepo is nil unless there are layers. It returns a repository's policy,
	// given the name and the text of its own file, which are "" if it has none.
	ForRepo func(repo, fileName, text string) (*Policy, error)
	Layers  []string // the names of those that made this policy, first to last
	// Outlines are the policies of the entries of per-repo, each with only the rules that it bears on.
	Outlines []*Policy

	Doubts []Doubt // without those that only an entry of per-repo brings
}

// Unlimited is the [Policy.Limit] that defers nothing.
const Unlimited = math.MaxInt

// FrozenLabel marks an item that never moves.
const FrozenLabel = "lifecycle/frozen"

// AnyRule reports whether the default rule or any other passes the test.
func (p *Policy) AnyRule(test func(*Rule) bool) bool {
	for i := range p.Rules {
		if test(&p.Rules[i]) {
			return true
		}
	}
	return test(&p.Default)
}

// Marks reports whether label is the stale or rotten label of any rule.
func (p *Policy) Marks(label string) bool {
	return p.AnyRule(func(r *Rule) bool { return r.StageOf(label).IsMark() })
}

// HasSelectors reports whether any item can be treated otherwise than the rest.
func (p *Policy) HasSelectors() bool {
	return len(p.Rules)+len(p.Exempt)+len(p.Ignore)+len(p.Reminders) > 0
}

// CommandLife is how long /close and /reopen wait to be carried out. A
// partial history must reach back as far, so that no new command is missed.
const CommandLife = 7 * when.Day

// ReopensSince returns how far back a comment can still reopen an item, and
// whether any can under this policy.
func (p *Policy) ReopensSince(now time.Time) (time.Time, bool) {
	return now.Add(-CommandLife), p.ReopenOnComment != Audience{} || p.Save != Audience{}
}

// A LockSearch says which closed items a policy may lock, and after how long.
type LockSearch struct {
	Kind      item.Kind
	ClosedFor time.Duration // at least
	Labels    []string      // unless it is nil, only items with one of these; none holds a "*"
	Without   []string      // no items with one of these
}

// LimitedSteps are the steps that can have a limit of their own.
var LimitedSteps = []item.Action{item.MarkStale, item.MarkRotten, item.Close, item.Remind, item.Lock}

// A Doubt is a place where a policy does less than it seems to say.
type Doubt struct {
	// InOwnFile says that one of the places that it names is in a repository's own file.
	InOwnFile bool
	At        string // the file and the line
	Problem   string // names the other place, and the remedy
}

func (d Doubt) Error() string { return d.At + ": " + d.Problem }

// An Audience is the set of people who may do something. The zero Audience is nobody.
type Audience struct{ Anyone, Author, Maintainers bool }

// String names the audience as the subject of a sentence.
func (who Audience) String() string {
	switch {
	case who.Anyone:
		return "anyone"
	case who.Author && who.Maintainers:
		return "the author or a maintainer"
	case who.Author:
		return "the author"
	case who.Maintainers:
		return "a maintainer"
	}
	return "nobody"
}

// People returns the audience as a marker records it.
func (who Audience) People() (people item.People) {
	for i, in := range []bool{who.Anyone, who.Author, who.Maintainers} {
		if in {
			people |= item.Anyone << i
		}
	}
	return people
}

// AudienceIn returns the audience that a marker records.
func AudienceIn(people item.People) Audience {
	return Audience{people&item.Anyone != 0, people&item.TheAuthor != 0, people&item.Maintainers != 0}
}

// IsBot reports whether the account is an App, or is listed under bots.
func (p *Policy) IsBot(a item.Actor) bool {
	// The list may give an ordinary account the suffix.
	return a.App || isAmong(item.Actor{Login: a.Login, App: true}, p.Bots...)
}

// IsMaintainer reports whether the tracker or the policy calls the account a maintainer. Nothing else decides that.
func (p *Policy) IsMaintainer(a item.Actor) bool {
	return a.Member || a.Role == item.Triager || isAmong(a, p.Maintainers...)
}

// ShowsMaintainer reports whether a maintainer is behind the event. It also goes by what only
// a maintainer can do, since GitHub tells membership only with a comment or a review.
func (p *Policy) ShowsMaintainer(e *item.Event, author item.Actor) bool {
	return p.IsMaintainer(e.Actor) || e.TakesRole(author)
}

// IsSelf reports whether the reaper acts as this account now.
func (p *Policy) IsSelf(a item.Actor) bool { return isAmong(a, p.Self) }

// IsListedReaper reports whether the account is listed under reapers.
func (p *Policy) IsListedReaper(a item.Actor) bool { return isAmong(a, p.Reapers...) }

// Admits reports whether the account is in the audience, on that item.
func (p *Policy) Admits(who Audience, a item.Actor, on *item.Item) bool {
	return who.Anyone || who.Author && a.Is(on.Author) || who.Maintainers && p.IsMaintainer(a)
}

// MayGive reports whether the account may give the command. Membership is not enough to close
// another's item if the member turns out to have no role that could close it by hand.
func (p *Policy) MayGive(c item.Command, a item.Actor, on *item.Item) bool {
	a.Member = a.Member && (!c.Closes() || a.Role != item.Reader)
	return p.Admits(p.AudienceOf(c), a, on)
}

// AudienceOf returns who may use the command.
func (p *Policy) AudienceOf(c item.Command) Audience {
	if c.Saves() {
		return p.Save
	}
	return p.Advance
}

// isAmong keeps a user called "x" from passing for the App "x[bot]". It runs for every event, so lengths go first.
func isAmong(a item.Actor, names ...string) bool {
	n := len(a.Login)
	return n > 0 && slices.ContainsFunc(names, func(name string) bool {
		fits := len(name) == n ||
			a.App && len(name) == n+len(item.AppSuffix) && strings.EqualFold(name[n:], item.AppSuffix)
		return fits && strings.EqualFold(name[:n], a.Login)
	})
}
