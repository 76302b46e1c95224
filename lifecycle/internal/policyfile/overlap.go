package policyfile

import (
	"reflect"
	"slices"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/item"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policy"
)

// Both tests here err towards silence: a warning is always right, but some
// selectors that can never match get none.

// contradiction says why no item can fit s, or returns "".
func contradiction(s policy.Selector) string {
	yes := func(flag *bool) bool { return flag != nil && *flag }
	barred := func(entry string) bool { return within([]string{entry}, s.WithoutLabels) }
	switch {
	case hasEmptyList(s):
		return "an empty list fits nothing"
	case yes(s.Draft) && s.Kind == item.Issue:
		return "only pull requests are drafts"
	case (yes(s.Approved) || s.Base != nil) && s.Kind == item.Issue:
		return "only pull requests are approved or have a base branch"
	case (yes(s.Pinned) || yes(s.LinkedPR) || s.Types != nil) && (s.Kind == item.PullRequest || yes(s.Draft)):
		return "only issues are pinned, have a type or have a linked pull request"
	case yes(s.Draft) && s.WaitingOn == policy.TheMaintainers:
		return "a draft always waits on its author"
	case within(s.Labels, s.WithoutLabels), slices.ContainsFunc(s.AllLabels, barred):
		return "it both needs and bars a label"
	case !s.CreatedBefore.IsZero() && !s.CreatedAfter.Before(s.CreatedBefore):
		return "created-after is not before created-before"
	}
	return ""
}

func hasEmptyList(s policy.Selector) bool {
	s.AllLabels, s.WithoutLabels = nil, nil // when empty, these fit everything
	return slices.ContainsFunc(selectorTable, func(key policy.SelectorKey) bool {
		list, isList := key.Field(&s).(*[]string)
		return isList && *list != nil && len(*list) == 0
	})
}

// covers reports whether every item that fits narrow also fits wide.
func covers(wide, narrow policy.Selector) bool {
	hasOneOf := func(patterns ...string) bool {
		return within(narrow.Labels, patterns) ||
			slices.ContainsFunc(narrow.AllLabels, func(entry string) bool { return within([]string{entry}, patterns) })
	}
	if before := wide.CreatedBefore; wide.Labels != nil && !hasOneOf(wide.Labels...) ||
		slices.ContainsFunc(wide.AllLabels, func(entry string) bool { return !hasOneOf(entry) }) ||
		len(wide.WithoutLabels) > 0 && !within(wide.WithoutLabels, narrow.WithoutLabels) ||
		wide.Upvotes > narrow.Upvotes || narrow.CreatedAfter.Before(wide.CreatedAfter) ||
		!before.IsZero() && (narrow.CreatedBefore.IsZero() || narrow.CreatedBefore.After(before)) {
		return false
	}
	// Every other key must be the same in both, or a list of fewer entries.
	wide.Labels, wide.AllLabels, wide.WithoutLabels, wide.Upvotes = nil, nil, nil, 0
	wide.CreatedBefore, wide.CreatedAfter = time.Time{}, time.Time{}
	return !slices.ContainsFunc(selectorTable, func(key policy.SelectorKey) bool {
		w, n := key.Field(&wide), key.Field(&narrow)
		if list, isList := w.(*[]string); isList {
			return *list != nil && !within(*n.(*[]string), *list)
		}
		return !reflect.ValueOf(w).Elem().IsZero() && !reflect.DeepEqual(w, n)
	})
}

// within reports whether there are entries and each fits one of the patterns.
func within(entries, patterns []string) bool {
	return len(entries) > 0 && !slices.ContainsFunc(entries, func(entry string) bool {
		return !slices.ContainsFunc(patterns, func(pattern string) bool { return glob.Match(pattern, entry) })
	})
}
