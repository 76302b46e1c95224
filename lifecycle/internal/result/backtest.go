package result

import (
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
)

// A Backtest is what a policy would have done over the real past.
type Backtest struct {
	Version int       `json:"version"`
	At      time.Time `json:"at"`
	Since   time.Time `json:"since,omitzero"` // when the oldest item was opened
	// OpenedSince, unless it is zero, says that the items opened earlier were left out.
	OpenedSince time.Time `json:"opened_since,omitzero"`
	Complete    bool      `json:"complete"`
	Targets     []string  `json:"targets"`
	Items       int       `json:"items"` // replayed, open and closed

	Outcome
	Compared []Outcome `json:"compared,omitempty"` // other policies, over the same items

	Caveats []string  `json:"caveats"` // what a replay cannot know
	Errors  []Problem `json:"errors"`
	API     Usage     `json:"api"`
}

// An Outcome is one policy's closes.
type Outcome struct {
	Policy string  `json:"policy"` // the file's name, or "builtin"
	Waits  []Waits `json:"waits,omitempty"`
	Tallies
	// ClosedByBots counts the items that a bot really closed while they had a stale or rotten label.
	ClosedByBots int `json:"closed_by_bots"`
	// Curve is the policy again with other waits before stale, shortest first.
	Curve  []CurvePoint `json:"curve,omitempty"`
	Closes []Closing    `json:"closes"` // merged first, then the other regretted ones
}

// A Tally counts closes.
type Tally struct {
	Closed          int `json:"closed"`            // for inactivity, while they were really open
	Regretted       int `json:"regretted"`         // of those, the ones that people came back to or merged
	Merged          int `json:"merged"`            // of those, the ones that were merged
	Judged          int `json:"judged"`            // the closes that lie at least a year back
	RegrettedInYear int `json:"regretted_in_year"` // of those, the ones that were regretted within a year
}

// Tallies count all closes, and those of each kind of item.
type Tallies struct {
	Tally
	Issues       Tally `json:"issues"`
	PullRequests Tally `json:"pull_requests"`
}

// Add counts one close.
func (t *Tallies) Add(c Closing) {
	kind := &t.Issues
	if c.Kind == item.PullRequest {
		kind = &t.PullRequests
	}
	for _, tally := range []*Tally{&t.Tally, kind} {
		tally.Closed++
		tally.Regretted += oneIf(c.Regretted)
		tally.Merged += oneIf(!c.MergedAt.IsZero())
		tally.Judged += oneIf(c.Judged)
		tally.RegrettedInYear += oneIf(c.RegrettedInYear)
	}
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// A Closing is one item that a policy would have closed.
type Closing struct {
	Ref
	ClosedAt        time.Time `json:"closed_at"`
	Regretted       bool      `json:"regretted"`
	Judged          bool      `json:"judged"`
	RegrettedInYear bool      `json:"regretted_in_year"`
	BackAt          time.Time `json:"back_at,omitzero"`   // when a person first came back
	MergedAt        time.Time `json:"merged_at,omitzero"` // when it was really merged
}

// A CurvePoint is the tallies for one wait before stale.
type CurvePoint struct {
	StaleDays float64 `json:"stale_days"`
	Current   bool    `json:"current"` // the policy's own wait
	Tallies
}
