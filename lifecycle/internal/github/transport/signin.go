package transport

import (
	"errors"
	"net/http"
	"strings"
	"sync"
	"unicode"

	"github.com/shurcooL/githubv4"
	"golang.org/x/oauth2"
)

// A signIn gives each owner a signed-in client: the same one with a token, and
// that of the owner's installation with an App.
type signIn struct {
	url string
	app *app // nil with a token

	mu       sync.Mutex
	sessions map[string]*githubv4.Client
}

func newSignIn(base *oneHost, clock *clock, o Options) (s *signIn, err error) {
	s = &signIn{url: o.URL, sessions: map[string]*githubv4.Client{}}
	if o.AppID != 0 {
		s.app, err = newApp(base, clock, o)
		return s, err
	}
	if o.Token == "" || strings.ContainsFunc(o.Token, func(r rune) bool { return r <= ' ' || r > unicode.MaxASCII }) {
		return nil, errors.New("the token is empty, or holds spaces or characters that no token has")
	}
	token := oauth2.StaticTokenSource(&oauth2.Token{AccessToken: o.Token})
	s.sessions[""] = s.newSession(&oauth2.Transport{Source: token, Base: base})
	return s, nil
}

func (s *signIn) newSession(authorized http.RoundTripper) *githubv4.Client {
	return githubv4.NewEnterpriseClient(s.url, &http.Client{Transport: recorder{authorized}})
}

// AccountOf names the credentials that reach a repository or an owner. Only repositories
// of one account can share a request.
func (c *Conn) AccountOf(repo string) string {
	if c.signIn.app == nil {
		return ""
	}
	owner, _, _ := strings.Cut(repo, "/")
	return strings.ToLower(owner)
}

// session returns the account's client. An installation's signs in at its first request.
func (s *signIn) session(account string) *githubv4.Client {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.sessions[account] == nil {
		s.sessions[account] = s.newSession(&installation{app: s.app, owner: account})
	}
	return s.sessions[account]
}
