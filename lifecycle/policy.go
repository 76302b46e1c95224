package lifecycle

import (
	"math"
	"strings"
)

// A Policy says which items age, how fast, and who may intervene. It must not
// change while it is in use, and is then safe for concurrent use.
type Policy struct {
	Repos   []string // what to sweep by default
	Exclude []string
	Limit   int // items changed in one run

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

	SkipRotten     bool // go from stale straight to close
	CloseCompleted bool // close issues as completed, rather than as not planned
	DeleteBranch   bool
	Activity       []Activity
	ReviveBy       Reviver
	Freeze         bool
}

// A Step is one move in the lifecycle. Reviving has no After; reviving and
// closing have no Label.
type Step struct {
	After        Wait
	Label        string
	Message      *Message // nil for the built-in notice, or for a silent revival
	AddLabels    []string
	RemoveLabels []string
}

// Reviver says whose activity revives an item. A push always does.
type Reviver string

// The choices of [Rule.ReviveBy].
const (
	ByAnyone  Reviver = "anyone"
	ByAuthor  Reviver = "author"
	ByCommand Reviver = "command"
)

// anyRule reports whether the default rule or any other passes the test.
func (p *Policy) anyRule(test func(*Rule) bool) bool {
	for i := range p.Rules {
		if test(&p.Rules[i]) {
			return true
		}
	}
	return test(&p.Default)
}

// Marks reports whether label is the stale or rotten label of any rule.
func (p *Policy) Marks(label string) bool {
	return p.anyRule(func(r *Rule) bool { return r.stageOf(label).marked() })
}

// stageOf returns the stage that a label stands for, or "" for an ordinary label.
func (r *Rule) stageOf(label string) Stage {
	for _, stage := range labelledStages {
		if strings.EqualFold(label, r.label(stage)) {
			return stage
		}
	}
	return ""
}

func (r *Rule) label(stage Stage) string {
	switch stage {
	case Stale:
		return r.Stale.Label
	case Rotten:
		return r.Rotten.Label
	case Frozen:
		return FrozenLabel
	default:
		return ""
	}
}

// step returns the step that leads into a stale or rotten stage.
func (r *Rule) step(stage Stage) *Step {
	if stage == Rotten {
		return &r.Rotten
	}
	return &r.Stale
}

func (p *Policy) hasSelectors() bool { return len(p.Rules)+len(p.Exempt)+len(p.Ignore) > 0 }
