package read

import (
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"sync"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/transport"
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policy"
)

type selectionKey struct {
	shape reflect.Type
	facts policy.Facts
}

var selections sync.Map

// A selection is a shape as it is sent, and the variables that it uses.
type selection struct {
	shape     reflect.Type
	variables []string
}

var variableName = regexp.MustCompile(`\$\w+`)

// selectionOf applies a shape's tags. A field with `if:"name"` is read only if that variable is true. A field with
// `fact:"name"` is left out unless that fact is wanted: an older server refuses a field that it lacks, read or not.
func selectionOf(shape reflect.Type, facts policy.Facts) selection {
	if shape.Kind() == reflect.Pointer || shape.Kind() == reflect.Slice {
		return selectionOf(shape.Elem(), facts)
	}
	if shape.Kind() != reflect.Struct || reflect.PointerTo(shape).Implements(reflect.TypeFor[json.Unmarshaler]()) {
		return selection{shape: shape}
	}
	if known, ok := selections.Load(selectionKey{shape, facts}); ok {
		return known.(selection)
	}
	var kept []reflect.StructField
	var used []string
	for _, f := range reflect.VisibleFields(shape) {
		if fact := optionalFacts[f.Tag.Get("fact")].fact; f.Anonymous || facts&fact != fact {
			continue
		}
		inner, text := selectionOf(f.Type, facts), f.Tag.Get("graphql")
		if condition := f.Tag.Get("if"); condition != "" {
			f.Tag = transport.Field(f.Name, text+" @include(if:$"+condition+")", f.Type).Tag
		}
		kept = append(kept, reflect.StructField{Name: f.Name, Tag: f.Tag, Type: inner.shape})
		used = slices.Concat(used, inner.variables, variableName.FindAllString(string(f.Tag), -1))
	}
	selected := selection{reflect.StructOf(kept), used}
	selections.Store(selectionKey{shape, facts}, selected)
	return selected
}
