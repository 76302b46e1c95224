package transport

import (
	"context"
	"crypto/rsa"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/oauth2"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/tracker"
)

// signIn checks the credentials. An App signs in to each installation at its first request there.
func (c *Conn) signIn(o Options) error {
	if o.AppID != "" {
		key, err := jwt.ParseRSAPrivateKeyFromPEM(o.AppKey)
		if err != nil {
			return errors.New("the App's key file does not hold an RSA private key in PEM form")
		}
		c.app = &app{id: o.AppID, key: key, url: c.restURL(), base: c.host, clock: &c.clock}
		return nil
	}
	if o.Token == "" || strings.ContainsFunc(o.Token, func(r rune) bool { return r <= ' ' || r > unicode.MaxASCII }) {
		return errors.New("the token is empty, or holds spaces or characters that no token has")
	}
	c.signers[""] = bearer(o.Token, c.host)
	return nil
}

// bearer signs requests with the token.
func bearer(token string, base http.RoundTripper) http.RoundTripper {
	return &oauth2.Transport{Source: oauth2.StaticTokenSource(&oauth2.Token{AccessToken: token}), Base: base}
}

// AccountOf names the credentials that reach a repository or an owner. Only repositories
// of one account can share a request.
func (c *Conn) AccountOf(repo string) string {
	if c.app == nil {
		return ""
	}
	owner, _, _ := strings.Cut(repo, "/")
	return strings.ToLower(owner)
}

// signer returns what adds the credentials that reach a repository to a request.
func (c *Conn) signer(repo string) http.RoundTripper {
	account := c.AccountOf(repo)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.signers[account] == nil {
		c.signers[account] = &installation{app: c.app, owner: account}
	}
	return c.signers[account]
}

const (
	tokenLife = time.Hour
	// tokenDelay is how long GitHub may go on refusing a good token, such as one that it has just made.
	tokenDelay = 30 * time.Second
	// revokedAfter is the age from which a token that has worked, and now gets a 401, is taken as revoked.
	revokedAfter = 3 * time.Second
)

// refusals are the answers in a row that refused the credentials of one request.
type refusals struct{ since, retried time.Time }

// outwait pauses before another try with credentials that may be good, and otherwise ends the run.
func (c *Conn) outwait(ctx context.Context, r *refusals, failed *failure) error {
	if time.Since(r.retried) > tokenDelay {
		r.since = time.Now()
	}
	pause := failed.after
	if pause == 0 && c.host.accepted.Load() {
		pause = pauseAtAge(time.Since(r.since))
	}
	if pause <= 0 {
		return tracker.Classed(tracker.ErrSetup, failed)
	}
	c.Log.Warn("GitHub refused credentials that should be good; trying again", "in", pause.Round(time.Second))
	r.retried = time.Now().Add(pause)
	return tracker.Sleep(ctx, pause)
}

// pauseAtAge spreads a few tries over tokenDelay, and is not positive once that has passed.
func pauseAtAge(age time.Duration) time.Duration { return min(max(2*age, time.Second), tokenDelay-age) }

// An app makes the REST calls of a GitHub App. The libraries for this go by the
// machine's clock, with which GitHub refuses the App when that clock is wrong.
type app struct {
	id    string
	key   *rsa.PrivateKey
	url   string
	base  http.RoundTripper
	clock *clock
}

// call decodes the reply into result.
func (a *app) call(ctx context.Context, method, path string, result any) error {
	signedAt := a.clock.Now()
	x, err := a.send(ctx, method, path)
	if err == nil && x.status == http.StatusUnauthorized && a.clock.Now().Sub(signedAt).Abs() > tokenDelay {
		x, err = a.send(ctx, method, path) // the refusal has told GitHub's time
	}
	switch {
	case err != nil:
		return err
	case x.status == http.StatusNotFound:
		return errNotInstalled
	case x.status != http.StatusOK && x.status != http.StatusCreated:
		return x.statusFailure()
	}
	_ = json.Unmarshal(x.body, result) // the caller checks what it needs
	return nil
}

var errNotInstalled = errors.New("the App is not installed")

func (a *app) send(ctx context.Context, method, path string) (*exchange, error) {
	now := a.clock.Now()
	signed, err := jwt.NewWithClaims(jwt.SigningMethodRS256, jwt.RegisteredClaims{
		Issuer:    a.id,
		IssuedAt:  jwt.NewNumericDate(now.Add(-time.Minute)),
		ExpiresAt: jwt.NewNumericDate(now.Add(5 * time.Minute)),
	}).SignedString(a.key)
	if err != nil {
		return nil, err
	}
	x, err := roundTrip(ctx, bearer(signed, a.base), method, a.url+path, nil)
	if x != nil {
		a.clock.observe(x.header)
	}
	return x, err
}

// An installation signs requests with the App's token for one owner, and renews that token.
type installation struct {
	app   *app
	owner string

	mu       sync.Mutex
	id       int64
	token    string
	renewAt  time.Time
	newSince time.Time // a token that never worked hands this on, so that the tries come to an end
	worked   bool
	replaced time.Time // when a token was last taken as revoked
	grant    grant     // of the latest token

	listing sync.Mutex
	repos   map[string]bool // by name in lower case; nil until they are listed
}

