package result

import (
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/step"
)

// A Diff lists the items whose fate differs between an old policy and a new one, which is that of its Origin.
type Diff struct {
	Version  int       `json:"version"`
	At       time.Time `json:"at"`
	Complete bool      `json:"complete"`
	Origin
	From     string `json:"from"`                // the old policy's file
	RepoFile string `json:"repo_file,omitempty"` // what the new side has as the repository's own file

	Compared int            `json:"compared"` // how many items
	Changes  map[Change]int `json:"changes"`

	Errors   []Problem `json:"errors"`
	Warnings []string  `json:"warnings,omitempty"`
	API      Usage     `json:"api"`

	Comments []CommentChange `json:"comments"`
	// Items is worst first, and then by the day of closing.
	Items []ChangedItem `json:"items"`
}

// A Change is how an item's fate differs.
type Change string

// The changes.
const (
	WillClose Change = "will-close"
	Sooner    Change = "sooner"
	Later     Change = "later"
	Spared    Change = "spared"
	Other     Change = "other"
)

// Changes lists them worst first.
var Changes = []Change{WillClose, Sooner, Later, Spared, Other}

// A ChangedItem is an item with its fate under each policy.
type ChangedItem struct {
	Ref
	Change Change `json:"change"`
	Why    string `json:"why"` // the part of the policy that makes the difference
	Before Fate   `json:"before"`
	After  Fate   `json:"after"`
}

// A Fate is what a plan with no limit says of an item.
type Fate struct {
	Rule     string      `json:"rule"` // empty if the policy does not sweep its repository
	Action   item.Action `json:"action"`
	Next     step.Due    `json:"next,omitzero"`
	ClosesAt time.Time   `json:"closes_at,omitzero"`
}

// A CommentChange is a sample comment under each policy. It is empty under one that never posts it.
type CommentChange struct {
	About  string `json:"about"`
	Before string `json:"before"`
	After  string `json:"after"`
}

// An Example is one of the comments that a policy posts, without its marker.
type Example struct{ About, Text string }
