package transport

import (
	"errors"
	"net/http"
	"strings"
	"unicode"

	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/oauth2"
)

// signIn checks the credentials. An App signs in to each installation at its first request there.
func (c *Conn) signIn(o Options) error {
	if o.AppID != 0 {
		key, err := jwt.ParseRSAPrivateKeyFromPEM(o.AppKey)
		if err != nil {
			return errors.New("the App's key file does not hold an RSA private key in PEM form")
		}
		c.app = &app{id: o.AppID, key: key, url: restURL(o.URL), base: c.host, clock: &c.clock}
		return nil
	}
	if o.Token == "" || strings.ContainsFunc(o.Token, func(r rune) bool { return r <= ' ' || r > unicode.MaxASCII }) {
		return errors.New("the token is empty, or holds spaces or characters that no token has")
	}
	token := oauth2.StaticTokenSource(&oauth2.Token{AccessToken: o.Token})
	c.signers[""] = &oauth2.Transport{Source: token, Base: c.host}
	return nil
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
