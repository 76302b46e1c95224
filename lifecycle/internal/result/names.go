package result

import (
	"cmp"
	"strings"
)

// CompareNames orders the names of repositories as people do: in any letter case, and "repo-2" before "repo-10".
func CompareNames(a, b string) int {
	return cmp.Or(cmp.Compare(sortKey(a), sortKey(b)), cmp.Compare(a, b))
}

// sortKey fills each number with zeros, up to the length of the longest name.
func sortKey(name string) string {
	const digits, longest = "0123456789", 100
	name = strings.ToLower(name)
	start := strings.IndexAny(name, digits)
	if start < 0 {
		return name
	}
	rest := strings.TrimLeft(name[start:], digits)
	number := name[start : len(name)-len(rest)]
	return name[:start] + strings.Repeat("0", max(0, longest-len(number))) + number + sortKey(rest)
}
