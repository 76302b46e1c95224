package read_test

import (
	"bytes"
	"io"
	"net/http"
	"reflect"
	"testing"
	"time"

	"github.com/shurcooL/githubv4"

	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest"
	. "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest/scene" //nolint:revive // a test vocabulary
	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/read"
)

// BenchmarkDecodePage reads one full page as the client does, and with the decoder that the transport goes around.
func BenchmarkDecodePage(b *testing.B) {
	s := NewScene(b)
	s.Hub.Generate(gh.Organisation{Login: "sample", Repos: 1, Items: 1000, Seed: 1})
	s.Target("sample")
	var page []byte
	s.Hub.Intercept(func(r *gh.Request, serve func() gh.Reply) gh.Reply {
		reply := serve()
		if r.Variables["issuesAt"] != nil && r.Asks("labels") && page == nil { // the first page is a small one
			page = reply.Body
		}
		return reply
	})
	s.Plan().Complete()
	s.Options.Transport = TransportFunc(func(*http.Request) (*http.Response, error) {
		return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(bytes.NewReader(page))}, nil
	})

	c := s.Client()
	library := githubv4.NewEnterpriseClient(s.Options.URL, &http.Client{Transport: s.Options.Transport})
	target := decodable(read.ListingShape)
	for _, decoder := range []struct {
		name   string
		decode func() error
	}{
		{"flat", func() error { return c.AskPage(b.Context()) }},
		{"githubv4", func() error { return library.Query(b.Context(), reflect.New(target).Interface(), nil) }},
	} {
		b.Run(decoder.name, func(b *testing.B) {
			b.ReportAllocs()
			b.SetBytes(int64(len(page)))
			for b.Loop() {
				if err := decoder.decode(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// decodable turns a shape, less its optional facts, into a type that githubv4 can decode into.
func decodable(shape reflect.Type) reflect.Type {
	switch shape.Kind() {
	case reflect.Pointer:
		return decodable(shape.Elem())
	case reflect.Slice:
		return reflect.SliceOf(decodable(shape.Elem()))
	case reflect.Struct:
		if shape == reflect.TypeFor[time.Time]() {
			return shape
		}
		var fields []reflect.StructField
		for _, f := range reflect.VisibleFields(shape) {
			if !f.Anonymous && f.Tag.Get("fact") == "" {
				fields = append(fields, reflect.StructField{Name: f.Name, Tag: f.Tag, Type: decodable(f.Type)})
			}
		}
		return reflect.StructOf(fields)
	default:
		return reflect.TypeFor[any]()
	}
}
