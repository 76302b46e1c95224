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
	// Spared counts the closes of the other policies that this one's exemptions avoid, most regretted first.
	Spared []*Exemption `json:"spared,omitempty"`
}

// An Exemption is a selector under exempt or ignore, with the closes that it avoids.
type Exemption struct {
	Selector string `json:"selector"` // in words
	Tallies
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
	Protested int `json:"protested"` // still closed, with a comment since by someone who is no maintainer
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

// A Protest is an item that is still closed for inactivity, and on which someone who is no maintainer has commented.
type Protest struct {
	Ref
	ClosedAt    time.Time `json:"closed_at"`
	CommentedAt time.Time `json:"commented_at"` // the first such comment
	By          string    `json:"by"`           // who wrote it
	People      []string  `json:"people"`       // all who wrote one, in that order
	Answered    bool      `json:"answered"`     // a maintainer has spoken after the last of them
	HoldsLock   bool      `json:"holds_lock"`   // the author has commented, and no maintainer since
}

// WasTried reports whether the step may have written something, which an undo would take back.
func (s Status) WasTried() bool { return s == Done || s == Failed || s == Changed }
