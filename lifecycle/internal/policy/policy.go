// Package policy holds a policy, and says which of its rules fits an item and who is who under it.
package policy

import (
	"math"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/when"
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

	Doubts []Doubt // without those that only an entry of per-repo brings
}

// Unlimited is the [Policy.Limit] that defers nothing.
const Unlimited = math.MaxInt

// FrozenLabel marks an item that never moves.
const FrozenLabel = "lifecycle/frozen"

// A Rule is the whole lifecycle of the items that it matches.
type Rule struct {
	Name  string
	Match Selector

	Stale, Rotten, Close, Revive Step

	Lock       Step   // of closed items, unless its After is 0 or Never; it removes no labels
	LockReason string // as in a [Write]

	SkipRotten     bool // go from stale straight to close
	CloseCompleted bool // close issues as completed, rather than as not planned
	DeleteBranch   bool
	Activity       []item.Activity
	ActivityBy     []Group // whose activity counts; nil is anyone's
	ReviveBy       Reviver
	Freeze         bool
}

// A Step is one move in the lifecycle. Reviving has no After; reviving and
// closing have no Label.
type Step struct {
	After        when.Wait
	Label        string
	Message      *Message // nil for the built-in notice, or for a silent revival
	AddLabels    []string
	RemoveLabels []string
}

// A Group is some of the people on an item.
type Group string

// The choices of [Rule.ActivityBy].
const (
	Anyone      Group = "anyone"
	Author      Group = "author"
	Maintainers Group = "maintainers"
	Assignees   Group = "assignees"
)

// Reviver says whose activity revives an item. A push always does.
type Reviver string

// The choices of [Rule.ReviveBy].
const (
	ByAnyone  Reviver = "anyone"
	ByAuthor  Reviver = "author"
	ByCommand Reviver = "command"
)

// AnyRule reports whether the default rule or any other passes the test.
func (p *Policy) AnyRule(test func(Terms) bool) bool {
	for i := range p.Rules {
		if test(Terms{&p.Rules[i]}) {
			return true
		}
	}
	return test(Terms{&p.Default})
}

// Marks reports whether label is the stale or rotten label of any rule.
func (p *Policy) Marks(label string) bool {
	return p.AnyRule(func(r Terms) bool { return item.IsMark(r.StageOf(label)) })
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
