package result

import (
	"time"
)

// Outcomes is what really came of the reaper's steps since some time.
type Outcomes struct {
	Version  int       `json:"version"`
	At       time.Time `json:"at"`
	Since    time.Time `json:"since"`
	Complete bool      `json:"complete"`
	Origin

	OutcomeCounts
	Protests []Protest      `json:"protests"` // the one that has waited longest first
	Items    []ItemOutcome  `json:"items"`    // all that are counted, by repository and number
	ByRepo   []RepoOutcomes `json:"by_repo"`  // most closes first
	ByWeek   []WeekOutcomes `json:"by_week"`  // only those in which something happened

	Errors   []Problem `json:"errors"`
	Warnings []string  `json:"warnings,omitempty"`
	API      Usage     `json:"api"`
}

// OutcomeCounts counts items. Each is counted at most once under a name.
type OutcomeCounts struct {
	Marked    int `json:"marked"`    // stale or rotten
	Rescued   int `json:"rescued"`   // made fresh or frozen after such a mark, before any close
	Closed    int `json:"closed"`    // for inactivity
	Reopened  int `json:"reopened"`  // after such a close
	Protested int `json:"protested"` // still closed, and a person has commented since
}

// An ItemOutcome says when each thing that is counted first happened to one item. A time is zero if it did not.
type ItemOutcome struct {
	Ref
	MarkedAt   time.Time `json:"marked_at,omitzero"`
	RescuedAt  time.Time `json:"rescued_at,omitzero"`
	ClosedAt   time.Time `json:"closed_at,omitzero"`
	ReopenedAt time.Time `json:"reopened_at,omitzero"`
}

// RepoOutcomes is one repository's part of the counts.
type RepoOutcomes struct {
	Repo string `json:"repo"`
	OutcomeCounts
}

// WeekOutcomes is the part of the counts that first happened in one week.
type WeekOutcomes struct {
	Start time.Time `json:"start"` // a Monday
	OutcomeCounts
}

// A Protest is an item that is still closed for inactivity, and on which a person has commented since.
type Protest struct {
	Ref
	ClosedAt    time.Time `json:"closed_at"`
	CommentedAt time.Time `json:"commented_at"` // the first comment
	By          string    `json:"by"`           // who wrote it
	Answered    bool      `json:"answered"`     // the latest comment is a maintainer's
	HoldsLock   bool      `json:"holds_lock"`   // the author has commented, and no maintainer since
}
