package transport

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// ErrHole is why a piece of a reply is missing if GitHub does not say.
var ErrHole = errors.New("GitHub's reply has a hole in it")

// A Fault is one entry of a reply's "errors".
type Fault struct {
	Type    string
	Message string
	Path    []json.RawMessage

	cause error // as that of a failure
}

func (f Fault) Error() string { return f.Message }

func (f Fault) Unwrap() error { return f.cause }

func (f Fault) says(phrases ...string) bool { return mentions(f.Message, phrases...) }

// Forbids reports whether a permission is lacking.
func (f Fault) Forbids() bool {
	return f.Type == "FORBIDDEN" || f.Type == "INSUFFICIENT_SCOPES" || f.says("not accessible by", "permission")
}

// GitHub does not document the types of these refusals, so their words tell them.

// Archived reports whether a write was refused because its repository is archived.
func (f Fault) Archived() bool { return f.says("archived") }

// Seals reports whether the item takes no comment.
func (f Fault) Seals() bool { return f.Archived() || f.says("is locked", "more than 2500 comments") }

var becameDiscussion = regexp.MustCompile(`(?i)(cannot be modified|converted|transferred).*\bdiscussion`)

// BecameDiscussion reports whether a write was refused because its issue is a discussion now.
func (f Fault) BecameDiscussion() bool { return becameDiscussion.MatchString(f.Message) }

func (f Fault) refuses() bool {
	return f.Forbids() || f.Seals() || f.BecameDiscussion() ||
		f.says("is too long", "more than 100 labels", "could not open the pull request")
}

// NotFound reports whether what was asked for does not exist.
func (f Fault) NotFound() bool { return f.Type == "NOT_FOUND" }

// Faults are the errors that came beside usable data, with their paths cut
// down to the piece of the reply that is being looked at.
type Faults []Fault

// Under returns the faults inside the named field, and those that have no path.
func (all Faults) Under(field string) Faults { return all.narrow(strconv.Quote(field)) }

// At is Under for an entry of a list.
func (all Faults) At(index int) Faults { return all.narrow(strconv.Itoa(index)) }

func (all Faults) narrow(step string) Faults {
	var inside Faults
	for _, f := range all {
		switch {
		case len(f.Path) == 0:
			inside = append(inside, f)
		case string(f.Path[0]) == step:
			f.Path = f.Path[1:]
			inside = append(inside, f)
		}
	}
	return inside
}

// Outside drops the faults inside the named field.
func (all Faults) Outside(field string) Faults {
	return slices.DeleteFunc(slices.Clone(all), func(f Fault) bool {
		return len(f.Path) > 0 && string(f.Path[0]) == strconv.Quote(field)
	})
}

// UnlessExplained drops the faults that have no path if the reply shows a hole, since they are then about that hole.
// With no hole to explain them, they count against every part of the reply.
func (all Faults) UnlessExplained(showsHole bool) Faults {
	if !showsHole {
		return all
	}
	return slices.DeleteFunc(slices.Clone(all), func(f Fault) bool { return f.Path == nil })
}

// IsAt reports whether the fault's path ends in that field.
func (f Fault) IsAt(field string) bool {
	return len(f.Path) > 0 && string(f.Path[len(f.Path)-1]) == strconv.Quote(field)
}

// Err returns the first fault that makes the piece unusable, or nil. An event's deleted label does not.
func (all Faults) Err() error {
	for _, f := range all {
		ofDeletedLabel := (f.IsAt("label") || f.says("labeledevent.label")) && !f.Forbids()
		if !ofDeletedLabel {
			return f
		}
	}
	return nil
}

// Explain returns why a piece of the reply is missing.
func (all Faults) Explain() error { return cmp.Or(all.Err(), ErrHole) }

// deniedAt says what a token lacks if it is refused a field, by the field's key in a reply.
var deniedAt = map[string]tracker.Denied{
	"issues": tracker.DeniedIssues, "latestIssues": tracker.DeniedIssues,
	"pullRequests": tracker.DeniedPulls, "latestPulls": tracker.DeniedPulls, "reviewThreads": tracker.DeniedPulls,
	"commit": tracker.DeniedCommits, "reviewed": tracker.DeniedCommits,
	"headRef": tracker.DeniedCommits, "defaultBranchRef": tracker.DeniedCommits,
	"linkedPRs":     tracker.DeniedLinkedPulls,
	"file":          tracker.DeniedFiles,
	"fileBranch":    tracker.DeniedFiles,
	"timelineItems": tracker.DeniedSomething, // which event was refused is unknown
}

// namePermissions adds the remedy to each refusal of a read, since GitHub's words name no permission.
func namePermissions(all Faults, failed *failure) {
	const refusal = "not accessible by"
	for i, f := range all {
		if f.says(refusal) {
			all[i].cause, all[i].Message = f.denied(), fmt.Sprintf("%v (%s)", f.denied(), f.Message)
		}
	}
	if failed != nil && mentions(failed.message, refusal) {
		denied := tracker.DeniedSomething
		if len(all) > 0 {
			denied = all[0].denied()
		}
		failed.cause, failed.message = denied, fmt.Sprintf("%v (%s)", denied, failed.message)
	}
}

// denied goes by the innermost field of the fault's path that needs one.
func (f Fault) denied() tracker.Denied {
	for _, step := range slices.Backward(f.Path) {
		if denied := deniedAt[strings.Trim(string(step), `"`)]; denied != "" {
			return denied
		}
	}
	return tracker.DeniedSomething
}
