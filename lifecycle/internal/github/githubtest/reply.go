package githubtest

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
)

// A Reply is what a client gets back. The zero Reply drops the connection.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
}

// An Error is one entry of a reply's "errors".
type Error struct {
	Type    string `json:"type,omitempty"`
	Message string `json:"message"`
	Path    []any  `json:"path,omitempty"`
}

// Errors that GitHub sends beside a null.
var (
	Forbidden = Error{Type: "FORBIDDEN", Message: "Resource not accessible by integration"}
	SAML      = Error{Type: "FORBIDDEN", Message: "Resource protected by organization SAML enforcement. " +
		"You must grant your token access to this organization."}

	primaryLimit = Error{Type: "RATE_LIMIT", Message: "API rate limit already exceeded for user ID 1."}
)

// With returns the reply with a header set.
func (r Reply) With(name, value string) Reply {
	header := http.Header{}
	maps.Copy(header, r.Header)
	header.Set(name, value)
	r.Header = header
	return r
}

// Raw returns a reply with exactly that body.
func Raw(status int, body string) Reply { return Reply{Status: status, Body: []byte(body)} }

// Status returns a refusal in the form of the REST API, which GraphQL shares for all but 200.
func Status(status int, message string) Reply {
	return Reply{Status: status, Body: mustJSON(record{"message": message})}
}

// Errors returns a 200 that holds errors and no data.
func Errors(errs ...Error) Reply {
	return Reply{Status: http.StatusOK, Body: mustJSON(record{"errors": errs})}
}

// BadGateway returns what GitHub answers when a request takes over ten seconds.
func BadGateway() Reply {
	return Raw(http.StatusBadGateway, "<html><head><title>502 Bad Gateway</title></head></html>")
}

// PrimaryLimit returns the answer to an account whose points are spent for that much longer.
func PrimaryLimit(resetsIn time.Duration) Reply {
	return (&budget{limit: 5000, used: 5000, resets: time.Now().Add(resetsIn)}).stamp(Errors(primaryLimit))
}

// SecondaryLimit returns a 403 that asks for that wait; with 0 it names none.
func SecondaryLimit(retryAfter time.Duration) Reply {
	reply := Status(http.StatusForbidden,
		"You have exceeded a secondary rate limit. Please wait a few minutes before you try again.")
	if retryAfter == 0 {
		return reply
	}
	return reply.With("Retry-After", strconv.Itoa(int(retryAfter.Seconds())))
}

// Once returns an interceptor that gives the reply in place of serving the first request that asks for the field.
func Once(field string, reply Reply) Interceptor {
	var done atomic.Bool
	return func(r *Request, serve func() Reply) Reply {
		if r.Asks(field) && !done.Swap(true) {
			return reply
		}
		return serve()
	}
}

// A Spot picks values in a reply's data. A path looks like "nodes.0.issues.nodes.3.title".
type Spot func(path string, value any) bool

// Holding picks each object that has that value under that key.
func Holding(key string, value any) Spot {
	return func(_ string, candidate any) bool {
		o, _ := candidate.(map[string]any)
		return o[key] != nil && fmt.Sprint(o[key]) == fmt.Sprint(value)
	}
}

// Under picks each value whose path ends in those steps, such as "labels.nodes.0".
func Under(steps string) Spot {
	return func(path string, _ any) bool { return strings.HasSuffix("."+path, "."+steps) }
}

// Null returns the reply with a null in each spot, and the errors added for
// each. An error gets the spot's path, followed by any that it has.
func (r Reply) Null(spot Spot, errs ...Error) Reply {
	var body struct {
		Data   any     `json:"data"`
		Errors []Error `json:"errors,omitempty"`
	}
	if json.Unmarshal(r.Body, &body) != nil || body.Data == nil {
		return r
	}
	var visit func(value any, path []any, text string) any
	visit = func(value any, path []any, text string) any {
		if path != nil && value != nil && spot(text[1:], value) {
			for _, err := range errs {
				err.Path = slices.Concat(path, err.Path)
				body.Errors = append(body.Errors, err)
			}
			return nil
		}
		switch v := value.(type) {
		case map[string]any:
			for key := range v {
				v[key] = visit(v[key], append(path, key), text+"."+key)
			}
		case []any:
			for i := range v {
				v[i] = visit(v[i], append(path, i), text+"."+strconv.Itoa(i))
			}
		}
		return value
	}
	visit(body.Data, nil, "")
	r.Body = mustJSON(body)
	return r
}

// Pathless returns the reply with no path in its errors, so that nothing says what they are about.
func (r Reply) Pathless() Reply {
	return r.withErrors(func(errs []Error) []Error {
		for i := range errs {
			errs[i].Path = nil
		}
		return errs
	})
}

// Beside returns the reply with an error beside its data.
func (r Reply) Beside(err Error) Reply {
	return r.withErrors(func(errs []Error) []Error { return append(errs, err) })
}

func (r Reply) withErrors(change func([]Error) []Error) Reply {
	var body struct {
		Data   json.RawMessage `json:"data,omitempty"`
		Errors []Error         `json:"errors,omitempty"`
	}
	if json.Unmarshal(r.Body, &body) == nil {
		body.Errors = change(body.Errors)
		r.Body = mustJSON(body)
	}
	return r
}
