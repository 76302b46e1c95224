package read_test

import (
	"bytes"
	"io"
	"net/http"
	"testing"

	gh "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest"
	. "github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest/scene" //nolint:revive // a test vocabulary
)

// BenchmarkDecodePage reads one full page as the client does.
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
	b.ReportAllocs()
	b.SetBytes(int64(len(page)))
	for b.Loop() {
		if err := c.AskPage(b.Context()); err != nil {
			b.Fatal(err)
		}
	}
}
