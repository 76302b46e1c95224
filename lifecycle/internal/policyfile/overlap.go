package policyfile

import (
	"slices"

	"github.com/lifecycle-reaper/reaper/lifecycle"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/glob"
)

// Both tests here err towards silence: a warning is always right, but some
// selectors that can never match get none.

// contradiction says why no item can fit s, or returns "".
func contradiction(s lifecycle.Selector) string {
	yes := func(flag *bool) bool { return flag != nil && *flag }
	barred := func(entry string) bool { return within([]string{entry}, s.WithoutLabels) }
	switch {
	case slices.ContainsFunc(anyOfLists(s), func(l []string) bool { return l != nil && len(l) == 0 }):
		return "an empty list fits nothing"
	case yes(s.Draft) && s.Kind == lifecycle.Issue:
		return "only pull requests are drafts"
	case (yes(s.Pinned) || yes(s.LinkedPR) || s.Types != nil) && (s.Kind == lifecycle.PullRequest || yes(s.Draft)):
		return "only issues are pinned, have a type or have a linked pull request"
	case yes(s.Draft) && s.WaitingOn == lifecycle.TheMaintainers:
		return "a draft always waits on its author"
	case within(s.Labels, s.WithoutLabels), slices.ContainsFunc(s.AllLabels, barred):
		return "it both needs and bars a label"
	case !s.CreatedBefore.IsZero() && !s.CreatedAfter.Before(s.CreatedBefore):
		return "created-after is not before created-before"
	}
	return ""
}

func anyOfLists(s lifecycle.Selector) [][]string {
	return [][]string{s.Labels, s.Repos, s.Authors, s.Assignees, s.Milestones, s.Types}
}

// covers reports whether every item that fits narrow also fits wide.
func covers(wide, narrow lifecycle.Selector) bool {
	hasOneOf := func(patterns ...string) bool {
		return within(narrow.Labels, patterns) ||
			slices.ContainsFunc(narrow.AllLabels, func(entry string) bool { return within([]string{entry}, patterns) })
	}
	narrowLists := anyOfLists(narrow)
	for i, list := range anyOfLists(wide) {
		if i > 0 && list != nil && !within(narrowLists[i], list) {
			return false
		}
	}
	sameFlag := func(w, n *bool) bool { return w == nil || n != nil && *w == *n }
	return (wide.Kind == "" || wide.Kind == narrow.Kind) &&
		(wide.Labels == nil || hasOneOf(wide.Labels...)) &&
		!slices.ContainsFunc(wide.AllLabels, func(entry string) bool { return !hasOneOf(entry) }) &&
		(len(wide.WithoutLabels) == 0 || within(wide.WithoutLabels, narrow.WithoutLabels)) &&
		sameFlag(wide.Draft, narrow.Draft) && sameFlag(wide.Pinned, narrow.Pinned) && sameFlag(wide.LinkedPR, narrow.LinkedPR) &&
		wide.Upvotes <= narrow.Upvotes &&
		(wide.CreatedBefore.IsZero() || !narrow.CreatedBefore.IsZero() && !narrow.CreatedBefore.After(wide.CreatedBefore)) &&
		!narrow.CreatedAfter.Before(wide.CreatedAfter) &&
		(wide.WaitingOn == "" || wide.WaitingOn == narrow.WaitingOn)
}

// within reports whether there are entries and each fits one of the patterns.
func within(entries, patterns []string) bool {
	return len(entries) > 0 && !slices.ContainsFunc(entries, func(entry string) bool {
		return !slices.ContainsFunc(patterns, func(pattern string) bool { return glob.Match(pattern, entry) })
	})
}
