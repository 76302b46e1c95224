// Package transport carries GraphQL requests to GitHub. It signs in, keeps to the rate limits, retries reads,
// and sorts failures. No other package looks at the words of an error that GitHub sends.
package transport

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"
	"time"
)

// DefaultURL is github.com's GraphQL endpoint.
const DefaultURL = "https://api.github.com/graphql"

// Options say where GitHub is, how to sign in, and how patient to be.
type Options struct {
	URL string

	Token  string // or else an App's:
	AppID  int64
	AppKey []byte

	WriteInterval time.Duration // 0 turns off all pacing
	MaxWait       time.Duration // the longest wait for a rate limit

	UserAgent string
	Log       *slog.Logger      // nil logs nothing
	Transport http.RoundTripper // nil is http.DefaultTransport
}

// A Conn serves one run: it remembers what that run has learnt of the server.
// Queries may be concurrent; mutations may not.
type Conn struct {
	Log *slog.Logger

	host *oneHost
	url  string
	app  *app // nil with a token
	pace *pacer
	clock

	failures  atomic.Int32 // requests in a row that ran out of retries
	impatient atomic.Bool  // a request has kept failing while GitHub was up

	mu           sync.Mutex
	signers      map[string]http.RoundTripper // by account
	points       int
	hourlyPoints int            // The smallest budget of any account; 0 where the server sets none.
	pointsLeft   map[string]int // by account, where the server sets a limit

	waitsAtTurn   int64 // the pacer's count at the last AwaitWrites
	limitedWrites int   // in a row
}

// New checks the options, and sends nothing.
func New(o Options) (*Conn, error) {
	endpoint, err := url.Parse(o.URL)
	switch {
	case err != nil || endpoint.Host == "" || endpoint.Scheme != "https" && endpoint.Scheme != "http":
		return nil, fmt.Errorf("the GraphQL address must be a URL, such as %s", DefaultURL)
	case endpoint.User != nil || endpoint.RawQuery != "":
		return nil, errors.New("the GraphQL address must hold no credentials and no query; " +
			"use GITHUB_TOKEN or --token-file")
	}
	log, next := cmp.Or(o.Log, slog.New(slog.DiscardHandler)), cmp.Or(o.Transport, http.DefaultTransport)
	c := &Conn{
		Log: log, url: o.URL, signers: map[string]http.RoundTripper{}, pointsLeft: map[string]int{},
		host: &oneHost{next: next, endpoint: endpoint, userAgent: cmp.Or(o.UserAgent, "reaper")},
		pace: &pacer{interval: o.WriteInterval, maxWait: o.MaxWait, log: log},
	}
	return c, c.signIn(o)
}
