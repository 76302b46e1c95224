package report

import "time"

// A Backtest is what a policy would have done over the real past.
type Backtest struct {
	Version  int       `json:"version"`
	At       time.Time `json:"at"`
	Since    time.Time `json:"since,omitzero"` // when the oldest item was opened
	Complete bool      `json:"complete"`
	Targets  []string  `json:"targets"`
	Items    int       `json:"items"` // replayed, open and closed

	Outcome
	Compared []Outcome `json:"compared,omitempty"` // other policies, over the same items
	// Curve is the first policy again with other waits before stale, shortest
	// first. It is worked out for the HTML report only.
	Curve []CurvePoint `json:"curve,omitempty"`

	Caveats []string  `json:"caveats"` // what a replay cannot know
	Errors  []Problem `json:"errors"`
	API     Usage     `json:"api"`
}

// A Tally counts the closes of one policy.
type Tally struct {
	Closed    int `json:"closed"`    // for inactivity, while they were really open
	Regretted int `json:"regretted"` // of those, the ones that people came back to or merged
	Merged    int `json:"merged"`    // of those, the ones that were merged
}

// An Outcome is one policy's closes.
type Outcome struct {
	Policy string `json:"policy"` // the file's name, or "builtin"
	Tally
	Closes []Closing `json:"closes"` // merged first, then the other regretted ones
}

// A Closing is one item that a policy would have closed.
type Closing struct {
	Ref
	ClosedAt  time.Time `json:"closed_at"`
	Regretted bool      `json:"regretted"`
	BackAt    time.Time `json:"back_at,omitzero"`   // the first activity after that
	MergedAt  time.Time `json:"merged_at,omitzero"` // when it was really merged
}

// A CurvePoint is the tally for one wait before stale.
type CurvePoint struct {
	StaleDays float64 `json:"stale_days"`
	Current   bool    `json:"current"` // the policy's own wait
	Tally
}
