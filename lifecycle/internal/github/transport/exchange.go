package transport

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
)

const largestReply = 64 << 20

var (
	errTooLarge  = errors.New("the reply is over 64 MiB, the most that is read")
	errOtherHost = errors.New("credentials go only to the configured host")
)

// A oneHost sends every request, however it is signed in. It allows only one host, and bounds each reply.
type oneHost struct {
	next      http.RoundTripper
	endpoint  *url.URL
	userAgent string
	requests  atomic.Int64
}

func (t *oneHost) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.URL.Scheme != t.endpoint.Scheme || req.URL.Host != t.endpoint.Host {
		return nil, fmt.Errorf("not following a redirect to %s: %w", req.URL.Host, errOtherHost)
	}
	req = req.Clone(req.Context())
	req.Header.Set("User-Agent", t.userAgent)
	t.requests.Add(1)
	resp, err := t.next.RoundTrip(req)
	if err != nil {
		return nil, secretOf(req).hiddenFrom(err)
	}
	resp.Request, resp.Body = req, http.MaxBytesReader(nil, resp.Body, largestReply)
	return resp, nil
}

// A secret is the credential that a request was sent with, which a server may echo.
type secret string

func secretOf(req *http.Request) secret {
	_, credential, _ := strings.Cut(req.Header.Get("Authorization"), " ")
	return secret(credential)
}

func (s secret) hiddenIn(message string) string {
	const shortest = 8 // any shorter is a placeholder, and would be found in ordinary words
	if len(s) < shortest {
		return message
	}
	return strings.ReplaceAll(message, string(s), "***")
}

// hiddenFrom is for errors of net/http, which quote what they cannot parse.
func (s secret) hiddenFrom(err error) error {
	if err == nil || s.hiddenIn(err.Error()) == err.Error() {
		return err
	}
	return errors.New(s.hiddenIn(err.Error()))
}

// An exchange is a reply as it came. githubv4 would drop its headers and the
// type and path of its errors, which are what tells one failure from another.
type exchange struct {
	signer http.RoundTripper
	status int
	header http.Header
	body   []byte
	secret secret
}

func (x *exchange) fill(resp *http.Response) (err error) {
	x.status, x.header, x.secret = resp.StatusCode, resp.Header, secretOf(resp.Request)
	x.body, err = io.ReadAll(resp.Body)
	if errors.As(err, new(*http.MaxBytesError)) {
		err = errTooLarge
	}
	return x.secret.hiddenFrom(errors.Join(err, resp.Body.Close()))
}

// RoundTrip keeps the reply, and hands githubv4 an empty one. Its decoder tries every field of a
// timeline against every fragment; encoding/json into flat types does not have to.
func (x *exchange) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := x.signer.RoundTrip(req)
	if err == nil {
		err = x.fill(resp)
	}
	if err != nil {
		return nil, err
	}
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader("{}"))}, nil
}
