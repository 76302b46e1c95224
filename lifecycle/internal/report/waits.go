package report

import (
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/result"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/when"
)

func describeRule(w result.Waits) string {
	var steps []string
	for _, step := range []struct{ stage, wait, when string }{
		{"stale", w.Stale, "after " + w.Stale + " idle"},
		{"rotten", w.Rotten, w.Rotten + " later"},
		{"closed", w.Close, w.Close + " later"},
	} {
		switch step.wait {
		case result.Skipped:
		case when.Never.String():
			return strings.Join(append(steps, "never "+step.stage), ", ")
		default:
			steps = append(steps, step.stage+" "+step.when)
		}
	}
	return strings.Join(steps, ", ")
}

func describeWaits(all []result.Waits) string {
	if len(all) == 0 {
		return ""
	}
	text := "Waits: " + describeRule(all[0]) + "."
	for _, w := range all[1:] {
		text += " Rule " + w.Rule + ": " + describeRule(w) + "."
	}
	return text
}

// describeLimit says why a step may come later than the waits alone would have it, if one may.
func (r run) describeLimit() string {
	if r.Limit == nil || *r.Limit == 0 || *r.Limit >= len(r.Items) || r.Command == result.Undo {
		return ""
	}
	text := "A run changes at most " + plural(*r.Limit, "item") + " (the limit). The dates allow for that"
	full := 0
	for _, w := range r.Forecast {
		if sum(weekCounts(w))/7 >= *r.Limit {
			full++
		}
	}
	if full > 0 {
		return text + ": it holds items back all through " + count(full) + " of the next " +
			plural(len(r.Forecast), "week") + "."
	}
	return text + ", so a step can come later than its wait says."
}
