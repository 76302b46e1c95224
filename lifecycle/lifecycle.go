// Package lifecycle lets another Go program ask what the reaper would do with an item.
//
// [ParsePolicy] turns YAML into a [Policy]. Fill an [Item] from the tracker, with [ParseText]
// for each comment's body. Then [Policy.Decide] returns the one step that the item is due.
// Deciding does no I/O and reads no clock.
//
// The names that the example uses stay as they are in later releases. Other fields may change.
package lifecycle

import (
	_ "embed"
	"io"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
)

// A Policy says which items age, how fast, and who may intervene. It comes from [ParsePolicy].
type Policy struct {
	// Self is the account that makes the writes. Only its notices count.
	Self string

	parsed policy.Policy
}

// builtin is a copy of the policy.yaml at the top of the module, which a package cannot embed.
//
//go:embed builtin.yaml
var builtin []byte

// ParsePolicy reads a policy file. A key that it leaves out has its default. Errors start with name and the line.
func ParsePolicy(name string, yaml io.Reader) (*Policy, error) {
	parsed, err := policyfile.Parse(name, yaml, builtin)
	if err != nil {
		return nil, err
	}
	return &Policy{parsed: *parsed}, nil
}

// Decide returns the one step that the item is due at now, and why. It is safe for concurrent use.
func (p *Policy) Decide(it Item, now time.Time) Decision {
	acting := p.parsed
	acting.Self = p.Self
	return step.Decide(&acting, it, now)
}

// ParseText reads Markdown. What stands in a quote, in code or in an HTML comment says nothing.
func ParseText(markdown string) Text { return item.ParseText(markdown) }

type (
	// Item is an issue or a pull request as it stands, with its history.
	Item = item.Item
	// Kind is "issue" or "pr".
	Kind = item.Kind
	// Actor is an account; the zero Actor is a deleted one.
	Actor = item.Actor
	// Event is one entry in an item's history.
	Event = item.Event
	// EventType says what happened in an event, in the words of `reaper explain --format json`.
	EventType = item.EventType
	// Text is what a comment says to the reaper.
	Text = item.Text

	// Decision is the one step that an item is due, and why.
	Decision = step.Decision
	// Action names a step, in the words of a JSON report.
	Action = item.Action
	// Write is one change to an item.
	Write = step.Write
	// Op is a kind of write, in the words of a JSON report.
	Op = step.Op
)

const (
	// Issue is the kind of an item that is no pull request.
	Issue = item.Issue
	// Commented is the event of a comment.
	Commented = item.Commented
)
