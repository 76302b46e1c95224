package glob

import (
	"slices"
	"strings"
)

// An Index finds the places in a long list that have to do with a name, without trying each.
// The zero Index is empty.
type Index struct{ names, patterns map[string][]int }

// Add files a place under names or patterns.
func (x *Index) Add(place int, names ...string) {
	if x.names == nil {
		x.names, x.patterns = map[string][]int{}, map[string][]int{}
	}
	for _, name := range names {
		into := x.names
		if IsPattern(name) {
			into = x.patterns
		}
		into[fold(name)] = append(into[fold(name)], place)
	}
}

// Find returns, in order, the places filed under something that fits one of the names, or that one of them fits.
func (x *Index) Find(names ...string) (places []int) {
	for _, name := range names {
		among := func(filed map[string][]int) {
			for other, found := range filed {
				if Match(other, name) || Match(name, other) {
					places = append(places, found...)
				}
			}
		}
		among(x.patterns)
		if IsPattern(name) {
			among(x.names)
		} else {
			places = append(places, x.names[fold(name)]...)
		}
	}
	slices.Sort(places)
	return slices.Compact(places)
}

// fold goes by way of capitals, since some have two small letters.
func fold(name string) string { return strings.ToLower(strings.ToUpper(name)) }
