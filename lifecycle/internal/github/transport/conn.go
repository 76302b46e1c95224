// Package transport carries requests to GitHub. It signs in, keeps to the rate limits, retries reads,
// and sorts failures. No other package looks at the words of an error that GitHub sends.
package transport

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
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
	AppID  string // or its client ID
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

	failures  atomic.Int32            // requests in a row that ran out of retries
	impatient atomic.Bool             // a request has kept failing while GitHub was up
	restSpent atomic.Pointer[failure] // a rate limit of REST that outlasts the run

	mu           sync.Mutex
	signers      map[string]http.RoundTripper // by account
	points       int
	hourlyPoints int               // The smallest budget of any account; 0 where the server sets none.
	budgets      map[string]budget // by account, where the server sets a limit

	waitsAtTurn   int64 // the pacer's count at the last AwaitWrites
	limitedWrites int   // in a row
	refusedWrites refusals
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
		Log: log, url: o.URL, signers: map[string]http.RoundTripper{}, budgets: map[string]budget{},
		host: &oneHost{next: next, endpoint: endpoint, userAgent: cmp.Or(o.UserAgent, "reaper")},
		pace: &pacer{interval: o.WriteInterval, maxWait: o.MaxWait, log: log},
	}
	return c, c.signIn(o)
}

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
	accepted  atomic.Bool // the credentials have worked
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
		return nil, hideInError(req, err)
	}
	if resp.StatusCode == http.StatusOK {
		t.accepted.Store(true)
	}
	resp.Request, resp.Body = req, http.MaxBytesReader(nil, resp.Body, largestReply)
	return resp, nil
}

// hide takes out of a message the credential that a request was sent with, which a server may echo.
func hide(req *http.Request, message string) string {
	const shortest = 8 // any shorter is a placeholder, and would be found in ordinary words
	if _, credential, _ := strings.Cut(req.Header.Get("Authorization"), " "); len(credential) >= shortest {
		return strings.ReplaceAll(message, credential, "***")
	}
	return message
}

// hideInError is for errors of net/http, which quote what they cannot parse.
func hideInError(req *http.Request, err error) error {
	if err == nil || hide(req, err.Error()) == err.Error() {
		return err
	}
	return errors.New(hide(req, err.Error()))
}

// An exchange is a reply as it came. Its headers and the type and path of its errors tell one failure from another.
type exchange struct {
	status int
	header http.Header
	body   []byte
	sent   *http.Request
	whole  bool // the body was read to its end
}

// A recorder passes a reply on to githubv4 and keeps a copy, since githubv4 drops all but an error's message.
type recorder struct {
	signer http.RoundTripper
	reply  *exchange
	err    error // why no whole reply came
}

func (r *recorder) RoundTrip(req *http.Request) (resp *http.Response, _ error) {
	if resp, r.err = r.signer.RoundTrip(req); r.err == nil {
		r.reply, r.err = readReply(resp)
	}
	if r.err != nil {
		return nil, r.err
	}
	return resp, nil
}

// roundTrip makes one request, of GraphQL if it has a body and else of REST. It follows no redirect.
func roundTrip(ctx context.Context, signer http.RoundTripper, method, url string, body io.Reader) (*exchange, error) {
	ctx, cancel := context.WithTimeout(ctx, replyTimeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, method, url, body)
	if err != nil {
		return nil, err
	}
	if body != nil {
		req.Header.Set("Content-Type", "application/json")
	} else {
		req.Header.Set("Accept", "application/vnd.github+json")
	}
	resp, err := signer.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	return readReply(resp)
}

// readReply leaves the body to be read again.
func readReply(resp *http.Response) (*exchange, error) {
	body, err := io.ReadAll(resp.Body)
	if errors.As(err, new(*http.MaxBytesError)) {
		err = errTooLarge
	}
	err = hideInError(resp.Request, errors.Join(err, resp.Body.Close()))
	resp.Body = io.NopCloser(bytes.NewReader(body))
	return &exchange{resp.StatusCode, resp.Header, body, resp.Request, err == nil}, err
}

// largestDrift is how far this machine's clock may be from GitHub's without a warning.
const largestDrift = 5 * time.Minute

// A clock tells GitHub's time: the Date of its replies, carried on by the monotonic clock.
type clock struct {
	mu       sync.Mutex
	date     time.Time // zero until a reply has had one
	received time.Time // by this machine
}

// observe sets the clock by a reply. A Date is cut down to whole seconds and
// is a little old when it arrives, so one that is just behind changes nothing.
func (c *clock) observe(header http.Header) {
	const lag = replyTimeout
	date, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	behind := c.date.Add(time.Since(c.received)).Sub(date)
	if c.date.IsZero() || behind < 0 || behind > lag {
		c.date, c.received = date, time.Now()
	}
}

// Now returns GitHub's time. Until GitHub has answered, that is this machine's.
func (c *clock) Now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.date.IsZero() {
		return time.Now()
	}
	return c.date.Add(time.Since(c.received))
}

// KnowsTime reports whether GitHub has told its time.
func (c *clock) KnowsTime() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return !c.date.IsZero()
}

// A Drift is the warning that this machine's clock is that far behind GitHub's.
type Drift time.Duration

// CheckClock returns a [Drift] if this machine's clock is far from GitHub's.
func (c *clock) CheckClock() error {
	if drift := time.Until(c.Now()); drift.Abs() > largestDrift {
		return Drift(drift)
	}
	return nil
}

func (d Drift) Error() string {
	drift, way := time.Duration(d), "behind"
	if drift < 0 {
		way = "ahead of"
	}
	count, unit := drift.Abs().Minutes(), "minutes"
	switch hours := drift.Abs().Hours(); {
	case hours >= 48:
		count, unit = hours/24, "days"
	case hours >= 2:
		count, unit = hours, "hours"
	}
	return fmt.Sprintf("this machine's clock is %.0f %s %s GitHub's; every decision goes by GitHub's", count, unit, way)
}
