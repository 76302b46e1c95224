package github

import (
	"encoding/json"
	"reflect"
	"sync"

	"github.com/lifecycle-reaper/reaper/lifecycle"
)

// optionalFacts gives each `fact` tag its fact, and the field whose absence
// from a server's schema means that the server lacks it.
var optionalFacts = map[string]struct {
	fact  lifecycle.Facts
	field string
}{
	"assignees": {lifecycle.FactAssignees, "assignees"},
	"milestone": {lifecycle.FactMilestone, "milestone"},
	"type":      {lifecycle.FactType, "issueType"},
	"pinned":    {lifecycle.FactPinned, "isPinned"},
	"linked-pr": {lifecycle.FactLinkedPR, "closedByPullRequestsReferences"},
	"upvotes":   {lifecycle.FactUpvotes, "reactions"},
}

type selectionKey struct {
	shape reflect.Type
	facts lifecycle.Facts
}

var selections sync.Map

// selection returns a shape without the fields of facts that are not wanted.
// @include would not do: an older server refuses a field that it lacks even then.
func selection(shape reflect.Type, facts lifecycle.Facts) reflect.Type {
	if shape.Kind() == reflect.Pointer || shape.Kind() == reflect.Slice {
		return selection(shape.Elem(), facts)
	}
	if shape.Kind() != reflect.Struct || reflect.PointerTo(shape).Implements(reflect.TypeFor[json.Unmarshaler]()) {
		return shape
	}
	if known, ok := selections.Load(selectionKey{shape, facts}); ok {
		return known.(reflect.Type)
	}
	var kept []reflect.StructField
	for _, field := range reflect.VisibleFields(shape) {
		if fact := optionalFacts[field.Tag.Get("fact")].fact; !field.Anonymous && facts&fact == fact {
			kept = append(kept, reflect.StructField{Name: field.Name, Tag: field.Tag, Type: selection(field.Type, facts)})
		}
	}
	trimmed := reflect.StructOf(kept)
	selections.Store(selectionKey{shape, facts}, trimmed)
	return trimmed
}

// field is one entry of a shape that is put together at run time.
func field(name, graphQL string, shape reflect.Type) reflect.StructField {
	return reflect.StructField{Name: name, Type: shape, Tag: reflect.StructTag(`graphql:"` + graphQL + `"`)}
}
