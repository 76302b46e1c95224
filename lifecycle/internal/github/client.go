// Package github is the sweep's Tracker over GitHub's GraphQL API.
package github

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

	"github.com/lifecycle-reaper/reaper/lifecycle"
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

// A Client serves one run: it remembers what that run has learnt of the server.
// Reads may be concurrent; Reread and Write may not.
type Client struct {
	log       *slog.Logger
	transport *transport
	signIn    *signIn
	pace      *pacer
	clock     clock
	facts     lifecycle.Facts            // set by List
	repoFacts map[string]lifecycle.Facts // those that only some repositories need

	branches branchChecks

	repoSize, historySize, eventSize *pageSize

	failures  atomic.Int32 // requests in a row that ran out of retries
	impatient atomic.Bool  // a request has kept failing while GitHub was up

	mu           sync.Mutex
	points       int
	hourlyPoints int             // The smallest budget of any account; 0 where the server sets none.
	pointsLeft   map[account]int // where the server sets a limit

	labels        map[string]*labelSet // by repository
	takesLabels   map[repoKind]bool
	waitsAtRead   int64 // the pacer's count when the item being written was read
	limitedWrites int   // in a row
}

type repoKind struct {
	repo string
	kind lifecycle.Kind
}

// New checks the options, and sends nothing.
func New(o Options) (*Client, error) {
	endpoint, err := url.Parse(o.URL)
	switch {
	case err != nil || endpoint.Host == "" || endpoint.Scheme != "https" && endpoint.Scheme != "http":
		return nil, fmt.Errorf("the GraphQL address must be a URL, such as %s", DefaultURL)
	case endpoint.User != nil || endpoint.RawQuery != "":
		return nil, errors.New("the GraphQL address must hold no credentials and no query; " +
			"use GITHUB_TOKEN or --token-file")
	}
	log, next := cmp.Or(o.Log, slog.New(slog.DiscardHandler)), cmp.Or(o.Transport, http.DefaultTransport)
	c := &Client{
		log:       log,
		transport: &transport{next: next, endpoint: endpoint, userAgent: cmp.Or(o.UserAgent, "reaper")},
		pace:      &pacer{interval: o.WriteInterval, maxWait: o.MaxWait, log: log},
		repoSize:  newPageSize(50, longestPage), historySize: newPageSize(30, 50),
		eventSize:  newPageSize(longestPage, longestPage),
		pointsLeft: map[account]int{}, labels: map[string]*labelSet{}, takesLabels: map[repoKind]bool{},
	}
	c.signIn, err = newSignIn(c.transport, &c.clock, o)
	return c, err
}
