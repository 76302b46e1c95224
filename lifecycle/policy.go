package lifecycle

import (
	"cmp"
	_ "embed"
	"io"
	"slices"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/replay"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/step"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/undo"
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

	Reminders      []Reminder // the first that is due is given
	HideOldNotices bool

	PerRepo  []string // the patterns of the repositories that have layers of their own
	RepoFile string   // the path of each repository's own layer; "" for none
	// ForRepo is nil unless there are layers. It returns a repository's policy,
	// given the name and the text of its own file, which are "" if it has none.
	ForRepo func(repo, fileName, text string) (*Policy, error)
	Layers  []string // the names of those that made this policy, first to last

	parsed *policy.Policy // holds the keys that have no field here
}

// Decide returns the one step that the item is due at now, and why.
func (p *Policy) Decide(it Item, now time.Time) Decision { return step.Decide(p.unwrap(), it, now) }

// Explain returns the replay behind [Policy.Decide]: a moment for the item's opening, and then one for each event.
func (p *Policy) Explain(it Item, now time.Time) []Moment { return replay.Explain(p.unwrap(), it, now) }

// Undo returns the writes that take the steps back. It returns none if a person has had their say since, or
// if that is already done. Its Cause is "" if the history shows no such step, and From says that there may be none.
func (p *Policy) Undo(it Item, taken Taken, now time.Time) Decision {
	return undo.Decide(p.unwrap(), it, now, undo.Filter{}, undo.Run{Taken: taken})
}

// Made reports whether the reaper made the write between two reads of an item.
func (p *Policy) Made(w Write, before, after *Item) bool {
	return step.Made(p.unwrap(), w, before, after)
}

// Marks reports whether label is the stale or rotten label of any rule.
func (p *Policy) Marks(label string) bool { return p.unwrap().Marks(label) }

// Needs returns the facts that the policy's selectors and messages use.
func (p *Policy) Needs() Facts { return p.unwrap().Needs() }

// ReopensSince returns how far back a comment can still reopen an item, and whether any can under this policy.
func (p *Policy) ReopensSince(now time.Time) (time.Time, bool) { return p.unwrap().ReopensSince(now) }

// unwrap copies, because ForRepo's type keeps this struct from being the inner one.
func (p *Policy) unwrap() *policy.Policy {
	q := *cmp.Or(p.parsed, &policy.Policy{})
	q.Self, q.Bots, q.Reapers, q.Maintainers = p.Self, p.Bots, p.Reapers, p.Maintainers
	q.Save, q.Advance, q.ReopenOnComment, q.Prow = p.Save, p.Advance, p.ReopenOnComment, p.Prow
	q.Default, q.Rules, q.Exempt, q.Ignore = p.Default, p.Rules, p.Exempt, p.Ignore
	q.Reminders, q.HideOldNotices = p.Reminders, p.HideOldNotices
	return &q
}

func wrap(q *policy.Policy, err error) (*Policy, error) {
	if err != nil {
		return nil, err
	}
	p := &Policy{
		Repos: q.Repos, Exclude: q.Exclude, Limit: q.Limit,
		Bots: slices.Clone(q.Bots), Reapers: slices.Clone(q.Reapers), Maintainers: q.Maintainers,
		Save: q.Save, Advance: q.Advance, ReopenOnComment: q.ReopenOnComment, Prow: q.Prow,
		Default: q.Default, Rules: q.Rules, Exempt: q.Exempt, Ignore: q.Ignore,
		Reminders: q.Reminders, HideOldNotices: q.HideOldNotices,
		PerRepo: q.PerRepo, RepoFile: q.RepoFile, Layers: q.Layers, parsed: q,
	}
	if q.ForRepo != nil {
		p.ForRepo = func(repo, fileName, text string) (*Policy, error) {
			layered, err := wrap(q.ForRepo(repo, fileName, text))
			if err == nil {
				layered.Self = p.Self
			}
			return layered, err
		}
	}
	return p, nil
}

// builtin is a copy of the policy.yaml at the top of the module, which a package cannot embed.
//
//go:embed builtin.yaml
var builtin []byte

// ParsePolicy reads a policy file. A key that it leaves out has its default. Errors start with name and the line.
// Set the policy's Self to the account that makes the writes, so that its notices count.
func ParsePolicy(name string, yaml io.Reader) (*Policy, error) {
	return wrap(policyfile.Parse(name, yaml, builtin))
}
