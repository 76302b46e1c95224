package importer

import (
	"slices"
	"strings"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/glob"
)

// Lists of labels, logins and titles are sets that ignore letter case. None of
// these functions changes its arguments, so lists may be shared.

const (
	// anyName is the selector entry that fits whatever an item has.
	anyName = "*"
	// longestList bounds the work of comparing every step's lists with every other's.
	longestList = 200
)

// holds reports whether an entry of list fits name, as it would in a selector.
func holds(list []string, name string) bool {
	return slices.ContainsFunc(list, func(entry string) bool { return glob.Match(entry, name) })
}

func holdsAny(list, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return holds(list, name) })
}

func holdsAll(list, names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return !holds(list, name) })
}

// filter returns nil when it keeps nothing, since a selector reads nil as "no condition".
func filter[T any](list []T, keep func(T) bool) []T {
	var kept []T
	for _, entry := range list {
		if keep(entry) {
			kept = append(kept, entry)
		}
	}
	return kept
}

func mapped[T, U any](list []T, change func(T) U) []U {
	var changed []U
	for _, entry := range list {
		changed = append(changed, change(entry))
	}
	return changed
}

func splitLast[T any](list []T) ([]T, T) { return list[:len(list)-1], list[len(list)-1] }

// nonBlank trims the names, and drops those that are then empty.
func nonBlank(names []string) []string {
	return filter(mapped(names, strings.TrimSpace), func(name string) bool { return name != "" })
}

func without(names, unwanted []string) []string {
	return filter(names, func(name string) bool { return !holds(unwanted, name) })
}

// withoutName is [without] for names in which "*" is not special.
func withoutName(names []string, unwanted ...string) []string {
	return filter(names, func(name string) bool { return !glob.Listed(unwanted, name) })
}

func union(lists ...[]string) []string {
	seen := map[string]bool{}
	return filter(slices.Concat(lists...), func(name string) bool {
		first := !seen[strings.ToLower(name)]
		seen[strings.ToLower(name)] = true
		return first
	})
}

func intersection(a, b []string) []string {
	return filter(union(a, b), func(name string) bool { return holds(a, name) && holds(b, name) })
}

func hasWildcard(name string) bool { return strings.Contains(name, anyName) }
