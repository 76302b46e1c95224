package githubtest

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
)

// A Request is what a client sent.
type Request struct {
	At                 time.Time
	Method, Host, Path string
	Parameters         url.Values
	Token              string

	// The rest is empty for a REST call.
	Query     string
	Variables map[string]any
	Mutations []string // their names, in order; none in a read
	Points    int

	ctx      context.Context
	document *ast.QueryDocument
	outline  outline
}

// Asks reports whether the request selects a field or mutation of that name, and does not skip it.
func (r *Request) Asks(field string) bool { return r.outline.asked[field] }

// Writes reports whether the request is a mutation.
func (r *Request) Writes() bool { return len(r.Mutations) > 0 }

// Delay holds an interceptor up for that long, or until the client hangs up.
func (r *Request) Delay(d time.Duration) {
	select {
	case <-r.ctx.Done():
	case <-time.After(d):
	}
}

func readRequest(req *http.Request, text []byte) (*Request, error) {
	r := &Request{At: time.Now(), Method: req.Method, Host: req.Host, Path: req.URL.Path, ctx: req.Context()}
	r.Parameters = req.URL.Query()
	_, r.Token, _ = strings.Cut(req.Header.Get("Authorization"), " ")
	if req.Method != http.MethodPost || !strings.HasSuffix(r.Path, "/graphql") {
		return r, nil
	}
	var body struct {
		Query     string
		Variables map[string]any
	}
	err := json.Unmarshal(text, &body)
	if err != nil {
		return nil, err
	}
	r.Query, r.Variables = body.Query, body.Variables
	r.document, err = parser.ParseQuery(&ast.Source{Input: r.Query})
	if err != nil {
		return nil, err
	}
	if len(r.document.Operations) != 1 {
		return nil, errors.New("a request must hold one operation")
	}
	operation := r.document.Operations[0]
	if operation.Operation == ast.Mutation {
		for _, f := range r.collect(operation.SelectionSet, "Mutation", nil) {
			r.Mutations = append(r.Mutations, f.name)
		}
	}
	r.outline = outline{named: map[string]bool{}, asked: map[string]bool{}}
	err = r.measure(operation.SelectionSet, 1)
	r.Points = r.outline.points()
	return r, err
}
