package githubtest

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// The two ids of the App that [Server.InstallApp] installs.
const (
	AppID    = "1234"
	ClientID = "Iv1.sample"
)

// appKey is made once, since that is slow, and is stored nowhere.
var appKey = sync.OnceValue(func() *rsa.PrivateKey {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		panic(err)
	}
	return key
})

type app struct {
	installations []*owner // an installation's id is its index plus one
	tokens        map[string]grant
	granted       int
	permissions   map[string]string
	ahead         time.Duration
}

type grant struct {
	installation *owner
	expires      time.Time
}

// InstallApp installs the App for those owners, and returns its private key in PEM form.
// An installation's tokens begin "ghs_OWNER_", last an hour, and reach only that owner's repositories.
func (s *Server) InstallApp(owners ...string) (key []byte) {
	defer s.lock()()
	s.app = &app{tokens: map[string]grant{}}
	s.app.permissions = map[string]string{"issues": "write", "pull_requests": "write", "contents": "write"}
	for _, login := range owners {
		s.app.installations = append(s.app.installations, s.owner(login))
	}
	return pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(appKey())})
}

// LetAppOnlyRead lowers a permission that comes with the App's tokens, such as "pull_requests".
func (s *Server) LetAppOnlyRead(permission string) {
	defer s.lock()()
	s.app.permissions[permission] = "read"
}

// RevokeAppTokens ends the installations' tokens early.
func (s *Server) RevokeAppTokens() {
	defer s.lock()()
	clear(s.app.tokens)
}

// SetSignInClock puts the clock that checks the App's credentials that far ahead of this machine's.
func (s *Server) SetSignInClock(ahead time.Duration) {
	defer s.lock()()
	s.app.ahead = ahead
}

func (a *app) now() time.Time { return time.Now().Add(a.ahead) }

func (s *Server) bearerOf(token string) (installation *owner, known bool) {
	if token == Token || s.app == nil {
		return nil, token == Token
	}
	g := s.app.tokens[token]
	return g.installation, s.app.now().Before(g.expires)
}

func (s *Server) serveSignIn(r *Request, path []string) (_ Reply, expected bool) {
	lookUp := r.Method == http.MethodGet && len(path) == 3 && path[2] == "installation" &&
		(path[0] == "orgs" || path[0] == "users")
	mint := r.Method == http.MethodPost && len(path) == 4 &&
		path[0] == "app" && path[1] == "installations" && path[3] == "access_tokens"
	switch {
	case r.Method == http.MethodGet && slices.Equal(path, []string{"installation", "repositories"}):
		return s.listInstalled(r), true
	case !lookUp && !mint:
		return Reply{}, false
	case s.app == nil || !signedByApp(r.Token, s.app.now()):
		return Status(http.StatusUnauthorized, "A JSON web token could not be decoded"), true
	case lookUp:
		return s.app.find(s.owners[strings.ToLower(path[1])], path[0] == "users"), true
	}
	return s.app.mint(path[2]), true
}

func (a *app) find(o *owner, person bool) Reply {
	index := slices.Index(a.installations, o)
	if index < 0 || o.person != person {
		return Status(http.StatusNotFound, "Not Found")
	}
	return Reply{Status: http.StatusOK, Body: mustJSON(record{"id": index + 1})}
}

func (a *app) mint(installationID string) Reply {
	id, _ := strconv.Atoi(installationID)
	if id < 1 || id > len(a.installations) {
		return Status(http.StatusNotFound, "Not Found")
	}
	a.granted++
	g := grant{a.installations[id-1], stamp(a.now().Add(time.Hour))}
	token := fmt.Sprintf("ghs_%s_sample.token.%d", g.installation.login, a.granted)
	a.tokens[token] = g
	selection := "all"
	if len(installedRepos(g.installation)) < len(g.installation.repos) {
		selection = "selected"
	}
	return Reply{Status: http.StatusCreated, Body: mustJSON(record{
		"token": token, "expires_at": g.expires, "permissions": a.permissions, "repository_selection": selection,
	})}
}

func installedRepos(o *owner) []record {
	repos := []record{}
	for _, repo := range o.repos {
		if !repo.outsideInstallation {
			repos = append(repos, record{"full_name": repo.fullName()})
		}
	}
	return repos
}

func (s *Server) listInstalled(r *Request) Reply {
	installation, known := s.bearerOf(r.Token)
	if !known || installation == nil {
		return Status(http.StatusUnauthorized, "Bad credentials")
	}
	size, _ := strconv.Atoi(r.Parameters.Get("per_page"))
	page, _ := strconv.Atoi(r.Parameters.Get("page"))
	all, size := installedRepos(installation), min(size, longestPage)
	listed := all[min((page-1)*size, len(all)):min(page*size, len(all))]
	return Reply{Status: http.StatusOK, Body: mustJSON(record{"total_count": len(all), "repositories": listed})}
}

// signedByApp checks an RS256 token as GitHub does: its issuer, and a life of at most ten minutes.
func signedByApp(token string, at time.Time) bool {
	parts := strings.Split(token, ".")
	if len(parts) != 3 {
		return false
	}
	// What does not decode fails the checks that follow.
	payload, _ := base64.RawURLEncoding.DecodeString(parts[1])
	signature, _ := base64.RawURLEncoding.DecodeString(parts[2])
	var claims struct {
		Iss      string
		Iat, Exp int64
	}
	digest, now := sha256.Sum256([]byte(parts[0]+"."+parts[1])), at.Unix()
	return rsa.VerifyPKCS1v15(&appKey().PublicKey, crypto.SHA256, digest[:], signature) == nil &&
		json.Unmarshal(payload, &claims) == nil && (claims.Iss == AppID || claims.Iss == ClientID) &&
		claims.Iat <= now && now < claims.Exp && claims.Exp <= now+600
}
