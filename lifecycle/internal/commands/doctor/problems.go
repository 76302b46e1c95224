package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/read"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/transport"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/sweep"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// mostLines bounds the lines of one kind, since an organisation can have the same fault many times over.
const mostLines = 10

var errAllExcluded = errors.New("the policy excludes every target, so GitHub was not asked")

// An advice gives a problem to a check.
type advice struct {
	check  string
	remedy string // empty if the problem names its own
}

var byCause = map[transport.Cause]advice{
	transport.BadSignIn:   {Token, ""},
	transport.NeedsSSO:    {Token, "authorise the token for the organisation"},
	transport.Unreachable: {Token, "check --graphql-url and the network"},
	transport.TooOld:      {fields, "upgrade the server, or take that key out of the policy"},
	transport.RateLimited: {points, "wait for the limit to end, or sign in as a GitHub App, which gets more points"},
	transport.NotFound:    {Targets, "check the name, and that the token can see it"},
}

var deniedChecks = map[tracker.Denied]string{
	tracker.DeniedIssues: issues, tracker.DeniedPulls: pulls,
	tracker.DeniedLinkedPulls: pulls, tracker.DeniedCommits: commits,
}

// adviceFor takes the context of the examination, to tell whether its time has run out.
func adviceFor(ctx context.Context, err error) advice {
	var cause transport.Cause
	var denied tracker.Denied
	switch {
	case errors.As(err, new(sweep.LeftAlone)):
		return advice{layers, ""}
	case errors.As(err, &cause):
		return byCause[cause]
	case errors.As(err, &denied):
		return advice{cmp.Or(deniedChecks[denied], Targets), ""}
	case errors.As(err, new(read.OverBudget)):
		return advice{points, ""}
	case errors.Is(err, sweep.ErrBrake):
		return advice{brake, ""}
	case errors.Is(err, errAllExcluded):
		return advice{Targets, "name another"}
	case errors.Is(ctx.Err(), context.DeadlineExceeded) && errors.Is(err, context.Cause(ctx)):
		return advice{Targets, "allow more time, or name fewer targets"}
	}
	return advice{Targets, "check the name and try again, or leave it out of the targets"}
}

// failures gives each problem to its check, with the remedy.
func failures(ctx context.Context, problems []result.Problem) []Result {
	found := findings{places: map[Result][]string{}}
	for _, p := range problems {
		a, text := adviceFor(ctx, p.Err), p.Message
		if a.remedy != "" {
			text = strings.TrimSuffix(text, ".") + "; " + a.remedy
		}
		found.add(p.Target, Result{Failed, a.check, text})
	}
	return found.lines()
}

// findings gives one line to a result that was found in many places.
type findings struct {
	distinct []Result
	places   map[Result][]string
}

func (f *findings) add(place string, results ...Result) {
	for _, r := range results {
		if f.places[r] == nil {
			f.distinct = append(f.distinct, r)
		}
		f.places[r] = append(f.places[r], place)
	}
}

func (f *findings) lines() (lines []Result) {
	for _, r := range f.distinct {
		where := f.places[r][0]
		if others := len(f.places[r]) - 1; others > 0 {
			where += fmt.Sprintf(" and %d more", others)
		}
		if where != "" {
			r.Text = where + ": " + r.Text
		}
		lines = append(lines, r)
	}
	return capped(lines)
}

// capped keeps the first lines of each check, and counts the rest.
func capped(results []Result) (kept []Result) {
	counts, shown := map[string]int{}, map[string]int{}
	for _, r := range results {
		counts[r.Check]++
	}
	for _, r := range results {
		shown[r.Check]++
		switch n := shown[r.Check]; {
		case n <= mostLines:
			kept = append(kept, r)
		case n == mostLines+1:
			kept = append(kept, resultf(r.Status, r.Check, "and %d more", counts[r.Check]-mostLines))
		}
	}
	return kept
}