// RoundTrip turns a refusal that may pass into a failure that says when to try again.
func (i *installation) RoundTrip(req *http.Request) (*http.Response, error) {
	token, err := i.currentToken(req.Context())
	if errors.Is(err, errNotInstalled) {
		err = &failure{cause: BadSignIn, message: fmt.Sprintf("%v for %s; install it there", err, i.owner)}
	}
	if err != nil {
		return nil, err
	}
	resp, err := bearer(token, i.app.base).RoundTrip(req)
	if err != nil {
		return nil, err
	}
	pause := i.pauseAfter(token, resp.StatusCode)
	if pause <= 0 {
		return resp, nil
	}
	x, _ := readReply(resp) // the status tells enough
	refused := x.statusFailure()
	if refused.remedy != wait {
		refused.remedy, refused.after = signInAnew, pause
	}
	return nil, refused
}

// pauseAfter notes how a token was answered, and returns how long to wait before another try; 0 for no other try.
func (i *installation) pauseAfter(token string, status int) time.Duration {
	i.mu.Lock()
	defer i.mu.Unlock()
	age := time.Since(i.newSince)
	switch {
	case status != http.StatusUnauthorized && status != http.StatusForbidden:
		i.worked = i.worked || token == i.token && status == http.StatusOK
		return 0
	case token != i.token: // another request has replaced it
		return time.Second
	case status == http.StatusUnauthorized && i.worked && age >= revokedAfter && time.Since(i.replaced) > time.Minute:
		i.token, i.replaced = "", time.Now()
		return time.Second
	}
	return pauseAtAge(age)
}

func (i *installation) currentToken(ctx context.Context) (string, error) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.token != "" && time.Now().Before(i.renewAt) {
		return i.token, nil
	}
	if err := i.find(ctx); err != nil {
		return "", err
	}
	var made struct {
		grant
		Token   string
		Expires time.Time `json:"expires_at"`
	}
	path := fmt.Sprintf("/app/installations/%d/access_tokens", i.id)
	if err := i.app.call(ctx, http.MethodPost, path, &made); err != nil {
		return "", err
	}
	if made.Token == "" {
		return "", &failure{remedy: retry, message: "GitHub's reply holds no token"}
	}
	life := made.Expires.Sub(i.app.clock.Now())
	if life <= 0 || life > tokenLife {
		life = tokenLife
	}
	if i.worked || i.newSince.IsZero() {
		i.newSince = time.Now()
	}
	i.grant = made.grant
	i.token, i.renewAt, i.worked = made.Token, time.Now().Add(life-time.Minute), false
	return i.token, nil
}

// find looks up the installation's id, unless that is known.
func (i *installation) find(ctx context.Context) error {
	if i.id != 0 {
		return nil
	}
	var found struct{ ID int64 }
	err := i.app.call(ctx, http.MethodGet, "/orgs/"+i.owner+"/installation", &found)
	if errors.Is(err, errNotInstalled) {
		err = i.app.call(ctx, http.MethodGet, "/users/"+i.owner+"/installation", &found)
	}
	if err == nil && found.ID == 0 {
		return &failure{remedy: retry, message: "GitHub's reply names no installation"}
	}
	i.id = found.ID
	return err
}

// A grant is what GitHub says of an installation's token when it makes one.
type grant struct {
	Permissions map[string]string
	Selection   string `json:"repository_selection"`
}

// granted returns the App's installation for the owner of a repository, or nil with a token.
func (c *Conn) granted(repo string) (*installation, grant) {
	i, isApp := c.signer(repo).(*installation)
	if !isApp {
		return nil, grant{}
	}
	i.mu.Lock()
	defer i.mu.Unlock()
	return i, i.grant
}

// MayNotWrite reports whether an App's token is known to lack that permission to write, such as "pull-requests".
func (c *Conn) MayNotWrite(repo, permission string) bool {
	_, g := c.granted(repo)
	return g.Permissions != nil && g.Permissions[strings.ReplaceAll(permission, "-", "_")] != "write"
}

// Installed returns a test of whether the App is installed on a repository of an owner that has been asked about.
// An App can read the owner's other public repositories too. With a token, every repository passes.
func (c *Conn) Installed(ctx context.Context, owner string) (func(repo string) bool, error) {
	i, g := c.granted(owner)
	if i == nil || g.Selection == "all" {
		return func(string) bool { return true }, nil
	}
	i.listing.Lock()
	defer i.listing.Unlock()
	if i.repos == nil {
		repos, err := c.listInstalled(ctx, i)
		if err != nil {
			return nil, fmt.Errorf("the repositories that the App is installed on cannot be listed: %w", err)
		}
		i.repos = repos
	}
	return func(repo string) bool { return i.repos[strings.ToLower(repo)] }, nil
}

type installedPage struct {
	Total        int `json:"total_count"`
	Repositories []struct {
		Name string `json:"full_name"`
	}
}

func (p *installedPage) Arrived() bool { return p.Repositories != nil }

func (c *Conn) listInstalled(ctx context.Context, i *installation) (map[string]bool, error) {
	repos := map[string]bool{}
	for number := 1; ; number++ {
		var page installedPage
		path := fmt.Sprintf("/installation/repositories?per_page=100&page=%d", number)
		if err := c.Get(ctx, i.owner, path, &page); err != nil {
			return nil, err
		}
		before := len(repos)
		for _, repo := range page.Repositories {
			repos[strings.ToLower(repo.Name)] = true
		}
		if len(repos) == before || len(repos) >= page.Total {
			return repos, nil
		}
	}
}
