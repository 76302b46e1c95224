package transport

import (
	"encoding/json"
	"reflect"
	"strconv"
)

// Data is the "data" of a reply.
type Data interface {
	Arrived() bool // a 200 may hold nothing at all
	Cost() int
}

// Metered is embedded in the data of every query.
type Metered struct {
	RateLimit *struct{ Cost int }
}

// Cost returns the points that the query took.
func (m Metered) Cost() int {
	if m.RateLimit == nil {
		return 1
	}
	return max(1, m.RateLimit.Cost)
}

// Aliased is the data of a request whose fields are numbered at run time.
type Aliased map[string]json.RawMessage

// Decoded returns a field of the data, or nil if it is null, absent or of another form.
func Decoded[T any](reply Aliased, name string) *T {
	var value *T
	if json.Unmarshal(reply[name], &value) != nil {
		return nil
	}
	return value
}

// Arrived reports whether any field came.
func (a Aliased) Arrived() bool { return len(a) > 0 }

// Cost reads the field that [Metered] asks for.
func (a Aliased) Cost() int { return Metered{Decoded[struct{ Cost int }](a, "rateLimit")}.Cost() }

// Alias names the field of that number.
func Alias(i int) string { return "n" + strconv.Itoa(i) }

// Field is one entry of a shape that is put together at run time.
func Field(name, graphQL string, shape reflect.Type) reflect.StructField {
	return reflect.StructField{Name: name, Type: shape, Tag: reflect.StructTag(`graphql:"` + graphQL + `"`)}
}
