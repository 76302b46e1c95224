package item

import (
	"slices"
	"strings"
)

// Ways are the ways out of a notice: who can answer it, and how. Its marker records them, so that
// they hold under any later rule. The zero Ways are those of a release that did not record them.
type Ways struct {
	Recorded bool
	Heard    People // whose activity restarts the wait
	Kinds    Kinds  // of that activity
	Revive   People // whose activity also revives

	Save, Freeze    People // who may give the commands that save an item, and who may freeze it
	ReopenOnComment People
}

// People is a set of groups of people.
type People uint8

// The groups, in the order of groupNames.
const (
	Anyone People = 1 << iota
	TheAuthor
	Maintainers
	Assignees
)

// Kinds is a set of kinds of activity.
type Kinds uint8

var (
	groupNames = []string{"anyone", "author", "maintainers", "assignees"}
	kindNames  = []string{string(Comments), string(Reviews), string(Pushes), string(Edits), string(Triage)}
)

// PeopleOf returns the groups of those names.
func PeopleOf[T ~string](names ...T) People { return People(setOf(groupNames, names)) }

// KindsOf returns the set of those kinds.
func KindsOf(kinds ...Activity) Kinds { return Kinds(setOf(kindNames, kinds)) }

func setOf[T ~string](all []string, names []T) (set uint8) {
	for i, name := range all {
		if slices.Contains(names, T(name)) {
			set |= 1 << i
		}
	}
	return set
}

// Hears reports whether activity of that kind counts from someone who is in those groups. A push does from anyone.
func (w Ways) Hears(kind Activity, who People) bool {
	return w.Kinds != 0 && w.Kinds&KindsOf(kind) != 0 && (kind == Pushes || w.Heard&who != 0)
}

// Revives reports whether such activity also revives the item.
func (w Ways) Revives(kind Activity, who People) bool {
	return w.Hears(kind, who) && (kind == Pushes || w.Revive&who != 0)
}

// And returns ways that hold all of both.
func (w Ways) And(v Ways) Ways {
	w, v = w.inEffect(), v.inEffect()
	return Ways{
		w.Recorded || v.Recorded, w.Heard | v.Heard, w.Kinds | v.Kinds, w.Revive | v.Revive,
		w.Save | v.Save, w.Freeze | v.Freeze, w.ReopenOnComment | v.ReopenOnComment,
	}
}

// inEffect names nobody where no kind of activity counts, or they would be heard under another notice's kinds.
func (w Ways) inEffect() Ways {
	if w.Kinds == 0 {
		w.Heard, w.Revive = 0, 0
	}
	return w
}

// A waysKey is one key of a marker, whose value is a list of some of the names.
type waysKey struct {
	key   string
	names []string
	set   *uint8
}

func (w *Ways) keys() []waysKey {
	return []waysKey{
		{"by", groupNames, (*uint8)(&w.Heard)}, {"acts", kindNames, (*uint8)(&w.Kinds)},
		{"revive", groupNames, (*uint8)(&w.Revive)}, {"save", groupNames, (*uint8)(&w.Save)},
		{"freeze", groupNames, (*uint8)(&w.Freeze)}, {"reopen", groupNames, (*uint8)(&w.ReopenOnComment)},
	}
}

func (w *Ways) read(key, value string) {
	for _, k := range w.keys() {
		if k.key == key {
			w.Recorded, *k.set = true, setOf(k.names, strings.Split(value, ","))
		}
	}
}

// String returns the keys for a marker, each after a space. An empty set is left out, but for the first.
func (w Ways) String() (text string) {
	for i, k := range w.keys() {
		lacking := func(name string) bool { return *k.set&setOf(k.names, []string{name}) == 0 }
		if *k.set != 0 || w.Recorded && i == 0 {
			text += " " + k.key + "=" + strings.Join(slices.DeleteFunc(slices.Clone(k.names), lacking), ",")
		}
	}
	return text
}
