package transport

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

var variableName = regexp.MustCompile(`\$\w+`)

// post sends a query whose fields are text. Like [Metered], it asks for its own cost.
func (q Query) post(url string) call {
	declared := slices.Compact(slices.Sorted(slices.Values(variableName.FindAllString(q.Fields, -1))))
	used := Variables{}
	for i, name := range declared {
		value := q.Variables[name[1:]]
		declared[i], used[name[1:]] = name+":"+typeName(reflect.TypeOf(value)), value
	}
	text := "query(" + strings.Join(declared, " ") + "){rateLimit{cost} " + q.Fields + "}"
	return func(ctx context.Context, client *http.Client) error {
		body, err := json.Marshal(map[string]any{"query": text, "variables": used})
		if err != nil {
			return err
		}
		req, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
		if err != nil {
			return err
		}
		req.Header.Set("Content-Type", "application/json")
		resp, err := client.Do(req)
		if err != nil {
			return err
		}
		return resp.Body.Close()
	}
}

// typeName names a variable's type in GraphQL as githubv4 does. Only a pointer may be null.
func typeName(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Pointer:
		return t.Elem().Name()
	case reflect.Slice:
		return "[" + typeName(t.Elem()) + "]!"
	default:
		return t.Name() + "!"
	}
}
