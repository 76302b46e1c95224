package lifecycle

import (
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policy"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/when"
)

// The parts of a policy.
type (
	Rule        = policy.Rule        // the whole lifecycle of the items that it matches
	Step        = policy.Step        // one move in the lifecycle
	Reminder    = policy.Reminder    // a comment outside the closing cycle
	Message     = policy.Message     // a policy's own wording for a comment, as a Go template
	Wait        = when.Wait          // the time that must pass before a step: whole hours, or Never
	Audience    = policy.Audience    // the people who may do something
	Reviver     = policy.Reviver     // whose activity revives an item
	Selector    = policy.Selector    // fits an item when all of the keys that it sets do
	SelectorKey = policy.SelectorKey // one key of a selector
	Party       = policy.Party       // one side of the conversation on an item
	Facts       = policy.Facts       // a set of things that cost extra to read about an item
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
