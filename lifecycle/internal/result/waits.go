package result

import "github.com/lifecycle-reaper/reaper/lifecycle/internal/policy"

// Waits are those of one rule, as a policy writes them: "90d", "never" or, for Rotten, "skip".
type Waits struct {
	Rule   string `json:"rule"`
	Stale  string `json:"stale"`
	Rotten string `json:"rotten"`
	Close  string `json:"close"`
}

// Skipped is the wait of a stage that a rule leaves out.
const Skipped = "skip"

// WaitsOf returns a policy's default waits, and then those of each rule that has others.
func WaitsOf(p *policy.Policy) []Waits {
	of := func(name string, r policy.Rule) Waits {
		w := Waits{name, r.Stale.After.String(), r.Rotten.After.String(), r.Close.After.String()}
		if r.SkipRotten {
			w.Rotten = Skipped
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
