package lifecycle

import (
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/when"
)

type (
	// Rule is the whole lifecycle of the items that it matches.
	Rule = policy.Rule
	// Step is one move in the lifecycle.
	Step = policy.Step
	// Reminder is a comment outside the closing cycle.
	Reminder = policy.Reminder
	// Message is a policy's own wording for a comment, as a Go template.
	Message = policy.Message
	// Wait is the time that must pass before a step: whole hours, or Never.
	Wait = when.Wait
	// Audience is the people who may do something.
	Audience = policy.Audience
	// Reviver says whose activity revives an item.
	Reviver = policy.Reviver
	// Selector fits an item when all of the keys that it sets do.
	Selector = policy.Selector
	// SelectorKey is one key of a selector.
	SelectorKey = policy.SelectorKey
	// Party is one side of the conversation on an item.
	Party = policy.Party
	// Facts is a set of things that cost extra to read about an item.
	Facts = policy.Facts
)

// ParseWait reads "90d", "2w", "36h", "90 days", "90" (days) or "never".
func ParseWait(text string) (Wait, error) { return when.ParseWait(text) }

// ParseMessage checks a template, also in branches that a sample would not take.
func ParseMessage(source string) (*Message, error) { return policy.ParseMessage(source) }

// ParseRestrictedMessage is [ParseMessage] for an author who is not trusted with the token.
func ParseRestrictedMessage(source string) (*Message, error) {
	return policy.ParseRestrictedMessage(source)
}

// SelectorKeys returns every key that a selector can set.
func SelectorKeys() []SelectorKey { return policy.SelectorKeys() }

// The wait that does not end, the limit that defers nothing, and the label of an item that never moves.
const (
	Never       = when.Never
	Unlimited   = policy.Unlimited
	FrozenLabel = policy.FrozenLabel
)

// Whose activity can revive an item. A push always does.
const (
	ByAnyone  = policy.ByAnyone
	ByAuthor  = policy.ByAuthor
	ByCommand = policy.ByCommand
)

// The parties that an item can be waiting on.
const (
	TheAuthor      = policy.TheAuthor
	TheMaintainers = policy.TheMaintainers
)

// The facts that only some policies use.
const (
	FactAssignees = policy.FactAssignees
	FactMilestone = policy.FactMilestone
	FactType      = policy.FactType
	FactPinned    = policy.FactPinned
	FactLinkedPR  = policy.FactLinkedPR
	FactUpvotes   = policy.FactUpvotes
	FactBase      = policy.FactBase
	FactReviews   = policy.FactReviews
)
