package githubtest

import (
	"net/http"
	"slices"
	"strconv"
	"time"
)

// An object is a GraphQL object. A field's value is nil, a string, an int, a bool,
// a time, an object, a slice of these, an [Error], or unmodelled.
type object interface {
	typename() string
	resolve(e *execution, name string, args arguments) any
}

type unmodelled struct{}

// A record is an object whose fields are all known beforehand.
type record map[string]any

func (record) typename() string { return "Record" }

func (r record) resolve(_ *execution, name string, _ arguments) any {
	if value, known := r[name]; known {
		return value
	}
	return unmodelled{}
}

// An execution is one request being run. It writes the reply as it goes.
type execution struct {
	server       *Server
	request      *Request
	installation *owner // nil for the personal token
	budget       *budget

	out      []byte
	path     []step
	errors   []Error
	timedOut bool
}

// A step is a key, or else an index.
type step struct {
	key   string
	index int
}

func (e *execution) run() Reply {
	var root object = queryRoot{}
	if e.request.Writes() {
		root = mutationRoot{}
	}
	e.out = append(e.out, `{"data":`...)
	e.write(root, &field{selections: e.request.document.Operations[0].SelectionSet, byType: map[string][]*field{}})
	if e.timedOut {
		return BadGateway()
	}
	if e.errors != nil {
		e.out = append(append(e.out, `,"errors":`...), mustJSON(e.errors)...)
	}
	return Reply{Status: http.StatusOK, Body: append(e.out, '}')}
}

func (e *execution) write(value any, f *field) {
	switch v := value.(type) {
	case nil:
		e.out = append(e.out, "null"...)
	case string:
		e.writeString(v)
	case int:
		e.out = strconv.AppendInt(e.out, int64(v), 10)
	case bool:
		e.out = strconv.AppendBool(e.out, v)
	case time.Time:
		e.out = append(v.AppendFormat(append(e.out, '"'), time.RFC3339), '"')
	case object:
		e.writeObject(v, f)
	case []any:
		e.out = append(e.out, '[')
		for i, entry := range v {
			e.separate(i)
			e.writeAt(step{index: i}, entry, f)
		}
		e.out = append(e.out, ']')
	case Error:
		e.fail(v)
		e.write(nil, f)
	}
}

func (e *execution) writeObject(o object, f *field) {
	typename := o.typename()
	fields, collected := f.byType[typename]
	if !collected {
		fields = e.request.collect(f.selections, typename, nil)
		f.byType[typename] = fields
	}
	e.out = append(e.out, '{')
	for i, inner := range fields {
		e.separate(i)
		e.writeString(inner.key)
		e.out = append(e.out, ':')
		var value any = typename
		if inner.name != "__typename" {
			value = o.resolve(e, inner.name, inner.args)
		}
		if _, unknown := value.(unmodelled); unknown {
			e.server.unexpected("field %s of %s, with arguments %v", inner.name, typename, inner.args)
			value = nil
		}
		e.writeAt(step{key: inner.key}, value, inner)
	}
	e.out = append(e.out, '}')
}

func (e *execution) writeAt(s step, value any, f *field) {
	e.path = append(e.path, s)
	e.write(value, f)
	e.path = e.path[:len(e.path)-1]
}

func (e *execution) separate(index int) {
	if index > 0 {
		e.out = append(e.out, ',')
	}
}

// writeString spares the usual string encoding/json, so that benchmarks mostly measure the client.
func (e *execution) writeString(text string) {
	for i := range len(text) {
		if c := text[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			e.out = append(e.out, mustJSON(text)...)
			return
		}
	}
	e.out = append(append(append(e.out, '"'), text...), '"')
}

func (e *execution) fail(err Error) {
	err.Path = slices.Grow([]any(nil), len(e.path))
	for _, s := range e.path {
		if s.key != "" {
			err.Path = append(err.Path, s.key)
		} else {
			err.Path = append(err.Path, s.index)
		}
	}
	e.errors = append(e.errors, err)
}

// orNull returns nil for a zero value.
func orNull[V comparable](value V) any {
	var zero V
	if value == zero {
		return nil
	}
	return value
}

// recordOf returns an object of one field, or nil if that is empty.
func recordOf(name, value string) any {
	if value == "" {
		return nil
	}
	return record{name: value}
}
