package policyfile

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/glob"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/base/when"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/rules/policy"
)

// Overlap reports whether an item may fit both selectors. In doubt, it may.
func Overlap(a, b policy.Selector) bool {
	differ := func(key policy.SelectorKey) bool {
		x, y := key.Field(&a), key.Field(&b)
		switch key.Name {
		case "labels", "all-labels", "without-labels", "assignees", "upvotes", "created-before", "created-after":
			return false // an item can fit two values of these
		}
		if list, isList := x.(*[]string); isList {
			return *list != nil && *y.(*[]string) != nil && !shareEntry(*list, *y.(*[]string), key.Name == "repos")
		}
		return !reflect.ValueOf(x).Elem().IsZero() && !reflect.ValueOf(y).Elem().IsZero() && !reflect.DeepEqual(x, y)
	}
	return !slices.ContainsFunc(selectorTable, differ) && contradiction(narrowed(a, b)) == "" &&
		contradiction(narrowed(b, a)) == ""
}

// narrowed adds to a selector those keys of another that can contradict it.
func narrowed(s, by policy.Selector) policy.Selector {
	s.Kind, s.CreatedAfter = cmp.Or(s.Kind, by.Kind), when.Later(s.CreatedAfter, by.CreatedAfter)
	s.WithoutLabels = slices.Concat(s.WithoutLabels, by.WithoutLabels)
	return s
}

func shareEntry(a, b []string, areRepos bool) bool {
	match := glob.Match
	if areRepos {
		match = glob.Repo
	}
	return slices.ContainsFunc(a, func(x string) bool {
		return slices.ContainsFunc(b, func(y string) bool {
			return match(x, y) || match(y, x) || isPattern(x) && isPattern(y)
		})
	})
}
