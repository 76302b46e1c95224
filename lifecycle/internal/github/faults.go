package github

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
)

var errHole = errors.New("GitHub's reply has a hole in it")

// faults are the errors that came beside usable data, with their paths cut
// down to the piece of the reply that is being looked at.
type faults []fault

// under returns the faults inside the named field, and those that have no path.
func (all faults) under(field string) faults { return all.narrow(strconv.Quote(field)) }

// at is under for an entry of a list.
func (all faults) at(index int) faults { return all.narrow(strconv.Itoa(index)) }

func (all faults) narrow(step string) faults {
	var inside faults
	for _, f := range all {
		switch {
		case len(f.Path) == 0:
			inside = append(inside, f)
		case string(f.Path[0]) == step:
			f.Path = f.Path[1:]
			inside = append(inside, f)
		}
	}
	return inside
}

// outside drops the faults inside the named field.
func (all faults) outside(field string) faults {
	return slices.DeleteFunc(slices.Clone(all), func(f fault) bool {
		return len(f.Path) > 0 && string(f.Path[0]) == strconv.Quote(field)
	})
}

// unlessExplained drops the faults that have no path if the reply shows a hole, since they are then about that hole.
// With no hole to explain them, they count against every part of the reply.
func (all faults) unlessExplained(showsHole bool) faults {
	if !showsHole {
		return all
	}
	return slices.DeleteFunc(slices.Clone(all), func(f fault) bool { return f.Path == nil })
}

// ofDeletedLabel reports whether the fault only says that an event's label no longer exists.
func (f fault) ofDeletedLabel() bool {
	return (f.isAt("label") || f.says("labeledevent.label")) && !f.forbids()
}

// isAt reports whether the fault's path ends in that field.
func (f fault) isAt(field string) bool {
	return len(f.Path) > 0 && string(f.Path[len(f.Path)-1]) == strconv.Quote(field)
}

// err returns the first fault that makes the piece unusable, or nil.
func (all faults) err() error {
	for _, f := range all {
		if !f.ofDeletedLabel() {
			return f
		}
	}
	return nil
}

// explain returns why a piece of the reply is missing.
func (all faults) explain() error { return cmp.Or(all.err(), errHole) }
