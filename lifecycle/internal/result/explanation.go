package result

import (
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/replay"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
)

// An Explanation is one item's history, what counted in it, and what comes when.
type Explanation struct {
	Version int       `json:"version"`
	At      time.Time `json:"at"`
	Origin
	Ref

	Layers       []string    `json:"layers,omitempty"` // of the policy, in the order in which they applied
	Rule         string      `json:"rule"`
	Matches      string      `json:"matches,omitempty"` // the rule's selector in words, if it has one
	Stage        item.Stage  `json:"stage"`
	LastActivity time.Time   `json:"last_activity"`
	Action       item.Action `json:"action"` // due now
	Cause        step.Cause  `json:"cause"`
	Reason       string      `json:"reason"` // names the selector that spares it, if one does
	Notes        []string    `json:"notes,omitempty"`

	Timeline []Entry `json:"timeline"`
	// Steps is every step to come if nobody acts, Action included. It does not allow for the limit.
	Steps []step.Due `json:"steps"`
	// Comment is what the first of those steps posts, if anything.
	Comment string `json:"comment,omitempty"`
}

// An Entry is one event of a timeline.
type Entry struct {
	At       time.Time      `json:"at"`
	Actor    string         `json:"actor,omitempty"` // absent for a commit, whose pusher is unknown
	Event    item.EventType `json:"event"`
	Name     string         `json:"name,omitempty"` // the label, milestone or assignee
	Counted  bool           `json:"counted"`        // it moved the clock, a wait or the stage
	Role     replay.Role    `json:"role"`
	Why      string         `json:"why"`
	Commands []string       `json:"commands,omitempty"` // each with what came of it
	Stage    item.Stage     `json:"stage"`              // once it had happened
}
