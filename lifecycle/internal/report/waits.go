package report

import (
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle"
)

// Waits are those of one rule, as a policy writes them: "90d", "never" or, for Rotten, "skip".
type Waits struct {
	Rule   string `json:"rule"`
	Stale  string `json:"stale"`
	Rotten string `json:"rotten"`
	Close  string `json:"close"`
}

const skipped = "skip"

// WaitsOf returns a policy's default waits, and then those of each rule that has others.
func WaitsOf(p *lifecycle.Policy) []Waits {
	of := func(name string, r lifecycle.Rule) Waits {
		w := Waits{name, r.Stale.After.String(), r.Rotten.After.String(), r.Close.After.String()}
		if r.SkipRotten {
			w.Rotten = skipped
		}
		return w
	}
	all := []Waits{of("default", p.Default)}
	for _, rule := range p.Rules {
		if w := of(rule.Name, rule); w != of(rule.Name, p.Default) {
			all = append(all, w)
		}
	}
	return all
}

func (w Waits) describe() string {
	var steps []string
	for _, step := range []struct{ stage, wait, when string }{
		{"stale", w.Stale, "after " + w.Stale + " idle"},
		{"rotten", w.Rotten, w.Rotten + " later"},
		{"closed", w.Close, w.Close + " later"},
	} {
		switch step.wait {
		case skipped:
		case lifecycle.Never.String():
			return strings.Join(append(steps, "never "+step.stage), ", ")
		default:
			steps = append(steps, step.stage+" "+step.when)
		}
	}
	return strings.Join(steps, ", ")
}

func describeWaits(all []Waits) string {
	if len(all) == 0 {
		return ""
	}
	text := "Waits: " + all[0].describe() + "."
	for _, w := range all[1:] {
		text += " Rule " + w.Rule + ": " + w.describe() + "."
	}
	return text
}

// describeLimit says why a step may come later than the waits alone would have it, if one may.
func (r *Report) describeLimit() string {
	if r.Limit == nil || *r.Limit == 0 || *r.Limit >= len(r.Items) || r.Command == Undo {
		return ""
	}
	text := "A run changes at most " + plural(*r.Limit, "item") + " (the limit). The dates allow for that"
	full := 0
	for _, w := range r.Forecast {
		if sum(w.counts())/7 >= *r.Limit {
			full++
		}
	}
	if full > 0 {
		return text + ": it holds items back all through " + count(full) + " of the next " +
			plural(len(r.Forecast), "week") + "."
	}
	return text + ", so a step can come later than its wait says."
}
