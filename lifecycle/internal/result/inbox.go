package result

import "time"

// An Inbox lists what waits on the maintainers.
type Inbox struct {
	Version  int       `json:"version"`
	At       time.Time `json:"at"`
	Since    time.Time `json:"since"` // a protest is listed if its item was closed since then
	Complete bool      `json:"complete"`
	Origin

	Counts map[Why]int            `json:"counts"`
	ByRepo map[string]map[Why]int `json:"by_repo"`

	Errors   []Problem `json:"errors"`
	Warnings []string  `json:"warnings,omitempty"`
	API      Usage     `json:"api"`

	// Items is in the order of [Whys], and then the longest wait first. It leaves the backlog out.
	Items []Waiting `json:"items"`
}

// Why says how an item comes to wait on the maintainers.
type Why string

// The groups of an inbox.
const (
	WhyProtest    Why = "protest"
	WhyAnswered   Why = "answered"
	WhyApproved   Why = "approved"
	WhyUnanswered Why = "unanswered"
	WhyReview     Why = "review"
	WhyBacklog    Why = "backlog"
)

// Whys lists the groups, the most urgent first.
var Whys = []Why{WhyProtest, WhyAnswered, WhyApproved, WhyUnanswered, WhyReview, WhyBacklog}

// Waiting is an item of an inbox.
type Waiting struct {
	Ref
	Author string    `json:"author"`
	Why    Why       `json:"why"`
	Since  time.Time `json:"since"`
}
