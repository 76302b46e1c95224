package policyfile

import (
	"slices"

	"github.com/lifecycle-reaper/reaper/lifecycle"
)

// OnlyKind returns the one kind of item that the policy does not ignore altogether, or "" if both matter.
func OnlyKind(p *lifecycle.Policy) lifecycle.Kind {
	ignores := func(kind lifecycle.Kind) bool {
		all := lifecycle.Selector{Kind: kind}
		return slices.ContainsFunc(p.Ignore, func(s lifecycle.Selector) bool { return covers(s, all) })
	}
	switch issues, pulls := ignores(lifecycle.Issue), ignores(lifecycle.PullRequest); {
	case issues && !pulls:
		return lifecycle.PullRequest
	case pulls && !issues:
		return lifecycle.Issue
	}
	return ""
}

// DeletesBranches reports whether any close under the policy deletes a branch.
func DeletesBranches(p *lifecycle.Policy) bool {
	return !p.Prow && slices.ContainsFunc(allRules(p), func(r lifecycle.Rule) bool { return r.DeleteBranch })
}
