// Package policy holds a policy, and says which of its rules fits an item and who is who under it.
package policy

import (
	"math"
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
