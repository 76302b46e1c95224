package sweep

import (
	"slices"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policy"
)

// FactKeys names facts by the selector keys that need them, in alphabetical order.
func FactKeys(facts policy.Facts) (names []string) {
	for _, key := range policy.SelectorKeys() {
		if facts&key.Needs != 0 {
			names = append(names, key.Name)
		}
	}
	slices.Sort(names)
	return names
}
