// Package result holds what each command found.
// The JSON field names are a promise to users: add, never rename.
package result

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/inert"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/item"
)

// Version is that of the JSON formats.
const Version = 1

// A Result is what one command found.
type Result interface{ isResult() }

func (*Report) isResult()      {}
func (*Backtest) isResult()    {}
func (*Diff) isResult()        {}
func (*Explanation) isResult() {}
func (*Inbox) isResult()       {}
func (*Outcomes) isResult()    {}

// Origin says what was read, and under which policy.
type Origin struct {
	Targets  []string  `json:"targets"`
	Policy   string    `json:"policy"`               // the file's name, or "builtin"
	Snapshot time.Time `json:"snapshot_at,omitzero"` // when the snapshot that was read had been taken
}

// A Ref names an item for people.
type Ref struct {
	Repo   string    `json:"repo"`
	Number int       `json:"number"`
	Kind   item.Kind `json:"kind"`
	Title  string    `json:"title"`
	URL    string    `json:"url"`
}

// RefTo returns the reference to an item.
func RefTo(it *item.Item) Ref {
	return Ref{Repo: it.Repo, Number: it.Number, Kind: it.Kind, Title: it.Title, URL: it.URL}
}

// Name returns "owner/repo#12".
func (r Ref) Name() string { return r.Repo + "#" + strconv.Itoa(r.Number) }

// A Problem is something that failed. Its target is empty when the whole run stopped.
type Problem struct {
	Target  string `json:"target"`
	Message string `json:"message"`
	Err     error  `json:"-"` // to tell its kind by; nil in a problem that was read from a file
}

// ProblemOf returns the problem that an error is to a target.
func ProblemOf(target string, err error) Problem { return Problem{target, err.Error(), err} }

// Equal reports whether two problems read the same.
func (p Problem) Equal(q Problem) bool { return p.Target == q.Target && p.Message == q.Message }

// Failure names the last of a result's errors, and counts the others. It is nil if there are none.
func Failure(problems []Problem) error {
	if len(problems) == 0 {
		return nil
	}
	last := problems[len(problems)-1]
	message := strings.TrimPrefix(last.Target+": "+last.Message, ": ")
	if len(problems) > 1 {
		message += fmt.Sprintf(" (and %d more in the report)", len(problems)-1)
	}
	return errors.New(inert.Line(message))
}

// Texts words warnings for a report.
func Texts(warnings []error) (texts []string) {
	for _, warning := range warnings {
		texts = append(texts, warning.Error())
	}
	return texts
}

// Usage is what a command cost.
type Usage struct {
	Requests   int  `json:"requests"`
	Points     int  `json:"points"`
	PointsLeft *int `json:"points_left,omitempty"` // absent where the server sets no limit
	// HourlyPoints is the hour's whole budget, or 0 where the server sets none.
	HourlyPoints int `json:"-"`
}

// CompareNames orders the names of repositories as people do: in any letter case, and "repo-2" before "repo-10".
func CompareNames(a, b string) int {
	return cmp.Or(cmp.Compare(sortKey(a), sortKey(b)), cmp.Compare(a, b))
}

// sortKey fills each number with zeros, up to the length of the longest name.
func sortKey(name string) string {
	const digits, longest = "0123456789", 100
	name = strings.ToLower(name)
	start := strings.IndexAny(name, digits)
	if start < 0 {
		return name
	}
	rest := strings.TrimLeft(name[start:], digits)
	number := name[start : len(name)-len(rest)]
	return name[:start] + strings.Repeat("0", max(0, longest-len(number))) + number + sortKey(rest)
}

// Words returns a comment of the reaper's as its readers see it, without the marker.
func Words(body string) string {
	if last := strings.LastIndexByte(body, '\n') + 1; item.ParseMarker(body[last:]) != nil {
		return strings.TrimSpace(body[:last])
	}
	return body
}
