package sweep

import "github.com/lifecycle-reaper/reaper/lifecycle"

// Policies gives each repository its policy. Every command gets an item's policy from here.
type Policies struct{ top lifecycle.Policy }

// NewPolicies is for a source that has said who it is.
func NewPolicies(top *lifecycle.Policy, survey Survey) *Policies {
	p := &Policies{top: *top}
	p.top.Self = survey.Self
	return p
}

// For returns the policy of a repository.
func (p *Policies) For(string) *lifecycle.Policy { return &p.top }
