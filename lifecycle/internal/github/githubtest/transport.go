package githubtest

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
)

// Start serves on loopback until the test ends, and returns the GraphQL address.
func (s *Server) Start() string {
	listener := httptest.NewServer(s)
	s.t.Cleanup(listener.Close)
	defer s.lock()()
	path, _ := s.paths()
	return listener.URL + path
}

// RoundTrip answers in process, whatever the request's host. It opens no
// socket, so the server can be a client's transport under testing/synctest.
func (s *Server) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.Body != nil {
		defer func() { _ = req.Body.Close() }()
	}
	if err := req.Context().Err(); err != nil {
		return nil, err
	}
	reply := s.answer(req)
	if err := req.Context().Err(); err != nil {
		return nil, err
	}
	if reply.Status == 0 {
		return nil, io.ErrUnexpectedEOF
	}
	return &http.Response{
		StatusCode: reply.Status, Status: http.StatusText(reply.Status), Request: req,
		Header: reply.With("Content-Type", "application/json").Header, Body: io.NopCloser(bytes.NewReader(reply.Body)),
	}, nil
}
