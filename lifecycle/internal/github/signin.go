package github

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"unicode"

	"github.com/bradleyfalzon/ghinstallation/v2"
	"github.com/shurcooL/githubv4"
	"golang.org/x/oauth2"
)

// A signIn gives each owner a signed-in client: the same one with a token, and
// that of the owner's installation with an App.
type signIn struct {
	url string
	app *ghinstallation.AppsTransport

	mu       sync.Mutex
	sessions map[string]*githubv4.Client
}

func newSignIn(w *wire, o Options) (*signIn, error) {
	s := &signIn{url: o.URL, sessions: map[string]*githubv4.Client{}}
	if o.AppID != 0 {
		app, err := ghinstallation.NewAppsTransport(w, o.AppID, o.AppKey)
		if err != nil {
			return nil, errors.New("the App's key file does not hold an RSA private key in PEM form")
		}
		s.app, app.BaseURL = app, restURL(o.URL)
		return s, nil
	}
	if o.Token == "" || strings.ContainsFunc(o.Token, func(r rune) bool { return r <= ' ' || r > unicode.MaxASCII }) {
		return nil, errors.New("the token is empty, or holds spaces or characters that no token has")
	}
	s.sessions[""] = s.over(&oauth2.Transport{Source: oauth2.StaticTokenSource(&oauth2.Token{AccessToken: o.Token}), Base: w})
	return s, nil
}

// restURL knows Enterprise Server by its path; github.com and ghe.com serve REST from the root.
func restURL(graphQL string) string {
	base := strings.TrimSuffix(strings.TrimSuffix(graphQL, "/"), "/graphql")
	if strings.HasSuffix(base, "/api") {
		return base + "/v3"
	}
	return base
}

func (s *signIn) over(authorized http.RoundTripper) *githubv4.Client {
	return githubv4.NewEnterpriseClient(s.url, &http.Client{Transport: recorder{authorized}})
}

// An account names the credentials that reach a repository. Only repositories
// of one account can share a request.
type account string

func (s *signIn) accountOf(repo string) account {
	if s.app == nil {
		return ""
	}
	owner, _, _ := strings.Cut(repo, "/")
	return account(strings.ToLower(owner))
}

// session returns the account's client. An installation's renews its own token.
func (s *signIn) session(ctx context.Context, a account) (*githubv4.Client, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.sessions[string(a)] == nil {
		id, err := s.installation(ctx, string(a))
		if err != nil {
			return nil, err
		}
		own := *s.app // renewing a token writes to it, and installations renew side by side
		s.sessions[string(a)] = s.over(ghinstallation.NewFromAppsTransport(&own, id))
	}
	return s.sessions[string(a)], nil
}

// forget drops an installation's token, and reports whether a new one can be had.
func (s *signIn) forget(a account) bool {
	if s.app == nil {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.sessions, string(a))
	return true
}

func (s *signIn) installation(ctx context.Context, owner string) (int64, error) {
	for _, kind := range []string{"orgs", "users"} {
		req, err := http.NewRequestWithContext(ctx, http.MethodGet, s.app.BaseURL+"/"+kind+"/"+owner+"/installation", nil)
		if err != nil {
			return 0, err
		}
		resp, err := s.app.RoundTrip(req)
		if err != nil {
			return 0, err
		}
		var x exchange
		if err := x.fill(resp); err != nil {
			return 0, err
		}
		if x.status == http.StatusNotFound {
			continue
		}
		if x.status != http.StatusOK {
			return 0, x.statusFailure()
		}
		var found struct{ ID int64 }
		if json.Unmarshal(x.body, &found) != nil || found.ID == 0 {
			return 0, &failure{remedy: retry, message: "GitHub's reply names no installation"}
		}
		return found.ID, nil
	}
	return 0, &failure{remedy: giveUp, message: fmt.Sprintf("the App is not installed for %s; install it there", owner)}
}
